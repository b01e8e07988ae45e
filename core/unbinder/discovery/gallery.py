"""The clusters as people see them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from unbinder.discovery.names import cluster_names
from unbinder.pipeline.stored import stored_gallery
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace

TYPICAL_PAGES = 6


@dataclass(frozen=True, slots=True)
class Cluster:
    id: int
    size: int
    typical: tuple[PageId, ...]
    """The medoid first."""
    words: tuple[str, ...]
    labels: dict[str, int]
    """How many of its pages people have given each type, commonest first."""
    name: str

    @property
    def labelled(self) -> int:
        return sum(self.labels.values())


def clusters(ws: Workspace) -> list[Cluster]:
    """Those with no labels first, and the larger before the smaller. Empty until `discover` has run."""
    portraits, sizes, names = stored_gallery(ws).portraits, ws.clusters.sizes(), cluster_names(ws)
    types = {page: label.page_type for page, label in ws.labels.pages().items() if label.page_type}
    labels: dict[int, Counter[str]] = defaultdict(Counter)
    for page, cluster in ws.clusters.of(types).items():
        labels[cluster][types[page]] += 1
    found = (
        Cluster(
            at, sizes[at], each.pages[:TYPICAL_PAGES], each.words, dict(labels[at].most_common()), names.get(at, "")
        )
        for each in portraits
        if (at := each.cluster) in sizes
    )
    return sorted(found, key=lambda cluster: (cluster.labelled > 0, -cluster.size, cluster.id))
