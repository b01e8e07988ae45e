"""A page taken apart into regions: the result of the layout stage."""

from dataclasses import dataclass
from typing import Literal, get_args

from unbinder.geometry import Box
from unbinder.records.reading import UNREADABLE

AsideKind = Literal["struck", "comment", "form_data", "watermark", "line_numbers"]
"""Words that are on the page but no part of its running text. All but the last come from `Word.mark`."""
ASIDES: tuple[AsideKind, ...] = get_args(AsideKind)
RegionKind = Literal["text", "title", "list", "table", "chart", "photo", "drawing", "redaction", "checkbox", AsideKind]
TEXT_OF_ASIDE = {"struck": "[struck out: {}]", "comment": "[comment: {}]", "form_data": "[form data]\n{}"}
"""How an aside stands in a page's text. The others are left out of it."""
ValueState = Literal["present", "blank", "redacted", "unreadable", "doubtful"]
"""Only a taught value can be doubtful."""


@dataclass(frozen=True, slots=True)
class Line:
    box: Box
    words: tuple[int, ...]
    """Indexes into `Reading.words`, in reading order."""
    text: str


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    col: int
    row_span: int
    col_span: int
    box: Box
    words: tuple[int, ...]
    text: str
    state: ValueState
    corrected: bool = False
    """Whether a person gave the text and state."""

    def with_unread_marked(self, text: str) -> str:
        """Its `text` as written for a format that has no states, with `[UNREADABLE]` for what was not read."""
        unmarked = self.state == "unreadable" and UNREADABLE not in self.text
        return f"{text} {UNREADABLE}".lstrip() if unmarked else text


@dataclass(frozen=True, slots=True)
class Table:
    """A grid of cells in row order, counted from 0. With the blank ones, they cover it exactly once."""

    box: Box
    cells: tuple[Cell, ...]
    ruled: bool
    headed: bool = False
    """Whether row 0 is known to be the header and all the others to be records, as in a printout."""
    probability: float = 1.0
    """That it is a table, rather than a form, a list, a chart or columns of prose."""


@dataclass(frozen=True, slots=True)
class Region:
    """A part of a page, such as a paragraph or a table.

    Each word is in the lines of exactly one region. A redaction's token belongs to the text around it.
    """

    kind: RegionKind
    box: Box
    text: str = ""
    """The lines, one under another; for a redaction its exemption code; for a checkbox its state."""
    lines: tuple[Line, ...] = ()
    table: Table | None = None

    @property
    def words(self) -> tuple[int, ...]:
        return tuple(index for line in self.lines for index in line.words)


@dataclass(frozen=True, slots=True)
class Declined:
    """Something that was weighed as a table or as a field's label, and found less likely than not."""

    kind: Literal["table", "field"]
    text: str
    """The label, or the table's first row."""
    box: Box
    probability: float
    reason: str
    """The feature that counted most against it."""


@dataclass(frozen=True, slots=True)
class Layout:
    regions: tuple[Region, ...] = ()
    """In reading order."""
    declined: tuple[Declined, ...] = ()

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for region in self.regions for line in region.lines)

    @property
    def tables(self) -> tuple[Table, ...]:
        return tuple(region.table for region in self.regions if region.table)

    @property
    def text(self) -> str:
        shown = (r for r in self.regions if r.lines and (r.kind not in ASIDES or r.kind in TEXT_OF_ASIDE))
        return "\n\n".join(TEXT_OF_ASIDE.get(region.kind, "{}").format(region.text) for region in shown)
