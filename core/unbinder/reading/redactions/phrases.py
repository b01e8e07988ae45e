"""Finding the print inside a box, and cutting it out as OCR wants it: dark on light."""

from functools import reduce

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.masks import box_around, contours_of, crop, opened
from unbinder.reading.redactions.measured_page import MIN_LETTER_HEIGHT, MeasuredPage
from unbinder.records.reading import Pixels

MARK_CONTRAST = 34
CONTRAST_SHARE = 0.3
"""Of the range from black to white. On black paint a mark must stand out this far, and on lighter paint less."""
GLYPH_REACH = 0.6
"""In the glyph's height, so that large and small print both join into phrases."""
READING_HEIGHT = 32

# The rest are in letter heights.
INSET, RIM, STREAK = 0.08, 0.25, 2
MIN_GLYPH_HEIGHT = 0.4


def find_phrases(page: MeasuredPage, box: Box, paint: Pixels) -> list[Box]:
    """The runs of letters in a box, top to bottom. Dust is left out."""
    inner = box.padded(-max(1, round(INSET * page.letter)))
    if min(inner.width, inner.height) < 2:
        return []
    threshold = max(MARK_CONTRAST, CONTRAST_SHARE * (255 - 2 * int(paint.min())))
    marks = (_contrast(crop(page.colours, inner), paint) > threshold).view(np.uint8)
    # The edge of a tilted box runs in and out of the picture, and would join the code to a long streak.
    rim = max(1, round(RIM * page.letter))
    for rows in (marks[:rim], marks[-rim:]):
        rows &= ~opened(rows, STREAK * page.letter, 1)
    glyphs = np.zeros_like(marks)
    for glyph in map(box_around, contours_of(marks)):
        if _is_glyph(glyph, inner, page.letter):
            crop(glyphs, glyph.padded(round(GLYPH_REACH * glyph.height), 0))[:] = 1
    phrases = [
        box_around(crop(marks, around)).shifted(around.x0 + inner.x0, around.y0 + inner.y0)
        for around in map(box_around, contours_of(glyphs, holes=False))
    ]
    return sorted(phrases, key=lambda phrase: (phrase.y0, phrase.x0))


def dark_on_light(page: MeasuredPage, phrase: Box, within: Box, paint: Pixels) -> Pixels:
    """A picture of the phrase at `READING_HEIGHT`, from the page at its full size."""
    x0, y0, x1, y1 = phrase.padded(1)
    clipped = Box(max(x0, within.x0), max(y0, within.y0), min(x1, within.x1), min(y1, within.y1))
    contrast = _contrast(crop(page.original, clipped.scaled(page.shrink)), paint)
    picture = 255 - cv2.normalize(contrast, None, 0, 255, cv2.NORM_MINMAX)
    width = max(1, round(picture.shape[1] * READING_HEIGHT / picture.shape[0]))
    method = cv2.INTER_AREA if picture.shape[0] > READING_HEIGHT else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, READING_HEIGHT), interpolation=method)


def _contrast(pixels: Pixels, paint: Pixels) -> Pixels:
    """How far each pixel is from the paint in the channel that differs most: a red code on black is dark too."""
    channels = zip(cv2.split(pixels), paint, strict=True)
    return reduce(cv2.max, (cv2.absdiff(channel, np.full_like(channel, level)) for channel, level in channels))


def _is_glyph(mark: Box, inner: Box, letter: float) -> bool:
    """Whether a mark is neither dust nor one of the slivers of paper that a tilted or ragged edge leaves."""
    at_side = mark.x0 == 0 or mark.x1 >= inner.width
    at_top_or_bottom = mark.y0 == 0 or mark.y1 >= inner.height
    if at_side and (at_top_or_bottom or mark.width < RIM * letter):
        return False
    if at_top_or_bottom and (mark.width > 3 * mark.height or mark.height < MIN_LETTER_HEIGHT * letter):
        return False
    return mark.height >= max(3, MIN_GLYPH_HEIGHT * letter)
