"""Layex on the tables of a page: the role of each row, and the records with the cells that they came from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from unbinder.config.layex import LayexSettings
from unbinder.layex.headers import distinct_names
from unbinder.layex.patterns import HEADER, ROLES, ROW
from unbinder.layex.records import NOWHERE
from unbinder.layex.tidy import TidyTable, tidy_grid
from unbinder.records.layout import Cell, Table
from unbinder.spreadsheets.grid import Grid, grid_from_table


@dataclass(frozen=True, slots=True)
class CellValue:
    """One value of a record."""

    text: str
    cell: Cell | None
    """Where it stands in the table: for a repeated group label, the cell above that states it."""


class MatchedTable:
    """A page's table, matched against the patterns once for both its roles and its records."""

    def __init__(self, table: Table, settings: LayexSettings) -> None:
        self.table = table
        self.settings = settings

    @cached_property
    def _grid(self) -> Grid:
        return grid_from_table(self.table)

    @cached_property
    def _matches(self) -> list[TidyTable]:
        return [each for each in tidy_grid(self._grid, self.settings) if isinstance(each, TidyTable)]

    def roles(self) -> list[str]:
        """The role of each row; "" for a blank or unmatched one, and for all if the settings read tables by column."""
        if self.table.headed:
            return [ROLES[ROW if row else HEADER] for row in range(self.table.cells[-1].row + 1)]
        roles = [""] * self._grid.height
        for tidy in self._matches:
            if not tidy.grid.transposed:
                for row, role in zip(tidy.grid.lines.tolist(), tidy.roles.tolist(), strict=True):
                    roles[row] = roles[row] or ROLES[role]
        return roles

    def records(self) -> list[dict[str, CellValue]]:
        """The records, by column name. A table that matches no pattern has none."""
        if self.table.headed:
            header, *rows = (list(cells) for _, cells in groupby(self.table.cells, key=lambda cell: cell.row))
            names = distinct_names(cell.text or f"Column {cell.col + 1}" for cell in header)
            return [{name: CellValue(cell.text, cell) for name, cell in zip(names, row, strict=True)} for row in rows]
        cells = {(cell.row, cell.col): cell for cell in self.table.cells}

        def value(text: str, origin: int) -> CellValue:
            return CellValue(text, None if origin == NOWHERE else cells.get(self._grid.place(origin)))

        return [
            dict(zip(tidy.records.columns, record, strict=True))
            for tidy in self._matches
            for _, columns in tidy.records.batches()
            for record in zip(*(map(value, column.texts, column.origins) for column in columns), strict=True)
        ]


def table_roles(table: Table, settings: LayexSettings) -> list[str]:
    """The role of each of the table's rows, as `MatchedTable.roles` gives it."""
    return MatchedTable(table, settings).roles()


def table_records(table: Table, settings: LayexSettings) -> list[dict[str, CellValue]]:
    """The table's records, as `MatchedTable.records` gives them."""
    return MatchedTable(table, settings).records()
