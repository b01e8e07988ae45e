"""Tinted paper, and the halftone dots with which a black-and-white scan shows it. Boxes are in pixels."""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import Marks, rectangle
from unbinder.records.reading import Pixels

SHADE = 0.94
"""A shade is darker than this share of the paper's brightness."""
RECTANGULAR, MOST_INK = 0.85, 0.4
"""Of its box."""
NARROWEST, LARGEST_DOT = 3, 0.25
"""In glyphs."""
HALFTONE_DOTS = 5
"""Specks in a square of one glyph. Full stops and dotted leaders are never as dense."""


def find_shades(paper: Pixels, ink: Pixels, glyph: float) -> list[Box]:
    """Rectangles of tinted paper with something printed on them."""
    step = max(1, int(glyph / 4))
    small = paper[::step, ::step]
    tinted = Marks.of((small < SHADE * np.percentile(small, 75)).astype(np.uint8))
    chosen = (tinted.area > RECTANGULAR * tinted.width * tinted.height) & (tinted.width * step > NARROWEST * glyph)
    boxes = [tinted.box(index).scaled(step) for index in np.flatnonzero(chosen).tolist()]
    return [box for box in boxes if box.height > glyph and 0 < ink[window(box)].mean() < MOST_INK]


def find_halftone(marks: Marks, glyph: float) -> Pixels | None:
    """A mask of the halftone dots, or None if there are none."""
    specks = marks.longer <= LARGEST_DOT * glyph
    cell = max(1, round(glyph))
    counts = np.zeros([side // cell + 1 for side in marks.shape], np.float32)
    rows, columns = marks.y // cell, marks.x // cell
    np.add.at(counts, (rows[specks], columns[specks]), 1)
    dots = specks & (cv2.dilate(cv2.blur(counts, (5, 1)), rectangle(3, 3))[rows, columns] >= HALFTONE_DOTS)
    return cv2.dilate(marks.mask(dots), rectangle(3, 3)) if dots.any() else None
