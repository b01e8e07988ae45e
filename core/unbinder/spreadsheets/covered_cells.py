"""Which cells of a worksheet are hidden by its conditional formats, and which lie under its shapes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from unbinder.spreadsheets.grid import Grid
from unbinder.spreadsheets.workbook_styles.appearance import Style, appearance_of, format_hides, hiding_sections
from unbinder.spreadsheets.workbook_styles.conditions import NO, UNKNOWN, Condition
from unbinder.spreadsheets.workbook_styles.worksheet import (
    ALL,
    CHARACTER_POINTS,
    CellRanges,
    ConditionalFormat,
    Edge,
    WorksheetStyles,
)
from unbinder.spreadsheets.workbooks import Worksheet

SPILL_POINTS = 3.0
"""How far a shape may reach into a cell and hide only its margin. Boxes drawn by hand are never exact."""


def hidden_by_conditions(
    worksheet: Worksheet, styles: Sequence[Style], which: np.ndarray, filled: np.ndarray, unsaved: np.ndarray
) -> np.ndarray:
    """Whether a conditional format hides each position: NO, PERHAPS or YES.

    `which` gives each position's index among the styles. Only formats that could hide a value are worked out. Their
    order is ignored, which can only withhold more.
    """
    by_style: dict[Style, list[ConditionalFormat]] = {}
    for each in worksheet.styles.formats:
        by_style.setdefault(each.style, []).append(each)
    evaluator = _FormatEvaluator(worksheet, unsaved)
    verdicts = np.zeros(which.shape, np.uint8)

    def note(wanted: np.ndarray, *all_of: Sequence[ConditionalFormat]) -> None:
        np.maximum(verdicts, evaluator.all_true(wanted & filled, all_of), out=verdicts)

    for applied, formats in by_style.items():
        hiding = np.array([format_hides(applied, style) for style in styles])
        if hiding.any():
            note(hiding[which], formats)
    # One format may colour the text and another the fill.
    for one, other in combinations(by_style, 2):
        if _hide_together(one, other) or _hide_together(other, one):
            note(filled, by_style[one], by_style[other])
    for index, style in enumerate(styles):
        if conditions := hiding_sections(style):
            note(
                which == index,
                [ConditionalFormat(CellRanges([(ALL, ALL)]), style, condition) for condition in conditions],
            )
    return verdicts


def under_shapes(grid: Grid, found: WorksheetStyles) -> tuple[np.ndarray, np.ndarray]:
    """The first positions of the cells that shapes hide even in part, and the positions under black shapes."""
    shaded, black = np.zeros((2, *grid.codes.shape), bool)
    if not found.shapes:
        return shaded, black
    ys = found.heights.starts(grid.height)
    # Text runs on beyond the last column.
    xs = found.widths.starts(max(grid.width, *(min(shape.right[0] + 1, ALL.stop) for shape in found.shapes)))
    for shape in found.shapes:
        rows, columns = _lines_under(ys, shape.top, shape.bottom), _lines_under(xs, shape.left, shape.right)
        shaded.ravel()[grid.origins[rows, columns]] = True
        black[rows, columns] |= shape.black
        reach = _position(xs, shape.left)
        for row in range(rows.start, rows.stop):
            shaded.ravel()[[*_running_under(grid, row, columns.start, xs, reach)]] = True
    return shaded, black


class _FormatEvaluator:
    """Works out conditions, reading each column that they need once."""

    def __init__(self, worksheet: Worksheet, unsaved: np.ndarray) -> None:
        self._worksheet, self._unsaved = worksheet, unsaved
        self._values: dict[int, list[object]] = {}

    def all_true(self, wanted: np.ndarray, all_of: Sequence[Sequence[ConditionalFormat]]) -> np.ndarray:
        """For the wanted positions, whether some format of each list applies."""
        for formats in all_of:
            reached = np.zeros(wanted.shape, bool)
            for each in formats:
                each.cells.paint(reached)
            wanted = wanted & reached
        return np.minimum.reduce([self._any_true(wanted, formats) for formats in all_of])

    def _any_true(self, wanted: np.ndarray, formats: Sequence[ConditionalFormat]) -> np.ndarray:
        """For the wanted positions, whether any of the formats applies."""
        verdicts = np.full(wanted.shape, NO, np.uint8)
        tasks = []
        for each in formats if wanted.any() else ():
            condition = Condition(each.condition, each.origin)
            for rows, columns in each.cells:
                area = wanted[rows.start : rows.stop, columns.start : columns.stop]
                for at in np.flatnonzero(area.any(axis=0)).tolist():
                    tasks.append((condition, rows.start + np.flatnonzero(area[:, at]), columns.start + at))
        self._read({read for condition, _, column in tasks for read in condition.columns_read(column)})
        for condition, lines, column in tasks:
            found = condition.verdicts(lines, column, self._values)
            verdicts[lines, column] = np.maximum(verdicts[lines, column], found)
        return verdicts

    def _read(self, columns: set[int]) -> None:
        for column, values in self._worksheet.columns(columns - self._values.keys()).items():
            if 0 <= column < self._unsaved.shape[1]:
                values += [None] * (len(self._unsaved) - len(values))
                for row in np.flatnonzero(self._unsaved[:, column]):
                    values[row] = UNKNOWN
            self._values[column] = values


def _hide_together(first: Style, second: Style) -> bool:
    """Whether the first, which lacks a font or a fill, hides a value with the one that it takes from the second."""
    both = first.over(second)
    mixed = both.fonts and both.fills and not (first.fonts and first.fills) and (first.fonts or first.fills)
    return bool(mixed) and appearance_of(Style(both.fonts, both.fills)).hides


def _position(starts: np.ndarray, edge: Edge) -> float:
    return starts[min(edge[0], len(starts) - 1)] + edge[1]


def _lines_under(starts: np.ndarray, first: Edge, last: Edge) -> slice:
    """The rows or columns that a shape hides between two of its edges."""
    start, end = _position(starts, first), _position(starts, last)
    # A narrow shape in the middle of a cell still hides a letter.
    spill = min(SPILL_POINTS, (end - start) / 3)
    return slice(bisect_right(starts[1:], start + spill), bisect_left(starts[:-1], end - spill))


def _running_under(grid: Grid, row: int, column: int, xs: np.ndarray, reach: float) -> Iterator[int]:
    """The cell to the left of a shape whose text runs on through empty cells and under it."""
    before = np.flatnonzero(grid.codes[row, : column + 1])
    if len(before) and before[-1] < column and not grid.from_left[row, start := before[-1]]:
        code = grid.codes[row, start]
        if np.isnan(grid.typed[code]) and xs[start] + len(grid.texts[code]) * CHARACTER_POINTS > reach:
            yield grid.origins[row, start]
