"""What the ink says of a word that has been read: its size and its weight."""

from statistics import median
from typing import NamedTuple

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import TextLine, box_of
from unbinder.reading.pixels import window
from unbinder.records.reading import Pixels

X_HEIGHT, ASCENT, DESCENT = 0.5, 0.71, 0.2
"""In font sizes."""
BOLD_STROKE = 1.35
"""Against the page's usual stroke."""
SIDEWAYS_ASPECT = 1.5
_SHORT = frozenset("acegmnopqrsuvwxyz.,:;-")
_DESCENDING = frozenset("gjpqyQ()[]")


class Typeface(NamedTuple):
    size: float
    bold: bool


def find_typefaces(lines: list[TextLine], ink: Pixels) -> list[Typeface]:
    """The size and weight of each line. A single word is too little to measure."""
    strokes = [_stroke(line, ink) for line in lines]
    usual = median([stroke for line, stroke in zip(lines, strokes, strict=True) for _ in line] or [0])
    return [Typeface(_size(line), stroke > BOLD_STROKE * usual) for line, stroke in zip(lines, strokes, strict=True)]


def _size(line: TextLine) -> float:
    words = [word for word in line if any(map(str.isalnum, word.text)) and not word.mark] or line
    return median(_thickness(word.box, len(word.text)) / _height_in_font_sizes(word.text) for word in words)


def _height_in_font_sizes(text: str) -> float:
    return (X_HEIGHT if _SHORT.issuperset(text) else ASCENT) + (0 if _DESCENDING.isdisjoint(text) else DESCENT)


def _thickness(box: Box, characters: int) -> float:
    """A word's height, which is measured across if it runs up or down the page."""
    return box.width if characters > 2 and box.height > SIDEWAYS_ASPECT * box.width else box.height


def _stroke(line: TextLine, ink: Pixels) -> float:
    """The mean width of a line's strokes: its ink over the number of strokes that rows cross."""
    patch = ink[window(box_of(line))]
    crossings = np.count_nonzero(patch[:, 1:] > patch[:, :-1]) + np.count_nonzero(patch[:, :1])
    return int(np.count_nonzero(patch)) / max(1, int(crossings))
