"""A workspace's settings, as `unbinder.yaml` gives them."""

from pathlib import Path
from typing import Self

from unbinder.config.codes import CodeSettings
from unbinder.config.dataset import DatasetSettings
from unbinder.config.emails import EmailSettings
from unbinder.config.fields import FieldSettings
from unbinder.config.index import IndexSettings
from unbinder.config.layex import LayexSettings
from unbinder.config.layout import LayoutSettings
from unbinder.config.pages import PageSettings
from unbinder.config.reading import ReadingSettings
from unbinder.config.records import RecordSettings
from unbinder.config.regions import RegionSettings
from unbinder.config.run import RunSettings
from unbinder.config.section import Section
from unbinder.config.serve import ServeSettings

SETTINGS_FILE = "unbinder.yaml"


class Settings(Section):
    index: IndexSettings = IndexSettings()
    run: RunSettings = RunSettings()
    reading: ReadingSettings = ReadingSettings()
    layout: LayoutSettings = LayoutSettings()
    pages: PageSettings = PageSettings()
    layex: LayexSettings = LayexSettings()
    regions: RegionSettings = RegionSettings()
    fields: FieldSettings = FieldSettings()
    dataset: DatasetSettings = DatasetSettings()
    records: RecordSettings = RecordSettings()
    emails: EmailSettings = EmailSettings()
    codes: CodeSettings = CodeSettings()
    serve: ServeSettings = ServeSettings()

    @classmethod
    def of(cls, source: Path | None) -> Self:
        """The settings in a YAML file or in a workspace's folder, or else the defaults."""
        if source and source.is_dir():
            source = source / SETTINGS_FILE if (source / SETTINGS_FILE).exists() else None
        return cls.from_yaml(source) if source else cls()
