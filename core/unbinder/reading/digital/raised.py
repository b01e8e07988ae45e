"""Small characters set above the line: footnote marks, exponents and the endings of ordinals."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unbinder.reading.digital.trace import Indexes, Numbers
from unbinder.records.reading import Word, superscript

SMALLER = 0.87
LIFT = 0.15
REACH, LOOSE_REACH = 0.5, 0.3
"""All as shares of the larger font size."""
LONGEST_MARK = 8
LONGEST_SYMBOL = 2
"""A raised letter after no more letters than this ends an abbreviation."""
BODY_QUANTILE = 0.9
_FOOTNOTE = re.compile(r"[(\[]?(?:\d{1,3}|[a-z])(?:[,–-]\d{1,3}|,[a-z])*[)\]]?|[*†‡§]+")
_POWER = re.compile(r"[-−+]?\d{1,2}")
_BASE = re.compile(r"(?:^|[^A-Za-z])(?:[kcm]?m|ft|in|yd|mi|[A-Za-z])$")


class Raised(NamedTuple):
    start: int
    stop: int
    footnote: bool
    """False for an exponent or a mark in full-size brackets, which belongs to its word."""


def find_raised(text: str, size: Numbers, along: Numbers, lift: Numbers, word: Indexes) -> Iterator[Raised]:
    """The runs of raised characters.

    `along` is the gap after each character but the last, and `lift` the rise to the next, both in font sizes.
    """
    lifted = (size[1:] < SMALLER * size[:-1]) & (lift > LIFT) & (lift < 1) & (np.abs(along) < REACH)
    for start in (np.flatnonzero(lifted) + 1).tolist():
        stop = start + 1
        while stop < len(text) and stop - start <= LONGEST_MARK and _carries_on(stop - 1, size, along, lift):
            stop += 1
        mark, base = text[start:stop], text[int(word.searchsorted(word[start - 1])) : start]
        if text[stop : stop + 1] in ("/", "⁄"):  # the top of a fraction
            continue
        power = _POWER.fullmatch(mark) and (
            _BASE.search(base) or text[max(0, start - 3) : start].endswith(("×10", "x10", "·10"))
        )
        if power or base.endswith(("(", "[")):
            yield Raised(start, stop, footnote=False)
        elif _FOOTNOTE.fullmatch(mark) and not (mark.isalpha() and base.isalpha() and len(base) <= LONGEST_SYMBOL):
            yield Raised(start, stop, footnote=True)


def _carries_on(index: int, size: Numbers, along: Numbers, lift: Numbers) -> bool:
    return bool(size[index + 1] == size[index] and abs(lift[index]) < LIFT and abs(along[index]) < REACH)


def with_loose_marks(words: list[Word]) -> list[Word]:
    """The words with the footnote marks raised that were not painted straight after their word."""
    sizes = np.array([word.size for word in words])
    if not words or sizes.min() >= SMALLER * sizes.max():
        return words
    small = np.flatnonzero(sizes < SMALLER * np.quantile(sizes, BODY_QUANTILE)).tolist()
    marks = [i for i in small if not (words[i].mark or words[i].turn) and _FOOTNOTE.fullmatch(words[i].text)]
    if not marks:
        return words
    right, foot = np.array([word.box.x1 for word in words]), np.array([word.box.y1 for word in words])
    raised = list(words)
    for index in marks:
        word = words[index]
        # A box's foot lies further under the baseline in the larger size, which counts for a little of the lift.
        lift = (foot - word.box.y1) / sizes
        touching = np.abs(word.box.x0 - right) < LOOSE_REACH * sizes
        if (touching & (word.size < SMALLER * sizes) & (lift > 1.5 * LIFT) & (lift < 1 - LIFT)).any():
            raised[index] = replace(word, text=superscript(word.text), mark="raised")
    return raised
