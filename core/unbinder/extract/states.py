"""Whether some words are a value that is present, blank, redacted or unreadable."""

from collections.abc import Sequence
from typing import Protocol

from unbinder.config.fields import FieldSettings
from unbinder.geometry import Box, enclose
from unbinder.records.layout import ValueState
from unbinder.records.reading import REDACTED, UNREADABLE

# Distances are in heights of the word that the ink stands by.
WORD_SPACE = 1.0
SMALLEST_LETTER = 0.55
"""Lower ink is a comma, a dash or a speck."""


class ReadText(Protocol):
    """A word or a token, with OCR's confidence in it."""

    @property
    def text(self) -> str: ...

    @property
    def confidence(self) -> float: ...


def read_value(words: Sequence[ReadText], settings: FieldSettings) -> tuple[str, ValueState, float]:
    """The text, its state and OCR's confidence. Text that OCR doubts is not given: a guess would be quoted as fact."""
    text = " ".join(word.text for word in words)
    if not text:
        return "", "blank", 1.0
    confidence = round(sum(w.confidence * len(w.text) for w in words) / sum(len(w.text) for w in words), 3)
    if REDACTED in text:
        return text, "redacted", confidence
    if confidence < settings.legible_from:
        return "", "unreadable", confidence
    return text, "unreadable" if UNREADABLE in text else "present", confidence


def state_beside_ink(state: ValueState, words: Sequence[Box], unread: Sequence[Box]) -> ValueState:
    """The state of a value whose words have these boxes: unreadable if unread ink stands where another word would.

    Of `3/30/80` in handwriting OCR may read only `80`, which must not pass for the whole.
    """
    if state != "present" or not unread:
        return state
    whole = enclose(words)
    inks = [ink for ink in unread if whole.y0 < ink.cy < whole.y1]
    # Ink over a word that was read is a highlight or a stamp.
    inks = [ink for ink in inks if not any(word.holds_centre(ink) or ink.holds_centre(word) for word in words)]
    return "unreadable" if any(_stands_by(ink, word) for ink in inks for word in words) else state


def _stands_by(ink: Box, word: Box) -> bool:
    """Whether the ink is the size of a letter or more, and within a space of the word on its line."""
    least = SMALLEST_LETTER * word.height
    is_piece_of_rule = ink.height > word.height and ink.width < least
    is_writing = ink.height >= least and not is_piece_of_rule
    return is_writing and word.y0 < ink.cy < word.y1 and -ink.x_overlap(word) < WORD_SPACE * word.height
