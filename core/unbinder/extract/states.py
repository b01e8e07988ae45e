"""Whether some words are a value that is present, blank, redacted or unreadable."""

from collections.abc import Sequence
from typing import Protocol

from unbinder.config.fields import FieldSettings
from unbinder.records.layout import ValueState
from unbinder.records.reading import REDACTED


class ReadText(Protocol):
    """A word or a token, with OCR's confidence in it."""

    @property
    def text(self) -> str: ...

    @property
    def confidence(self) -> float: ...


def read_value(words: Sequence[ReadText], settings: FieldSettings) -> tuple[str, ValueState, float]:
    """The text, its state and OCR's confidence. An unreadable value has no text: a guess would be quoted as fact."""
    text = " ".join(word.text for word in words)
    if not text:
        return "", "blank", 1.0
    confidence = round(sum(w.confidence * len(w.text) for w in words) / sum(len(w.text) for w in words), 3)
    if REDACTED in text:
        return text, "redacted", confidence
    return (text, "present", confidence) if confidence >= settings.legible_from else ("", "unreadable", confidence)
