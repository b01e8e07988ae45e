"""The names that people give clusters. A name holds on to pages, so it outlives the cluster's number."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from unbinder.errors import UnbinderError
from unbinder.pipeline.clustering import stored_gallery
from unbinder.predict.clusters import KIND
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.workspace import Workspace
from unbinder.spelling import Spellings

LONGEST_NAME = 200


def name_cluster(ws: Workspace, cluster: int, name: str, who: str) -> str:
    """Suggest `name` as the type of the cluster's pages; an empty name takes that back. No page is labelled.

    Returns the name that the cluster had before, which undoes this when it is given again.
    """
    gallery, names, sizes = stored_gallery(ws), cluster_names(ws), cluster_sizes(ws)
    if not (anchors := next((each.pages for each in gallery.portraits if each.cluster == cluster), None)):
        raise UnbinderError(f"there is no cluster {cluster}; `unbinder discover --list` shows those there are")
    name = Spellings([UNKNOWN, *(label.page_type for label in ws.labels.pages().values()), *names.values()])(name)
    if name == UNKNOWN or len(name) > LONGEST_NAME:
        raise UnbinderError(f"a cluster's name may have up to {LONGEST_NAME} characters, and may not be {UNKNOWN!r}")
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    row = (who, now, name, gallery.model, cluster, sizes.get(cluster, 0), sum(sizes.values()), json.dumps(anchors))
    ws.labels.db.execute("INSERT INTO cluster_names VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return names.get(cluster, "")


def cluster_names(ws: Workspace) -> dict[int, str]:
    """By cluster number. A cluster found since takes a name when most of its pages were named so before."""
    query = "SELECT name, model, cluster, size, collection, anchors FROM cluster_names ORDER BY id"
    if not (rows := ws.labels.db.execute(query).fetchall()):
        return {}
    current, sizes = ws.models.identity(KIND), cluster_sizes(ws)
    given, inherited = {}, {}
    for name, model, cluster, size, collection, stored in rows:
        if model == current:
            given[cluster] = name
        else:
            anchors = [PageId(*page) for page in json.loads(stored)]
            stands_for = size / len(anchors) * max(1, sum(sizes.values()) / max(1, collection))
            inherited.update(dict.fromkeys(anchors, (name, stands_for)))
    votes: dict[tuple[int, str], float] = defaultdict(float)
    for page, cluster in clusters_of(ws, inherited).items():
        votes[cluster, inherited[page][0]] += inherited[page][1]
    ranked = sorted(votes.items(), key=lambda vote: vote[1])
    carried = {cluster: name for (cluster, name), pages in ranked if cluster > 0 and pages > sizes.get(cluster, 0) / 2}
    return {cluster: name for cluster, name in (carried | given).items() if name}


def cluster_sizes(ws: Workspace) -> dict[int, int]:
    """Noise included."""
    return dict(ws.db.execute("SELECT cluster, count(*) FROM pages WHERE cluster IS NOT NULL GROUP BY cluster"))


def clusters_of(ws: Workspace, pages: Iterable[PageId]) -> dict[PageId, int]:
    rows = ws.db.execute(
        """SELECT fileid, number, cluster FROM json_each(?) CROSS JOIN pages
        ON fileid = json_extract(value, '$[0]') AND number = json_extract(value, '$[1]') WHERE +cluster IS NOT NULL""",
        (json.dumps(list(pages)),),
    )
    return {PageId(fileid, number): cluster for fileid, number, cluster in rows}
