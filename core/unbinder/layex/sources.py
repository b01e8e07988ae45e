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
COVERED = f"the file holds covered text, so do not publish it. Written as {REDACTED}"
DOUBTED = (
    "a conditional format hides some values, and which ones cannot be worked out. If it hides nothing private, clear "
    f"it; an xls file's rules are understood once it is saved as xlsx. Written as {REDACTED}"
)
UNSAVED = f"formulas have no saved result; open the file in a spreadsheet and save it. Written as {UNREADABLE}"


@dataclass(frozen=True, eq=False)
class TableSource:
    name: str
    """The worksheet's name, `p3` for a table that starts on page 3, or nothing for a CSV file."""
    grid: Grid
    printed: np.ndarray | None = None
    """For each row of a printed table: its page, and its row in that page's part of the table, from 1."""
    hidden: bool = False
    """Whether the whole sheet was left out because it is hidden, or because all that it holds is."""
    kept: tuple[np.ndarray, np.ndarray] | None = None
    """Where hidden ones were left out: the sheet's row for each of the grid's rows, and likewise its columns."""
    remarks: Sequence[str] = ()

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
            lines = self.kept[transposed][lines] if self.kept else lines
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


def sheet_sources(path: Path, *, hidden_too: bool = False) -> Iterator[TableSource]:
    """The sheets as a person sees them. `hidden_too` adds hidden sheets, rows and columns, but never covered text."""
    # Unlike a loop, this lets go of each sheet's values before its grid is worked on.
    return map(partial(_source, path, hidden_too), read_worksheets(path, hidden_too=hidden_too))


def _doubts(path: Path, sheet: Worksheet, grid: Grid) -> Iterator[str]:
    if not sheet.name and encoding_is_guessed(path):
        yield "the file is not UTF-8 and was read as Windows-1252; if its letters look wrong, save it as CSV UTF-8"
    if (last := last_black_row(sheet, grid.width)) > grid.height:
        yield f"there are empty black cells below the last value, down to row {last}; they may be withheld records"


def _source(path: Path, hidden_too: bool, sheet: Worksheet) -> TableSource:
    if unjudged := sheet.styles.unjudged:
        raise UnbinderError(f"{path}: text may be hidden by {unjudged}, which cannot be read. Save it as xlsx.")
    try:
        seen = visible_cells(sheet)
    except LimitExceeded as error:
        raise LimitExceeded(f"{path}: {error}") from error
    styles, grid = sheet.styles, seen.grid
    rows = unhidden(grid.height, () if hidden_too else styles.hidden_rows)
    columns = unhidden(grid.width, () if hidden_too else styles.hidden_columns)
    source = TableSource(sheet.name, grid, hidden=sheet.hidden)
    remarks = list(_doubts(path, sheet, grid))
    for cells, remark in ((seen.covered, COVERED), (seen.doubted, DOUBTED), (seen.unsaved, UNSAVED)):
        if len(origins := np.unique(grid.origins[cells & rows[:, None] & columns])):
            remarks.append(f"{remark}: {_listed([*map(source.cell_name, origins[:MAX_NAMED])], len(origins))}")
    if not (rows.all() and columns.all()):
        lost_rows, lost_columns = (
            np.flatnonzero(~flags & seen.filled.any(axis=axis)) for flags, axis in ((rows, 1), (columns, 0))
        )
        lost = [f"rows {_runs(lost_rows, lambda row: str(row + 1))}"] * bool(len(lost_rows))
        lost += [f"columns {_runs(lost_columns, column_letters)}"] * bool(len(lost_columns))
        if lost:
            remarks.append(f"hidden and left out, so totals may not add up: {'; '.join(lost)}. --hidden includes them")
        # The lines are numbered afresh, or a hidden row would part a table as a blank one does.
        grid = replace(grid.part(rows, columns), lines=np.arange(rows.sum()))
        kept = np.flatnonzero(rows), np.flatnonzero(columns)
        source = TableSource(sheet.name, grid, hidden=bool(lost) and not grid.codes.any(), kept=kept)
    return replace(source, remarks=remarks)


def _runs(lines: np.ndarray, name: Callable[[int], str]) -> str:
    """Such as `3, 7-9`."""
    starts, ends = lines[np.diff(lines, prepend=-2) > 1], lines[np.diff(lines, append=np.inf) > 1]
    runs = list(zip(starts[:MAX_NAMED].tolist(), ends[:MAX_NAMED].tolist(), strict=True))
    names = [name(first) if first == last else f"{name(first)}-{name(last)}" for first, last in runs]
    return _listed(names, len(names) + len(lines) - sum(last - first + 1 for first, last in runs))


def _listed(names: Sequence[str], count: int) -> str:
    return ", ".join(names) + f" and {count - len(names):,} more" * (count > len(names))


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
    from unbinder.layout.tables.continued import join_tables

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
    return TableSource(f"p{parts[0][0]}", grid, printed)
