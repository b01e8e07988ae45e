"""The nearest of the clusters that discovery found, for any page's embedding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from unbinder.payload import from_json, to_json
from unbinder.predict.pages.encoder import Vectors
from unbinder.predict.pages.terms import unit_rows

KIND = "clusters"
NOISE = -1
SCORE_WEIGHT = 0.5
"""What the classifier's scores count for beside an embedding of length 1."""
PAGES_COMPARED_TOGETHER = 256
_INFO, _ARRAYS = "clusters.json", "clusters.safetensors"


@dataclass(frozen=True, slots=True)
class ClusterInfo:
    encoders: str
    """The identity of the encoders whose embeddings the clusters were found in."""
    image_width: int
    page_model: str = ""
    """The identity of the classifier whose scores were used, if any."""
    types: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Nearest:
    cluster: int
    """Counted from 1."""
    distance: float
    """To the closest known member."""
    inside: bool
    """Whether the page is as close as the cluster's members are to one another. If not, it is noise."""


@dataclass(frozen=True, slots=True)
class ClusterModel:
    """The clusters that discovery found, as the projected pages of its sample."""

    info: ClusterInfo
    centre: Vectors
    basis: Vectors
    members: Vectors
    """The clustered pages of the sample: each one's projected embedding, then its scores."""
    clusters: NDArray[np.int32]
    reach: Vectors
    """How far from each member a page may lie and still join its cluster."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(from_json(ClusterInfo, (folder / _INFO).read_bytes()), **load_file(folder / _ARRAYS))

    def save(self, folder: Path) -> None:
        (folder / _INFO).write_bytes(to_json(self.info))
        arrays = {name: np.ascontiguousarray(getattr(self, name)) for name in self.__slots__ if name != "info"}
        save_file(arrays, folder / _ARRAYS)

    def nearest(self, embeddings: Vectors, scores: Sequence[Mapping[str, float]] | None = None) -> list[Nearest]:
        """Each page's nearest cluster.

        Embeddings must be from `info.encoders`, and scores from `info.page_model`. Without scores, looks decide.
        """
        if not len(self.members):
            return [Nearest(NOISE, 0.0, False)] * len(embeddings)
        points = project(balanced(embeddings, self.info.image_width), self.centre, self.basis)
        if scores is not None:
            points = np.hstack([points, score_vectors(scores, self.info.types)])
        members = np.ascontiguousarray(self.members[:, : points.shape[1]])
        halves = np.square(members).sum(1) / 2
        found: list[Nearest] = []
        for start in range(0, len(points), PAGES_COMPARED_TOGETHER):
            part = points[start : start + PAGES_COMPARED_TOGETHER]
            closest = (part @ members.T - halves).argmax(1)
            distances = np.linalg.norm(part - members[closest], axis=1)
            inside = distances <= self.reach[closest]
            found += map(Nearest, self.clusters[closest].tolist(), distances.tolist(), inside.tolist())
        return found


def balanced(embeddings: Vectors, image_width: int) -> Vectors:
    """The image vector and the text vector at the same length, so that neither drowns the other."""
    return np.hstack([unit_rows(embeddings[:, :image_width]), unit_rows(embeddings[:, image_width:])])


def project(vectors: Vectors, centre: Vectors, basis: Vectors) -> Vectors:
    """The vectors in the basis, with a last column for the length that it leaves out.

    That keeps a page unlike all others far from them.
    """
    projected = unit_rows(vectors - centre) @ basis
    return np.column_stack([projected, np.sqrt((1 - np.square(projected).sum(1)).clip(0))])


def score_vectors(scores: Sequence[Mapping[str, float]], types: Sequence[str]) -> Vectors:
    """A column for each type, and one for the chance that the page is none of them."""
    known = np.array([[page.get(kind, 0) for kind in types] for page in scores], np.float32)
    return np.float32(SCORE_WEIGHT) * np.column_stack([known, 1 - known.sum(1)]) if types else known
