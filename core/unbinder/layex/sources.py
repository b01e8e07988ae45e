"""The grids in a file, and how to tell a person where one of their cells is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Table
from unbinder.records.reading import REDACTED, UNREADABLE
from unbinder.spreadsheets.delimited import encoding_is_guessed
from unbinder.spreadsheets.grid import Grid, grid_from_table
from unbinder.spreadsheets.visible_cells import last_black_row, unhidden, visible_cells
from unbinder.spreadsheets.workbooks import Worksheet, read_worksheets

MAX_NAMED = 20
"""The most cells or runs of lines that one remark names."""
COVERED = f"the file holds covered text, so do not publish it. Written as {REDACTED}"
DOUBTED = (
    "a conditional format hides some values, and which ones cannot be worked out. If it hides nothing private, clear "
    f"it; an xls file's rules are understood once it is saved as xlsx. Written as {REDACTED}"
)
UNSAVED = f"formulas have no saved result; open the file in a spreadsheet and save it. Written as {UNREADABLE}"


@dataclass(frozen=True, eq=False)
class TableSource:
    """A worksheet, a CSV file or a printed table, as a grid."""

    name: str
    """The worksheet's name, `p3` for a table that starts on page 3, or nothing for a CSV file."""
    grid: Grid
    page_rows: np.ndarray | None = None
    """For each row of a printed table: its page, and its row in that page's part of the table, from 1."""
    hidden: bool = False
    """Whether the whole worksheet was left out because it is hidden, or because all that it holds is."""
    source_lines: tuple[np.ndarray, np.ndarray] | None = None
    """Where hidden ones were left out: the worksheet's row for each of the grid's rows, and likewise its columns."""
    remarks: Sequence[str] = ()

    def cell_name(self, origin: int) -> str:
        """Such as `B3`, or `page 2, row 3, column 1`."""
        row, column = self.grid.place(origin)
        if self.page_rows is None:
            return f"{column_letters(column)}{row + 1}"
        return f"page {self.page_rows[row, 0]}, row {self.page_rows[row, 1]}, column {column + 1}"

    def line_name(self, line: int, transposed: bool) -> str:
        fields = self.line_fields(np.array([line]), transposed)
        return ", ".join(f"{name.removeprefix('source_')} {values[0]}" for name, values in fields.items())

    def line_fields(self, lines: np.ndarray, transposed: bool) -> dict[str, list[str]]:
        """The columns that tell where records came from."""
        if self.page_rows is None:
            lines = self.source_lines[transposed][lines] if self.source_lines else lines
            if transposed:
                return {"source_column": list(map(column_letters, lines.tolist()))}
            numbers = {"source_row": lines + 1}
        elif transposed:
            numbers = {"source_page": np.full(len(lines), self.page_rows[0, 0]), "source_column": lines + 1}
        else:
            numbers = {"source_page": self.page_rows[lines, 0], "source_row": self.page_rows[lines, 1]}
        return {name: list(map(str, each.tolist())) for name, each in numbers.items()}


def column_letters(column: int) -> str:
    """A column's name in a spreadsheet: `A` for 0, `AA` for 26."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def sheet_sources(path: Path, *, hidden_too: bool = False) -> Iterator[TableSource]:
    """A file's worksheets as a person sees them.

    `hidden_too` adds hidden ones, rows and columns, but no covered text.
    """
    # Unlike a loop, this lets go of each worksheet's values before its grid is worked on.
    return map(partial(_source, path, hidden_too), read_worksheets(path, hidden_too=hidden_too))


def _warnings(path: Path, worksheet: Worksheet, grid: Grid) -> Iterator[str]:
    if not worksheet.name and encoding_is_guessed(path):
        yield "the file is not UTF-8 and was read as Windows-1252; if its letters look wrong, save it as CSV UTF-8"
    if (last := last_black_row(worksheet, grid.width)) > grid.height:
        yield f"there are empty black cells below the last value, down to row {last}; they may be withheld records"


def _source(path: Path, hidden_too: bool, worksheet: Worksheet) -> TableSource:
    """The worksheet as a person sees it, with remarks on what it hides."""
    if unjudged := worksheet.styles.unjudged:
        raise UnbinderError(f"{path}: text may be hidden by {unjudged}, which cannot be read. Save it as xlsx.")
    try:
        seen = visible_cells(worksheet)
    except LimitExceeded as error:
        raise LimitExceeded(f"{path}: {error}") from error
    styles, grid = worksheet.styles, seen.grid
    rows = unhidden(grid.height, () if hidden_too else styles.hidden_rows)
    columns = unhidden(grid.width, () if hidden_too else styles.hidden_columns)
    source = TableSource(worksheet.name, grid, hidden=worksheet.hidden)
    remarks = list(_warnings(path, worksheet, grid))
    for cells, remark in ((seen.covered, COVERED), (seen.doubted, DOUBTED), (seen.unsaved, UNSAVED)):
        if len(origins := np.unique(grid.origins[cells & rows[:, None] & columns])):
            remarks.append(f"{remark}: {_listed([*map(source.cell_name, origins[:MAX_NAMED])], len(origins))}")
    if not (rows.all() and columns.all()):
        if lost := "; ".join(_hidden_lines(seen.filled, rows, columns)):
            remarks.append(f"hidden and left out, so totals may not add up: {lost}. --hidden includes them")
        # The lines are numbered afresh, or a hidden row would part a table as a blank one does.
        grid = replace(grid.part(rows, columns), lines=np.arange(rows.sum()))
        source_lines = np.flatnonzero(rows), np.flatnonzero(columns)
        source = TableSource(
            worksheet.name, grid, hidden=bool(lost) and not grid.codes.any(), source_lines=source_lines
        )
    return replace(source, remarks=remarks)


def _hidden_lines(filled: np.ndarray, shown_rows: np.ndarray, shown_columns: np.ndarray) -> Iterator[str]:
    """The names of the hidden rows, and then of the hidden columns, that hold anything."""
    if len(rows := np.flatnonzero(~shown_rows & filled.any(axis=1))):
        yield f"rows {_runs(rows, lambda row: str(row + 1))}"
    if len(columns := np.flatnonzero(~shown_columns & filled.any(axis=0))):
        yield f"columns {_runs(columns, column_letters)}"


def _runs(lines: np.ndarray, name: Callable[[int], str]) -> str:
    """The lines as runs of their names, such as `3, 7-9`."""
    starts, ends = lines[np.diff(lines, prepend=-2) > 1], lines[np.diff(lines, append=np.inf) > 1]
    runs = list(zip(starts[:MAX_NAMED].tolist(), ends[:MAX_NAMED].tolist(), strict=True))
    names = [name(first) if first == last else f"{name(first)}-{name(last)}" for first, last in runs]
    return _listed(names, len(names) + len(lines) - sum(last - first + 1 for first, last in runs))


def _listed(names: Sequence[str], count: int) -> str:
    more = f" and {count - len(names):,} more" if count > len(names) else ""
    return ", ".join(names) + more


def page_sources(pages: Iterable[ParsedPage]) -> Iterator[TableSource]:
    """The pages' tables, each joined to its continuations."""
    from unbinder.layout.tables.continued import continues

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


def _joined(parts: Sequence[tuple[int, Table]]) -> TableSource:
    """One source for a table's parts, each given with its page number."""
    from unbinder.layout.tables.continued import join_tables

    whole = join_tables([table for _, table in parts])
    grid = grid_from_table(whole)
    # Joining drops repeated headers and keeps the order and boxes of all other cells. Counted from the end, a part's
    # cells are therefore the joined table's, until the part's dropped header is reached.
    page_rows = np.zeros((grid.height, 2), int)
    remaining = list(whole.cells)
    for number, table in reversed(parts):
        for cell in reversed(table.cells):
            if not remaining or (remaining[-1].box, remaining[-1].words) != (cell.box, cell.words):
                break
            top = remaining.pop().row
            page_rows[top : top + cell.row_span] = [(number, cell.row + down + 1) for down in range(cell.row_span)]
    return TableSource(f"p{parts[0][0]}", grid, page_rows)
