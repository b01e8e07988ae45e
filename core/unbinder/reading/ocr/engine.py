"""What an OCR engine is. Pictures are grey, upright and dark on white; boxes are in their pixels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.steps import Steps
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import Pixels, Word

ANCHOR, SHORT_ANCHOR = 0.7, 0.93
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class OcrWord(Word):
    """A word with the evidence for it. Until it is calibrated, `confidence` is on its engine's own scale."""

    engine: str = ""
    odds: float = 1.0
    """Of its weakest character, or of its spelling if it was `respelt`."""
    steps: Steps | None = None
    """What the network said across it. Tesseract's library does not tell."""
    respelt: bool = False
    unexplained_ink: bool = False
    """It has a point or an accent that its text lacks."""
    other_odds: float = 0.0
    """The odds of another engine's reading: positive if that is the same, negative if not, and 0 if there is none."""


TextLine = list[OcrWord]


class OcrEngine(Protocol):
    name: str
    latin: bool
    """Whether it is set to read Latin script alone."""

    def read_page(self, page: CleanPage) -> list[TextLine]:
        """Find the lines of a page, and read them."""

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        """Read pictures of one line each. Those cut `close` around their ink may be read smaller, in less time."""


def confidence(words: Sequence[Word]) -> float:
    """The mean over the characters; 0 when there are none."""
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def letters(words: Iterable[Word]) -> str:
    """The words' letters and digits, run together."""
    return _NOT_LETTERS.sub("", "".join([word.text for word in words]))


def box_of(words: Iterable[Word]) -> Box:
    return enclose(word.box for word in words)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_anchor(word: Word) -> bool:
    """Whether the word is surely text. An engine reads something into any ink, but is seldom sure of a whole word."""
    if word.confidence < ANCHOR:
        return False
    length = len(letters([word]))
    return length > 3 or (word.confidence >= SHORT_ANCHOR and (length > 2 or has_digit(word.text)))


def is_anchored(line: Sequence[Word]) -> bool:
    return any(map(is_anchor, line))
