import pytest
from drawing import saved

from unbinder.config.reading import ReadingSettings
from unbinder.reading.page import PageReader
from unbinder.reading.source import open_source


@pytest.fixture(scope="session")
def reader_for():
    """A reader for the settings, shared so that each engine is loaded once."""
    readers = {}

    def reader(**settings):
        return readers.setdefault(repr(settings), PageReader(ReadingSettings(**settings), "cpu"))

    return reader


@pytest.fixture
def read_pdf(tmp_path, reader_for):
    """The reading of a drawn PDF's first page."""
    return lambda pdf, **settings: reader_for(**settings).read(open_source(saved(pdf, tmp_path / "page.pdf")), 1)[0]
