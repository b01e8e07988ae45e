"""Finding and reading the ink that an engine passed over."""

from collections.abc import Sequence

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.crops import read_boxes, with_margins
from unbinder.reading.ocr.engine import OcrEngine, TextLine, shifted
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import CleanPage, Marks, closed, rectangle
from unbinder.reading.scans.plausible import SPECK, is_convincing, plausible_lines
from unbinder.reading.scans.raised import with_raised_marks_parted
from unbinder.records.reading import Pixels

MAX_PHRASES, MAX_PATCHES = 400, 20
PATCH_MARKS = 6
PHRASE_ASPECT, PHRASE_FILL = 7, 0.25
"""The most that a phrase is taller than wide, and the least share of its box that it fills once it is joined."""
SOLID = 0.74
"""Of a phrase's box. No run of letters has as much ink."""

# In glyphs.
PHRASE_GAPS, PATCH_GAPS = (1.2, 0.2), (4, 1.5)
"""Across and down."""
PHRASE_HEIGHT = (0.7, 4)


def paint_out(pixels: Pixels, lines: Sequence[TextLine], margin: float, blank: int) -> Pixels:
    """Paint over the lines' words in place, and give the same pixels back."""
    for line in lines:
        for word in line:
            x0, y0, x1, y1 = word.box
            pixels[window(Box(x0 - margin, y0 - margin, x1 + margin, y1 + margin))] = blank
    return pixels


def read_phrases(unread: Pixels, page: CleanPage, engines: Engines) -> list[TextLine]:
    """What reads well in the runs of `unread` ink that are the size of text, such as a digit alone in its cell."""
    glyph = page.glyph
    phrases = Marks.of(closed(unread, rectangle(*(gap * glyph for gap in PHRASE_GAPS))))
    likely = (phrases.height >= PHRASE_HEIGHT[0] * glyph) & (phrases.height <= PHRASE_HEIGHT[1] * glyph)
    likely &= phrases.height <= PHRASE_ASPECT * phrases.width
    likely &= phrases.area >= PHRASE_FILL * phrases.width * phrases.height
    widest = sorted(np.flatnonzero(likely).tolist(), key=lambda index: -phrases.width[index])[:MAX_PHRASES]
    boxes = (box for box in map(phrases.box, sorted(widest)) if not is_blot(box, unread))
    # A pale sliver is what is left of a rule.
    boxes = (box for box in boxes if box.width > SPECK * glyph or page.ink[window(box)].any())
    lines = read_boxes(engines.careful, page.pixels, list(map(with_margins, boxes)), close=True)
    # A footnote mark makes an engine unsure of the whole number.
    unsure = [line for line in lines if not is_convincing(line)]
    sure = list(filter(is_convincing, lines))
    return sure + list(filter(is_convincing, with_raised_marks_parted(unsure, page, engines.local.careful)))


def read_patches(unread: Pixels, page: CleanPage, read: Sequence[TextLine], engine: OcrEngine) -> list[TextLine]:
    """What the engine's detector finds in the dense patches of `unread` ink.

    Tesseract passes over print that touches handwriting or another line.
    """
    found: list[TextLine] = []
    areas = _patches(unread, page.glyph)
    rest = paint_out(page.pixels.copy(), read, 0, 255) if areas else page.pixels
    for rows, columns in map(window, areas):
        part = CleanPage(rest[rows, columns], page.ink[rows, columns], page.glyph)
        convincing = list(filter(is_convincing, engine.read_page(part)))
        lines = [shifted(line, columns.start, rows.start) for line in plausible_lines(convincing, part)]
        paint_out(rest, lines, 0, 255)
        found += lines
    return found


def is_blot(box: Box, ink: Pixels) -> bool:
    """Whether the box holds a heavy ruling line, a bullet or a punched hole. A 1 is solid too, but narrow."""
    return box.width > box.height / 2 and cv2.countNonZero(ink[window(box)]) > SOLID * box.area


def _patches(ink: Pixels, glyph: float) -> list[Box]:
    """The largest patches of a mask that hold several characters' worth of marks."""
    step = max(1, int(glyph / 8))
    glyph /= step
    marks = Marks.of(np.ascontiguousarray(ink[::step, ::step]))
    chosen = marks.like_text(glyph) & (marks.shorter >= SPECK * glyph)
    if chosen.sum() < PATCH_MARKS:
        return []
    around = Marks.of(cv2.dilate(marks.mask(chosen), rectangle(*(gap * glyph for gap in PATCH_GAPS))))
    owners = around.at((marks.x + marks.width // 2)[chosen], (marks.y + marks.height // 2)[chosen])
    counts = np.bincount(owners[owners >= 0], minlength=len(around.area))
    fullest = np.argsort(-counts, kind="stable")[:MAX_PATCHES].tolist()
    return [around.box(index).scaled(step) for index in fullest if counts[index] >= PATCH_MARKS]
