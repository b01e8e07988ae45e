"""Telling words from what an engine reads into specks, show-through and the rows of a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from unbinder.reading.ocr.engine import OcrWord, TextLine, box_of, confidence, letters
from unbinder.reading.ocr.vocabulary import Vocabulary
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import Pixels

# Confidences here are on the engines' own scales.
SURE_SPECK, SURE_WITHOUT_INK = 0.7, 0.82
MISSED_WORD, MISSED_PHRASE, PHRASE = 0.8, 0.68, 7
"""Ink that the first engine passed over is mostly not text, so it has to read well, above all if it is short."""
SPECK = 0.4
"""In glyphs."""
ROW_GAP = 0.35
"""Against a character's width. The letters of a sideways word stand closer than the rows of a table."""
ACCENT_WIDTH, ACCENT_HEIGHT = (0.25, 0.7), (0.1, 0.35)
"""In glyphs. The dot of an i is narrower."""


def plausible(lines: Sequence[TextLine], page: CleanPage) -> list[TextLine]:
    kept = (
        [word for word in line if not _is_speck(word, page) and not _is_column([word], page.ink)]
        for line in lines
        if line and not _is_column(line, page.ink) and not _shows_through(line, page.ink)
    )
    return [line for line in kept if line]


def is_convincing(line: TextLine) -> bool:
    length = len(letters(line))
    return length > 0 and confidence(line) >= (MISSED_PHRASE if length >= PHRASE else MISSED_WORD)


def without_stray_punctuation(found: list[TextLine], lines: Sequence[TextLine]) -> list[TextLine]:
    """Cut out alone, a comma or a quote reads as a 9. It hangs below or above the word beside it."""
    words = np.array([word.box for line in lines for word in line]).reshape(-1, 4)
    x0, y0, x1, y1 = words.T

    def is_stray(line: TextLine) -> bool:
        box, height = box_of(line), y1 - y0
        beside = (np.maximum(x0 - box.x1, box.x0 - x1) < 0.8 * height) & (y0 < box.y1) & (y1 > box.y0)
        off_centre = (np.abs(box.cy - (y0 + y1) / 2) > 0.25 * height) & (box.height < 0.85 * height)
        return bool(beside.any() and off_centre[beside].all())

    return [line for line in found if len(letters(line)) > 2 or not is_stray(line)]


def with_accents_noticed(lines: list[TextLine], page: CleanPage, vocabulary: Vocabulary) -> list[TextLine]:
    """Flag the words that have an accent in their ink and none in their text. An engine can be sure of those."""
    marks, glyph = page.marks, page.glyph
    small = (marks.width >= ACCENT_WIDTH[0] * glyph) & (marks.width <= ACCENT_WIDTH[1] * glyph)
    small &= (marks.height >= ACCENT_HEIGHT[0] * glyph) & (marks.height <= ACCENT_HEIGHT[1] * glyph)
    # A dot fills most of its box, and an accent slopes or waves.
    small &= marks.area < 0.7 * marks.width * marks.height
    x, y = (marks.x + marks.width / 2)[small].tolist(), (marks.y + marks.height / 2)[small].tolist()
    accents = list(zip(x, y, strict=True))

    def noticed(word: OcrWord, near: list[tuple[float, float]]) -> OcrWord:
        (x0, y0, x1, y1), text = word.box, word.text.rstrip(".,;:")
        if not (text.isalpha() and any(x0 < x < x1 and y0 < y < y0 + (y1 - y0) / 4 for x, y in near)):
            return word
        # Over a common word with an i in it, the mark is that letter's dot.
        dotted = not {"i", "j"}.isdisjoint(text) and (vocabulary.commonness(text) or 0) > 1
        return word if dotted else replace(word, unexplained_ink=True)

    found = []
    for line in lines:
        box = box_of(line)
        near = [(x, y) for x, y in accents if box.y0 < y < box.cy]
        found.append([noticed(word, near) for word in line] if near else line)
    return found


def _is_speck(word: OcrWord, page: CleanPage) -> bool:
    if word.confidence >= SURE_WITHOUT_INK and word.box.width >= SPECK * page.glyph and word.text[0].isalnum():
        return False
    if not page.ink[window(word.box)].any():
        return word.confidence < SURE_WITHOUT_INK or not letters([word])
    small = max(word.box.width, word.box.height) < SPECK * page.glyph
    return small and (word.confidence < SURE_SPECK or bool(letters([word])))


def _shows_through(line: TextLine, ink: Pixels) -> bool:
    """Mirrored print is too pale to be ink, and reads badly but for a word or two."""
    return confidence(line) < SURE_WITHOUT_INK and not any(ink[window(word.box)].any() for word in line)


def _is_column(line: TextLine, ink: Pixels) -> bool:
    """Whether lone characters in the rows of a table were taken for sideways text."""
    box = line[0].box if len(line) == 1 else box_of(line)
    if box.height < 2 * box.width or sum(len(word.text) for word in line) < 2:
        return False
    patch = ink[window(box)]
    gaps = [below[0] - above[1] for above, below in pairwise(runs(patch.any(axis=1)))]
    return bool(gaps and median(gaps) > ROW_GAP * np.count_nonzero(patch.any(axis=0)))
