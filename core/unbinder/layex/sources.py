"""The grids in a file, and how to tell a person where one of their cells is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from unbinder.errors import LimitExceeded
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Table
from unbinder.tables.grid import Grid, grid_from_rows, grid_from_table
from unbinder.tables.spreadsheets import read_sheets


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    """The worksheet's name, `p3` for a table that starts on page 3, or nothing for a CSV file."""
    grid: Grid
    printed: np.ndarray | None = None
    """For each row of a printed table: its page, and its row in that page's part of the table, from 1."""
    hidden: bool = False

    def cell_name(self, origin: int) -> str:
        row, column = self.grid.place(origin)
        if self.printed is None:
            return f"{column_letters(column)}{row + 1}"
        return f"page {self.printed[row, 0]}, row {self.printed[row, 1]}, column {column + 1}"

    def line_name(self, line: int, transposed: bool) -> str:
        fields = self.line_fields(np.array([line]), transposed)
        return ", ".join(f"{name.removeprefix('source_')} {values[0]}" for name, values in fields.items())

    def line_fields(self, lines: np.ndarray, transposed: bool) -> dict[str, list[str]]:
        """The columns that tell where records came from."""
        if self.printed is None:
            if transposed:
                return {"source_column": list(map(column_letters, lines.tolist()))}
            numbers = {"source_row": lines + 1}
        elif transposed:
            numbers = {"source_page": np.full(len(lines), self.printed[0, 0]), "source_column": lines + 1}
        else:
            numbers = {"source_page": self.printed[lines, 0], "source_row": self.printed[lines, 1]}
        return {name: list(map(str, each.tolist())) for name, each in numbers.items()}


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def sheet_sources(path: Path) -> Iterator[Source]:
    for sheet in read_sheets(path):
        try:
            grid = grid_from_rows(sheet.rows, sheet.merges)
        except LimitExceeded as error:
            raise LimitExceeded(f"{path}: {error}") from error
        yield Source(sheet.name, grid, hidden=sheet.hidden)


def page_sources(pages: Iterable[ParsedPage]) -> Iterator[Source]:
    """The pages' tables, each joined to its continuations."""
    from unbinder.tables.continued import continues

    parts: list[tuple[int, Table]] = []
    previous = None
    for page in pages:
        for index, table in enumerate(page.layout.tables):
            if parts and not (index == 0 and previous and continues(previous, page)):
                yield _joined(parts)
                parts = []
            parts.append((page.id.number, table))
        previous = page
    if parts:
        yield _joined(parts)


def _joined(parts: Sequence[tuple[int, Table]]) -> Source:
    from unbinder.tables.continued import join_tables

    whole = join_tables([table for _, table in parts])
    grid = grid_from_table(whole)
    # Joining drops repeated headers and keeps the order and boxes of all other cells. Counted from the end, a part's
    # cells are therefore the joined table's, until the part's dropped header is reached.
    printed = np.zeros((grid.height, 2), int)
    remaining = list(whole.cells)
    for number, table in reversed(parts):
        for cell in reversed(table.cells):
            if not remaining or (remaining[-1].box, remaining[-1].words) != (cell.box, cell.words):
                break
            top = remaining.pop().row
            printed[top : top + cell.row_span] = [(number, cell.row + down + 1) for down in range(cell.row_span)]
    return Source(f"p{parts[0][0]}", grid, printed)
