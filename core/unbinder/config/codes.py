"""Settings for coding narratives."""

from unbinder.config.section import Section


class CodeSettings(Section):
    pass
