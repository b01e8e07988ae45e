"""What the ink says of a word that has been read: its size and its weight."""

from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import TextLine
from unbinder.reading.pixels import window
from unbinder.records.reading import Pixels

X_HEIGHT, ASCENT, DESCENT = 0.5, 0.71, 0.2
"""In font sizes."""
BOLD_STROKE = 1.35
"""Against the page's usual stroke."""
_SHORT = frozenset("acegmnopqrsuvwxyz.,:;-")
_DESCENDING = frozenset("gjpqyQ()[]")


def with_typeface(lines: list[TextLine], ink: Pixels) -> list[TextLine]:
    """Each line gets one size and one weight, since a single word is too little to measure."""
    strokes = [_stroke(line, ink) for line in lines]
    usual = median([stroke for line, stroke in zip(lines, strokes, strict=True) for _ in line] or [0])
    return [
        [replace(word, size=size, bold=stroke > BOLD_STROKE * usual) for word in line]
        for line, stroke, size in zip(lines, strokes, map(_size, lines), strict=True)
    ]


def _size(line: TextLine) -> float:
    words = [word for word in line if any(map(str.isalnum, word.text))] or line
    return median(
        _thickness(word.box, len(word.text))
        / ((X_HEIGHT if _SHORT.issuperset(word.text) else ASCENT) + DESCENT * (not _DESCENDING.isdisjoint(word.text)))
        for word in words
    )


def _thickness(box: Box, characters: int) -> float:
    """A word that runs up or down the page is measured across."""
    return box.width if characters > 2 and box.height > 1.5 * box.width else box.height


def _stroke(line: TextLine, ink: Pixels) -> float:
    """Ink over the number of strokes that rows cross."""
    patches = [patch for word in line if (patch := ink[window(word.box)]).size]
    crossings = sum(np.count_nonzero(patch[:, 1:] > patch[:, :-1]) + np.count_nonzero(patch[:, 0]) for patch in patches)
    return sum(map(cv2.countNonZero, patches)) / max(1, int(crossings))
