"""Renaming and merging types, region labels and codes."""

from typing import Annotated, get_args

from fastapi import Body

from unbinder.labelling.renaming import NameKind, names_in_use
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Name, Reply, State, Who, Ws, screen_router

MODELS = {"type": "pages", "label": "regions", "code": "codes"}

router = screen_router()


@router.get("/names")
def names(ws: Ws) -> Reply:
    return {kind: list(names_in_use(ws, kind).items()) for kind in get_args(NameKind)}


@router.post("/names/{kind}")
def rename(
    ws: Ws, state: State, who: Who, kind: NameKind, old: Annotated[str, Body()], name: Annotated[Name, Body()]
) -> Change:
    """A model would go on giving the old name, so it is trained again."""
    change = api.rename(ws, kind, old, name, who)
    retraining = [Step("train", MODELS[kind])] if ws.models.latest(MODELS[kind]) else []
    state.jobs.submit(who, *retraining, Step("apply"))
    return change
