"""What every screen needs: the person's name, undo, and what has happened meanwhile."""

from typing import Annotated

from fastapi import Query

from unbinder.spelling import Spellings
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import LARGEST_NUMBER, Number, Reply, Shared, State, Who, Ws, screen_router

JOBS_LISTED = 12

router = screen_router()


@router.get("/session")
def session(ws: Ws, who: Who) -> Reply:
    """The person's name as it was first spelt, so that another letter case does not make them a second coder."""
    people = ws.labels.people()
    return {"who": Spellings(people)(who), "workspace": ws.root.name, "path": str(ws.root)}


@router.get("/news")
def news(
    ws: Ws, labels: Shared, state: State, who: Who, after: Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)] = None
) -> Reply:
    """The jobs and others' changes, which every open browser polls. `after` is the last change that it was told of."""
    jobs = state.jobs.all()
    return {
        "jobs": [
            {**job.model_dump(), "stoppable": job.stoppable}
            for at, job in enumerate(jobs)
            if not job.expires or at >= len(jobs) - JOBS_LISTED
        ],
        "waiting": api.labels_waiting(ws),
        "latest": labels.latest(),
        "replaced": labels.replaced(who, after) if after is not None else [],
    }


@router.post("/undo/{change}")
def undo(ws: Ws, who: Who, change: Number) -> Change:
    return api.undo(ws, change, who)


@router.post("/apply")
def apply(state: State, who: Who) -> Reply:
    return {"job": state.jobs.submit(who, Step("apply")).id}


@router.post("/jobs/{id}/stop")
def stop(state: State, id: str) -> None:
    state.jobs.stop(id)
