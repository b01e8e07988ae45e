"""Whether two spellings are one value."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.fuzz import ratio

from unbinder.config.dataset import Conventions
from unbinder.extract.dataset.values import dates_in, numbers_in
from unbinder.records.values import ValueType
from unbinder.spelling import plain

LONG_TEXT = 12
ALIKE = 90
"""Texts of more than `LONG_TEXT` letters and digits are one value when they are this alike, in percent."""
MOST_EXAMPLES = 0.8
"""The share of a column's examples that must be of a type for the column to have it."""
LONGEST_COUNT = 4
"""A whole number with more digits, and no separators, is taken for an identifier."""
TEXTS_REMEMBERED = 1 << 14

_LOOKALIKES = str.maketrans("OoIlSB", "001158")
_MOSTLY_DIGITS = re.compile(r"(?<![^\W\d_])(?=[OoIlSB]*\d)[\dOoIlSB]+(?![^\W\d_])")
_CURRENCY_LETTERS = re.compile(r"^[^\W\d_]{1,3}\.? ?(?=[\d.,]+[.,]\d\d$)")
_CENTS = re.compile(r"[$€£¥]|[.,]\d\d(?!\d)")


def with_digits_restored(text: str) -> str:
    """The text with digits for the letters that OCR takes them for. It serves to compare, and is never a value."""
    return _MOSTLY_DIGITS.sub(lambda run: run[0].translate(_LOOKALIKES), text)


@lru_cache(maxsize=TEXTS_REMEMBERED)
def readings(text: str, kind: ValueType, dates: str = "auto") -> tuple[str | float, ...]:
    """What the text may mean: dates without their century, or numbers. Text means its letters and digits."""
    if kind == "date":
        found = dates_in(text, Conventions.model_validate({"dates": dates})) or dates_in(text, Conventions())
        return tuple(dict.fromkeys(date[2:] for date in found))
    if kind == "text":
        return (plain(text),) if plain(text) else ()
    return tuple(numbers_in(_CURRENCY_LETTERS.sub("", re.sub(r"(?<=\d) ?([.,]) ?(?=\d)", r"\1", text)), Conventions()))


def same_value(one: str, other: str, kind: ValueType, dates: str = "auto", exactly: bool = False) -> bool:
    """Whether two texts are equal but for case, punctuation and the spelling of a date or an amount.

    Unless `exactly`, long texts need only be alike.
    """
    ours, theirs = readings(one, kind, dates), readings(other, kind, dates)
    if kind != "text" and ours and theirs:
        return not set(ours).isdisjoint(theirs)
    one, other = plain(one), plain(other)
    worded = 2 * sum(map(str.isalpha, one)) > len(one) > LONG_TEXT
    return one == other or (worded and not exactly and ratio(one, other) >= ALIKE)


def infer_type(examples: Sequence[str]) -> ValueType:
    """The type that nearly all of a column's examples have; otherwise text."""

    def most(chosen: Sequence[str]) -> bool:
        return len(chosen) >= MOST_EXAMPLES * len(examples) > 0

    if most([text for text in examples if readings(text, "date")]):
        return "date"
    numbers = [text for text in examples if readings(text, "number") and not re.match(r"0\d", text)]
    if most(numbers) and 2 * sum(bool(_CENTS.search(text)) for text in numbers) >= len(numbers):
        return "money"
    quantities = [text for text in numbers if not re.search(rf"^\d{{{LONGEST_COUNT + 1},}}$|\d \d", text)]
    return "number" if most(quantities) and len(numbers) == len(examples) else "text"
