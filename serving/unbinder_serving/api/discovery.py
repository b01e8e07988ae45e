"""Grouping pages that look and read alike, and naming the groups."""

import getpass
from typing import TYPE_CHECKING

from unbinder.config.run import DeviceChoice
from unbinder.errors import UnbinderError
from unbinder.progress import SILENT, Progress
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder_serving.runtime import open_runtime

if TYPE_CHECKING:
    from unbinder.discovery import Cluster
    from unbinder.predict.clusters import Nearest


def discover(
    ws: Workspace, smallest: int | None = None, *, device: DeviceChoice | None = None, progress: Progress = SILENT
) -> list["Cluster"]:
    """Group the pages anew. `smallest` is the fewest pages that make a cluster."""
    from unbinder import discovery

    with open_runtime(ws.settings, device, progress=progress) as runtime:
        return discovery.discover(ws, runtime, smallest)


def clusters(ws: Workspace) -> list["Cluster"]:
    """The clusters that `discover` found last time."""
    from unbinder import discovery

    _require_clusters(ws)
    return discovery.clusters(ws)


def cluster_names(ws: Workspace) -> dict[int, str]:
    """The names that people have given, by cluster."""
    from unbinder import discovery

    return discovery.cluster_names(ws)


def name_cluster(ws: Workspace, cluster: int, name: str, who: str | None = None) -> str:
    """Suggest a type for a cluster's pages. Returns the name that it had before."""
    from unbinder import discovery

    return discovery.name_cluster(ws, cluster, name, who or getpass.getuser())


def nearest_clusters(ws: Workspace) -> dict[PageId, "Nearest"]:
    """The nearest cluster to each page that has been read and split, whether or not `discover` saw that page."""
    from unbinder.pipeline.embedding import encoders_identity
    from unbinder.predict.clusters import KIND, ClusterModel
    from unbinder.queries.stored import stored_embeddings

    _require_clusters(ws)
    model = ClusterModel.load(ws.models.versions(KIND)[-1])
    if encoders_identity(ws) != model.info.encoders:
        raise UnbinderError("the encoders have changed since the clusters were found; run `unbinder discover`")
    same_page_model = model.info.page_model == ws.models.identity("pages")
    found = {}
    for row in map(ws.pages.get, ws.page_ids()):
        if row.status == "ok" and row.verdict:
            scores = [row.verdict.scores] if same_page_model else None
            (found[row.id],) = model.nearest(stored_embeddings(ws, [row.id]), scores)
    return found


def _require_clusters(ws: Workspace) -> None:
    if not ws.models.latest("clusters"):
        raise UnbinderError("there are no clusters yet; run `unbinder discover` with no other option first")
