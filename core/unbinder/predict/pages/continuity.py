"""Signs, in a page and its neighbours, that it starts a document or carries one on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from unbinder.records.cues import PageCues

REACH = 12
"""How many unnumbered pages a printed number can speak for."""
LONE_NUMBER = 2
"""The one number that often has no neighbour: a letter of two pages leaves its first unnumbered."""
SPARSE_WORDS = 120
SHORT_PAGE = 0.65
_CONTINUED = re.compile(r"\b(?:continued|continuation|cont'?d|attachment|exhibit|appendix|annex|enclosure)\b", re.I)
_IDENTIFIER = re.compile(r"[\w/:-]*\d[\w/:-]*")

PRIOR = {
    "always": 0.0,
    "numbered 1": 4.5,
    "numbered past 1": -3.0,
    "follows the number before": -3.0,
    "total changes": 2.0,
    "after the last numbered page": 2.5,
    "within the announced length": -4.0,
    "next page counts from here": 2.5,
    "next page counts from earlier": -2.5,
    "shares identifiers": -4.0,
    "same shape": -0.3,
    "scanning changes": 1.5,
    "after a short page": 0.7,
    "sparse": -1.2,
    "shorter than the page before": -1.0,
    "starts mid-sentence": -1.0,
    "says it continues": -1.0,
    "unreadable": -4.0,
}
"""What each sign adds to the log-odds of a front page before any label is seen. Training starts from these."""


def continuity_signs(pages: Sequence[PageCues]) -> NDArray[np.float32]:
    """A row for each of a run of consecutive pages, with the columns of `PRIOR`.

    Blank and failed pages are looked through, so that the blank backs of a two-sided scan hide nothing.
    """
    signs = np.zeros((len(pages), len(PRIOR)), np.float32)
    signs[:, 0] = signs[:, -1] = 1
    readable = [at for at, page in enumerate(pages) if page.readable]
    run = _without_stray_numbers([pages[at] for at in readable])
    for place, at in enumerate(readable):
        found = _signs(run[place], run[max(0, place - REACH) : place][::-1], run[place + 1 : place + 1 + REACH])
        signs[at] = [found[name] for name in PRIOR]
    return signs


def previous_readable(pages: Sequence[PageCues]) -> NDArray[np.intp]:
    """For each page, the index of the last readable one before it; its own where there is none."""
    indexes = np.arange(len(pages))
    latest = np.maximum.accumulate(np.where([page.readable for page in pages], indexes, -1))
    before = np.concatenate([[-1], latest[:-1]])
    return np.where(before < 0, indexes, before)


def _without_stray_numbers(run: Sequence[PageCues]) -> list[PageCues]:
    """OCR reads specks and stamps as figures, most often 1. On a scan, a bare one needs a neighbour that counts on."""

    def stray(at: int, page: PageCues) -> bool:
        if not (page.bare and page.scanned) or page.number == LONE_NUMBER:
            return False
        near = range(max(0, at - 2), min(len(run), at + 3))
        return not any(other != at and 0 < run[other].number == page.number + other - at for other in near)

    return [replace(page, number=0) if stray(at, page) else page for at, page in enumerate(run)]


def _signs(page: PageCues, earlier: Sequence[PageCues], later: Sequence[PageCues]) -> dict[str, float]:
    """`earlier` and `later` both run outward from the page."""
    before = earlier[0] if earlier else PageCues()
    back, counted = _nearest_numbered(earlier)
    ahead, counting = _nearest_numbered(later)
    unnumbered = not page.number
    own, previous = _identifiers(page), _identifiers(before)
    return {
        "always": 1,
        "numbered 1": page.number == 1,
        "numbered past 1": page.number > 1,
        "follows the number before": page.number > 1 and page.number == counted.number + back,
        "total changes": 0 < page.total != before.total > 0,
        "after the last numbered page": 0 < counted.total == counted.number + back - 1,
        "within the announced length": unnumbered and 0 < counted.number + back <= counted.total,
        "next page counts from here": unnumbered and counting.number == ahead + 1 > 1,
        "next page counts from earlier": unnumbered and counting.number > ahead + 1 and ahead <= 2,
        "shares identifiers": len(own & previous) / (len(own | previous) + 1),
        "same shape": abs(page.aspect - before.aspect) < 0.005,
        "scanning changes": before.readable and page.scanned != before.scanned,
        "after a short page": before.readable and (before.bottom < SHORT_PAGE or before.words < SPARSE_WORDS),
        "sparse": page.words < SPARSE_WORDS,
        "shorter than the page before": float(np.clip(np.log2((before.words + 20) / (page.words + 20)), -1.5, 1.5)),
        "starts mid-sentence": sum(word.isalpha() and word.islower() for word in page.head.split()[:3]) == 3,
        "says it continues": bool(_CONTINUED.search(page.head[:120])),
        "unreadable": 0,
    }


def _nearest_numbered(pages: Sequence[PageCues]) -> tuple[int, PageCues]:
    return next(((distance, page) for distance, page in enumerate(pages, 1) if page.number), (0, PageCues()))


def _identifiers(page: PageCues) -> set[str]:
    """Case numbers, dates and times in the running head and foot."""
    return {token for token in _IDENTIFIER.findall(f"{page.head} {page.foot}") if len(token) >= 5}
