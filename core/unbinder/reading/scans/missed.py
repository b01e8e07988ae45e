"""Finding and reading the ink that an engine passed over."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import OcrEngine, TextLine
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import CleanPage, Marks, block, closed
from unbinder.reading.scans.plausible import SPECK, is_convincing, plausible
from unbinder.reading.scans.raised import with_raised_marks_parted
from unbinder.records.reading import Pixels

MAX_PHRASES, MAX_TANGLES = 400, 20
TANGLE_MARKS = 6
SOLID = 0.74
"""Of a phrase's box. No run of letters has as much ink."""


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
    phrases = Marks.of(closed(unread, block(1.2 * glyph, 0.2 * glyph)))
    likely = (phrases.height >= 0.7 * glyph) & (phrases.height <= 4 * glyph) & (phrases.width >= phrases.height / 7)
    likely &= phrases.area >= 0.25 * phrases.width * phrases.height
    widest = sorted(np.flatnonzero(likely).tolist(), key=lambda index: -phrases.width[index])[:MAX_PHRASES]
    boxes = (box for box in map(phrases.box, sorted(widest)) if not is_blot(box, unread))
    # A pale sliver is what is left of a rule.
    boxes = (box for box in boxes if box.width > SPECK * glyph or page.ink[window(box)].any())
    lines = read_boxes(
        engines.careful, page.pixels, [box.padded(0.4 * box.height, 0.2 * box.height) for box in boxes], close=True
    )
    # A footnote mark makes an engine unsure of the whole figure.
    sure, unsure = ([line for line in lines if is_convincing(line) is wanted] for wanted in (True, False))
    return sure + list(filter(is_convincing, with_raised_marks_parted(unsure, page, engines.local.careful)))


def read_tangles(unread: Pixels, page: CleanPage, read: Sequence[TextLine], engine: OcrEngine) -> list[TextLine]:
    """Tesseract passes over print that touches handwriting or another line. A detector can part them."""
    found: list[TextLine] = []
    areas = _tangles(unread, page.glyph)
    rest = paint_out(page.pixels.copy(), read, 0, 255) if areas else page.pixels
    for rows, columns in map(window, areas):
        part = CleanPage(rest[rows, columns], page.ink[rows, columns], page.glyph)
        lines = [
            [replace(word, box=word.box.shifted(columns.start, rows.start)) for word in line]
            for line in plausible(list(filter(is_convincing, engine.read_page(part))), part)
        ]
        paint_out(rest, lines, 0, 255)
        found += lines
    return found


def is_blot(box: Box, ink: Pixels) -> bool:
    """A heavy rule, a bullet or a punched hole. A 1 is solid too, but narrow."""
    return box.width > box.height / 2 and cv2.countNonZero(ink[window(box)]) > SOLID * box.area


def _tangles(ink: Pixels, glyph: float) -> list[Box]:
    """The largest patches of a mask that hold several characters' worth of marks."""
    step = max(1, int(glyph / 8))
    small, glyph = np.ascontiguousarray(ink[::step, ::step]), glyph / step
    marks = Marks.of(small)
    chosen = marks.like_text(glyph) & (np.minimum(marks.width, marks.height) >= SPECK * glyph)
    if chosen.sum() < TANGLE_MARKS:
        return []
    around = Marks.of(cv2.dilate(marks.mask(chosen), block(4 * glyph, 1.5 * glyph)))
    owners = around.at((marks.x + marks.width // 2)[chosen], (marks.y + marks.height // 2)[chosen])
    counts = np.bincount(owners[owners >= 0], minlength=len(around.area))
    fullest = np.argsort(-counts, kind="stable")[:MAX_TANGLES].tolist()
    return [around.box(index).scaled(step) for index in fullest if counts[index] >= TANGLE_MARKS]
