"""Searching the text, and placing a hit on its page."""

from fastapi import APIRouter

from unbinder.workspace import search
from unbinder_serving.review.desk import Offset, Page, Reply, Ws
from unbinder_serving.review.screens.sheets import describe

HITS_LISTED = 20
PATTERN_SECONDS = 5

router = APIRouter()


@router.get("/search")
def find(ws: Ws, q: str = "", type: str = "", regex: bool = False, offset: Offset = 0) -> Reply:
    found = (
        search.search_regex(ws, q, type, offset, HITS_LISTED, PATTERN_SECONDS)
        if regex and q
        else search.search(ws, q, type, offset, HITS_LISTED)
    )
    return {"found": found, "step": HITS_LISTED}


@router.get("/pages/{fileid}/{number}/hits")
def hits(ws: Ws, page: Page, q: str, regex: bool = False) -> Reply:
    return {"this": describe(ws, page), "boxes": search.hit_boxes(ws, page, q, regex)}
