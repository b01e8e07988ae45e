"""Settings for reading fields."""

from unbinder.config.section import Section


class FieldSettings(Section):
    pass
