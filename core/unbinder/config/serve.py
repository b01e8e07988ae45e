"""Settings for the HTTP service."""

from unbinder.config.section import Section


class ServeSettings(Section):
    pass
