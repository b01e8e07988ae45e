"""A document's tables, joined where they carry on over a page, with the page and box of every value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from unbinder.config import Settings
from unbinder.extract.states import read_value
from unbinder.geometry import Box, Frame
from unbinder.layout.bands import text_height
from unbinder.layout.tables.continued import join_tables
from unbinder.layout.tables.unread import is_read_in_part
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.page_view import shown

if TYPE_CHECKING:
    from unbinder.layex.roles import CellValue

NOT_DATA = ("preamble", "caption", "header", "subfooter", "footer")


@dataclass(frozen=True, slots=True)
class TableValue:
    """The text of one cell, with its place."""

    text: str
    state: ValueState
    page: PageId
    box: Box
    """On the page as a viewer shows it."""


@dataclass(frozen=True, slots=True)
class TablePart:
    """One page's share of a table."""

    page: PageId
    frame: Frame
    table: Table


@dataclass(frozen=True, slots=True)
class TableContent:
    """A table's values, by record and by column."""

    records: list[dict[str, TableValue]] = field(default_factory=list)
    columns: dict[str, list[TableValue]] = field(default_factory=dict)
    """Each column's values, with those of any rows that fit no record: a rule must not miss one."""


def table_part(page: ParsedPage, table: Table, settings: Settings) -> TablePart:
    """The page's table, with cells that OCR read poorly or in part marked unreadable unless a person corrected them."""
    inks = [ink for ink in page.reading.unread if ink.shared_area(table.box)]
    height = text_height(page.reading.words) if inks else 0.0

    def checked(cell: Cell) -> Cell:
        _, state, _ = read_value([page.reading.words[index] for index in cell.words], settings.fields)
        in_doubt = state == "unreadable" or is_read_in_part(cell, inks, height)
        return replace(cell, state="unreadable") if in_doubt and not cell.corrected else cell

    return TablePart(page.id, page.reading.frame, replace(table, cells=tuple(map(checked, table.cells))))


def read_table(parts: Sequence[TablePart], settings: Settings) -> TableContent:
    """The records and columns of the table that the parts make up."""
    from unbinder.layex.roles import MatchedTable  # slow to import, and most runs ask for no table

    table = join_tables([part.table for part in parts])
    row_parts = list(_row_parts(parts))

    def value_of(cell: Cell) -> TableValue:
        part = row_parts[cell.row]
        text = "" if cell.state == "unreadable" else cell.text
        return TableValue(text, cell.state, part.page, shown(part.frame, cell.box))

    matched = MatchedTable(table, settings.layex)
    records = matched.records()
    columns = _column_cells(table, records, matched.roles())
    return TableContent(
        [{name: value_of(value.cell) for name, value in record.items() if value.cell} for record in records],
        {name: list(map(value_of, cells)) for name, cells in columns.items()},
    )


def _column_cells(
    table: Table, records: Sequence[Mapping[str, "CellValue"]], roles: list[str]
) -> dict[str, dict[Cell, None]]:
    """Each column's distinct cells in order: those of the records, then any other data under its header."""
    filled = {cell.row for cell in table.cells if cell.state != "blank"}
    if not records:
        roles[min(filled, default=0)] = "header"
    columns: dict[str, dict[Cell, None]] = {}
    for record in records:
        for name, value in record.items():
            columns.setdefault(name, {}).update({value.cell: None} if value.cell else {})
    data = [cell for cell in table.cells if cell.row in filled and roles[cell.row] not in NOT_DATA]
    for header in table.cells:
        if roles[header.row] == "header" and header.text and header.col_span == 1:
            under = (c for c in data if c.col <= header.col < c.col + c.col_span and c.row > header.row)
            columns.setdefault(header.text, {}).update(dict.fromkeys(under))
    return columns


def _row_parts(parts: Sequence[TablePart]) -> Iterator[TablePart]:
    """For each row of the joined table, the part that it came from."""

    def height(table: Table) -> int:
        return max(cell.row + cell.row_span for cell in table.cells)

    first = parts[0].table
    yield from [parts[0]] * height(first)
    for part in parts[1:]:
        yield from [part] * (height(join_tables([first, part.table])) - height(first))
