"""Renaming and merging types, region labels and codes."""

from typing import Annotated, Literal

from fastapi import Body

from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Name, Reply, State, Who, Ws, screen_router

NameKind = Literal["type", "label", "code"]
MODELS: dict[NameKind, str] = {"type": "pages", "label": "regions", "code": "codes"}
"""The kind of model that learns each kind of name."""

router = screen_router()


@router.get("/names")
def names(ws: Ws) -> Reply:
    return {kind: list(api.names_in_use(ws, kind).items()) for kind in MODELS}


@router.post("/names/{kind}")
def rename(
    ws: Ws, state: State, who: Who, kind: NameKind, old: Annotated[str, Body()], name: Annotated[Name, Body()]
) -> Change:
    """Rename in every label, and train again the model that would go on giving the old name."""
    change = api.rename(ws, kind, old, name, who)
    retraining = [Step("train", MODELS[kind])] if ws.models.latest(MODELS[kind]) else []
    state.jobs.submit(who, *retraining, Step("apply"))
    return change
