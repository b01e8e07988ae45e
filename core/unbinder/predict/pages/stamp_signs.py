"""What stamps say about where documents start. How much they say depends on how they behave in the file."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbinder.predict.pages.signs import Signs
from unbinder.predict.pages.stamps import SURE_DIGITS
from unbinder.records.stamps import PageStamps, Stamp

TELLING_RATE = 0.2
"""A stamp that breaks at this share of pages breaks at most documents, so its carrying on is a sign too."""
WITHHELD_PAGES = 20
"""A counter that skips up to this many may have lost pages from the middle of a document."""


def stamp_signs(pages: Sequence[PageStamps]) -> Signs:
    """Signs from whether document numbers stay or change, and whether page counters follow on."""
    return _document_number_signs(pages) | _counter_signs(pages)


def _document_number_signs(pages: Sequence[PageStamps]) -> Signs:
    """Whether each page's document number is that of the page before.

    A file may have several series, such as cases and the documents in them.
    """
    changes, stays = np.zeros(len(pages)), np.zeros(len(pages))
    by_shape: dict[str, dict[int, set[str]]] = {}
    for at, page in enumerate(pages):
        for stamp in page.stamps:
            if stamp.role == "document":
                by_shape.setdefault(stamp.shape, {}).setdefault(at, set()).add(stamp.text)
    for texts in by_shape.values():
        pairs = np.array([at for at in texts if at - 1 in texts], np.intp)
        changed = np.array([texts[at].isdisjoint(texts[at - 1]) for at in pairs], np.bool_)
        changes[pairs[changed]] = 1
        stays[pairs] = np.maximum(stays[pairs], _telling(changed.sum(), len(pairs)))
    return {"document number changes": changes, "document number stays": stays * (1 - changes)}


def _counter_signs(pages: Sequence[PageStamps]) -> Signs:
    follows, skips, jumps = np.zeros((3, len(pages)))
    counters = [[stamp for stamp in page.stamps if stamp.role in ("page", "other")] for page in pages]
    breaks = 0
    for before, at in pairwise(at for at, stamps in enumerate(counters) if stamps):
        ahead = min(_ahead(one, other) for one in counters[before] for other in counters[at])
        counting = any(stamp.role == "page" for stamp in counters[before] + counters[at])
        if ahead == at - before and (counting or ahead == 1):
            follows[before + 1 : at + 1] = 1
            continue
        breaks += 1
        if at == before + 1 and counting:
            (skips if ahead <= WITHHELD_PAGES else jumps)[at] = 1
    telling = _telling(breaks, breaks + follows.sum())
    return {"page counter follows": follows * telling, "page counter skips": skips, "page counter jumps": jumps}


def _ahead(earlier: Stamp, later: Stamp) -> float:
    """By how much the later stamp counts on from the earlier; infinity if it is of another series."""
    (series, first), (other, second) = earlier.serial, later.serial
    if series == other and second > first:
        return second - first
    # Where the last digits count on, a difference further left is a misreading.
    return 1 if earlier.advanced_by(1)[-SURE_DIGITS - 1 :] == later.text[-SURE_DIGITS - 1 :] else np.inf


def _telling(breaks: float, pairs: float) -> float:
    """From 0 to 1: how much it says that a stamp carries on, when it breaks this often."""
    return min(1.0, breaks / (pairs + 1) / TELLING_RATE)
