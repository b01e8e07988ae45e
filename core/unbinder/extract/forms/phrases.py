"""Phrases, which are the short runs of words that forms and printouts are read in, and finding them by place."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.records.reading import Word

_PIECES = re.compile(
    r"(?P<leader>_{2,}|\.{4,}|…{2,})|(?:(?!__|\.{4}|……).)+?(?:(?<=[^\W\d]{2}):(?!/)|(?=__|\.{4}|……)|$)"
)
"""The parts of a word: typed lines and dot leaders, and the text between them, cut after a label's colon."""


class Token(NamedTuple):
    """A word, or the part of one on either side of a colon or a typed line."""

    word: int
    text: str
    box: Box
    confidence: float
    bold: bool
    size: float


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    """Tokens on one line with no wide gap or rule between them."""

    tokens: tuple[Token, ...]
    box: Box
    text: str
    mid_paragraph: bool = False
    """Whether it carries on a sentence from the line above."""

    @classmethod
    def of(cls, tokens: Sequence[Token], mid_paragraph: bool = False) -> "Phrase":
        if len(tokens) == 1:
            return cls((tokens[0],), tokens[0].box, tokens[0].text, mid_paragraph)
        return cls(tuple(tokens), enclose([token.box for token in tokens]), spaced_text(tokens), mid_paragraph)

    @property
    def size(self) -> float:
        return median(token.size or token.box.height for token in self.tokens)

    @property
    def bold(self) -> bool:
        return 2 * sum(token.bold for token in self.tokens) > len(self.tokens)


def spaced_text(tokens: Sequence[Token]) -> str:
    return " ".join([token.text for token in tokens])


def colon_stops(tokens: Sequence[Token]) -> list[int]:
    """The index after each token that ends in a colon."""
    return [at for at, token in enumerate(tokens, 1) if token.text.endswith(":")]


def same_line(a: Box, b: Box) -> bool:
    """Whether two boxes are on one line."""
    # Asked thousands of times a page, where comparing beats min and max.
    _, top, _, bottom = a
    _, other_top, _, other_bottom = b
    shared = (bottom if bottom < other_bottom else other_bottom) - (top if top > other_top else other_top)
    return 2 * shared > bottom - top or 2 * shared > other_bottom - other_top


class PhraseIndex:
    """Phrases by where they lie."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.box.cy)
        self._ys = [phrase.box.cy for phrase in self.phrases]
        # A label is tried in several ways, and each asks about the same boxes.
        self._rows: dict[Box, Sequence[Phrase]] = {}
        self._below: dict[tuple[Box, float], Phrase | None] = {}

    def band(self, top: float, bottom: float) -> list[Phrase]:
        """The phrases whose centres lie between two heights, from the top."""
        return self.phrases[bisect_left(self._ys, top) : bisect_right(self._ys, bottom)]

    def row(self, box: Box) -> Sequence[Phrase]:
        """The phrases on the box's line, from the left."""
        if box not in self._rows:
            near = self.band(box.y0 - box.height, box.y1 + box.height)
            self._rows[box] = sorted([p for p in near if same_line(p.box, box)], key=lambda phrase: phrase.box.x0)
        return self._rows[box]

    def after(self, box: Box) -> list[Phrase]:
        """The phrases to the right of the box on its line, nearest first."""
        return [phrase for phrase in self.row(box) if phrase.box.cx > box.x1]

    def next_after(self, box: Box) -> Phrase | None:
        return next(iter(self.after(box)), None)

    def before(self, box: Box) -> Phrase | None:
        """The nearest phrase to the left of the box on its line."""
        return next((phrase for phrase in reversed(self.row(box)) if phrase.box.cx < box.x0), None)

    def below(self, box: Box, reach: float) -> Phrase | None:
        """The nearest phrase under the box whose top is within reach; the leftmost of several on a line."""
        if (box, reach) not in self._below:
            self._below[box, reach] = self._nearest_below(box, reach)
        return self._below[box, reach]

    def _nearest_below(self, box: Box, reach: float) -> Phrase | None:
        left, _, right, bottom = box
        near = self.band(box.cy, bottom + reach + 2 * box.height)
        near = [p for p in near if p.box.x0 < right and left < p.box.x1 and p.box.y0 - bottom <= reach]
        under = [p for p in near if p.box.x_overlap(box) > 0 and not same_line(p.box, box)]
        return min((p for p in under if same_line(p.box, under[0].box)), key=lambda p: p.box.x0, default=None)


def word_tokens(index: int, word: Word, typed_lines: list[Box]) -> list[Token]:
    """The tokens of the word at `index`. Any underscores or dot leaders in it are added to `typed_lines`."""
    text, box = word.text, word.box
    if word.mark == "raised":
        return []
    if text.isalnum():
        return [Token(index, text, box, word.confidence, word.bold, word.size)]
    tokens = []
    for piece in _PIECES.finditer(text):
        x0 = box.x0 + box.width * piece.start() / len(text)
        x1 = box.x0 + box.width * piece.end() / len(text)
        if piece["leader"]:
            typed_lines.append(Box(x0, box.y1, x1, box.y1))
        elif piece[0] not in ("|", "_"):
            tokens.append(Token(index, piece[0], Box(x0, box.y0, x1, box.y1), word.confidence, word.bold, word.size))
    return tokens
