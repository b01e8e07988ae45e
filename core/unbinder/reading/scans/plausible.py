"""Telling words from what an engine reads into specks, show-through and the rows of a table."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from unbinder.reading.ocr.engine import OcrWord, TextLine, box_of, character_count, confidence, letters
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
COLUMN_ASPECT = 2
STRAY_GAP, STRAY_OFFSET, STRAY_HEIGHT, STRAY_LETTERS = 0.8, 0.25, 0.85, 2
"""The first three are against the height of the word that a comma or a quote belongs to."""


def plausible_lines(lines: Sequence[TextLine], page: CleanPage) -> list[TextLine]:
    """The lines without what was read into specks, show-through and columns of lone characters."""
    cleaned = (
        [word for word in line if not _is_speck(word, page) and not _is_column([word], page.ink)]
        for line in lines
        if line and not _is_column(line, page.ink) and not _shows_through(line, page.ink)
    )
    return [line for line in cleaned if line]


def is_convincing(line: TextLine) -> bool:
    """Whether a reading of ink that the first engine passed over is good enough to stand."""
    length = len(letters(line))
    return length > 0 and confidence(line) >= (MISSED_PHRASE if length >= PHRASE else MISSED_WORD)


def without_stray_punctuation(found: list[TextLine], lines: Sequence[TextLine]) -> list[TextLine]:
    """The `found` lines, but for the commas and quotes of words in `lines`. Cut out alone, those read as a 9."""
    words = np.array([word.box for line in lines for word in line]).reshape(-1, 4)
    x0, y0, x1, y1 = words.T
    height = y1 - y0

    def is_stray(line: TextLine) -> bool:
        box = box_of(line)
        beside = (np.maximum(x0 - box.x1, box.x0 - x1) < STRAY_GAP * height) & (y0 < box.y1) & (y1 > box.y0)
        off_centre = (np.abs(box.cy - (y0 + y1) / 2) > STRAY_OFFSET * height) & (box.height < STRAY_HEIGHT * height)
        return bool(beside.any() and off_centre[beside].all())

    return [line for line in found if len(letters(line)) > STRAY_LETTERS or not is_stray(line)]


def _is_speck(word: OcrWord, page: CleanPage) -> bool:
    if word.confidence >= SURE_WITHOUT_INK and word.box.width >= SPECK * page.glyph and word.text[0].isalnum():
        return False
    if not page.ink[window(word.box)].any():
        return word.confidence < SURE_WITHOUT_INK or not letters([word])
    small = max(word.box.width, word.box.height) < SPECK * page.glyph
    return small and (word.confidence < SURE_SPECK or bool(letters([word])))


def _shows_through(line: TextLine, ink: Pixels) -> bool:
    """Whether the line is mirrored print, which is too pale to be ink and reads badly but for a word or two."""
    return confidence(line) < SURE_WITHOUT_INK and not any(ink[window(word.box)].any() for word in line)


def _is_column(line: TextLine, ink: Pixels) -> bool:
    """Whether lone characters in the rows of a table were taken for sideways text."""
    box = line[0].box if len(line) == 1 else box_of(line)
    if box.height < COLUMN_ASPECT * box.width or character_count(line) < 2:
        return False
    patch = ink[window(box)]
    gaps = [below[0] - above[1] for above, below in pairwise(runs(patch.any(axis=1)))]
    return bool(gaps and median(gaps) > ROW_GAP * np.count_nonzero(patch.any(axis=0)))
