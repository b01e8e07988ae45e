"""Clustering a sample of pages with HDBSCAN."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.clusters import ClusterInfo, ClusterModel, balanced, project, score_vectors
from unbinder.predict.pages.encoder import Vectors
from unbinder.predict.pages.terms import unit_rows

DIRECTIONS = 32
SMALLEST_CLUSTER = 5
SMALLEST_SHARE = 0.002
NEIGHBOURS = 3
WIDE_GAP = 0.9
"""The quantile of the gaps between a cluster's members that counts as a wide one."""
REACH_IN_SPACINGS = 1.5
"""How far a cluster reaches beyond its members, in units of the wide gaps between them."""
LEAST_REACH = 0.25
"""Copies of one form can be all but identical, and a stamp or a signature must not make the next one noise."""
MOST_REACH = 1.0
"""Unrelated pages lie about 1.4 apart."""


def fit_clusters(
    info: ClusterInfo, embeddings: Vectors, scores: Sequence[Mapping[str, float]], smallest: int | None = None
) -> ClusterModel:
    """Cluster pages by their embeddings and their scores for each known type."""
    from sklearn.cluster import HDBSCAN
    from sklearn.utils.extmath import randomized_svd

    vectors = balanced(embeddings, info.image_width)
    centre = vectors.mean(0)
    basis = randomized_svd(unit_rows(vectors - centre), min(DIRECTIONS, *vectors.shape), random_state=0)[2].T
    points = np.hstack([project(vectors, centre, basis), score_vectors(scores, info.types)])
    smallest = smallest or max(SMALLEST_CLUSTER, round(SMALLEST_SHARE * len(points)))
    found = np.full(len(points), -1)
    if len(points) >= max(smallest, NEIGHBOURS):
        found = HDBSCAN(smallest, NEIGHBOURS, copy=True).fit_predict(points)
        if found.max() < 0:
            # A collection of one kind never splits, and HDBSCAN offers the whole as a cluster only when asked.
            found = HDBSCAN(smallest, NEIGHBOURS, allow_single_cluster=True, copy=True).fit_predict(points)
    members = points[found >= 0]
    clusters = _numbered_by_size(found[found >= 0])
    reach = np.zeros(len(members), np.float32)
    for cluster in np.unique(clusters):
        reach[clusters == cluster] = _reach(members[clusters == cluster])
    return ClusterModel(info, centre, basis, members, clusters, reach)


def _numbered_by_size(found: NDArray[np.intp]) -> NDArray[np.int32]:
    return (np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found] + 1).astype(np.int32)


def _reach(members: Vectors) -> float:
    from sklearn.neighbors import NearestNeighbors

    gaps = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(members))).fit(members).kneighbors(members)[0][:, -1]
    return float(np.clip(REACH_IN_SPACINGS * np.quantile(gaps, WIDE_GAP), LEAST_REACH, MOST_REACH))
