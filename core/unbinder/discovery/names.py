"""The names that people give clusters. A name holds on to pages, so it outlives the cluster's number."""

from collections import defaultdict

from unbinder.errors import UnbinderError
from unbinder.predict.clusters import KIND
from unbinder.queries.stored import stored_gallery
from unbinder.records.documents import UNKNOWN
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.clusters import ClusterName

LONGEST_NAME = 200


def name_cluster(ws: Workspace, cluster: int, name: str, who: str) -> str:
    """Suggest `name` as the type of the cluster's pages; an empty name takes that back. No page is labelled.

    Returns the name that the cluster had before, which undoes this when it is given again.
    """
    gallery = stored_gallery(ws)
    names = cluster_names(ws)
    sizes = ws.clusters.sizes()
    if not (anchors := next((each.pages for each in gallery.portraits if each.cluster == cluster), None)):
        raise UnbinderError(f"there is no cluster {cluster}; `unbinder discover --list` shows those there are")
    name = Spellings([UNKNOWN, *(label.page_type for label in ws.labels.pages().values()), *names.values()])(name)
    if name == UNKNOWN or len(name) > LONGEST_NAME:
        raise UnbinderError(f"a cluster's name may have up to {LONGEST_NAME} characters, and may not be {UNKNOWN!r}")
    size = sizes.get(cluster, 0)
    ws.clusters.add_name(ClusterName(name, gallery.model, cluster, size, sum(sizes.values()), anchors), who)
    return names.get(cluster, "")


def cluster_names(ws: Workspace) -> dict[int, str]:
    """Each named cluster's name. One that was found later inherits the name that most of its pages had."""
    if not (history := ws.clusters.names_given()):
        return {}
    current = ws.models.identity(KIND)
    sizes = ws.clusters.sizes()
    given, inherited = {}, {}
    for each in history:
        if each.model == current:
            given[each.cluster] = each.name
        else:
            stands_for = each.size / len(each.anchors) * max(1, sum(sizes.values()) / max(1, each.collection))
            inherited.update(dict.fromkeys(each.anchors, (each.name, stands_for)))
    votes: dict[tuple[int, str], float] = defaultdict(float)
    for page, cluster in ws.clusters.of(inherited).items():
        votes[cluster, inherited[page][0]] += inherited[page][1]
    ranked = sorted(votes.items(), key=lambda vote: vote[1])
    carried = {cluster: name for (cluster, name), pages in ranked if cluster > 0 and pages > sizes.get(cluster, 0) / 2}
    return {cluster: name for cluster, name in (carried | given).items() if name}
