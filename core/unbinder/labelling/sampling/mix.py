"""The default mix: the other strategies make a shortlist, and the items that best stand in for it are taken."""

import numpy as np
from numpy.typing import NDArray

from unbinder.labelling.sampling.pool import Pool, Rows
from unbinder.labelling.sampling.targeted import per_cluster, rare
from unbinder.predict.pages.encoder import Vectors
from unbinder.predict.pages.terms import unit_rows

NOMINEES = 150
"""From each strategy."""
PICKS_PER_SHORTLIST = 100
LABELS_COMPARED = 600
LEAST_DOUBT = 0.1
"""What an item that the model is sure of still weighs: a model can be sure and wrong."""


def mix(pool: Pool, rows: Rows, labelled: Rows, count: int) -> Rows:
    """Pick `count` of the unlabelled `rows` that are unlike each other and unlike the labelled ones."""
    picked = rows[:0]
    while len(picked) < count and len(rows):
        shortlist = _shortlist(pool, rows)
        wanted = min(PICKS_PER_SHORTLIST, count - len(picked))
        seen = np.concatenate([picked, labelled])[:LABELS_COMPARED]
        embeddings = pool.embeddings(pool.pages(np.concatenate([shortlist, seen])))
        if embeddings is not None:
            doubt = LEAST_DOUBT + 1 - pool.confidence[shortlist]
            shortlist = shortlist[best_cover(_standardised(embeddings), doubt.astype(np.float32), wanted)]
        picked = np.concatenate([picked, shortlist[:wanted]])
        rows = rows[~np.isin(rows, picked)]
    return picked


def _shortlist(pool: Pool, rows: Rows) -> Rows:
    least_confident = rows[np.argsort(pool.confidence[rows], kind="stable")[:NOMINEES]]
    lists = [per_cluster(pool, rows, NOMINEES), least_confident, rare(pool, rows, NOMINEES), rows[:NOMINEES]]
    return np.array(list(dict.fromkeys(np.column_stack(lists).ravel().tolist())))


def _standardised(embeddings: Vectors) -> Vectors:
    centred = embeddings - embeddings.mean(0)
    return unit_rows(centred / np.maximum(centred.std(0), 1e-6))


def best_cover(vectors: Vectors, weights: NDArray[np.float32], count: int) -> list[int]:
    """Pick candidates by greedy facility location. The first rows are those, and the rest are labelled.

    There is a weight for each candidate. Each pick is the one that brings the most weight closer to a labelled or
    picked item. A near-duplicate of one of those brings nothing closer, and an oddity brings only itself.
    """
    likeness = (vectors[: len(weights)] @ vectors.T).clip(0)
    covered = likeness[:, len(weights) :].max(1, initial=0)
    likeness = likeness[:, : len(weights)]
    picks: list[int] = []
    for _ in range(min(count, len(weights))):
        gains = (likeness - covered).clip(0) @ weights
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[picks[-1]])
    return picks
