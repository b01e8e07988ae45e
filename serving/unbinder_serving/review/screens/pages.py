"""Giving pages their types, and saying where documents start."""

from pydantic import BaseModel

from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import Name, Page, Reply, Who, Ws, check_page, screen_router

router = screen_router()


class PageAnswer(BaseModel):
    page: PageId
    page_type: Name | None = None
    starts_document: bool | None = None
    suggested_type: str | None = None
    suggested_start: bool | None = None


@router.get("/pages/{fileid}/{number}")
def page_and_neighbours(ws: Ws, page: Page) -> Reply:
    this = describe(ws, page)
    before, after = (
        describe(ws, PageId(page.fileid, number)) if 1 <= number <= this["pages_in_file"] else None
        for number in (page.number - 1, page.number + 1)
    )
    return {
        "this": this,
        "before": before,
        "after": after,
        "suggestion": api.suggest_page_label(ws, page),
        "types": list(api.names_in_use(ws, "type").items()),
    }


@router.post("/labels/pages")
def label_pages(ws: Ws, who: Who, answers: list[PageAnswer]) -> Change:
    labels = [PageLabel(check_page(ws, each.page), each.page_type, each.starts_document) for each in answers]
    suggested = [
        PageLabel(each.page, each.suggested_type or None, each.suggested_start)
        for each in answers
        if each.suggested_type or each.suggested_start is not None
    ]
    return api.label_pages(ws, labels, who, suggested)
