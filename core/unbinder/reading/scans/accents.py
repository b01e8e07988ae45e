"""Noticing the accents that an engine has dropped, which it does without any doubt."""

from dataclasses import replace

from unbinder.reading.ocr.engine import OcrWord, TextLine, box_of
from unbinder.reading.ocr.vocabulary import Vocabulary
from unbinder.reading.scans.ink import CleanPage

ACCENT_WIDTH, ACCENT_HEIGHT = (0.25, 0.7), (0.1, 0.35)
"""In glyphs. The dot of an i is narrower."""
DOT_FILL = 0.7


def with_accents_flagged(lines: list[TextLine], page: CleanPage, vocabulary: Vocabulary) -> list[TextLine]:
    """The lines with `unexplained_ink` set on the words that have an accent in their ink and none in their text."""
    marks, glyph = page.marks, page.glyph
    small = (marks.width >= ACCENT_WIDTH[0] * glyph) & (marks.width <= ACCENT_WIDTH[1] * glyph)
    small &= (marks.height >= ACCENT_HEIGHT[0] * glyph) & (marks.height <= ACCENT_HEIGHT[1] * glyph)
    # A dot fills most of its box, and an accent slopes or waves.
    small &= marks.area < DOT_FILL * marks.width * marks.height
    accents = list(zip(*(centres[small].tolist() for centres in marks.centres), strict=True))

    def noticed(word: OcrWord, near: list[tuple[float, float]]) -> OcrWord:
        x0, y0, x1, y1 = word.box
        text = word.text.rstrip(".,;:")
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
