"""The gallery of clusters."""

from typing import Annotated

from fastapi import APIRouter, Body

from unbinder import discovery
from unbinder.discovery.names import cluster_names
from unbinder.errors import UnbinderError
from unbinder.predict.clusters import KIND, NOISE
from unbinder_serving.review.state import Number, Offset, Reply, Who, Ws
from unbinder_serving.review.tallies import page_types

CLUSTERS_LISTED = 24

router = APIRouter()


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
        "types": list({**page_types(ws), **{each.name: 0 for each in found if each.name}}),
    }


@router.post("/clusters/{cluster}/name")
def name(ws: Ws, who: Who, cluster: Number, name: Annotated[str, Body()], model: Annotated[str, Body()]) -> Reply:
    if model != ws.models.identity(KIND):
        raise UnbinderError("the pages have been grouped anew since, so reload the page and name the new groups")
    before = discovery.name_cluster(ws, cluster, name, who)
    return {"before": before, "name": cluster_names(ws).get(cluster, "")}
