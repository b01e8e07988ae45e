"""Adding, removing and recoding a page's redactions, and the pages on which they are in doubt."""

from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat

from unbinder.records.documents import PageId
from unbinder.workspace.labels import Change
from unbinder.workspace.withholding import withholding_pages
from unbinder_serving import api
from unbinder_serving.review.claims import Item
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import Wanted, free
from unbinder_serving.review.state import LONGEST_NAME, Page, Reply, State, Who, Ws, screen_router

router = screen_router()


class WantedRedactions(Wanted):
    which: Literal["doubtful", "unexplained", "all"] = "doubtful"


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
def next_pages(ws: Ws, state: State, who: Who, wanted: WantedRedactions) -> Reply:
    listed = api.unexplained_pages(ws) if wanted.which == "unexplained" else withholding_pages(ws)
    items = [Item(x.page, [x.page]) for x in listed if wanted.which != "doubtful" or x.withholding.doubtful]

    def choose(skip: list[PageId]) -> list[Item]:
        return free(items, skip)

    return {"items": state.claims.hand_out("redactions", who, wanted.skip, choose)}
