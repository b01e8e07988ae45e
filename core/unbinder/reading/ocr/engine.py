"""What an OCR engine is. Pictures are grey, upright and dark on white; boxes are in their pixels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from unbinder.geometry import Box, enclose
from unbinder.reading.ocr.steps import Steps
from unbinder.reading.scans.ink import CleanPage
from unbinder.records.reading import Pixels, Word

SURE_WORD, SURE_SHORT_WORD = 0.7, 0.93
"""The confidence from which a word is surely text, if it is longer than `SHORT_WORD` and if it is not."""
SHORT_WORD = 3
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class OcrWord(Word):
    """A word with the evidence for it. Until it is calibrated, `confidence` is on its engine's own scale."""

    engine: str = ""
    score: float = 1.0
    """The network's probability for its weakest character, or that of its spelling if it was `respelt`."""
    steps: Steps | None = None
    """The network's output across it. Tesseract's library gives none."""
    respelt: bool = False
    unexplained_ink: bool = False
    """It has a point or an accent that its text lacks."""
    other_score: float = 0.0
    """The score of another engine's reading: positive if that is the same, negative if not, and 0 if there is none."""


TextLine = list[OcrWord]


class OcrEngine(Protocol):
    """Reads print from pixels."""

    name: str
    latin: bool
    """Whether it is set to read Latin script alone."""

    def read_page(self, page: CleanPage) -> list[TextLine]:
        """Find the lines of a page, and read them."""

    def read_lines(self, crops: Sequence[Pixels], *, close: bool = False) -> list[TextLine]:
        """Read pictures of one line each. Those cut `close` around their ink may be read smaller, in less time."""


def confidence(words: Sequence[Word]) -> float:
    """The mean confidence of the words' characters; 0 when there are none."""
    return sum(word.confidence * len(word.text) for word in words) / max(1, character_count(words))


def character_count(words: Iterable[Word]) -> int:
    return sum(len(word.text) for word in words)


def joined_text(words: Iterable[Word]) -> str:
    """The words' text, with no spaces."""
    return "".join([word.text for word in words])


def letters(words: Iterable[Word]) -> str:
    """The words' letters and digits, run together."""
    return _NOT_LETTERS.sub("", joined_text(words))


def box_of(words: Iterable[Word]) -> Box:
    return enclose(word.box for word in words)


def shifted(line: TextLine, across: float, down: float) -> TextLine:
    return [replace(word, box=word.box.shifted(across, down)) for word in line]


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_sure_word(word: Word) -> bool:
    """Whether the word is surely text. An engine reads something into any ink, but is seldom sure of a whole word."""
    if word.confidence < SURE_WORD:
        return False
    length = len(letters([word]))
    return length > SHORT_WORD or (
        word.confidence >= SURE_SHORT_WORD and (length == SHORT_WORD or has_digit(word.text))
    )


def has_sure_word(line: Sequence[Word]) -> bool:
    return any(map(is_sure_word, line))
