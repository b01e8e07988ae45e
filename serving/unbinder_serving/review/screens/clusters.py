"""The gallery of clusters."""

from pydantic import BaseModel, Field

from unbinder.errors import UnbinderError
from unbinder.predict.clusters import KIND, NOISE
from unbinder.workspace.shared_labels import Conflict
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import LONGEST_NAME, Number, Offset, Reply, State, Who, Ws, screen_router

CLUSTERS_LISTED = 24

router = screen_router()


@router.get("/clusters")
def gallery(ws: Ws, offset: Offset = 0) -> Reply:
    found = api.clusters(ws) if ws.models.latest(KIND) else []
    named_before = (each.name for each in ws.clusters.names_given() if each.name)
    return {
        "model": ws.models.identity(KIND),
        "read": ws.pages.any_readable(),
        "total": len(found),
        "step": CLUSTERS_LISTED,
        "clusters": found[offset : offset + CLUSTERS_LISTED],
        "unclustered": ws.clusters.sizes().get(NOISE, 0),
        "named": [each.name for each in found if each.name],
        "types": list(dict.fromkeys([*api.names_in_use(ws, "type"), *named_before])),
    }


class Naming(BaseModel):
    name: str = Field(max_length=LONGEST_NAME)
    model: str
    was: str | None = None
    """The name that the person saw."""


@router.post("/clusters")
def discover(state: State, who: Who) -> Reply:
    return {"job": state.jobs.submit(who, Step("discover")).id}


@router.post("/clusters/{cluster}/name")
def name(ws: Ws, who: Who, cluster: Number, naming: Naming) -> Reply:
    if naming.model != ws.models.identity(KIND):
        raise UnbinderError("the pages have been grouped anew since, so reload the page and name the new groups")
    now = api.cluster_names(ws).get(cluster, "")
    if naming.was is not None and now not in (naming.was, naming.name):
        raise Conflict(f"someone has changed this group's name to “{now}” meanwhile")
    before = api.name_cluster(ws, cluster, naming.name, who)
    return {"before": before, "name": api.cluster_names(ws).get(cluster, "")}
