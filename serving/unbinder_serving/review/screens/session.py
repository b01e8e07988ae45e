"""What every screen needs: the person's name, and undo."""

from fastapi import APIRouter

from unbinder.spelling import Spellings
from unbinder.workspace.labels import Change
from unbinder_serving.review.state import Number, Reply, Who, Ws

router = APIRouter()


@router.get("/session")
def session(ws: Ws, who: Who) -> Reply:
    """A name typed in another letter case must not make one person two coders."""
    people = ws.labels.people()
    return {"who": Spellings(people)(who), "workspace": ws.root.name, "path": str(ws.root)}


@router.post("/undo/{change}")
def undo(ws: Ws, who: Who, change: Number) -> Change:
    return ws.labels.undo(change, who)
