"""All that decides what shows of a worksheet, whichever kind of file it came from. Rows and columns count from 0."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from unbinder.spreadsheets.grid import Merge
from unbinder.spreadsheets.workbook_styles.appearance import Style

Place = tuple[int, int]
"""A row and a column."""
Edge = tuple[int, float]
"""A row or column, and how many points past its start."""

ALL = range(1 << 20)
"""Every row, or every column."""
CHARACTER_POINTS = 5.25
"""The width of a digit in the usual font, which is the unit of a column's width."""
OPAQUE = 0.7
"""The opacity from which a shape hides what is under it."""
USUAL_HEIGHT, USUAL_WIDTH = 15, 48
"""In points, for a worksheet that gives none."""
THICK_LINE = 4.0
"""In points: a stroke as wide as this can blot out a line of text."""


class CellRanges:
    """Rectangles of cells, at sixteen bytes each, because a worksheet can style millions of cells one by one."""

    def __init__(self, areas: Iterable[tuple[range, range]] = ()) -> None:
        self._bounds = array("i")
        for rows, columns in areas:
            self.add(rows, columns)

    def add(self, rows: range, columns: range) -> None:
        self._bounds.extend((rows.start, rows.stop, columns.start, columns.stop))

    def __iter__(self) -> Iterator[tuple[range, range]]:
        bounds = iter(self._bounds)
        for top, bottom, left, right in zip(bounds, bounds, bounds, bounds, strict=True):
            yield range(top, bottom), range(left, right)

    def __len__(self) -> int:
        return len(self._bounds) // 4

    def paint(self, canvas: np.ndarray, value: int = True) -> np.ndarray:
        """Set these cells of the canvas to the value, and return it."""
        bounds = np.asarray(self._bounds).reshape(-1, 4)
        tops, bottoms, lefts, rights = bounds.T
        lone = (bottoms - tops == 1) & (rights - lefts == 1) & (tops < canvas.shape[0]) & (lefts < canvas.shape[1])
        canvas[tops[lone], lefts[lone]] = value
        for top, bottom, left, right in bounds[~lone].tolist():
            canvas[top:bottom, left:right] = value
        return canvas


@dataclass(frozen=True, slots=True)
class ConditionalFormat:
    """A style that cells take where a condition holds."""

    cells: CellRanges
    style: Style
    condition: str | None = None
    """A formula as Excel writes it, or None if the condition is not known."""
    origin: Place | None = None
    """The cell for which the formula's relative references are written."""


@dataclass(frozen=True, slots=True)
class Shape:
    """A box, picture or chart that cannot be seen through."""

    top: Edge
    left: Edge
    bottom: Edge
    right: Edge
    black: bool


@dataclass(slots=True)
class Sizes:
    """The heights of the rows or the widths of the columns, in points."""

    usual: float
    given: list[tuple[range, float]] = field(default_factory=list)

    def add(self, lines: range, size: float) -> None:
        if self.given and self.given[-1][0].stop == lines.start and self.given[-1][1] == size:
            lines = range(self.given.pop()[0].start, lines.stop)
        self.given.append((lines, size))

    def starts(self, count: int) -> np.ndarray:
        """Where each of so many lines starts, and the one after them."""
        sizes = np.full(count, self.usual, float)
        for lines, size in self.given:
            sizes[lines.start : lines.stop] = size
        return np.concatenate([[0], sizes.cumsum()])


@dataclass(slots=True)
class WorksheetStyles:
    """All that decides what shows of one worksheet."""

    usual: Style = field(default_factory=Style)
    others: defaultdict[Style, CellRanges] = field(default_factory=lambda: defaultdict(CellRanges))
    """A style that comes to the same as the usual one may be left out."""
    black: CellRanges = field(default_factory=CellRanges)
    """Whole rows and columns, whose style reaches only their empty cells."""
    formats: list[ConditionalFormat] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    heights: Sizes = field(default_factory=lambda: Sizes(USUAL_HEIGHT))
    widths: Sizes = field(default_factory=lambda: Sizes(USUAL_WIDTH))
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    unsaved: CellRanges = field(default_factory=CellRanges)
    """Formulas whose results are not in the file."""
    unjudged: str = ""
    """What may hide any cell of the worksheet, and cannot be read."""


def single(index: int) -> range:
    """The range of one row or column."""
    return range(index, index + 1)


def place_of(name: str) -> Place:
    """The place of a name such as `B3`."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]) - 1, _column(letters)


def area_of(name: str) -> tuple[range, range]:
    """The rows and columns of a name such as `B3`, `$B$3:D9`, `B:D` or `3:9`."""
    columns = [_column(letters) for letters in re.findall(r"[A-Za-z]+", name)]
    rows = [int(digits) - 1 for digits in re.findall(r"\d+", name)]
    return _spanned(rows), _spanned(columns)


def _spanned(lines: list[int]) -> range:
    return ALL[min(lines) : max(lines) + 1] if lines else ALL


@lru_cache(maxsize=1 << 14)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1
