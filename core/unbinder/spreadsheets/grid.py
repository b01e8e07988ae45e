"""A rectangle of cells, whether it came from a worksheet, a CSV file or a page."""

import datetime
import operator
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count, islice
from typing import Self

import numpy as np
from python_calamine import CellError

from unbinder.config.layex import Direction
from unbinder.errors import LimitExceeded
from unbinder.records.layout import Table

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and last (row, column) of a merged cell, from 0."""

BATCH_ROWS = 500
MAX_CELLS = 100_000_000
_STRAY_CHARACTERS = str.maketrans("\u00a0\u202f\u2009", "   ", "\0\ufeff")
_KEY, _NUMBER, _SPELLED = range(3)
# An error has no hash, so it is spelled out before it is looked up.
_KINDS = defaultdict(lambda: _KEY, {float: _NUMBER, int: _NUMBER, CellError: _SPELLED})


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells by line and position.

    Each distinct value is stored once, so a million rows cost eight bytes a cell and are classified by value. A grid
    can be cut, flipped and transposed, and each cell still knows where it came from.
    """

    texts: np.ndarray
    """The distinct values as trimmed text. The first is the blank."""
    typed: np.ndarray
    """For each value, the number that the workbook stored, or NaN if it stored something else."""
    codes: np.ndarray
    """Line by position: an index into `texts`. A merged cell fills every position that it covers."""
    origins: np.ndarray
    """Line by position: the source cell, for `place`. The positions of a merged cell share one."""
    lines: np.ndarray
    """The source row of each line, from 0; its source column once transposed."""
    source_width: int
    transposed: bool

    @property
    def height(self) -> int:
        return self.codes.shape[0]

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    @cached_property
    def from_left(self) -> np.ndarray:
        """Positions that continue a merged cell along the line."""
        covered = np.zeros(self.codes.shape, bool)
        covered[:, 1:] = self.origins[:, 1:] == self.origins[:, :-1]
        return covered

    @cached_property
    def from_above(self) -> np.ndarray:
        """Positions that continue a merged cell from the line before."""
        covered = np.zeros(self.codes.shape, bool)
        covered[1:] = self.origins[1:] == self.origins[:-1]
        return covered

    @cached_property
    def written(self) -> np.ndarray:
        """Positions where a cell that is not blank starts on its line."""
        return (self.codes != 0) & ~self.from_left

    def place(self, origin: int) -> tuple[int, int]:
        """The source row and column, from 0."""
        return divmod(int(origin), self.source_width)

    def line_texts(self, line: int) -> list[str]:
        """The texts of a line's cells that are not blank."""
        return self.texts[self.codes[line, self.written[line]]].tolist()

    def part(self, lines: slice | np.ndarray, positions: slice | np.ndarray = slice(None)) -> Self:
        """The grid of these lines and positions."""
        codes, origins = self.codes[lines][:, positions], self.origins[lines][:, positions]
        return replace(self, codes=codes, origins=origins, lines=self.lines[lines])

    def trimmed(self) -> Self:
        """The grid without blank lines, lines that only lengthen merged cells, and blank margins."""
        fresh = self.written & ~self.from_above
        used = np.flatnonzero(self.codes.any(axis=0))
        return self.part(fresh.any(axis=1), slice(used[0], used[-1] + 1) if len(used) else slice(0))

    def oriented(self, direction: Direction) -> Self:
        """A source grid turned so that reading it top to bottom, left to right follows the direction."""
        line_order, cell_order = direction.split("-")
        grid = self
        if line_order in ("LR", "RL"):
            grid = replace(self, codes=self.codes.T, origins=self.origins.T, lines=np.arange(self.width))
            grid = replace(grid, transposed=True)
        line_step, cell_step = (-1 if order in ("BT", "RL") else 1 for order in (line_order, cell_order))
        return grid.part(slice(None, None, line_step), slice(None, None, cell_step))


def grid_from_rows(rows: Iterable[Sequence[object]], merges: Iterable[Merge] = ()) -> Grid:
    """The grid of these values. Short rows are padded, and more than `MAX_CELLS` cells are refused."""
    texts, typed, flat, lengths = _encoded(iter(rows))
    height, width = len(lengths), max(lengths, default=0)
    if height * width > MAX_CELLS:
        raise LimitExceeded(f"{height:,} rows by {width:,} columns is more than {MAX_CELLS:,} cells. Split it up.")
    codes = np.zeros((height, width), np.int32)
    codes[np.arange(width) < np.array(lengths, int)[:, None]] = flat
    origins = np.arange(codes.size, dtype=np.int32).reshape(codes.shape)
    for (top, left), (bottom, right) in merges:
        if top < height and left < width:
            codes[top : bottom + 1, left : right + 1] = codes[top, left]
            origins[top : bottom + 1, left : right + 1] = origins[top, left]
    return Grid(np.array(texts, object), typed, codes, origins, np.arange(height), width, transposed=False)


def grid_from_table(table: Table) -> Grid:
    """The grid of a page's table, with a token for what was not read."""
    height = max((cell.row + cell.row_span for cell in table.cells), default=0)
    width = max((cell.col + cell.col_span for cell in table.cells), default=0)
    rows = [[""] * width for _ in range(height)]
    merges = []
    for cell in table.cells:
        # On paper a line break is where the column ended, and ink that nobody could read is not a blank.
        text = " ".join(cell.text.split())
        rows[cell.row][cell.col] = cell.with_unread_marked(text)
        if cell.row_span > 1 or cell.col_span > 1:
            merges.append(((cell.row, cell.col), (cell.row + cell.row_span - 1, cell.col + cell.col_span - 1)))
    return grid_from_rows(rows, merges)


def cell_text(value: object) -> str:
    """A cell's value as trimmed text, spelt as a spreadsheet would show it with no format."""
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value.strip()
        return unicodedata.normalize("NFC", value).translate(_STRAY_CHARACTERS).strip()
    if isinstance(value, float):
        # A spreadsheet keeps fifteen digits; the rest is the noise of binary fractions.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return value.value if isinstance(value, CellError) else str(value)


def _encoded(rows: Iterator[Sequence[object]]) -> tuple[list[str], np.ndarray, np.ndarray, list[int]]:
    """The distinct values as text and as stored numbers, each cell's index into them, and each row's length."""
    index: defaultdict[object, int] = defaultdict(count(1).__next__, {"": 0})
    batches, numbers = [np.zeros(0, np.int32)], [np.zeros(0)]
    lengths: list[int] = []
    while batch := list(islice(rows, BATCH_ROWS)):
        lengths += map(len, batch)
        values = np.fromiter(chain.from_iterable(batch), object)
        kinds = np.frombuffer(bytes(map(_KINDS.__getitem__, map(type, values))), np.uint8)
        values[kinds == _SPELLED] = list(map(cell_text, values[kinds == _SPELLED]))
        # Sorting tells a million numbers apart in a fraction of the time that a dictionary takes.
        numbers.append(values[kinds == _NUMBER].astype(float))
        batches.append(np.full(len(values), -1, np.int32))
        batches[-1][kinds != _NUMBER] = np.fromiter(map(index.__getitem__, values[kinds != _NUMBER]), np.int32)

    texts = list(map(cell_text, index))
    same = np.arange(len(texts), dtype=np.int32)
    for code in list(compress(count(), map(operator.ne, index, texts))):
        same[code] = index.setdefault(texts[code], code)
    flat = np.concatenate(batches)
    distinct, which = np.unique(np.concatenate(numbers), return_inverse=True)
    is_number = flat < 0
    flat = same[flat]
    flat[is_number] = which + len(texts)
    typed = np.concatenate([np.full(len(texts), np.nan), distinct])
    return texts + list(map(cell_text, distinct.tolist())), typed, flat, lengths
