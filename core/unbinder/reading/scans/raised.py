"""Footnote marks and exponents, which an engine reads as one more digit or as punctuation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.engine import OcrEngine, OcrWord, TextLine, box_of, confidence, letters
from unbinder.reading.pixels import window
from unbinder.reading.scans.ink import CleanPage, Marks
from unbinder.records.reading import superscript

# Against the height of the line's tall letters.
HEIGHT = (0.48, 0.82)
"""A quote or a degree sign is smaller."""
LIFT, TOP = 0.25, 0.9
"""How far above the baseline a raised mark's foot and its top must be."""
ABOVE_QUOTES = 1.12
"""A typewriter's quotes are as large as a raised 1 or 9, but stand no higher than this."""
SURE_MARK = 0.5
QUOTES = "\"'”’“‘"
_MARK = re.compile(r"[1-9]\d{0,2}|[a-f]")
_LIKE_QUOTES = re.compile(r"[169]{1,2}|[a-f]")
_PLAIN_ENDING = re.compile(r"[^\W\d_][.,;:)-]*$")


@dataclass(frozen=True, slots=True)
class Candidate:
    line: TextLine
    word: OcrWord
    body: Box | None
    """None where the engine has made a word of the mark alone."""
    mark: Box
    may_be_quote: bool


def with_raised_marks_parted(lines: list[TextLine], page: CleanPage, engine: OcrEngine) -> list[TextLine]:
    """Where a word ends in small raised characters, read those and the rest of it separately."""
    found = [each for line in lines for at in range(len(line)) if (each := _candidate(line, at, page))]
    if not found:
        return lines
    read = _read_alone([box for each in found for box in (each.mark, each.body or each.mark)], page, engine)
    for each, mark, body in zip(found, read[::2], read[1::2], strict=True):
        at = next(at for at, word in enumerate(each.line) if word is each.word)
        each.line[at : at + 1] = _parted(each, mark, body if each.body else [])
    return lines


def _candidate(line: TextLine, at: int, page: CleanPage) -> Candidate | None:
    word = line[at]
    if word.turn or word.handwritten or _PLAIN_ENDING.search(word.text) or word.text.endswith("%"):
        return None
    before = line[at - 1] if at and word.box.x0 - line[at - 1].box.x1 < 0.5 * line[at - 1].box.height else None
    area = box_of([before, word]) if before and len(word.text) <= 2 else word.box
    boxes = _characters(area, page)
    if len(boxes) < 2:
        return None
    count, top = _raised_count(boxes)
    if not count:
        return None
    rest = [box for box in boxes[:-count] if box.cx > word.box.x0]
    quote = word.text[-1] in QUOTES and not (top >= ABOVE_QUOTES and count == 1 and word.text[-2:-1].isdigit())
    return Candidate(line, word, enclose(rest) if rest else None, enclose(boxes[-count:]), quote)


def _characters(area: Box, page: CleanPage) -> list[Box]:
    """The boxes of the marks in the area, from left to right, without specks."""
    rows, columns = window(area.padded(0, 0.2 * area.height))
    ink = page.ink[rows, columns]
    # Most words end on the baseline, which is quick to see.
    if not ink.size or ink[round(0.68 * len(ink)) :, -max(2, len(ink) // 5) :].any():
        return []
    marks = Marks.of(ink)
    boxes = (marks.box(index).shifted(columns.start, rows.start) for index in range(len(marks.area)))
    return sorted((box for box in boxes if area.holds_centre(box) and box.area > 4), key=lambda box: box.cx)


def _raised_count(boxes: Sequence[Box]) -> tuple[int, float]:
    """How many of the last boxes are raised characters, and how high the last stands against the tall letters."""
    tallest = max(box.height for box in boxes)
    full = [box for box in boxes if box.height > 0.6 * tallest]
    baseline = median(box.y1 for box in full[:-1] or full)
    ascent = max(baseline - box.y0 for box in full if box.y1 >= baseline - 1)

    def is_raised(box: Box) -> bool:
        lifted = baseline - box.y1 >= LIFT * ascent and baseline - box.y0 >= TOP * ascent
        return lifted and HEIGHT[0] * ascent <= box.height <= HEIGHT[1] * ascent and box.width < 2 * box.height

    count = next((count for count, box in enumerate(reversed(boxes)) if not is_raised(box)), 0)
    return count, (baseline - boxes[-1].y0) / max(1.0, ascent)


def _read_alone(boxes: Sequence[Box], page: CleanPage, engine: OcrEngine) -> list[TextLine]:
    """What each box holds, read in a margin of bare paper so that nothing beside it counts."""
    margins = [(round(0.2 * box.height), round(0.4 * box.height)) for box in boxes]
    crops = [
        np.pad(page.pixels[window(box.padded(0, 1))], ((down, down), (across, across)), constant_values=255)
        for box, (down, across) in zip(boxes, margins, strict=True)
    ]
    return [
        [replace(word, box=word.box.shifted(box.x0 - across, box.y0 - 1 - down)) for word in line]
        for line, box, (down, across) in zip(engine.read_lines(crops), boxes, margins, strict=True)
    ]


def _parted(candidate: Candidate, mark: TextLine, body: TextLine) -> TextLine:
    word, text = candidate.word, letters(mark)
    if candidate.may_be_quote and _LIKE_QUOTES.fullmatch(text):
        return [word]
    if _MARK.fullmatch(text) and confidence(mark) >= SURE_MARK and (body or not candidate.body):
        return [*body, replace(mark[0], text=superscript(text), box=candidate.mark, mark="raised")]
    if body and word.text[-1].isdigit() and len(letters(body)) < len(letters([word])):
        # Whatever the mark is, it is no digit of the figure. Its ink is left unread.
        return body
    return [word]
