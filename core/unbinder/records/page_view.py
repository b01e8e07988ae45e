"""A page as it is published in JSON: every box on the page as a viewer shows the original."""

from dataclasses import dataclass

from unbinder.geometry import Box, Frame
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import RegionKind, ValueState
from unbinder.records.reading import PageStatus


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
    return frame.to_page(box).rounded()


def view_page(page: ParsedPage) -> PageView:
    reading, frame = page.reading, page.reading.frame
    regions = tuple(
        RegionView(
            number,
            region.kind,
            shown(frame, region.box),
            region.text,
            tuple(
                WordView(word.text, shown(frame, word.box), round(float(word.confidence), 3))
                for word in (reading.words[index] for index in region.words)
            ),
            tuple(
                CellView(c.row, c.col, c.row_span, c.col_span, shown(frame, c.box), c.text, c.state)
                for c in (region.table.cells if region.table else ())
            ),
        )
        for number, region in enumerate(page.layout.regions, 1)
    )
    size = (round(frame.width, 2), round(frame.height, 2))
    return PageView(
        page.id.number, reading.status, reading.reason, reading.covered_text, *size, page.layout.text, regions
    )
