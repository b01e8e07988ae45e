"""Giving pages their types, and saying where documents start."""

from dataclasses import replace

from pydantic import BaseModel

from unbinder.errors import UnbinderError
from unbinder.labelling.renaming import names_in_use
from unbinder.labelling.sampling import suggestions
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import Label, PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import ORIGIN, Name, Page, Reply, Who, Ws, check_page, screen_router

router = screen_router()


class Answer(BaseModel):
    page: PageId
    page_type: Name | None = None
    starts_document: bool | None = None
    suggested_type: str | None = None
    suggested_start: bool | None = None


def type_named(ws: Workspace, typed: str) -> str:
    """In the spelling that it already has."""
    if (kind := Spellings([UNKNOWN, *names_in_use(ws, "type")])(typed)) == UNKNOWN:
        raise UnbinderError(f"{UNKNOWN!r} is kept for pages that nobody has labelled; choose another name")
    return kind


@router.get("/pages/{fileid}/{number}")
def page_and_neighbours(ws: Ws, page: Page) -> Reply:
    this = describe(ws, page)
    before, after = (
        describe(ws, PageId(page.fileid, number)) if 1 <= number <= this["pages_in_file"] else None
        for number in (page.number - 1, page.number + 1)
    )
    (suggestion,) = suggestions(ws, [page])
    # Stored verdicts know nothing of the label that was given a moment ago.
    if suggestion.starts_document is False and before and before["label"] and before["label"].page_type:
        suggestion = replace(suggestion, page_type=before["label"].page_type, source="document", confidence=None)
    elif suggestion.source == "label":
        suggestion = replace(suggestion, page_type="", source="", confidence=None)
    types = list(names_in_use(ws, "type").items())
    return {"this": this, "before": before, "after": after, "suggestion": suggestion, "types": types}


@router.post("/labels/pages")
def label_pages(ws: Ws, who: Who, answers: list[Answer]) -> Change:
    labels: list[PageLabel] = []
    suggested: dict[Label, Label] = {}
    for answer in answers:
        page, kind = check_page(ws, answer.page), answer.page_type and type_named(ws, answer.page_type)
        if ws.pages.get(page).status not in ("ok", "blank"):
            raise UnbinderError(f"page {page.number} has not been read, so nobody can say what it is")
        labels.append(PageLabel(page, kind, answer.starts_document))
        if answer.suggested_type or answer.suggested_start is not None:
            suggested[labels[-1]] = PageLabel(page, answer.suggested_type or None, answer.suggested_start)
    return ws.labels.add(labels, who, ORIGIN, suggested)
