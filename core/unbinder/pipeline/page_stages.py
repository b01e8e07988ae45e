"""The stages that need a page's pixels, run together so that the page is drawn once. Workers run this."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from unbinder.config.run import Device
from unbinder.config.layout import LayoutSettings
from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError, UnreadableFile, UnreadablePage
from unbinder.geometry import Frame
from unbinder.layout.page import find_layout
from unbinder.predict.pages.cues import find_cues, make_thumbnail
from unbinder.reading.page import PageReader
from unbinder.reading.render import upright_image
from unbinder.reading.source import Source, open_source
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.reading import PageImage, Reading
from unbinder.workspace import stages

REDRAWN_SIDE = 1650
"""A letter page at 150 dpi."""

Picture = Callable[[], PageImage | None]


@dataclass(frozen=True, slots=True)
class PageJob:
    page: PageId
    path: Path
    reading: ReadingSettings
    layout: LayoutSettings
    device: Device = "cpu"
    hocr: Path | None = None
    stored_reading: bytes | None = None
    """Given when only later stages are out of date."""


@dataclass(frozen=True, slots=True)
class PageOutcome:
    status: str
    reason: str
    covered_text: bool
    text: str
    payloads: Mapping[str, bytes]
    """By stage name."""


@dataclass(frozen=True, slots=True)
class Unavailable:
    """The file could not be opened this time. That says nothing about the page, which is left for a later run."""

    reason: str


def parse_page(job: PageJob) -> ParsedPage:
    return _parse(job)[0]


def process_page(job: PageJob) -> PageOutcome | Unavailable:
    try:
        return _outcome(*_parse(job))
    except UnreadableFile as error:
        return Unavailable(str(error))


def failed_page(page: PageId, reason: str) -> ParsedPage:
    return ParsedPage(page, Reading("failed", Frame(0, 0), reason=reason), Layout())


def failed_outcome(page: PageId, reason: str) -> PageOutcome:
    return _outcome(failed_page(page, reason), lambda: None)


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """A page makes hundreds of thousands of small tuples and no cycles, so collecting among them is wasted time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_collecting_afterwards()
def _parse(job: PageJob) -> tuple[ParsedPage, Picture]:
    source, number = _opened(job.page.fileid, job.path), job.page.number
    picture: Picture
    try:
        if job.stored_reading:
            reading = stages.READ.decode(job.stored_reading)
            picture = cache(lambda: upright_image(source, number, reading, REDRAWN_SIDE))
        else:
            hocr = _opened(job.page.fileid, job.hocr) if job.hocr else None
            reading, picture = _reader(job.reading, job.device).read(source, number, hocr)
        layout = find_layout(reading, picture, job.layout) if reading.status == "ok" else Layout()
        return ParsedPage(job.page, reading, layout), picture
    except UnreadablePage as error:
        reason = str(error)
    except UnbinderError:
        raise
    except Exception as error:  # whatever one page does to a library, the other pages go on
        reason = f"{type(error).__name__}: {error}"
    return failed_page(job.page, reason), lambda: None


def _outcome(page: ParsedPage, picture: Picture) -> PageOutcome:
    reading = page.reading
    payloads = {
        stages.READ.name: stages.READ.encode(reading),
        stages.LAYOUT.name: stages.LAYOUT.encode(page.layout),
        stages.CUES.name: stages.CUES.encode(find_cues(reading, page.layout)),
        stages.THUMBNAIL.name: make_thumbnail(picture() if reading.status == "ok" else None, reading),
    }
    return PageOutcome(reading.status, reading.reason, reading.covered_text, page.layout.text, payloads)


@lru_cache(maxsize=2)
def _opened(fileid: str, path: Path) -> Source:
    """Keyed by content as well as place, so that a file replaced under a long-lived worker is opened afresh."""
    return open_source(path)


@lru_cache(maxsize=1)
def _reader(settings: ReadingSettings, device: Device) -> PageReader:
    return PageReader(settings, device)
