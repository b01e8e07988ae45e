"""Finding front pages with no labels, from the way layouts repeat."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.continuity import PRIOR as CONTINUITY
from unbinder.predict.pages.continuity import continuity_signs, previous_readable
from unbinder.predict.pages.stamp_signs import stamp_signs
from unbinder.predict.pages.terms import choose_terms, rarity, term_matrix, unit_rows
from unbinder.records.cues import PageCues
from unbinder.records.stamps import PageStamps

LOOKALIKES = 12
ALIKE = 0.3
"""The least cosine between two pages' terms for them to count as one layout."""
SAME_FORM = 0.5
RARE_PAGES = 4
RARE_SHARE = 0.05
"""A word is rare on up to that many pages and this share of them, so none is rare in a short file."""
SIGNS = {
    **CONTINUITY,
    "repeats": 8.0,
    "as lookalikes": 0.6,
    "as first": 6.0,
    "rare words": -2.5,
    "document number changes": 14.0,
    "document number stays": -14.0,
    "page counter follows": -4.0,
    "page counter skips": 1.0,
    "page counter jumps": 4.0,
}
"""The columns of `front_signs`, each with its weight before any label is seen. Models hold their weights by name."""
PRIOR = np.array([*SIGNS.values()], np.float32)
_REPEATS, _AS_LOOKALIKES, _AS_FIRST, _RARE_WORDS = range(len(CONTINUITY), len(CONTINUITY) + 4)
_WORD = re.compile(r"\w[\w/:-]{3,}")


def front_signs(pages: Sequence[PageCues], stamps: Sequence[PageStamps], first: PageCues) -> NDArray[np.float32]:
    """The signs of continuity for a run of consecutive pages, and four more that compare each page with the rest.

    The second page of a form always comes after the first, while a first page comes after anything. So where a
    page's lookalikes follow pages that are alike too, it carries on; where only their next pages agree, it starts.
    And what printed numbers say of a layout holds for its copies whose number was not read. In a file of
    one form alone, everything follows the same thing, and it is `first`, the file's first page, that shows the front.
    """
    signs = np.hstack([continuity_signs(pages), np.zeros((len(pages), len(PRIOR) - len(CONTINUITY)), np.float32)])
    readable = [at for at, page in enumerate(pages) if page.readable]
    if len(readable) < 3:
        return signs
    run = [pages[at] for at in readable]
    matrix = term_matrix([first, *run], choose_terms(run))
    vectors = unit_rows(matrix * rarity(matrix[1:]))
    like_first, alike = vectors[1:] @ vectors[0], vectors[1:] @ vectors[1:].T
    np.fill_diagonal(alike, 0)
    rows, before = np.arange(len(run))[:, None], previous_readable(run)
    after = np.minimum(rows[:, 0] + 1, len(run) - 1)
    nearest = np.argsort(-alike, axis=1, kind="stable")[:, :LOOKALIKES]
    weights = np.where(alike[rows, nearest] >= ALIKE, alike[rows, nearest], 0)

    def among_lookalikes(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return (weights * values).sum(1) / (weights.sum(1) + 0.5)

    def agreement(neighbour: NDArray[np.intp]) -> NDArray[np.float32]:
        """Averaged twice, since the habit belongs to the layout and one page's neighbour is luck."""
        return among_lookalikes(among_lookalikes(alike[neighbour[:, None], neighbour[nearest]])[nearest])

    same_before, same_after = agreement(before), agreement(after)
    itself = among_lookalikes(alike[rows, nearest])
    signs[readable, _AS_LOOKALIKES] = among_lookalikes(np.clip(signs[readable] @ PRIOR, -4, 4)[nearest])
    signs[readable, _REPEATS] = (same_after + itself) / 2 - 1.5 * same_before
    signs[readable, _AS_FIRST] = np.where(like_first >= SAME_FORM, like_first, 0) * same_before
    signs[readable, _RARE_WORDS] = _shares_rare_words(run)
    signs[readable, _RARE_WORDS + 1 :] = np.column_stack(list(stamp_signs([stamps[at] for at in readable]).values()))
    return signs


def _shares_rare_words(run: Sequence[PageCues]) -> NDArray[np.float32]:
    """From 0 to 1: how far names, numbers and dates that few other pages have tie each page to the one before."""
    words = [set(_WORD.findall(f"{page.text} {page.head} {page.foot}".casefold())) for page in run]
    counts, most = Counter(word for own in words for word in own), min(RARE_PAGES, RARE_SHARE * len(run))
    shared = [0]
    for one, other in pairwise(words):
        # Two copies of a rare form share rare words too.
        copies = len(one & other) >= SAME_FORM * max(len(one), len(other))
        shared.append(0 if copies else sum(counts[word] <= most for word in one & other))
    # One is often chance.
    return np.interp(shared, (0, 1, 3), (0, 0.3, 1)).astype(np.float32)
