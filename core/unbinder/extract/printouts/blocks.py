"""The blocks that a report is printed in: headers, rows, key-value lines, group headings and totals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from unbinder.extract.forms.phrases import Token
from unbinder.extract.printouts.headers import ColumnHeader
from unbinder.extract.printouts.lines import ReportLine
from unbinder.geometry import Box
from unbinder.records.documents import PageId

Role = Literal["header", "row", "subheader", "pairs", "subfooter", "footer", "skipped"]
"""Layex's roles of a table's rows, and `pairs` for a line of keys and values."""


@dataclass(slots=True)
class BlockValue:
    """One named value of a block. Its boxes are in the report's coordinates."""

    name: str
    source: str
    page: PageId
    room: Box
    """Where it would be, if it is blank."""
    tokens: list[Token] = field(default_factory=list)
    label: Sequence[Token] = ()
    column: int | None = None
    carried: list[Token] = field(default_factory=list)
    """What wrapped on to the next page."""


@dataclass(eq=False, slots=True)
class Block:
    """One row, header, heading, total or line of labels, with the lines that it wraps on to."""

    role: Role
    band: str
    """The same for all blocks that one part of the report's design prints."""
    lines: list[ReportLine]
    values: list[BlockValue] = field(default_factory=list)
    header: ColumnHeader | None = None
    title: str = ""
    """What the report calls blocks like it, if anything."""
    regular: bool = True
    """False when some of its phrases are flush with no column, or follow no label."""
