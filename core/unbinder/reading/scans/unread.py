"""Ink that nothing on the page accounts for: handwriting, a smudge, print that no engine could read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import PALE_PRINT, Marks, closed, outlines, rectangle
from unbinder.records.reading import Pixels

# In glyphs.
MARGIN = 0.3
SHORTEST, TALLEST = 0.6, 6.0
STROKE = 0.35
"""A mark this narrow may be a 1, or a piece of a rule."""
LEAST_INK = 0.08
"""In square glyphs. A typed 1 has more."""
GRAIN = 0.6
"""Among this many specks to the square glyph, a mark is a clot of coarse halftone."""
FAINT, FAINT_CONTRAST = 230, 20
"""Pencil and pale print are darker than this grey, and than the paper's grain by this many levels."""
FAINT_SHARE = 0.75
"""Of a faint run's pixels. With fewer, they are only the blurred rim of a speck."""
SHADED = 0.8
"""A run that fills more of its box is a tint."""
LEAST_STROKES = 0.6
"""How many strokes a row through writing crosses, for each of its heights."""


class Unread(NamedTuple):
    """Boxes in pixels."""

    ink: list[Box]
    faint: list[Box]
    """Too pale for ink: pencil, pale print, or what shows through from the other side."""


def find_unread(white: Pixels, glyph: float, accounted: Iterable[Box], rules: Sequence[Box]) -> Unread:
    """Runs of text-sized marks outside the `accounted` boxes, on a page that has been cleaned."""
    rest = white.copy()
    for box in accounted:
        rest[window(box.padded(MARGIN * glyph))] = 255
    # At half the size this takes a quarter of the time, and the pieces of a broken stroke join up.
    small = np.ascontiguousarray(cv2.erode(rest, np.ones((2, 2), np.uint8))[1::2, 1::2])
    ink = (small < PALE_PRINT).view(np.uint8)
    found = _runs(ink, glyph, rules) if ink.any() else []
    marked = (small < min(FAINT, int(np.median(small[::16, ::16])) - FAINT_CONTRAST)).view(np.uint8)
    apart = cv2.subtract(marked, cv2.dilate(ink, rectangle(3, 3)))
    faint = _runs(marked, glyph, rules) if cv2.countNonZero(apart) > (glyph / 2) ** 2 / 4 else []
    faint = [box for box in faint if _is_faint_writing(marked[window(box)], ink[window(box)], glyph / 2)]
    faint = [box for box in faint if not any(map(box.shared_area, found))]
    return Unread([box.scaled(2) for box in found], [box.scaled(2) for box in faint])


def _runs(small: Pixels, glyph: float, rules: Sequence[Box]) -> list[Box]:
    """The runs of text-sized marks in a mask of half the page's size, as boxes at that size."""
    marks, size = Marks.of(small), glyph / 2
    chosen = (marks.height >= SHORTEST * size) & (marks.height <= TALLEST * size) & (marks.area >= LEAST_INK * size**2)
    chosen &= marks.grain(marks.shorter < SHORTEST * size, size)[marks.squares(size)] < GRAIN
    middles = 2 * marks.x + marks.width
    for rule in (rule for rule in rules if rule.height > rule.width):
        chosen &= (marks.width > STROKE * size + 1) | (np.abs(middles - rule.cx) > MARGIN * glyph)
    text = closed(marks.mask(chosen), rectangle(size, 1))
    runs = map(cv2.boundingRect, outlines(text))
    return sorted(Box(x, y, x + width, y + height) for x, y, width, height in runs)


def _is_faint_writing(marked: Pixels, ink: Pixels, size: float) -> bool:
    """Whether a run is faint and has the strokes of writing. The edge of a shade or a pale frame has few."""
    height, width = marked.shape
    if width <= STROKE * size + 1 or np.count_nonzero(ink) > (1 - FAINT_SHARE) * np.count_nonzero(marked):
        return False
    if marked.mean() > SHADED:
        return False
    strokes = np.count_nonzero(np.diff(marked[height // 3 : height - height // 3], prepend=0) == 1, axis=1)
    return bool(strokes.max(initial=0) >= LEAST_STROKES * width / height)
