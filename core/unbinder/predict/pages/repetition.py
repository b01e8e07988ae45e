"""Signs from what a page shares with the rest of its file: a layout that repeats, rare words, a running head."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np

from unbinder.predict.pages.signs import Signs, Values, of_page_before
from unbinder.predict.pages.terms import choose_terms, rarity, term_matrix, unit_rows
from unbinder.records.cues import PageCues

LOOKALIKES = 12
ALIKE = 0.3
"""The least cosine between two pages' terms for them to count as one layout."""
SAME_FORM = 0.5
RARE_PAGES = 4
RARE_SHARE = 0.05
"""A word is rare on up to that many pages and this share of them, so none is rare in a short file."""
HEAD_CHARACTERS = 90
LISTING_REPEATS = 0.4
_WORD = re.compile(r"\w[\w/:-]{3,}")
_IDENTIFIER = re.compile(r"(?=[\w/:-]{5})[\w/:-]*\d[\w/:-]*")


class Lookalikes:
    """For each of a run of pages, the others that have its layout."""

    def __init__(self, run: Sequence[PageCues], first: PageCues) -> None:
        matrix = term_matrix([first, *run], choose_terms(run))
        vectors = unit_rows(matrix * rarity(matrix[1:]))
        self.like_first, self.alike = vectors[1:] @ vectors[0], vectors[1:] @ vectors[1:].T
        self.listing = np.array([_is_listing(page) for page in run])
        np.fill_diagonal(self.alike, 0)
        self.nearest = np.argsort(-self.alike, axis=1, kind="stable")[:, :LOOKALIKES]
        self.likeness = np.take_along_axis(self.alike, self.nearest, 1)
        self.weights = np.where(self.likeness >= ALIKE, self.likeness, 0)

    def mean(self, values: Values) -> Values:
        """Of a value for each page, over each page's lookalikes. Near 0 for a page that has few."""
        return self._weighted(values[self.nearest])

    def total(self, values: Values) -> Values:
        """The sum of a value for each page over each page's lookalikes, weighted by their likeness."""
        return (self.weights * values[self.nearest]).sum(1)

    def _weighted(self, values: Values) -> Values:
        return (self.weights * values).sum(1) / (self.weights.sum(1) + 0.5)

    def _agreement(self, step: int) -> Values:
        """Averaged twice, since the habit belongs to the layout and one page's neighbour is luck."""
        neighbour = np.clip(np.arange(len(self.alike)) + step, 0, len(self.alike) - 1)
        return self.mean(self._weighted(self.alike[neighbour[:, None], neighbour[self.nearest]]))

    def signs(self) -> Signs:
        """The second page of a form always comes after the first, while a first page comes after anything.

        So where a page's lookalikes follow pages that are alike too, it carries on; where only their next pages agree,
        it starts. In a file of one form alone, everything follows the same thing, and it is the file's first page that
        shows the front.
        """
        same_before, same_after = self._agreement(-1), self._agreement(1)
        like_first = np.interp(self.like_first, (ALIKE, SAME_FORM), (0, 1))
        # A listing's pages are like its first too.
        like_first *= 1 - of_page_before(self.listing)
        return {
            "layout repeats": (same_after + self._weighted(self.likeness)) / 2 - 1.5 * same_before,
            "like the first page": like_first * np.minimum(same_before / SAME_FORM, 1),
            "follows what its lookalikes follow": np.minimum(same_before / SAME_FORM, 1) * (1 - like_first),
        }


def _is_listing(page: PageCues) -> bool:
    """Whether it ends in a table, or prints the same labels again for each of its records."""
    pairs = list(pairwise(re.findall(r"[^\W\d_]{3,}", page.text)))
    return "table at the foot" in page.ends or len(set(pairs)) < (1 - LISTING_REPEATS) * len(pairs)


def same_heads(run: Sequence[PageCues]) -> Values:
    """Whether each page begins much as the one before does."""
    heads = [set(page.head[:HEAD_CHARACTERS].split()) for page in run]
    return np.array(
        [0, *(len(one & other) > SAME_FORM * len(one | other) for one, other in pairwise(heads))], np.float64
    )


def shared_word_signs(run: Sequence[PageCues], stamped: Set[str]) -> Signs:
    """`stamped` holds the stamps that have signs of their own."""
    words = [set(_WORD.findall(f"{page.text} {page.head} {page.foot}".casefold())) - stamped for page in run]
    counts, most = Counter(word for own in words for word in own), min(RARE_PAGES, RARE_SHARE * len(run))
    rare, echoed = [0], [0]
    for (one, other), page in zip(pairwise(words), run[1:], strict=True):
        # Two copies of a rare form share rare words too.
        shared = set() if len(one & other) >= SAME_FORM * max(len(one), len(other)) else one & other
        rare.append(sum(counts[word] <= most for word in shared))
        head = shared.intersection(_WORD.findall(page.head[:HEAD_CHARACTERS].casefold()))
        echoed.append(sum(counts[word] <= 2 * most for word in head))
    return {
        # One is often chance.
        "shares rare words": np.interp(rare, (0, 1, 3, 10), (0, 0.15, 0.6, 1)),
        "head echoes the page before": np.minimum(echoed, 3) / 3,
        "shares identifiers": _shared_identifiers(run, stamped),
    }


def _shared_identifiers(run: Sequence[PageCues], stamped: Set[str]) -> Values:
    """Case numbers, dates and times in the running head and foot, but not those that a long file has throughout."""
    own = [set(_IDENTIFIER.findall(f"{page.head} {page.foot}".casefold())) - stamped for page in run]
    counts = Counter(token for tokens in own for token in tokens)
    common = {token for token, count in counts.items() if count > LOOKALIKES + len(run) / 4}
    telling = [tokens - common for tokens in own]
    return np.array([0, *(len(one & other) / (len(one | other) + 1) for one, other in pairwise(telling))])
