"""The clusters as people see them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from unbinder.discovery.names import cluster_names
from unbinder.queries.stored import stored_gallery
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
    """The clusters: those with no labels first, and then by size. Empty until `discover` has run."""
    portraits = stored_gallery(ws).portraits
    sizes = ws.clusters.sizes()
    names = cluster_names(ws)
    types = {page: label.page_type for page, label in ws.labels.pages().items() if label.page_type}
    labels: dict[int, Counter[str]] = defaultdict(Counter)
    for page, cluster in ws.clusters.of(types).items():
        labels[cluster][types[page]] += 1
    found = (
        Cluster(
            id=each.cluster,
            size=sizes[each.cluster],
            typical=each.pages[:TYPICAL_PAGES],
            words=each.words,
            labels=dict(labels[each.cluster].most_common()),
            name=names.get(each.cluster, ""),
        )
        for each in portraits
        if each.cluster in sizes
    )
    return sorted(found, key=lambda cluster: (cluster.labelled > 0, -cluster.size, cluster.id))
