"""Settings for tagging regions."""

from unbinder.config.section import Section


class RegionSettings(Section):
    pass
