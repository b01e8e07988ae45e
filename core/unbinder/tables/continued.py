"""Tables that carry on from one page to the next."""

from collections.abc import Sequence
from dataclasses import replace

from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Cell, Table


def continues(previous: ParsedPage, page: ParsedPage) -> bool:
    """Whether the page's first table carries on the previous page's last."""
    before, after = previous.layout.tables, page.layout.tables
    return bool(before and after) and _width(before[-1]) == _width(after[0])


def join_tables(parts: Sequence[Table]) -> Table:
    """One table from its parts in page order, without the header that later parts repeat.

    Each cell keeps the box and word indexes it has on its own page; the table's box is that of the first part.
    """
    cells: list[Cell] = []
    for part in parts:
        repeated = int(bool(cells) and _first_row(part) == _first_row(parts[0]))
        offset = max((cell.row + cell.row_span for cell in cells), default=0) - repeated
        cells += [replace(cell, row=cell.row + offset) for cell in part.cells if cell.row >= repeated]
    return replace(parts[0], cells=tuple(cells))


def _width(table: Table) -> int:
    return max(cell.col + cell.col_span for cell in table.cells)


def _first_row(table: Table) -> list[str]:
    return [cell.text for cell in table.cells if cell.row == 0]
