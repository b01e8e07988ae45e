"""Finding front pages with no labels, from the way layouts repeat."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.continuity import PRIOR as CONTINUITY
from unbinder.predict.pages.continuity import continuity_signs, previous_readable
from unbinder.predict.pages.terms import choose_terms, rarity, term_matrix, unit_rows
from unbinder.records.cues import PageCues

LOOKALIKES = 12
ALIKE = 0.3
"""The least cosine between two pages' terms for them to count as one layout."""
SAME_FORM = 0.5
PRIOR = np.array([*CONTINUITY.values(), 8.0, 0.6, 6.0], np.float32)
"""The weight of each column of `front_signs` before any label is seen."""


def front_signs(pages: Sequence[PageCues], first: PageCues) -> NDArray[np.float32]:
    """The signs of continuity for a run of consecutive pages, and three more from each page's lookalikes.

    The second page of a form always comes after the first, while a first page comes after anything. So where a
    page's lookalikes follow pages that are alike too, it carries on; where only their next pages agree, it starts.
    And what printed numbers say of a layout holds for its copies whose number was not read. In a file of
    one form alone, everything follows the same thing, and it is `first`, the file's first page, that shows the front.
    """
    signs = np.hstack([continuity_signs(pages), np.zeros((len(pages), 3), np.float32)])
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
    signs[readable, -2] = among_lookalikes(np.clip(signs[readable] @ PRIOR, -4, 4)[nearest])
    signs[readable, -3] = (same_after + itself) / 2 - 1.5 * same_before
    signs[readable, -1] = np.where(like_first >= SAME_FORM, like_first, 0) * same_before
    return signs
