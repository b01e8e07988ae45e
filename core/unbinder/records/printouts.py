"""The records that a database printout lists: the result of the printouts stage."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.fields import Field
from unbinder.records.layout import Table

IN_COLUMN, AFTER_LABEL, IN_HEADING, IN_TOTAL, UNPLACED = "column", "label", "heading", "total", "unplaced"
"""The `Field.source` of a record's value."""

Outcome = Literal["agrees", "differs", "unknown"]


@dataclass(frozen=True, slots=True)
class RecordAnchor:
    """Where a record's first value stands. It stays the same when pages are split or kinds are named anew."""

    page: PageId
    box: Box
    """On the page as a viewer shows it."""

    @property
    def id(self) -> str:
        place = f"{self.page.fileid}:{self.page.number}:{self.box.x0:.0f}:{self.box.y0:.0f}"
        return hashlib.sha256(place.encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Record:
    anchor: RecordAnchor
    kind: str
    parent: str = ""
    """The id of the record that it is listed under."""
    values: tuple[Field, ...] = ()

    @property
    def id(self) -> str:
        return self.anchor.id


@dataclass(frozen=True, slots=True)
class Check:
    """Something that the printout says of itself, set against what was read."""

    what: Literal["sum", "count", "pages", "line"]
    """`line` is a line among the records that belongs to none of them."""
    name: str
    printed: str
    found: str
    result: Outcome
    """Unknown when a number that it rests on is withheld or unreadable."""
    page: PageId
    box: Box | None = None
    record: str = ""


@dataclass(frozen=True, slots=True)
class PrintoutPage:
    """The records on one page. It is empty for a page that is no part of a printout."""

    records: tuple[Record, ...] = ()
    """Each with the values that start on this page. One that runs on to the next page is listed there too."""
    tables: tuple[Table, ...] = ()
    """The values that stand in columns, in upright coordinates. Row 0 is the header."""
    words: tuple[int, ...] = ()
    """Indexes into `Reading.words` of the names and values."""
    checks: tuple[Check, ...] = ()
    breaks_off: bool = False
    """Whether the page that follows is missing or could not be read, so that the last records may be cut short."""
