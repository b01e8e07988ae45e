"""Text that a PDF page shows as an image or as outlines."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import Marks, find_phrases
from unbinder.records.reading import PageImage

GLYPH = 6.0
"""In points."""
LOWEST_MARK, TALLEST_MARK, WIDEST_MARK = 0.4, 4, 12
"""In glyphs."""
NARROWEST_LINE, WIDEST_STROKE_STEP = 2.5, 1.2
"""In heights of a line."""
THRESHOLD_WINDOW, THRESHOLD_CONTRAST = 21, 30
"""In pixels, and in grey levels."""
MIN_CHARACTERS, MIN_LETTERHEAD_CHARACTERS = 20, 120
LETTERHEAD = 0.18
"""The share of a page's height, at the top, where a few pictured words are a logo."""
STROKES_PER_CHARACTER = 1.4
MIN_UNREAD_CHARACTERS = 8
"""Fewer strokes in a row may be part of any emblem."""


class PicturedLine(NamedTuple):
    box: Box
    characters: float
    """About how many it has."""


def pictured_lines(background: PageImage, areas: Sequence[Box]) -> list[PicturedLine]:
    """Rows of small marks within the areas of a page drawn without its digital text."""
    if not areas:
        return []
    part = window(enclose(areas).scaled(background.scale))
    within = np.zeros_like(background.pixels)
    for area in areas:
        within[window(area.scaled(background.scale))] = 1
    if not within[part].size:
        return []
    glyph = GLYPH * background.scale
    ink = cv2.adaptiveThreshold(
        background.pixels[part],
        1,
        cv2.ADAPTIVE_THRESH_MEAN_C,
        cv2.THRESH_BINARY_INV,
        THRESHOLD_WINDOW,
        THRESHOLD_CONTRAST,
    )
    marks = Marks.of(ink & within[part])
    as_tall = (marks.height >= LOWEST_MARK * glyph) & (marks.height <= TALLEST_MARK * glyph)
    text = marks.mask(as_tall & (marks.width <= WIDEST_MARK * glyph))
    lines = []
    for box in find_phrases(text, glyph):
        middle = text[window(box.padded(0, -box.height / 3))]
        # A chart's curves and ticks also line up, but a row through them crosses few strokes.
        strokes = int(np.count_nonzero(middle[:, 1:] > middle[:, :-1])) / len(middle)
        is_dense = NARROWEST_LINE * box.height < box.width < WIDEST_STROKE_STEP * strokes * box.height
        if is_dense and box.height < TALLEST_MARK * glyph:
            box = box.shifted(part[1].start, part[0].start).scaled(1 / background.scale)
            lines.append(PicturedLine(box, strokes / STROKES_PER_CHARACTER))
    return lines


def shows_text(background: PageImage, area: Box) -> bool:
    """Whether an area of a page drawn without its digital text shows text."""
    return sum(characters for _, characters in pictured_lines(background, [area])) >= MIN_CHARACTERS


def worth_reading(lines: Sequence[PicturedLine], page: Box) -> bool:
    """Whether a page's pictured lines have more words than a letterhead does."""
    head = LETTERHEAD * page.height
    body = sum(characters for box, characters in lines if box.y1 > head)
    return body >= MIN_CHARACTERS or sum(characters for _, characters in lines) >= MIN_LETTERHEAD_CHARACTERS


def left_unread(lines: Sequence[PicturedLine]) -> tuple[Box, ...]:
    """Where pictured lines that are not worth reading may still say something."""
    return tuple(box.rounded() for box, characters in lines if characters >= MIN_UNREAD_CHARACTERS)
