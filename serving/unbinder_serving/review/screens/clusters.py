"""The gallery of clusters."""

from pydantic import BaseModel, Field

from unbinder import discovery
from unbinder.discovery.names import cluster_names
from unbinder.errors import UnbinderError
from unbinder.labelling.renaming import names_in_use
from unbinder.predict.clusters import KIND, NOISE
from unbinder.workspace.shared_labels import Conflict
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Number, Offset, Reply, State, Who, Ws, screen_router

CLUSTERS_LISTED = 24

router = screen_router()


@router.get("/clusters")
def gallery(ws: Ws, offset: Offset = 0) -> Reply:
    found = discovery.clusters(ws)
    return {
        "model": ws.models.identity(KIND),
        "read": ws.pages.any_readable(),
        "total": len(found),
        "step": CLUSTERS_LISTED,
        "clusters": found[offset : offset + CLUSTERS_LISTED],
        "unclustered": ws.clusters.sizes().get(NOISE, 0),
        "named": [each.name for each in found if each.name],
        "types": list(
            {**names_in_use(ws, "type"), **{each.name: 0 for each in ws.clusters.names_given() if each.name}}
        ),
    }


class Naming(BaseModel):
    name: str = Field(max_length=200)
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
    if naming.was is not None and (now := cluster_names(ws).get(cluster, "")) not in (naming.was, naming.name):
        raise Conflict(f"someone has changed this group's name to “{now}” meanwhile")
    before = api.name_cluster(ws, cluster, naming.name, who)
    return {"before": before, "name": cluster_names(ws).get(cluster, "")}
