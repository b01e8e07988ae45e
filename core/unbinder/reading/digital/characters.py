"""A page's characters as arrays, and the words they spell."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.raised import LIFT, SMALLER, find_raised
from unbinder.reading.digital.right_to_left import in_reading_order, is_right_to_left, left_to_right
from unbinder.records.reading import Word, superscript

ASCENT, DESCENT = 0.8, 0.2
WORD_GAP, STEP_BACK, MAX_TRACKING, LINE_SHIFT, SCRIPT_SHIFT = 0.14, 0.6, 0.45, 0.45, 0.65
OVERPRINT = 0.25
"""All in font sizes."""
_BOLD_FLAG = 16
_BOLD_NAME = re.compile("bold|black|heavy|demi", re.IGNORECASE)
_SPACES = [0x09, 0x0A, 0x0D, 0x20, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-"}

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Characters:
    """Everything but spaces, in the order it is painted, in upright coordinates. Each array has a row a character."""

    turn: int
    """Degrees clockwise from the page without its rotation to the page with most of its text upright."""
    text: str
    boxes: Numbers
    origins: Numbers
    """On the page without its rotation."""
    size: Numbers
    order: NDArray[np.int64]
    tone: Numbers
    """From 0, black, to 255."""
    opacity: Numbers
    painted: Flags
    """False in a layer that is never drawn, such as OCR text."""
    angle: Numbers
    """Degrees clockwise that would set it upright."""
    glyph: NDArray[np.int64]
    font: NDArray[np.int64]
    fonts: Sequence[str]
    bold: Flags
    word: NDArray[np.int64]
    line: NDArray[np.int64]
    mark: NDArray[np.object_]
    """As `Word.mark`."""

    @property
    def horizontal(self) -> Flags:
        return np.abs((self.angle + 180) % 360 - 180) < 5

    def words(self, chosen: Flags) -> Iterator[tuple[Word, int]]:
        """The chosen characters as words, each with the index of its first. Overprinted copies come once."""
        if not (indexes := np.flatnonzero(chosen)).size:
            return
        mark = self.mark[indexes]
        new_word = (np.diff(indexes, prepend=-2) > 1) | (np.diff(self.word[indexes], prepend=-1) != 0)
        starts = np.flatnonzero(new_word | np.append(False, mark[1:] != mark[:-1]))
        boxes = self.boxes[indexes]
        boxes = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
        first = indexes[starts]
        turns = np.round(self.angle[first] / 90).astype(int) % 4 * 90 * (mark[starts] != "watermark")
        columns = (first, np.diff(starts, append=len(indexes)), boxes.round(2), self.size[first].round(1))
        seen: dict[tuple[str, int], list[Box]] = {}
        for start, length, edges, size, bold, line, own_mark, turn in zip(
            *(column.tolist() for column in (*columns, self.bold[first], self.line[first], mark[starts], turns)),
            strict=True,
        ):
            text, box = self.text[start : start + length], Box(*edges)
            reach = min(OVERPRINT * size, box.width / 2)
            above, below = (text, int((box.y1 - reach) // 16)), (text, int((box.y1 + reach) // 16))
            copies = seen.get(above, []) + seen.get(below, []) if above in seen or below in seen else ()
            if not (copies and any(abs(box.x0 - c.x0) < reach and abs(box.y1 - c.y1) < reach for c in copies)):
                seen.setdefault((text, int(box.y1 // 16)), []).append(box)
                yield (
                    Word(text if text.isascii() else _spelled(text), box, 1.0, size, bold, line, own_mark, turn=turn),
                    start,
                )


def find_characters(spans: Sequence[dict[str, Any]], width: float, height: float, rotation: int) -> Characters:
    """From MuPDF's text trace of a page that is `width` by `height` before its rotation."""
    table = _character_table(spans)
    span_of = np.repeat(np.arange(len(spans)), [len(span["chars"]) for span in spans])
    fonts = sorted({span["font"] for span in spans})
    numbered = {name: (number, bool(_BOLD_NAME.search(name))) for number, name in enumerate(fonts)}
    traits = np.array([_traits(span, numbered) for span in spans], float).reshape(-1, 9)[span_of]
    places, spelling = left_to_right(table, traits)
    table, traits = np.column_stack([table[spelling, 0], table[places, 1:]]), traits[places]

    space = np.isin(table[:, 0], _SPACES)
    # Bold is sometimes faked by striking each character twice.
    twice = np.abs(np.diff(table[:, :4], axis=0, prepend=np.inf)).max(axis=1) < traits[:, 2] / 12
    kept = ~space & ~twice & np.isfinite(table).all(axis=1) & (traits[:, 2] > 0)
    after_space = np.roll(space, 1)[kept]
    table, span_of = table[kept], span_of[kept]
    dx, dy, size, order, tone, opacity, painted, font, bold = traits[kept].T
    codes = table[:, 0].astype(np.int64)
    codes[(codes < 0) | (codes > 0x10FFFF) | ((codes >= 0xD800) & (codes <= 0xDFFF))] = 0xFFFD
    text = codes.astype("<u4").tobytes().decode("utf-32-le")

    across, down = np.abs(table[:, 6] - table[:, 4]), np.abs(table[:, 7] - table[:, 5])
    advance = np.where(np.abs(dx) >= np.abs(dy), across - size * np.abs(dy), down - size * np.abs(dx))
    advance = (advance / np.maximum(np.abs(dx), np.abs(dy)).clip(0.5)).clip(0)
    size = _true_size(size, advance, font.astype(np.int64))
    origins, direction = table[:, 2:4], np.column_stack([dx, dy])
    steps = _steps(origins, direction, advance, size)
    word, line = _number_words(steps, advance, size, after_space, span_of, text, painted)
    text, mark = _with_raised(text, size, steps, word)

    angle = np.degrees(np.arctan2(-dy, dx)) % 360
    votes = np.bincount(np.round(angle / 90).astype(int) % 4, minlength=4)
    turn = 90 * int(votes.argmax()) if votes.max() > 2 * votes[rotation // 90] else rotation
    up = np.column_stack([dy, -dx]) * size[:, None]
    ends = (origins, origins + direction * advance[:, None])
    corners = [end + share * up for end in ends for share in (ASCENT, -DESCENT)]
    boxes = np.hstack([np.minimum.reduce(corners), np.maximum.reduce(corners)])
    return Characters(
        turn=turn,
        text=text,
        boxes=turned_boxes(boxes, Frame(width, height, turn)),
        origins=origins,
        size=size,
        order=order.astype(np.int64),
        tone=tone,
        opacity=opacity,
        painted=painted > 0,
        angle=(angle - turn) % 360,
        glyph=table[:, 1].astype(np.int64),
        font=font.astype(np.int64),
        fonts=fonts,
        bold=bold > 0,
        word=word,
        line=line,
        mark=mark,
    )


def _character_table(spans: Sequence[dict[str, Any]]) -> Numbers:
    """A row for each character: its code, its glyph, its origin and its box. No tuple is made for a character."""
    characters = list(chain.from_iterable(span["chars"] for span in spans))
    codes, glyphs, origins, boxes = (map(itemgetter(part), characters) for part in range(4))
    columns = [np.fromiter(numbers, float) for numbers in (codes, glyphs)]
    places = [np.fromiter(chain.from_iterable(each), float).reshape(-1, n) for each, n in ((origins, 2), (boxes, 4))]
    return np.column_stack([*columns, *places])


def turned_boxes(boxes: Numbers, frame: Frame) -> Numbers:
    """`Frame.to_upright` for a row a box, and quarter turns only."""
    width, height = frame.width, frame.height
    for _ in range(frame.turn // 90):
        x0, y0, x1, y1 = boxes.T
        boxes, width, height = np.column_stack([height - y1, x0, height - y0, x1]), height, width
    return boxes


def tone_of(colour: Sequence[float]) -> float:
    """The brightness of a grey or RGB colour, from 0 to 255."""
    return 255 * (0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] if len(colour) == 3 else max(colour, default=0))


def _traits(span: dict[str, Any], fonts: dict[str, tuple[int, bool]]) -> tuple[float, ...]:
    font, bold = fonts[span["font"]]
    painted = span["type"] < 2 and span["opacity"] > 0.02
    return (
        *span["dir"],
        span["size"],
        span["seqno"],
        tone_of(span["color"]),
        span["opacity"],
        painted,
        font,
        bold or span["flags"] & _BOLD_FLAG > 0,
    )


def _true_size(size: Numbers, advance: Numbers, font: NDArray[np.int64]) -> Numbers:
    """Type 3 fonts state any size they like, so theirs is taken from the width of their characters."""
    ratio = np.bincount(font, advance / size) / np.bincount(font).clip(1)
    return size * np.where((ratio > 0.01) & (ratio < 0.12) | (ratio > 1.6), 2 * ratio, 1)[font]


class _Steps(NamedTuple):
    """From each character to the next, in the larger one's font size."""

    gap: Numbers
    """Along the line, from the end of one to the start of the next."""
    lift: Numbers
    backwards: Flags
    """The next one starts before this one does."""
    turned: Flags


def _steps(origins: Numbers, direction: Numbers, advance: Numbers, size: Numbers) -> _Steps:
    step, heading = np.diff(origins, axis=0), direction[:-1]
    em, along = np.maximum(size[1:], size[:-1]), (step * heading).sum(axis=1)
    # The later letters of a ligature have no width of their own.
    reach = advance.copy()
    for index in np.flatnonzero(advance[1:] == 0).tolist():
        reach[index + 1] = max(0.0, reach[index] - along[index])
    lift = (step[:, 0] * heading[:, 1] - step[:, 1] * heading[:, 0]) / em
    return _Steps((along - reach[:-1]) / em, lift, along < -em / 50, (direction[1:] * heading).sum(axis=1) < 0.9)


def _number_words(
    steps: _Steps,
    advance: Numbers,
    size: Numbers,
    after_space: Flags,
    span: NDArray[np.int64],
    text: str,
    painted: Numbers,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    if not text:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    resized = np.minimum(size[1:], size[:-1]) < SMALLER * np.maximum(size[1:], size[:-1])
    shifted = np.abs(steps.lift) > np.where(resized, SCRIPT_SHIFT, LINE_SHIFT)
    new_line = shifted | steps.turned | (steps.gap < -2 * STEP_BACK)
    gap = steps.gap - _tracking(steps.gap, ~new_line & ~after_space[1:], span, text)
    new_word = new_line | after_space[1:] | (gap > WORD_GAP) | (painted[1:] != painted[:-1])
    new_word |= ((steps.gap < -STEP_BACK) & (advance[1:] > 0)) | _printed_again(steps, text)
    # A raised figure must not become a digit of the value before it.
    for index in np.flatnonzero(resized & (steps.lift > LIFT) & (size[1:] < size[:-1])).tolist():
        new_word[index] |= text[index + 1].isdigit() and text[index].isdigit()
    return np.cumsum(np.append(False, new_word)), np.cumsum(np.append(False, new_line))


def _printed_again(steps: _Steps, text: str) -> Flags:
    """Where a short word starts over. Only an accent steps back within a word."""
    again = steps.backwards.copy()
    for index in np.flatnonzero(again).tolist():
        again[index] = (pair := text[index : index + 2]).isascii() and pair.isalnum()
    return again


def _with_raised(text: str, size: Numbers, steps: _Steps, word: NDArray[np.int64]) -> tuple[str, NDArray[np.object_]]:
    """The text with footnote marks and exponents in raised characters, and each character's mark.

    An exponent is given the number of its `word`.
    """
    mark, pieces, done = np.full(len(text), "", object), list[str](), 0
    for start, stop, footnote in find_raised(text, size, steps.gap, steps.lift, word):
        if start >= done:
            pieces += (text[done:start], superscript(text[start:stop]))
            mark[start:stop], done = "raised" if footnote else "", stop
            word[start:stop] = word[start if footnote else start - 1]
    return "".join([*pieces, text[done:]]), mark


def _tracking(gaps: Numbers, inside: Flags, span: NDArray[np.int64], text: str) -> Numbers:
    """The even spacing of letters in a spaced-out heading, which parts no words. Spaced digits are columns."""
    tracking = np.zeros_like(gaps)
    inside = inside & (span[1:] == span[:-1])
    wide = np.bincount(span[1:], inside & (gaps > WORD_GAP) & (gaps < MAX_TRACKING), minlength=span[-1] + 1)
    for number in np.flatnonzero((wide >= 3) & (wide >= 0.7 * np.bincount(span[1:], inside, len(wide)))):
        start, end = np.searchsorted(span, (number, number + 1))
        if sum(map(str.isalpha, text[start:end])) > 0.7 * (end - start):
            tracking[start : end - 1] = np.median(gaps[start : end - 1])
    return tracking


def _spelled(text: str) -> str:
    """Ligatures as letters, and right-to-left words in the order they are read."""
    if is_right_to_left(text):
        return in_reading_order(text)
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))
