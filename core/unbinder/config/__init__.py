"""A workspace's settings, as `unbinder.yaml` gives them."""

from unbinder.config.codes import CodeSettings
from unbinder.config.dataset import DatasetSettings
from unbinder.config.fields import FieldSettings
from unbinder.config.index import IndexSettings
from unbinder.config.layex import LayexSettings
from unbinder.config.layout import LayoutSettings
from unbinder.config.pages import PageSettings
from unbinder.config.reading import ReadingSettings
from unbinder.config.regions import RegionSettings
from unbinder.config.run import RunSettings
from unbinder.config.section import Section
from unbinder.config.serve import ServeSettings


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
    codes: CodeSettings = CodeSettings()
    serve: ServeSettings = ServeSettings()
