"""Footnote marks and exponents, which an engine reads as one more digit or as punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.crops import SIDE_MARGIN, TOP_MARGIN
from unbinder.reading.ocr.engine import OcrEngine, OcrWord, TextLine, box_of, confidence, letters, shifted
from unbinder.reading.pixels import emptiest_column, window
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import superscript

# Against the height of the line's tall letters.
HEIGHT = (0.45, 0.85)
"""A quote or a degree sign is smaller."""
NARROWEST, OVERHANG = 0.15, 0.4
LIFT, TOP, TOP_IF_TOUCHING = 0.25, 0.9, 1.04
"""How far above the baseline a raised mark's foot and its top must be."""
ABOVE_QUOTES = 1.12
"""A typewriter's quotes are as large as a raised 1 or 9, but stand no higher than this."""
SURE_MARK = 0.5
MARK_GAP, BODY_MARGIN, LOW_ROWS = 0.5, 0.15, 0.72
"""Against a word's height. Ink below `LOW_ROWS` of it is on the baseline."""
MARK_ASPECT = 3
QUOTES = "\"'”’“‘"
_MARK = re.compile(r"[1-9]\d{0,2}|[a-f]")
_DIGITS = re.compile(r"\d+")
_LIKE_QUOTES = re.compile(r"[169a-f]|\d\d")


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A word that may end in a raised mark."""

    line: TextLine
    word: OcrWord
    body: Box | None
    """None where the engine has made a word of the mark alone."""
    mark: Box
    may_be_quote: bool


def with_raised_marks_parted(lines: list[TextLine], page: CleanPage, engine: OcrEngine) -> list[TextLine]:
    """The lines, changed in place: where a word ends in small raised characters, those and the rest are read apart."""
    found = list(filter(None, (_candidate(line, at, page) for line in lines for at in range(len(line)))))
    if not found:
        return lines
    read = iter(_read_alone([box for each in found for box in (each.mark, each.body) if box], page, engine))
    for each in found:
        mark = next(read)
        body = next(read) if each.body else []
        at = next(at for at, word in enumerate(each.line) if word is each.word)
        each.line[at : at + 1] = _parted(each, mark, body)
    return lines


def _candidate(line: TextLine, at: int, page: CleanPage) -> _Candidate | None:
    word = line[at]
    if word.mark or word.turn or word.handwritten:
        return None
    if word.text.endswith("%") or word.text.rstrip(".,;:)-")[-1:].isalpha():
        return None
    before = line[at - 1] if at and word.box.x0 - line[at - 1].box.x1 < MARK_GAP * line[at - 1].box.height else None
    area = box_of([before, word]) if before and len(word.text) <= 2 else word.box
    rows, columns = window(area.padded(2))
    if not (found := _raised_end(page.ink[rows, columns] > 0)):
        return None
    mark, top = found[0].shifted(columns.start, rows.start), found[1]
    has_body = mark.x0 - word.box.x0 > NARROWEST * area.height
    body = word.box.padded(0, BODY_MARGIN * area.height)._replace(x1=mark.x0) if has_body else None
    quote = word.text[-1] in QUOTES and not (top >= ABOVE_QUOTES and word.text[-2:-1].isdigit())
    return _Candidate(line, word, body, mark, quote)


def _raised_end(ink: NDArray[np.bool_]) -> tuple[Box, float] | None:
    """The box of the raised characters that end a word's ink, and how high they stand against its tall letters.

    It goes by columns, since so small a character is often broken, or touches the one before.
    """
    # Most words end on the baseline, which is quick to see.
    inked = np.flatnonzero(ink.any(axis=0))
    if len(inked) < 3 or ink[round(LOW_ROWS * len(ink)) :, inked[-3] :].any():
        return None
    tops, feet = ink.argmax(axis=0)[inked], (len(ink) - ink[::-1].argmax(axis=0))[inked]
    baseline = np.percentile(feet, 80)
    last = np.flatnonzero(feet > baseline - LIFT * (baseline - tops.min()))[-1]
    ascent = baseline - np.percentile(tops[: last + 1], 10)
    # The end of a 7 or a 9 is off the baseline too.
    amounts = ink.sum(axis=0)
    start = emptiest_column(amounts, inked[last] + 1, min(inked[-3], inked[last] + OVERHANG * ascent))
    if not ink[:, start + 1 :].any():
        return None
    x, y, width, height = cv2.boundingRect(ink[:, start + 1 :].view(np.uint8))
    top = float((baseline - y) / max(1, ascent))
    sized = HEIGHT[0] * ascent <= height <= HEIGHT[1] * ascent and NARROWEST * ascent <= width <= MARK_ASPECT * height
    if not sized or top < (TOP_IF_TOUCHING if amounts[start] else TOP):
        return None
    return Box(x, y, x + width, y + height).shifted(start + 1, 0), top


def _read_alone(boxes: Sequence[Box], page: CleanPage, engine: OcrEngine) -> list[TextLine]:
    """What each box holds, read in a margin of bare paper so that nothing beside it counts."""
    margins = [(round(TOP_MARGIN * box.height), round(SIDE_MARGIN * box.height)) for box in boxes]
    crops = [
        np.pad(page.pixels[window(box.padded(0, 1))], ((down, down), (across, across)), constant_values=255)
        for box, (down, across) in zip(boxes, margins, strict=True)
    ]
    return [
        shifted(line, box.x0 - across, box.y0 - 1 - down)
        for line, box, (down, across) in zip(engine.read_lines(crops), boxes, margins, strict=True)
    ]


def _parted(candidate: _Candidate, mark: TextLine, body: TextLine) -> TextLine:
    """The words that take the place of a candidate, given how its mark and the rest of it read alone."""
    word = candidate.word
    text = unicodedata.normalize("NFKC", letters(mark))
    # Within its line, the number's commas and signs were seen better than they are alone.
    start = word.text[: len(body[0].text)] if len(body) == 1 else ""
    digits = _DIGITS.findall(start)
    if digits and digits == _DIGITS.findall(body[0].text):
        body = [replace(body[0], text=start)]
    if candidate.may_be_quote and _LIKE_QUOTES.fullmatch(text):
        return [word]
    if _MARK.fullmatch(text) and confidence(mark) >= SURE_MARK and (body or not candidate.body):
        return [*body, replace(mark[0], text=superscript(text), box=candidate.mark, mark="raised")]
    if body and word.text[-1].isdigit() and len(letters(body)) < len(letters([word])):
        # Whatever the mark is, it is no digit of the number. Its ink is left unread.
        return body
    return [word]
