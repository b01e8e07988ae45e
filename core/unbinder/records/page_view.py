"""A page as it is published in JSON: every box on the page as a viewer shows the original."""

from dataclasses import dataclass

from unbinder.geometry import Box, Frame
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Region, RegionKind, ValueState
from unbinder.records.reading import PageStatus, Reading


@dataclass(frozen=True, slots=True)
class WordView:
    text: str
    box: Box
    confidence: float


@dataclass(frozen=True, slots=True)
class CellView:
    row: int
    col: int
    row_span: int
    col_span: int
    box: Box
    text: str
    state: ValueState


@dataclass(frozen=True, slots=True)
class RegionView:
    region: int
    kind: RegionKind
    box: Box
    text: str
    words: tuple[WordView, ...]
    cells: tuple[CellView, ...]


@dataclass(frozen=True, slots=True)
class PageView:
    page: int
    status: PageStatus
    reason: str
    covered_text: bool
    width: float
    height: float
    text: str
    regions: tuple[RegionView, ...]


def shown(frame: Frame, box: Box) -> Box:
    """A box of the upright page, on the page as a viewer shows it."""
    return frame.to_page(box).rounded()


def view_page(page: ParsedPage) -> PageView:
    """The page as it is published."""
    reading = page.reading
    return PageView(
        page=page.id.number,
        status=reading.status,
        reason=reading.reason,
        covered_text=reading.covered_text,
        width=round(reading.frame.width, 2),
        height=round(reading.frame.height, 2),
        text=page.layout.text,
        regions=tuple(_view_region(number, region, reading) for number, region in enumerate(page.layout.regions, 1)),
    )


def _view_region(number: int, region: Region, reading: Reading) -> RegionView:
    frame = reading.frame
    words = (reading.words[index] for index in region.words)
    cells = region.table.cells if region.table else ()
    return RegionView(
        region=number,
        kind=region.kind,
        box=shown(frame, region.box),
        text=region.text,
        words=tuple(WordView(word.text, shown(frame, word.box), round(float(word.confidence), 3)) for word in words),
        cells=tuple(
            CellView(c.row, c.col, c.row_span, c.col_span, shown(frame, c.box), c.text, c.state) for c in cells
        ),
    )
