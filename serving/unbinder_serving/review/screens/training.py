"""Retraining, going back to an earlier model, and the models' scores."""

import json
from pathlib import Path
from typing import Annotated

from fastapi import Body

from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder.workspace.models import CARD
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Reply, State, Who, Ws, screen_router

router = screen_router()


def model_scores(ws: Workspace) -> Reply:
    """For each kind of model there is, the newest one's scores and those of the one before it."""
    return {
        kind: {
            "version": versions[-1].name,
            "now": _scores(versions[-1]),
            "before": _scores(versions[-2]) if len(versions) > 1 else None,
        }
        for kind in api.TRAINERS
        if (versions := ws.models.versions(kind))
    }


def _scores(folder: Path) -> Reply | None:
    if not (folder / CARD).exists():
        return None
    card = json.loads((folder / CARD).read_bytes())
    return {name: card[name] for name in ("trained", "scores", "method")}


@router.get("/training")
def training(ws: Ws) -> Reply:
    return {"labels": ws.labels.counts(), "models": model_scores(ws)}


@router.post("/training")
def train(state: State, who: Who, kinds: Annotated[set[str], Body(embed=True)]) -> Reply:
    steps = (Step("train", kind) for kind in api.TRAINERS if kind in kinds)
    return {"job": state.jobs.submit(who, *steps, Step("apply")).id}


@router.post("/training/revert")
def revert(ws: Ws, state: State, who: Who, kind: Annotated[str, Body()], version: Annotated[str, Body()]) -> Reply:
    busy = any(step.task in ("train", "revert") for job in state.jobs.unfinished() for step in job.steps)
    if busy or model_scores(ws).get(kind, {}).get("version") != version:
        raise UnbinderError("the models are changing or have changed; look at their scores again first")
    return {"job": state.jobs.submit(who, Step("revert", kind), Step("apply")).id}
