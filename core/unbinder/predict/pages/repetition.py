"""Finding front pages with no labels, from the way layouts repeat."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.continuity import PRIOR as CONTINUITY
from unbinder.predict.pages.continuity import continuity_signs, previous_readable
from unbinder.predict.pages.terms import choose_terms, rarity, term_matrix, unit_rows
from unbinder.records.cues import PageCues

LOOKALIKES = 8
ALIKE = 0.3
"""The least cosine between two pages' terms for them to count as one layout."""
PRIOR = np.array([*CONTINUITY.values(), 8.0, 0.6], np.float32)
"""The weight of each column of `front_signs` before any label is seen."""


def front_signs(pages: Sequence[PageCues]) -> NDArray[np.float32]:
    """The signs of continuity for a run of consecutive pages, and two more from each page's lookalikes.

    The second page of a form always comes after the first, while a first page comes after anything. So where a
    page's lookalikes follow pages that are alike too, it carries on; where only their next pages agree, it starts.
    And what printed numbers say of a layout holds for its copies whose number was not read.
    """
    signs = np.hstack([continuity_signs(pages), np.zeros((len(pages), 2), np.float32)])
    readable = [at for at, page in enumerate(pages) if page.readable]
    if len(readable) < 3:
        return signs
    run = [pages[at] for at in readable]
    matrix = term_matrix(run, choose_terms(run))
    vectors = unit_rows(matrix * rarity(matrix))
    alike = vectors @ vectors.T
    np.fill_diagonal(alike, 0)
    rows, before = np.arange(len(run))[:, None], previous_readable(run)
    after = np.minimum(rows[:, 0] + 1, len(run) - 1)
    nearest = np.argsort(-alike, axis=1, kind="stable")[:, :LOOKALIKES]
    weights = np.where(alike[rows, nearest] >= ALIKE, alike[rows, nearest], 0)

    def among_lookalikes(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return (weights * values).sum(1) / (weights.sum(1) + 0.5)

    same_before = among_lookalikes(alike[before[:, None], before[nearest]])
    same_after = among_lookalikes(alike[after[:, None], after[nearest]])
    itself = among_lookalikes(alike[rows, nearest])
    signs[readable, -1] = among_lookalikes(np.clip(signs[readable] @ PRIOR, -4, 4)[nearest])
    signs[readable, -2] = (same_after + itself) / 2 - 1.5 * same_before
    return signs
