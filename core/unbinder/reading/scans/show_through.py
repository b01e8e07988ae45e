"""Telling pencil and pale print from what shows through the paper."""

from collections.abc import Sequence

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.crops import with_margins
from unbinder.reading.ocr.engine import OcrEngine, TextLine, confidence, letters
from unbinder.reading.pixels import window
from unbinder.reading.scans.plausible import is_convincing
from unbinder.records.reading import Pixels

TRIED = 4
"""How many runs are read to learn which side of the paper they are on."""
WORD_ASPECT, WORD_LETTERS = 2.5, 4
"""Less than a word reads as well in a mirror."""


def without_show_through(faint: Sequence[Box], white: Pixels, engine: OcrEngine | None) -> list[Box]:
    """The `faint` runs, unless some read better mirrored. Then only those that read better as they stand."""
    tried = sorted((box for box in faint if box.width > WORD_ASPECT * box.height), key=lambda box: -box.width)[:TRIED]
    if not (tried and engine):
        return list(faint)
    crops = [_darkened(white[window(with_margins(box))]) for box in tried]
    lines = engine.read_lines([*crops, *(cv2.flip(crop, 1) for crop in crops)])
    as_they_stand, mirrored = np.split(np.array(list(map(_legibility, lines))), 2)
    leads = as_they_stand - mirrored
    return list(faint) if min(leads) >= 0 else [box for box, lead in zip(tried, leads, strict=True) if lead > 0]


def _darkened(crop: Pixels) -> Pixels:
    darkest, paper = np.percentile(crop, (2, 75))
    return ((crop - darkest) * (255 / max(1.0, paper - darkest))).clip(0, 255).astype(np.uint8)


def _legibility(line: TextLine) -> float:
    return confidence(line) if len(letters(line)) >= WORD_LETTERS and is_convincing(line) else 0.0
