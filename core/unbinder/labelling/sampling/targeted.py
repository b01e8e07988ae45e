"""Orders that put first what a model would learn most from. Each takes unlabelled rows in random order."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.labelling.sampling.pool import Pool, Rows

SURELY_UNKNOWN = 0.05
LEAST_CONFIDENT = 300
"""Margins are worked out for this many items beyond those wanted. A small margin needs a low confidence."""


def uncertain(pool: Pool, rows: Rows, count: int) -> Rows:
    """The smallest margin between the two likeliest answers first. With two types, that is nearest to 0.5."""
    rows = rows[np.argsort(pool.confidence[rows], kind="stable")]
    # A page that is surely of no known type has no confidence either, and there may be any number of those.
    sides = np.split(rows, [np.searchsorted(pool.confidence[rows], SURELY_UNKNOWN)])
    rows = np.concatenate([side[: count + LEAST_CONFIDENT] for side in sides])
    return rows[np.argsort([margin(scores) for scores in pool.scores(pool.pages(rows))], kind="stable")][:count]


def margin(scores: Mapping[str, float]) -> float:
    """The lead of the likeliest answer over the next. What the scores leave over is the chance of `unknown`."""
    *_, second, first = sorted([0.0, *scores.values(), 1 - sum(scores.values())])
    return first - second


def rare(pool: Pool, rows: Rows, count: int) -> Rows:
    """The same number of each predicted type, the rarest first."""
    types = numbered(pool.types)[1]
    return _in_turns(rows, types, np.zeros(len(types), np.intp), np.bincount(types)[types])[:count]


def per_cluster(pool: Pool, rows: Rows, count: int) -> Rows:
    """Rows from each cluster in turn, medoids and larger clusters first. One misses a turn for each label it has."""
    clusters = pool.clusters.clip(0)
    rows = rows[np.argsort(~pool.among(pool.typical)[rows], kind="stable")]
    labels = np.bincount(clusters, pool.labelled).astype(np.intp)
    sizes = np.bincount(clusters)[clusters] * (clusters > 0)
    return _in_turns(rows, clusters, labels[clusters], -sizes)[:count]


def numbered(names: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct names, sorted, and each name's place among them."""
    places = {name: place for place, name in enumerate(sorted(set(names)))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.intp, len(names))


def _in_turns(rows: Rows, groups: NDArray[np.intp], missed: NDArray[np.intp], priority: NDArray[np.intp]) -> Rows:
    """The rows with their groups taking turns, each after the turns that it has `missed`, lowest `priority` first."""
    rows = rows[np.argsort(groups[rows], kind="stable")]
    turns = np.arange(len(rows)) - np.searchsorted(groups[rows], groups[rows]) + missed[rows]
    return rows[np.lexsort((priority[rows], turns))]
