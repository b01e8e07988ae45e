"""Settings for the dataset's columns."""

from unbinder.config.section import Section


class DatasetSettings(Section):
    pass
