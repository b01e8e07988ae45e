"""The columns of a table's body that hold numbers or dates, and how they are spelled.

One cell cannot say whether 1.234 is more than a thousand or 01/02/2024 is in January. Its column often can.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unbinder.layex.dates import DAY_FIRST, MONTH_FIRST, iso_date
from unbinder.layex.numbers import COMMA, POINT, plain_number
from unbinder.layex.tokens import DATE, NUMBER, TEXT, TOTAL, YEAR, TokenGrid
from unbinder.layex.wording import NOTHING, is_placeholder

SPELLINGS = {"point": POINT, "comma": COMMA, "day-first": DAY_FIRST, "month-first": MONTH_FIRST}


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A cell that reads two ways, in a column that does not say which."""

    line: int
    column: int
    readings: tuple[str, str]


@dataclass(frozen=True, eq=False)
class NumberColumns:
    """The columns of a table's body that hold numbers."""

    grid: TokenGrid
    marks: Mapping[int, int | None]
    """For each column of numbers, its decimal mark if that is known."""

    @cached_property
    def measures(self) -> list[int]:
        """The columns that can be added up: those of numbers that are not all years."""
        tokens = self.grid.tokens
        return [column for column in self.marks if (tokens[:, column] & (NUMBER | YEAR) == NUMBER).any()]

    def amounts(self, column: int) -> np.ndarray:
        """The column's numbers, with NaN where there is none. A merged cell counts once."""
        grid = self.grid
        values = grid.amounts[self.marks[column] or POINT, grid.codes[:, column]]
        return np.where(grid.from_left[:, column] | grid.from_above[:, column], np.nan, values)

    def withheld(self, column: int) -> np.ndarray:
        """Cells that stand for a number we are not told."""
        return _text_cells(self.grid, column, lambda text: is_placeholder(text) and not NOTHING.fullmatch(text))

    def garbled(self, column: int) -> np.ndarray:
        """Cells with text where a number belongs."""
        return _text_cells(self.grid, column, lambda text: not is_placeholder(text)) & ~self.grid.from_left[:, column]

    def ambiguities(self) -> Iterator[Ambiguity]:
        """The first cell that reads two ways, in each column whose decimal mark is not known."""
        for column in (column for column, mark in self.marks.items() if mark is None):
            point, comma = self.grid.amounts[:, self.grid.codes[:, column]]
            for line in np.flatnonzero(abs(point - comma) > 0)[:1].tolist():
                yield Ambiguity(line, column, (f"{point[line]:.15g}", f"{comma[line]:.15g}"))

    def spelled(self, column: int) -> dict[int, str]:
        """The plain spelling of each value in the column that has another."""
        grid, mark = self.grid, self.marks[column]
        codes = _written_values(grid, column, NUMBER)
        texts = grid.texts[codes]
        if all(text[0] == "(" and text[1:-1].isdigit() for text in texts) and not _has_typed(grid, column):
            return {}  # (1), (2), (3) number the rows
        if mark is None:
            certain = ~(abs(grid.amounts[POINT, codes] - grid.amounts[COMMA, codes]) > 0)
            codes, texts = codes[certain], texts[certain]
        spellings = {}
        for code, text in zip(codes.tolist(), texts, strict=True):
            is_plain = text.isascii() and text.isdigit()
            if not is_plain and (plain := plain_number(text, mark or POINT)) and plain != text:
                spellings[code] = plain
        return spellings


def number_columns(grid: TokenGrid, decimal: str) -> NumberColumns:
    """The grid's columns of numbers with their decimal marks, which `decimal` gives unless it is `auto`."""
    votes = {}
    for column in _columns_of(grid, NUMBER):
        codes = _written_values(grid, column, NUMBER)
        point, comma = np.isnan(grid.amounts[:, codes])
        comma |= ~point & np.array(["$" in text or "£" in text for text in grid.texts[codes]], bool)
        votes[column] = (int((comma & ~point).sum()), int((point & ~comma).sum()))
    return NumberColumns(grid, _elect(votes, SPELLINGS.get(decimal)))


def date_spellings(grid: TokenGrid, dates: str) -> tuple[dict[int, dict[int, str]], list[Ambiguity]]:
    """For each column of dates, its values as year-month-day. A column in doubt is left as it is written."""
    readings = {}
    for column in _columns_of(grid, DATE):
        codes = _written_values(grid, column, DATE).tolist()
        readings[column] = {
            code: (iso_date(text, DAY_FIRST), iso_date(text, MONTH_FIRST))
            for code, text in zip(codes, grid.texts[codes], strict=True)
            if text[4:5] != "-" or not text[:4].isdigit()
        }
    votes = {
        column: (sum(bool(a and not b) for a, b in pairs.values()), sum(bool(b and not a) for a, b in pairs.values()))
        for column, pairs in readings.items()
    }
    spellings, ambiguities = {}, []
    for column, order in _elect(votes, SPELLINGS.get(dates)).items():
        pairs = readings[column]
        two_ways = [(code, (a, b)) for code, (a, b) in pairs.items() if a and b and a != b]
        if two_ways and (order is None or (dates == "auto" and all(votes[column]))):
            code, both = two_ways[0]
            ambiguities.append(Ambiguity(int(np.argmax(grid.codes[:, column] == code)), column, both))
        else:
            spellings[column] = {code: iso for code, pair in pairs.items() if (iso := pair[order or DAY_FIRST])}
    return spellings, ambiguities


def _elect(votes: Mapping[int, tuple[int, int]], chosen: int | None) -> dict[int, int | None]:
    """Each column's spelling: the user's, else its own majority's, else the one that all other columns agree on."""
    if chosen is not None:
        return dict.fromkeys(votes, chosen)
    by_majority = {
        column: None if first == second else int(second > first) for column, (first, second) in votes.items()
    }
    known = set(by_majority.values()) - {None}
    shared = known.pop() if len(known) == 1 else None
    return {column: shared if each is None else each for column, each in by_majority.items()}


def _columns_of(grid: TokenGrid, entity: int) -> Iterator[int]:
    """The columns whose cells mostly carry the entity, apart from totals and placeholders."""
    carries = (grid.tokens & entity != 0) & grid.written
    for column in np.flatnonzero(carries.any(axis=0)).tolist():
        others = grid.written[:, column] & (grid.tokens[:, column] & (entity | TOTAL) == 0)
        fitting, rest = carries[:, column].sum(), others.sum()
        if fitting >= rest or fitting >= (others & ~_text_cells(grid, column, is_placeholder)).sum():
            yield column


def _written_values(grid: TokenGrid, column: int, entity: int) -> np.ndarray:
    """The column's distinct values that carry the entity and were stored as text."""
    codes = grid.codes[:, column]
    return np.unique(codes[(grid.tokens[:, column] & entity != 0) & np.isnan(grid.typed[codes])])


def _has_typed(grid: TokenGrid, column: int) -> bool:
    return not np.isnan(grid.typed[grid.codes[:, column]]).all()


def _text_cells(grid: TokenGrid, column: int, test: Callable[[str], bool]) -> np.ndarray:
    """The column's cells of plain text that pass the test."""
    found = grid.tokens[:, column] == TEXT
    codes, back = np.unique(grid.codes[found, column], return_inverse=True)
    found[np.flatnonzero(found)] = np.array([test(text) for text in grid.texts[codes]], bool)[back]
    return found
