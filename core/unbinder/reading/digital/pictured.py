"""Text that a PDF page shows as an image or as outlines."""

from collections.abc import Sequence

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import Marks, find_phrases
from unbinder.records.reading import PageImage

GLYPH = 6.0
"""In points."""
MIN_CHARACTERS, MIN_LETTERHEAD_CHARACTERS = 20, 120
LETTERHEAD = 0.18
"""The share of a page's height, at the top, where a few pictured words are a logo."""
STROKES_PER_CHARACTER = 1.4
MIN_UNREAD_CHARACTERS = 8
"""Fewer strokes in a row may be part of any emblem."""


def pictured_lines(ground: PageImage, areas: Sequence[Box]) -> list[tuple[Box, float]]:
    """Rows of small marks within the areas of a page drawn without its digital text, and their characters."""
    if not areas:
        return []
    part = window(enclose(areas).scaled(ground.scale))
    within = np.zeros_like(ground.pixels)
    for area in areas:
        within[window(area.scaled(ground.scale))] = 1
    if not within[part].size:
        return []
    glyph = GLYPH * ground.scale
    ink = cv2.adaptiveThreshold(ground.pixels[part], 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 21, 30)
    marks = Marks.of(ink & within[part])
    text = marks.mask((marks.height >= 0.4 * glyph) & (marks.height <= 4 * glyph) & (marks.width <= 12 * glyph))
    lines = []
    for box in find_phrases(text, glyph):
        middle = text[window(box.padded(0, -box.height / 3))]
        # A chart's curves and ticks also line up, but a row through them crosses few strokes.
        strokes = int(np.count_nonzero(middle[:, 1:] > middle[:, :-1])) / len(middle)
        if 2.5 * box.height < box.width < 1.2 * strokes * box.height and box.height < 4 * glyph:
            box = box.shifted(part[1].start, part[0].start).scaled(1 / ground.scale)
            lines.append((box, strokes / STROKES_PER_CHARACTER))
    return lines


def shows_text(ground: PageImage, area: Box) -> bool:
    return sum(characters for _, characters in pictured_lines(ground, [area])) >= MIN_CHARACTERS


def worth_reading(lines: Sequence[tuple[Box, float]], page: Box) -> bool:
    """Whether a page's pictured lines have more words than a letterhead does."""
    head = LETTERHEAD * page.height
    body = sum(characters for box, characters in lines if box.y1 > head)
    return body >= MIN_CHARACTERS or sum(characters for _, characters in lines) >= MIN_LETTERHEAD_CHARACTERS


def left_unread(lines: Sequence[tuple[Box, float]]) -> tuple[Box, ...]:
    """Where pictured lines that are not worth reading may still say something."""
    return tuple(box.rounded() for box, characters in lines if characters >= MIN_UNREAD_CHARACTERS)
