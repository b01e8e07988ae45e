"""Searching the text, and placing a hit on its page."""

from uuid import uuid4

from unbinder.workspace import search
from unbinder_serving import api
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import Offset, Page, Reply, State, Ws, screen_router

HITS_LISTED = 20
SEARCHES_CACHED = 32
PATTERN_SECONDS = 0.15
"""A pattern is searched for this long in each request. The browser asks again, with the ticket, until it is done."""

router = screen_router()


@router.get("/search")
def find(
    ws: Ws, state: State, q: str = "", type: str = "", regex: bool = False, offset: Offset = 0, ticket: str = ""
) -> Reply:
    if not (regex and q):
        return {"found": api.search(ws, q, page_type=type, offset=offset, limit=HITS_LISTED), "step": HITS_LISTED}
    # Taken out while it is worked on, so that two requests never share one.
    pending = state.searches.pop((ticket, q, type), None) or search.RegexSearch(q, type)
    found = pending.resume(ws, offset, HITS_LISTED, PATTERN_SECONDS)
    ticket = uuid4().hex
    if not found.complete:
        state.searches[ticket, q, type] = pending
        for abandoned in list(state.searches)[:-SEARCHES_CACHED]:
            state.searches.pop(abandoned, None)
    return {"found": found, "step": HITS_LISTED, "ticket": ticket}


@router.get("/pages/{fileid}/{number}/hits")
def hits(ws: Ws, page: Page, q: str, regex: bool = False) -> Reply:
    return {"this": describe(ws, page), "boxes": search.hit_boxes(ws, page, q, regex)}
