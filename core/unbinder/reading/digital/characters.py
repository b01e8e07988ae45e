"""A page's characters as arrays, and the words they spell."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.raised import find_raised
from unbinder.reading.digital.right_to_left import in_reading_order, is_right_to_left, left_to_right
from unbinder.reading.digital.spacing import Steps, find_steps, number_words
from unbinder.reading.digital.trace import Flags, Glyphs, Indexes, Numbers, Span, Styles, glyphs_of, styles_of
from unbinder.records.reading import Word, superscript

# In font sizes.
ASCENT = 0.8
DESCENT = 0.2
OVERPRINT = 0.25
DOUBLE_STRIKE = 1 / 12
NO_ADVANCE, NARROWEST_ADVANCE, WIDEST_ADVANCE = 0.01, 0.12, 1.6
"""A font's mean advance."""
HORIZONTAL = 5
"""In degrees."""
ROW_HEIGHT = 16
"""In points. Words are filed in rows of this height, to find their overprinted copies."""
_SPACES = [0x09, 0x0A, 0x0D, 0x20, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF]
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {0xAD: "-"}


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
    order: Indexes
    tone: Numbers
    """From 0, black, to 255."""
    opacity: Numbers
    painted: Flags
    """False in a layer that is never drawn, such as OCR text."""
    angle: Numbers
    """Degrees clockwise that would set it upright."""
    horizontal: Flags
    glyph: Indexes
    font: Indexes
    fonts: Sequence[str]
    bold: Flags
    word: Indexes
    line: Indexes
    mark: NDArray[np.object_]
    """As `Word.mark`."""

    def words(self, chosen: Flags) -> tuple[list[Word], Indexes]:
        """The chosen characters as words, and the index of each word's first. Overprinted copies come once."""
        if not (indexes := np.flatnonzero(chosen)).size:
            return [], indexes
        word, mark = self.word[indexes], self.mark[indexes]
        new_word = (np.diff(indexes) > 1) | (word[1:] != word[:-1]) | (mark[1:] != mark[:-1])
        starts = np.flatnonzero(np.append(True, new_word))
        first = indexes[starts]
        ends = first + np.diff(starts, append=len(indexes))
        texts = [self.text[start:end] for start, end in zip(first.tolist(), ends.tolist(), strict=True)]
        boxes = enclose_runs(self.boxes.T[:, indexes].T, starts).round(2)
        sizes = self.size[first].round(1)
        turns = np.round(self.angle[first] / 90).astype(int) % 4 * 90 * (mark[starts] != "watermark")
        # In the order of Word's fields.
        fields = (
            [text if text.isascii() else _spelled(text) for text in texts],
            map(Box._make, boxes.tolist()),
            repeat(1.0),
            sizes.tolist(),
            self.bold[first].tolist(),
            self.line[first].tolist(),
            mark[starts].tolist(),
            repeat(False),
            turns.tolist(),
        )
        words = list(map(Word, *fields))
        copies = _overprinted(texts, boxes, sizes)
        return [word for at, word in enumerate(words) if at not in copies], np.delete(first, list(copies))


def enclose_runs(boxes: Numbers, starts: Indexes) -> Numbers:
    """The box around each run of boxes, given the row at which each run starts."""
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])


def _overprinted(texts: Sequence[str], boxes: Numbers, sizes: Numbers) -> set[int]:
    """The indexes of the words that repeat an earlier one in the same place."""
    reaches = np.minimum(OVERPRINT * sizes, (boxes[:, 2] - boxes[:, 0]) / 2)
    originals: dict[tuple[str, int], list[tuple[float, float]]] = {}
    copies = set()
    for index in _crowded(boxes[:, 0], boxes[:, 3], reaches.max()):
        text, reach = texts[index], float(reaches[index])
        left, _, _, foot = boxes[index].tolist()
        rows = {int((foot - reach) // ROW_HEIGHT), int((foot + reach) // ROW_HEIGHT)}
        earlier = (corner for row in rows for corner in originals.get((text, row), ()))
        if any(abs(left - x) < reach and abs(foot - y) < reach for x, y in earlier):
            copies.add(index)
        else:
            originals.setdefault((text, int(foot // ROW_HEIGHT)), []).append((left, foot))
    return copies


def _crowded(xs: Numbers, ys: Numbers, reach: float) -> list[int]:
    """Indexes, in order, which include those of all the points that are within reach of another on both axes."""
    by_height = np.argsort(ys)
    row = np.empty(len(ys), np.int64)
    row[by_height] = np.cumsum(np.append(False, np.diff(ys[by_height]) >= reach))
    order = np.lexsort((xs, row))
    close = (np.diff(row[order]) == 0) & (np.diff(xs[order]) < reach)
    return sorted({*order[:-1][close].tolist(), *order[1:][close].tolist()})


def find_characters(spans: Sequence[Span], width: float, height: float, rotation: int) -> Characters:
    """The characters in MuPDF's text trace of a page that is `width` by `height` before its rotation."""
    fonts = sorted({span["font"] for span in spans})
    span_styles, traced = styles_of(spans, fonts), glyphs_of(spans)
    glyphs = left_to_right(traced, span_styles)
    is_space = np.isin(glyphs.code, _SPACES)
    printed = np.flatnonzero(~is_space & _is_sound(glyphs, span_styles.size[glyphs.span]))
    glyphs = Glyphs._make(column[printed] for column in glyphs)
    styles = Styles._make(column[glyphs.span] for column in span_styles)

    advance = _advances(glyphs, styles)
    styles = styles._replace(size=_true_size(styles.size, advance, styles.font))
    steps, text = find_steps(glyphs, styles, advance), _decoded(glyphs.code)
    word, line = number_words(text, steps, styles, advance, np.roll(is_space, 1)[printed], traced.span[printed])
    text, mark = _with_raised(text, styles.size, steps, word)

    angles = np.degrees(np.arctan2(-span_styles.dy, span_styles.dx)) % 360
    votes = np.bincount((np.round(angles / 90).astype(int) % 4)[glyphs.span], minlength=4)
    turn = 90 * int(votes.argmax()) if votes.max() > 2 * votes[rotation // 90] else rotation
    angles = (angles - turn) % 360
    return Characters(
        turn=turn,
        text=text,
        boxes=turned_boxes(_boxes(glyphs, styles, advance), Frame(width, height, turn)),
        origins=np.array([glyphs.x, glyphs.y]).T,
        size=styles.size,
        order=styles.order,
        tone=styles.tone,
        opacity=styles.opacity,
        painted=styles.painted,
        angle=angles[glyphs.span],
        horizontal=(np.abs((angles + 180) % 360 - 180) < HORIZONTAL)[glyphs.span],
        glyph=glyphs.glyph.astype(np.int64),
        font=styles.font,
        fonts=fonts,
        bold=styles.bold,
        word=word,
        line=line,
        mark=mark,
    )


def _is_sound(glyphs: Glyphs, size: Numbers) -> Flags:
    """Which characters have a place and a size, and are not the second strike of a faked bold."""
    moved = np.abs(np.diff([glyphs.code, glyphs.glyph, glyphs.x, glyphs.y], prepend=np.inf)).max(axis=0)
    placed = np.isfinite(glyphs.x + glyphs.y + glyphs.width + glyphs.height)
    return placed & (size > 0) & ~(moved < DOUBLE_STRIKE * size)


def _decoded(codes: Numbers) -> str:
    invalid = (codes < 0) | (codes > 0x10FFFF) | ((codes >= 0xD800) & (codes <= 0xDFFF))
    return np.where(invalid, 0xFFFD, codes).astype("<u4").tobytes().decode("utf-32-le")


def _advances(glyphs: Glyphs, styles: Styles) -> Numbers:
    """Each character's length along its line."""
    dx, dy = np.abs(styles.dx), np.abs(styles.dy)
    projected = np.where(dx >= dy, np.abs(glyphs.width) - styles.size * dy, np.abs(glyphs.height) - styles.size * dx)
    return np.maximum(projected / np.maximum(np.maximum(dx, dy), 0.5), 0)


def _boxes(glyphs: Glyphs, styles: Styles, advance: Numbers) -> Numbers:
    """Each character's box, from its descent to its ascent."""
    starts = np.array([glyphs.x, glyphs.y])
    ends = starts + np.array([styles.dx, styles.dy]) * advance
    up = np.array([styles.dy, -styles.dx]) * styles.size
    top, foot = ASCENT * up, -DESCENT * up
    low = np.minimum(starts, ends) + np.minimum(top, foot)
    high = np.maximum(starts, ends) + np.maximum(top, foot)
    # Stored column by column, since NumPy is slow to step over rows of four.
    return np.vstack([low, high]).T


def turned_boxes(boxes: Numbers, frame: Frame) -> Numbers:
    """The boxes set upright, as by `Frame.to_upright`, for quarter turns only."""
    width, height = frame.width, frame.height
    for _ in range(frame.turn // 90):
        x0, y0, x1, y1 = boxes.T
        boxes = np.array([height - y1, x0, height - y0, x1]).T
        width, height = height, width
    return boxes


def _true_size(size: Numbers, advance: Numbers, font: Indexes) -> Numbers:
    """The font sizes. Type 3 fonts state any size they like, so theirs is taken from the width of their characters."""
    ratio = np.bincount(font, advance / size) / np.bincount(font).clip(1)
    misstated = ((ratio > NO_ADVANCE) & (ratio < NARROWEST_ADVANCE)) | (ratio > WIDEST_ADVANCE)
    return size * np.where(misstated, 2 * ratio, 1)[font]


def _with_raised(text: str, size: Numbers, steps: Steps, word: Indexes) -> tuple[str, NDArray[np.object_]]:
    """The text with footnote marks and exponents in raised characters, and each character's mark.

    An exponent is given the number of its `word`.
    """
    mark = np.full(len(text), "", object)
    pieces: list[str] = []
    done = 0
    for start, stop, footnote in find_raised(text, size, steps.gap, steps.lift, word):
        if start >= done:
            pieces += (text[done:start], superscript(text[start:stop]))
            mark[start:stop] = "raised" if footnote else ""
            word[start:stop] = word[start if footnote else start - 1]
            done = stop
    return "".join([*pieces, text[done:]]), mark


def _spelled(text: str) -> str:
    """The word with ligatures as letters, and in the order it is read if that is from right to left."""
    if is_right_to_left(text):
        return in_reading_order(text)
    return unicodedata.normalize("NFC", text.translate(_LIGATURES))
