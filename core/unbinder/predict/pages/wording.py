"""Telling a labelled form from its near relatives, which share its letterhead and small print but ask other things."""

import re
import zlib
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz

from unbinder.records.cues import PageCues

PASSAGE = 40
"""In phrases: about three lines of print."""
LEAST_FOUND = 0.3
"""The share of each passage that must be on a page, beside that of its best passage. Poor OCR loses from all alike."""
RELATED = 0.2
SAME_TITLE = 85
_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class PrintedForm:
    """The wording that the front pages of a type's labelled documents have in common."""

    versions: tuple[tuple[int, ...], ...]
    """The phrases of each version of the form, in order."""
    title: str = ""
    """Given while there are too few labels to have seen every version. A page with this title is then one of them."""

    def is_relative(self, page: PageCues) -> bool:
        """Whether the page has much of the wording and lacks a passage. One with little of it is just strange."""
        own = set(phrases(page))
        if any(has_wording(own, version) for version in self.versions) or (self.title and has_title(page, self.title)):
            return False
        return any(len(own.intersection(version)) >= RELATED * len(version) for version in self.versions)


def phrases(page: PageCues) -> list[int]:
    """A hash of each pair of neighbouring words, in order."""
    pairs = pairwise(_WORD.findall(page.text.casefold()))
    return list(dict.fromkeys(zlib.crc32(" ".join(pair).encode()) for pair in pairs))


def has_title(page: PageCues, title: str) -> bool:
    return fuzz.partial_ratio(title.casefold(), f"{page.title} {page.head}".casefold()) >= SAME_TITLE


def has_wording(own: Set[int], version: Sequence[int]) -> bool:
    if len(version) < PASSAGE:
        return False
    found = np.convolve([each in own for each in version], np.ones(PASSAGE) / PASSAGE, "valid")
    return bool(found.min() >= LEAST_FOUND * max(found.max(), 0.5))
