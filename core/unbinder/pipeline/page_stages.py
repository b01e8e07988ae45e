"""The stages that run on one page while its original is open."""

from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.extract.printouts import runs
from unbinder.extract.withholding import find_withholding
from unbinder.geometry import enclose
from unbinder.layout.blocks import text_region
from unbinder.layout.page import find_layout
from unbinder.pipeline.inputs import PageInputs
from unbinder.predict.pages.cues import find_cues, make_thumbnail
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.page import PageReader
from unbinder.reading.render import upright_image
from unbinder.reading.source import Source, open_source
from unbinder.records.cues import PageCues, Thumbnail
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.printout_cues import PrintoutCues
from unbinder.records.reading import PageImage, Reading
from unbinder.records.withholding import Withholding

REDRAWN_SIDE = 1650
"""A letter page at 150 dpi."""


def read(inputs: PageInputs) -> Reading:
    fileid, number = inputs.page
    source = _opened(fileid, inputs.path)
    hocr = _opened(fileid, inputs.hocr) if inputs.hocr else None
    reader = _reader(inputs.settings.reading, inputs.device, inputs.handwriting)
    reading, inputs.picture = reader.read(source, number, hocr, inputs.labels)
    return reading


def layout(inputs: PageInputs) -> Layout:
    reading = inputs.get(Reading)
    return (
        find_layout(reading, lambda: _picture(inputs), inputs.settings.layout) if reading.status == "ok" else Layout()
    )


def plain_layout(inputs: PageInputs) -> Layout:
    """The words in the source's own order, so that the page can still be read and searched."""
    reading, lines = inputs.get(Reading), []
    for _, run in groupby(enumerate(reading.words), key=lambda each: each[1].line):
        indexes, words = zip(*run, strict=True)
        lines.append(Line(enclose(word.box for word in words), indexes, " ".join(word.text for word in words)))
    withheld = (Region("redaction", redaction.box, redaction.code) for redaction in reading.redactions)
    return Layout((*([text_region("text", lines)] if lines else []), *withheld))


def cues(inputs: PageInputs) -> PageCues:
    return find_cues(inputs.get(Reading), inputs.get(Layout))


def printout_cues(inputs: PageInputs) -> PrintoutCues:
    return runs.printout_cues(inputs.page, inputs.get(Reading))


def withholding(inputs: PageInputs) -> Withholding:
    return find_withholding(inputs.get(Reading), inputs.get(Layout))


def thumbnail(inputs: PageInputs) -> Thumbnail:
    reading = inputs.get(Reading)
    return Thumbnail(make_thumbnail(_picture(inputs) if reading.status == "ok" else None, reading))


def plain_thumbnail(inputs: PageInputs) -> Thumbnail:
    return Thumbnail(make_thumbnail(None, inputs.get(Reading)))


def _picture(inputs: PageInputs) -> PageImage | None:
    if not inputs.picture:
        source, number, reading = _opened(inputs.page.fileid, inputs.path), inputs.page.number, inputs.get(Reading)
        inputs.picture = cache(lambda: upright_image(source, number, reading, REDRAWN_SIDE))
    return inputs.picture()


@lru_cache(maxsize=2)
def _opened(fileid: str, path: Path) -> Source:
    """The open file. It is cached by content as well as place, since a worker may outlive a replaced file."""
    return open_source(path)


@lru_cache(maxsize=1)
def _reader(settings: ReadingSettings, device: Device, handwriting: HandwritingReader | None) -> PageReader:
    return PageReader(settings, device, handwriting)
