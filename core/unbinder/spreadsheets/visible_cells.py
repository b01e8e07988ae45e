"""A worksheet's cells as a person sees them, with those that are covered redacted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat, zip_longest

import numpy as np

from unbinder.records.reading import REDACTED, UNREADABLE
from unbinder.spreadsheets.covered_cells import hidden_by_conditions, under_shapes
from unbinder.spreadsheets.grid import Grid, grid_from_rows
from unbinder.spreadsheets.workbook_styles.appearance import appearance_of
from unbinder.spreadsheets.workbook_styles.conditions import PERHAPS, YES
from unbinder.spreadsheets.workbook_styles.worksheet import ALL
from unbinder.spreadsheets.workbooks import Worksheet


@dataclass(frozen=True, eq=False)
class VisibleCells:
    """A worksheet's whole grid, and flags for its positions."""

    grid: Grid
    filled: np.ndarray
    covered: np.ndarray
    doubted: np.ndarray
    """Redacted, because a conditional format may cover them."""
    unsaved: np.ndarray


def visible_cells(worksheet: Worksheet) -> VisibleCells:
    """The worksheet's grid, with a token for each value that cannot be seen and each formula with no result."""
    found = worksheet.styles
    grid = grid_from_rows(_reaching_formulas(worksheet), found.merges)
    filled, nowhere = grid.codes != 0, np.broadcast_to(False, grid.codes.shape)
    styles = [found.usual, *found.others]
    which = np.zeros(grid.codes.shape, np.min_scalar_type(len(styles)))
    for index, cells in enumerate(found.others.values(), 1):
        cells.paint(which, index)
    unsaved = found.unsaved.paint(nowhere.copy()) if found.unsaved else nowhere
    appearances = list(map(appearance_of, styles))
    verdicts = hidden_by_conditions(worksheet, styles, which, filled, unsaved)
    styled_away = any(each.hides or each.blacked_out for each in appearances)
    if not (styled_away or found.black or found.shapes or found.unsaved or verdicts.any()):
        return VisibleCells(grid, filled, nowhere, nowhere, nowhere)

    numbers, texts, black = np.array(
        [(each.hides_numbers, each.hides_text, each.blacked_out) for each in appearances]
    ).T
    by_style = np.where(np.isnan(grid.typed)[grid.codes], texts[which], numbers[which])
    shaded, under_black = under_shapes(grid, found)
    # A merged cell has the appearance of its first position.
    covered = (filled & (by_style | shaded | (verdicts == YES))).ravel()[grid.origins]
    doubted = (filled & (verdicts == PERHAPS)).ravel()[grid.origins] & ~covered
    # Black with nothing above it in its column is a title's band or a bar between columns, not a withheld value.
    dark = found.black.paint(black[which] | under_black)
    emptied = (dark & ~filled & np.logical_or.accumulate(filled)).ravel()[grid.origins]
    values, typed = np.append(grid.texts, [REDACTED, UNREADABLE]), np.append(grid.typed, [np.nan, np.nan])
    codes = np.where(unsaved.ravel()[grid.origins], np.int32(np.argmax(values == UNREADABLE)), grid.codes)
    codes[covered | doubted | emptied] = np.argmax(values == REDACTED)
    changed = grid.codes != codes
    return VisibleCells(
        replace(grid, texts=values, typed=typed, codes=codes), filled, covered & changed, doubted, unsaved
    )


def last_black_row(worksheet: Worksheet, width: int) -> int:
    """The last row, from 1, in which cells of the first `width` columns are black; 0 if none is."""
    found = worksheet.styles
    black = [found.black, *(cells for style, cells in found.others.items() if appearance_of(style).blacked_out)]
    return max(
        (rows.stop for cells in black for rows, columns in cells if rows != ALL and columns.start < width), default=0
    )


def unhidden(count: int, hidden: Sequence[range]) -> np.ndarray:
    """Which of so many rows or columns are not hidden."""
    flags = np.ones(count, bool)
    for run in hidden:
        flags[run.start : run.stop] = False
    return flags


def _reaching_formulas(worksheet: Worksheet) -> Iterator[Sequence[object]]:
    """The worksheet's rows, padded to reach every formula.

    The reading library ends a worksheet at its last values, and so before any formulas that have none.
    """
    if not worksheet.styles.unsaved:
        return worksheet.rows
    height, width = (max(area[side].stop for area in worksheet.styles.unsaved) for side in (0, 1))
    first = [*next(worksheet.rows, ())]
    rows = chain([first + [""] * (width - len(first))], worksheet.rows)
    return (row for row, _ in zip_longest(rows, repeat((), height), fillvalue=()))
