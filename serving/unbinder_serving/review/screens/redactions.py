"""Adding, removing and recoding a page's redactions, and the pages on which they are in doubt."""

from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat

from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.claims import unclaimed
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import QueueQuery
from unbinder_serving.review.state import LONGEST_NAME, Page, Reply, State, Who, Ws, screen_router

router = screen_router()


class RedactionQueueQuery(QueueQuery):
    which: api.RedactionQueue = "doubtful"


class Edit(BaseModel):
    action: Literal["add", "remove", "recode"]
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    codes: str = Field("", max_length=LONGEST_NAME)


@router.get("/pages/{fileid}/{number}/redactions")
def page_redactions(ws: Ws, page: Page) -> Reply:
    return {"this": describe(ws, page), "redactions": api.page_redactions(ws, page)}


@router.post("/pages/{fileid}/{number}/redactions")
def edit(ws: Ws, state: State, who: Who, page: Page, edit: Edit) -> Change:
    if edit.action == "remove":
        return api.remove_redaction(ws, page, edit.box, who)
    if edit.action == "recode":
        return api.recode_redaction(ws, page, edit.box, edit.codes, who)
    change = api.add_redaction(ws, page, edit.box, edit.codes, who)
    state.jobs.delete_downloads()
    return change


@router.post("/queues/redactions")
def next_pages(ws: Ws, state: State, who: Who, query: RedactionQueueQuery) -> Reply:
    left = api.redaction_queue(ws, query.which)
    items = state.claims.hand_out("redactions", who, query.skip, lambda skip: unclaimed(left, skip))
    return {"items": items, "left": len(left)}
