"""What the queues of every screen share, and the queue of pages to label."""

from typing import Annotated, Literal

from fastapi import Body
from pydantic import BaseModel, Field

from unbinder.records.documents import PageId
from unbinder.workspace.samples import Unit, audit_samples
from unbinder_serving import api
from unbinder_serving.review.claims import BATCH, unclaimed
from unbinder_serving.review.state import LARGEST_AUDIT, LARGEST_NUMBER, Reply, State, Who, Ws, screen_router

router = screen_router()


class QueueQuery(BaseModel):
    skip: list[PageId] = Field(default_factory=list)
    """The first page of each item that this browser has had."""
    audit: int | None = Field(None, ge=1, le=LARGEST_NUMBER)


class PageQueueQuery(QueueQuery):
    strategy: Literal["mix", "uncertain", "rare"] = "mix"
    unit: Unit = "documents"
    type: str | None = None
    cluster: int | None = Field(None, ge=-1, le=LARGEST_NUMBER)


@router.get("/queues")
def queues(ws: Ws) -> Reply:
    return {
        "trained": bool(ws.models.latest("pages")),
        "read": ws.pages.any_readable(),
        "types": list(ws.pages.documents_by_type()),
        "audits": [{"id": each.id, "unit": each.unit, "size": len(each.drawn)} for each in audit_samples(ws)],
    }


@router.post("/audits")
def draw_audit(ws: Ws, count: Annotated[int, Body(embed=True, ge=1, le=LARGEST_AUDIT)]) -> Reply:
    return {"id": api.draw_document_audit(ws, count).id}


@router.post("/queues/pages")
def next_pages(ws: Ws, state: State, who: Who, query: PageQueueQuery) -> Reply:
    if query.audit:
        left = api.page_audit_queue(ws, query.audit)
        items = state.claims.hand_out("pages", who, query.skip, lambda skip: unclaimed(left, skip))
        return {"items": items, "left": len(left)}

    def choose(skip: list[PageId]) -> list[api.QueueItem]:
        return api.page_queue(
            ws, BATCH, query.strategy, query.unit, page_type=query.type, cluster=query.cluster, skip=skip
        )

    return {"items": state.claims.hand_out("pages", who, query.skip, choose)}
