"""A worksheet as a person sees it: covered cells redacted, and hidden rows and columns left out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbinder.records.reading import REDACTED
from unbinder.tables.grid import Grid
from unbinder.tables.workbook_styles.looks import Patch


def with_redactions(grid: Grid, patches: Sequence[Patch]) -> tuple[Grid, np.ndarray]:
    """A sheet's whole grid with the token in each covered or blacked-out cell, and which of those had a value."""
    numbers, texts, black = np.zeros((3, *grid.codes.shape), bool)
    for patch in patches:
        area = slice(patch.rows.start, patch.rows.stop), slice(patch.columns.start, patch.columns.stop)
        if patch.look.hides_numbers:
            numbers[area] = True
        if patch.look.hides_text:
            texts[area] = True
        if patch.look.blacked_out:
            black[area] = True
    if not (numbers.any() or texts.any() or black.any()):
        return grid, numbers
    filled = grid.codes != 0
    # A merged cell has the look of its first position.
    covered = (filled & np.where(np.isnan(grid.typed)[grid.codes], texts, numbers)).ravel()[grid.origins]
    # Black with nothing above it in its column is a title's band or a bar between columns, not a withheld value.
    emptied = (black & ~filled & np.logical_or.accumulate(filled)).ravel()[grid.origins]
    values, typed = np.append(grid.texts, REDACTED), np.append(grid.typed, np.nan)
    codes = np.where(covered | emptied, np.int32(np.argmax(values == REDACTED)), grid.codes)
    return replace(grid, texts=values, typed=typed, codes=codes), covered & (grid.codes != codes)


def shown(count: int, hidden: Sequence[range]) -> np.ndarray:
    """Which of so many rows or columns are not hidden."""
    flags = np.ones(count, bool)
    for run in hidden:
        flags[run.start : run.stop] = False
    return flags
