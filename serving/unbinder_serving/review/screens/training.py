"""Starting and following long work, and the scores that come of it."""

import json
from pathlib import Path
from typing import Annotated, get_args

from fastapi import APIRouter, Body

from unbinder.workspace import Workspace
from unbinder.workspace.models import CARD
from unbinder_serving.review.jobs import Job, Task
from unbinder_serving.review.state import Reply, TheDesk, Who, Ws

MODELS = ("pages", "regions", "codes")

router = APIRouter()


def model_scores(ws: Workspace) -> Reply:
    """For each kind of model there is, the newest one's scores and those of the one before it."""
    return {
        kind: {"now": _scores(folder), "before": _scores(folder.with_name(f"{int(folder.name) - 1:04}"))}
        for kind in MODELS
        if (folder := ws.models.latest(kind))
    }


def _scores(folder: Path) -> Reply | None:
    if not (folder / CARD).exists():
        return None
    card = json.loads((folder / CARD).read_bytes())
    return {name: card[name] for name in ("trained", "scores", "method")}


@router.get("/training")
def training(ws: Ws) -> Reply:
    return {"labels": ws.labels.counts(), "models": model_scores(ws)}


@router.get("/job")
async def job(desk: TheDesk) -> Job:
    return desk.jobs.latest


@router.post("/job")
def start(desk: TheDesk, who: Who, tasks: Annotated[set[Task], Body(embed=True, min_length=1)]) -> Job:
    return desk.jobs.start(desk.root, [task for task in get_args(Task) if task in tasks], who)


@router.post("/job/stop")
def stop(desk: TheDesk) -> Job:
    desk.jobs.stop()
    return desk.jobs.latest
