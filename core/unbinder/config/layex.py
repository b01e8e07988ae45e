"""Settings for turning tables into records."""

from unbinder.config.section import Section


class LayexSettings(Section):
    pass
