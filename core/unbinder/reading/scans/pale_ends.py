"""Lengthening a line of print over letters that are too pale to be ink."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import PALE_PRINT
from unbinder.reading.scans.text_lines import PrintedLine
from unbinder.records.reading import Pixels

LEAST_LETTERS = 6

# In heights of the line's tall letters.
GAP, REACH, NARROWEST = 0.45, 2.0, 0.25
TOP, BOTTOM = 0.6, 0.3
"""Of the rows above the baseline that every letter crosses."""


def with_pale_ends(line: PrintedLine, pixels: Pixels) -> PrintedLine:
    """The line, lengthened to take in a first or last letter that was struck too faintly to be ink."""
    if len(line.letters) < LEAST_LETTERS:
        return line
    reach = REACH * line.ascent

    def pale_columns(start: float, end: float, baseline: float) -> NDArray[np.bool_]:
        band = pixels[window(Box(start, baseline - TOP * line.ascent, end, baseline - BOTTOM * line.ascent))]
        return band.min(axis=0, initial=255) < PALE_PRINT

    before = _letter_reach(pale_columns(line.x0 - reach, line.x0 - 1, line.baseline)[::-1], line.ascent)
    after = _letter_reach(pale_columns(line.x1 + 1, line.x1 + reach, line.baseline_at(line.x1)), line.ascent)
    if not (before or after):
        return line
    return replace(line, x0=line.x0 - before, x1=line.x1 + after, baseline=line.baseline - line.slope * before)


def _letter_reach(columns: NDArray[np.bool_], ascent: float) -> int:
    """How far ink runs on from the start of the columns, if it is as wide as a letter and ends within them."""
    end = inked = 0
    for start, stop in runs(columns):
        if start - end > GAP * ascent:
            break
        end, inked = stop, inked + stop - start
    return end + 1 if inked >= NARROWEST * ascent and end < len(columns) else 0
