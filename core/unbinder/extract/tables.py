"""A document's tables, joined where they carry on over a page, with the page and box of every value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from unbinder.config import Settings
from unbinder.extract.states import read_value
from unbinder.geometry import Box, Frame
from unbinder.layex.roles import table_records, table_roles
from unbinder.layout.bands import text_height
from unbinder.layout.tables.continued import join_tables
from unbinder.layout.tables.unread import is_read_in_part
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.page_view import shown

NOT_DATA = ("preamble", "caption", "header", "subfooter", "footer")


@dataclass(frozen=True, slots=True)
class TableValue:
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
    records: list[dict[str, TableValue]] = field(default_factory=list)
    columns: dict[str, list[TableValue]] = field(default_factory=dict)
    """Each column's values, with those of any rows that fit no record: a rule must not miss one."""


def table_part(page: ParsedPage, table: Table, settings: Settings) -> TablePart:
    """With the cells that OCR read poorly or in part marked as unreadable, unless a person has given their text."""
    inks = [ink for ink in page.reading.unread if ink.shared_area(table.box)]
    h = text_height(page.reading.words) if inks else 0.0

    def checked(cell: Cell) -> Cell:
        _, state, _ = read_value([page.reading.words[index] for index in cell.words], settings.fields)
        in_doubt = state == "unreadable" or is_read_in_part(cell, inks, h)
        return replace(cell, state="unreadable") if in_doubt and not cell.corrected else cell

    return TablePart(page.id, page.reading.frame, replace(table, cells=tuple(map(checked, table.cells))))


def read_table(parts: Sequence[TablePart], settings: Settings) -> TableContent:
    table, owners = join_tables([part.table for part in parts]), list(_row_owners(parts))

    def entry(cell: Cell) -> TableValue:
        part = owners[cell.row]
        return TableValue(
            "" if cell.state == "unreadable" else cell.text, cell.state, part.page, shown(part.frame, cell.box)
        )

    found = table_records(table, settings.layex)
    records = [{name: entry(value.cell) for name, value in record.items() if value.cell} for record in found]
    roles = table_roles(table, settings.layex)
    filled = {cell.row for cell in table.cells if cell.state != "blank"}
    if not found:
        roles[min(filled, default=0)] = "header"
    cells: dict[str, dict[Cell, None]] = {}
    for name, value in (item for record in found for item in record.items()):
        cells.setdefault(name, {}).update({value.cell: None} if value.cell else {})
    headers = [cell for cell in table.cells if roles[cell.row] == "header" and cell.text and cell.col_span == 1]
    for header in headers:
        under = (c for c in table.cells if c.col <= header.col < c.col + c.col_span and c.row > header.row)
        data = (cell for cell in under if cell.row in filled and roles[cell.row] not in NOT_DATA)
        cells.setdefault(header.text, {}).update(dict.fromkeys(data))
    return TableContent(records, {name: list(map(entry, own)) for name, own in cells.items()})


def _row_owners(parts: Sequence[TablePart]) -> Iterator[TablePart]:
    def height(table: Table) -> int:
        return max(cell.row + cell.row_span for cell in table.cells)

    first = parts[0].table
    yield from [parts[0]] * height(first)
    for part in parts[1:]:
        yield from [part] * (height(join_tables([first, part.table])) - height(first))
