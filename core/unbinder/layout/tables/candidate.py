"""A grid of words that may be a table, with what the measures of it have in common."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from unbinder.layout.tables.cells import Column, are_mostly_values
from unbinder.layout.tables.structure import Area
from unbinder.layout.tables.wording import is_value
from unbinder.records.layout import Cell, Table
from unbinder.records.reading import Reading

TOP_OF_PAGE = 0.2


@dataclass(frozen=True)
class Candidate:
    table: Table
    reading: Reading
    area: Area
    divided: bool = False
    """Vertical rules part its columns."""
    framed: bool = False
    """It has vertical rules, if only a frame."""

    @cached_property
    def filled(self) -> list[Cell]:
        """The cells that hold text."""
        return [cell for cell in self.table.cells if cell.text]

    @cached_property
    def columns(self) -> list[Column]:
        """The columns with text in more than one cell, or in any where there is only one row."""
        by_column = groupby(sorted(self.filled, key=lambda cell: cell.col), lambda cell: cell.col)
        return [column for _, cells in by_column if len(column := list(cells)) > min(1, self.rows - 1)]

    @cached_property
    def words(self) -> list[int]:
        return [index for cell in self.filled for index in cell.words]

    @cached_property
    def has_values(self) -> bool:
        """Whether a column after the first holds mostly values."""
        return any(map(are_mostly_values, self.columns[1:]))

    @property
    def rows(self) -> int:
        return self.table.cells[-1].row + 1

    @property
    def is_grid(self) -> bool:
        """Whether it has two columns of two cells, or is a lone row of ruled values at the top of a page."""
        if self.rows > 1:
            return len(self.columns) > 1
        first = self.table.box.y0 < TOP_OF_PAGE * self.reading.frame.upright.height
        return self.divided and first and len(self.filled) > 2 and sum(is_value(cell.text) for cell in self.filled) > 1
