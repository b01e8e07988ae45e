"""Settings for taking pages apart into regions."""

from unbinder.config.section import Section


class LayoutSettings(Section):
    pass
