"""What an OCR engine is. Pictures are grey, upright and dark on white; boxes are in their pixels."""

from collections.abc import Sequence
from typing import Protocol

from unbinder.records.reading import Pixels, Word

TextLine = list[Word]
ANCHOR, SHORT_ANCHOR = 0.7, 0.93


class Engine(Protocol):
    name: str

    def read_page(self, pixels: Pixels, glyph: float) -> list[TextLine]:
        """Find the lines of a page whose characters are about `glyph` pixels tall, and read them."""

    def read_lines(self, crops: Sequence[Pixels]) -> list[TextLine]:
        """Read pictures of one line each."""


def confidence(words: Sequence[Word]) -> float:
    """The mean over the characters; 0 when there are none."""
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def is_anchored(line: Sequence[Word]) -> bool:
    """Whether the line is surely text. An engine reads something into any ink, but is seldom sure of a whole word."""
    return any(
        word.confidence >= (ANCHOR if sum(map(str.isalnum, word.text)) > 3 else SHORT_ANCHOR)
        and (sum(map(str.isalnum, word.text)) > 2 or any(map(str.isdigit, word.text)))
        for word in line
    )
