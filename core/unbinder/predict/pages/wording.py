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
POOREST_READING = 0.5
"""The least share of its best passage that OCR is taken to have read."""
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
        on_page = set(phrases(page))
        if any(has_wording(on_page, version) for version in self.versions) or (
            self.title and has_title(page, self.title)
        ):
            return False
        return any(len(on_page.intersection(version)) >= RELATED * len(version) for version in self.versions)


def phrases(page: PageCues) -> list[int]:
    """A hash of each pair of neighbouring words, in order."""
    pairs = pairwise(_WORD.findall(page.text.casefold()))
    return list(dict.fromkeys(zlib.crc32(" ".join(pair).encode()) for pair in pairs))


def has_title(page: PageCues, title: str) -> bool:
    """Whether the title, or nearly that, is at the top of the page."""
    return fuzz.partial_ratio(title.casefold(), f"{page.title} {page.head}".casefold()) >= SAME_TITLE


def has_wording(on_page: Set[int], version: Sequence[int]) -> bool:
    """Whether a page with these phrases has every passage of a version of a form."""
    if len(version) < PASSAGE:
        return False
    found = np.convolve([each in on_page for each in version], np.ones(PASSAGE) / PASSAGE, "valid")
    return bool(found.min() >= LEAST_FOUND * max(found.max(), POOREST_READING))
