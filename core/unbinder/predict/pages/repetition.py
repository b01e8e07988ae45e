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
RARE_WORDS_SHARED, RARE_WORDS_SIGN = (0, 1, 3, 10), (0, 0.15, 0.6, 1)
"""The sign at each count of shared rare words. One is often chance."""
ECHOED_WORDS = 3
HEAD_CHARACTERS = 90
UNSEEN_LIKENESS = 0.5
"""Added to the weights in a mean over lookalikes, so that a page with few of them takes little from them."""
PAGE_BEFORE_WEIGHT = 1.5
LISTING_REPEATS = 0.4
_WORD = re.compile(r"\w[\w/:-]{3,}")
_IDENTIFIER = re.compile(r"(?=[\w/:-]{5})[\w/:-]*\d[\w/:-]*")


class Lookalikes:
    """For each of a run of pages, the others that have its layout."""

    def __init__(self, run: Sequence[PageCues], first: PageCues) -> None:
        matrix = term_matrix([first, *run], choose_terms(run))
        vectors = unit_rows(matrix * rarity(matrix[1:]))
        self.like_first = vectors[1:] @ vectors[0]
        self.alike = vectors[1:] @ vectors[1:].T
        self.listing = np.array([_is_listing(page) for page in run])
        np.fill_diagonal(self.alike, 0)
        self.nearest = np.argsort(-self.alike, axis=1, kind="stable")[:, :LOOKALIKES]
        self.likeness = np.take_along_axis(self.alike, self.nearest, 1)
        self.weights = np.where(self.likeness >= ALIKE, self.likeness, 0)

    def mean(self, values: Values) -> Values:
        """The mean of a value for each page over each page's lookalikes. It is near 0 for a page that has few."""
        return self._weighted(values[self.nearest])

    def total(self, values: Values) -> Values:
        """The sum of a value for each page over each page's lookalikes, weighted by their likeness."""
        return (self.weights * values[self.nearest]).sum(1)

    def _weighted(self, values: Values) -> Values:
        return (self.weights * values).sum(1) / (self.weights.sum(1) + UNSEEN_LIKENESS)

    def _agreement(self, step: int) -> Values:
        """How alike the pages are that lie `step` away from each page and from its lookalikes.

        It is averaged twice, since the habit belongs to the layout and one page's neighbour is luck.
        """
        neighbour = np.clip(np.arange(len(self.alike)) + step, 0, len(self.alike) - 1)
        return self.mean(self._weighted(self.alike[neighbour[:, None], neighbour[self.nearest]]))

    def signs(self) -> Signs:
        """Signs from the order in which layouts repeat.

        The second page of a form always comes after the first, while a first page comes after anything. So where a
        page's lookalikes follow pages that are alike too, it carries on; where only their next pages agree, it starts.
        In a file of one form alone, everything follows the same thing, and the file's first page shows the front.
        """
        same_before, same_after = self._agreement(-1), self._agreement(1)
        like_first = np.interp(self.like_first, (ALIKE, SAME_FORM), (0, 1))
        # A listing's pages are like its first too.
        like_first *= 1 - of_page_before(self.listing)
        return {
            "layout repeats": (same_after + self._weighted(self.likeness)) / 2 - PAGE_BEFORE_WEIGHT * same_before,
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
    """Signs from the words that each page shares with the one before, but for the stamps in `stamped`."""
    words = [set(_WORD.findall(f"{page.text} {page.head} {page.foot}".casefold())) - stamped for page in run]
    counts = Counter(word for on_page in words for word in on_page)
    most = min(RARE_PAGES, RARE_SHARE * len(run))
    rare, echoed = [0], [0]
    for (one, other), page in zip(pairwise(words), run[1:], strict=True):
        # Two copies of a rare form share rare words too.
        shared = set() if len(one & other) >= SAME_FORM * max(len(one), len(other)) else one & other
        rare.append(sum(counts[word] <= most for word in shared))
        head = shared.intersection(_WORD.findall(page.head[:HEAD_CHARACTERS].casefold()))
        echoed.append(sum(counts[word] <= 2 * most for word in head))
    return {
        "shares rare words": np.interp(rare, RARE_WORDS_SHARED, RARE_WORDS_SIGN),
        "head echoes the page before": np.minimum(echoed, ECHOED_WORDS) / ECHOED_WORDS,
        "shares identifiers": _shared_identifiers(run, stamped),
    }


def _shared_identifiers(run: Sequence[PageCues], stamped: Set[str]) -> Values:
    """How far each page's head and foot share case numbers, dates and times with those of the page before.

    Those that a long file has throughout do not count.
    """
    by_page = [set(_IDENTIFIER.findall(f"{page.head} {page.foot}".casefold())) - stamped for page in run]
    counts = Counter(token for tokens in by_page for token in tokens)
    common = {token for token, count in counts.items() if count > LOOKALIKES + len(run) / 4}
    telling = [tokens - common for tokens in by_page]
    return np.array([0, *(len(one & other) / (len(one | other) + 1) for one, other in pairwise(telling))])
