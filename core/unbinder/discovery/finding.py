"""Discovery from end to end: fit on a sample, then place every page."""

import numpy as np

from unbinder.discovery.fitting import fit_clusters
from unbinder.discovery.gallery import Cluster, clusters
from unbinder.errors import UnbinderError
from unbinder.pipeline.embedding import encoders_in_use
from unbinder.pipeline.run import update, update_until
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.stages import CLUSTERS, EMBEDDING, GALLERY, SPLIT
from unbinder.predict.clusters import KIND, ClusterInfo
from unbinder.predict.pages.encoder import encoder_info
from unbinder.queries.stored import stored_embeddings
from unbinder.records.documents import PageId
from unbinder.shuffling import page_keys, shuffled
from unbinder.workspace import Workspace

PAGES_FITTED = 10_000
ROWS_READ_TOGETHER = 50_000


def discover(ws: Workspace, runtime: Runtime, smallest: int | None = None) -> list[Cluster]:
    """Find clusters, in place of the workspace's own. `smallest` is the fewest pages of the sample that make one."""
    with ws.running():
        if not ws.pages.ledger().ok:
            raise UnbinderError(f"no page in {ws.root} has any content yet; add files with `unbinder run` first")
        update_until(ws, EMBEDDING, runtime)
        update(ws, SPLIT, runtime)
        encoders = encoder_info(encoders_in_use(ws, runtime))
        rebuild_clusters(ws, runtime, encoders.identity, encoders.image_width, smallest)
    return clusters(ws)


def rebuild_clusters(
    ws: Workspace, runtime: Runtime, encoders: str, image_width: int, smallest: int | None = None
) -> None:
    """Fit and assign clusters from the embeddings and scores as they are stored."""
    if not (pages := _pages_to_fit(ws)):
        raise UnbinderError(f"no file in {ws.root} has been read to its end; finish with `unbinder run` first")
    runtime.progress.start("Finding clusters", 1)
    scores = [verdict.scores if (verdict := ws.pages.get(page).verdict) else {} for page in pages]
    types = tuple(sorted({kind for page in scores for kind in page}))
    info = ClusterInfo(encoders, image_width, ws.models.identity("pages"), types)
    model = fit_clusters(info, stored_embeddings(ws, pages), scores, smallest)
    with ws.models.publish(KIND) as folder:
        model.save(folder)
    update(ws, CLUSTERS, runtime)
    update(ws, GALLERY, runtime)


def _pages_to_fit(ws: Workspace) -> list[PageId]:
    """The sample to cluster. Pages of no known type get up to half of it, since any new type is among them."""
    unknown, known = _first_by_hash(ws, typed=False), _first_by_hash(ws, typed=True)
    unknown = unknown[: max(PAGES_FITTED // 2, PAGES_FITTED - len(known))]
    return sorted(unknown + known[: PAGES_FITTED - len(unknown)])


def _first_by_hash(ws: Workspace, typed: bool) -> list[PageId]:
    chosen: list[tuple[str, int]] = []
    for rows in ws.pages.embedded(typed, ROWS_READ_TOGETHER):
        rows += chosen
        keys = page_keys([fileid for fileid, _ in rows], np.array([number for _, number in rows]))
        chosen = [rows[at] for at in shuffled(keys, "discovery")[:PAGES_FITTED]]
    return [PageId(*row) for row in chosen]
