"""Ink that nothing on the page accounts for: handwriting, a smudge, print that no engine could read."""

from collections.abc import Iterable

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import PALE_PRINT, Marks, block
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


def find_unread(white: Pixels, glyph: float, accounted: Iterable[Box], rules: Iterable[Box]) -> list[Box]:
    """Runs of text-sized marks outside the `accounted` boxes, on a page whose rules and halftone are painted out."""
    ink = (white < PALE_PRINT).view(np.uint8)
    for box in accounted:
        ink[window(box.padded(MARGIN * glyph))] = 0
    # At half the size this takes a quarter of the time, and the pieces of a broken stroke join up.
    small = cv2.dilate(ink, np.ones((2, 2), np.uint8))[1::2, 1::2]
    if not small.any():
        return []
    marks, size = Marks.of(small), glyph / 2
    chosen = (marks.height >= SHORTEST * size) & (marks.height <= TALLEST * size) & (marks.area >= LEAST_INK * size**2)
    chosen &= marks.grain(np.minimum(marks.width, marks.height) < SHORTEST * size, size)[marks.squares(size)] < GRAIN
    middles = 2 * marks.x + marks.width
    for rule in (rule for rule in rules if rule.height > rule.width):
        chosen &= (marks.width > STROKE * size + 1) | (np.abs(middles - rule.cx) > MARGIN * glyph)
    text = cv2.morphologyEx(marks.mask(chosen), cv2.MORPH_CLOSE, block(size, 1))
    runs = map(cv2.boundingRect, cv2.findContours(text, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    return sorted(Box(x, y, x + width, y + height).scaled(2) for x, y, width, height in runs)
