"""Giving pages their types, and saying where documents start."""

from collections.abc import Mapping
from dataclasses import replace

from fastapi import APIRouter
from pydantic import BaseModel

from unbinder.discovery import cluster_names
from unbinder.errors import UnbinderError
from unbinder.labelling.sampling import suggestions
from unbinder.records.documents import UNKNOWN, PageId
from unbinder.records.labels import Label, PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving.review.screens.sheets import describe
from unbinder_serving.review.state import ORIGIN, Name, Page, Reply, Who, Ws, check_page
from unbinder_serving.review.tallies import page_types

router = APIRouter()


class Answer(BaseModel):
    page: PageId
    page_type: Name | None = None
    starts_document: bool | None = None
    suggested_type: str | None = None
    suggested_start: bool | None = None


def known_types(ws: Workspace) -> Mapping[str, int]:
    """With the number of pages labelled as each. A cluster's name is a type that may have none yet."""
    labelled = page_types(ws)
    return labelled | {name: 0 for name in cluster_names(ws).values() if name not in labelled}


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
    types = list(known_types(ws).items())
    return {"this": this, "before": before, "after": after, "suggestion": suggestion, "types": types}


@router.post("/labels/pages")
def label_pages(ws: Ws, who: Who, answers: list[Answer]) -> Change:
    spelt = Spellings([UNKNOWN, *known_types(ws)])
    labels: list[PageLabel] = []
    suggested: dict[Label, Label] = {}
    for answer in answers:
        page, kind = check_page(ws, answer.page), answer.page_type and spelt(answer.page_type)
        if kind == UNKNOWN:
            raise UnbinderError(f"{UNKNOWN!r} is kept for pages that nobody has labelled; choose another name")
        if ws.pages.get(page).status not in ("ok", "blank"):
            raise UnbinderError(f"page {page.number} has not been read, so nobody can say what it is")
        labels.append(PageLabel(page, kind, answer.starts_document))
        if answer.suggested_type or answer.suggested_start is not None:
            suggested[labels[-1]] = PageLabel(page, answer.suggested_type or None, answer.suggested_start)
    return ws.labels.add(labels, who, ORIGIN, suggested)
