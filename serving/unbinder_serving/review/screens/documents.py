"""The documents by type, and one document with what was found on its pages."""

import re
from typing import Annotated

from fastapi import Body

from unbinder.pipeline import stages
from unbinder.queries.stored import find_document
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import DocumentFields
from unbinder.records.labels import OTHER
from unbinder.records.page_view import shown
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import Name, Offset, Page, Reply, Shared, Who, Ws, screen_router

DOCUMENTS_LISTED = 36
PAGE_KEY = re.compile(r"(?P<fileid>\w+)/(?P<number>\d{1,9})")

router = screen_router()


@router.get("/documents")
def documents(ws: Ws, type: str = "", offset: Offset = 0) -> Reply:
    counts = ws.pages.documents_by_type()
    listed = ws.pages.listed_documents(type, offset, DOCUMENTS_LISTED)
    return {
        "types": list(counts.items()),
        "total": counts.get(type, 0) if type else sum(counts.values()),
        "step": DOCUMENTS_LISTED,
        "documents": [_summary(ws, each) for each in listed],
    }


@router.get("/documents/{docid}")
def document(ws: Ws, labels: Shared, docid: str, page: str = "") -> Reply:
    """A document or, since pages may have been split anew, the one that now holds `page`, given as FILEID/NUMBER."""
    given = PAGE_KEY.fullmatch(page)
    holder = given and ws.pages.document_at(PageId(given["fileid"], int(given["number"])))
    found = holder or find_document(ws, docid)
    return _summary(ws, found) | {
        "seen": labels.latest(),
        "pages": [
            {"page": each, "status": ws.pages.get(each).status, "label": labels.pages(*each).get(each)}
            for each in found.pages
        ],
        "types": list(api.names_in_use(ws, "type")),
        "next": ws.pages.next_of_type(found),
    }


@router.post("/documents/{docid}/confirm")
def confirm(ws: Ws, who: Who, docid: str, type: Annotated[Name, Body(embed=True)]) -> Change:
    return api.confirm_document(ws, docid, type, who)


@router.get("/pages/{fileid}/{number}/overlays")
def overlays(ws: Ws, page: Page) -> Reply:
    this, parsed = describe(ws, page), ws.parsed(page)
    if not parsed:
        return {"this": this, "regions": [], "tags": [], "fields": [], "redactions": []}
    frame, owner = parsed.reading.frame, ws.pages.document(this["docid"] or "")
    found = (owner and ws.results.get(stages.FIELDS, owner.pages[0])) or DocumentFields()
    regions = (region for region in parsed.layout.regions if region.kind != "redaction")
    lines, _ = api.suggest_regions(ws, page)
    tagged = (line for line in lines if line.source in ("model", "label"))
    return {
        "this": this,
        "regions": [{"box": shown(frame, region.box), "name": region.kind} for region in regions],
        "tags": [{"box": line.box, "name": line.label} for line in tagged if line.label != OTHER],
        "fields": [field for field in found.fields if field.page == page],
        "redactions": [{"box": shown(frame, each.box), "name": each.code} for each in parsed.reading.redactions],
    }


def _summary(ws: Workspace, document: Document) -> Reply:
    confirmation = api.document_confirmation(ws, document)
    return {
        "docid": document.docid,
        "type": document.type,
        "confidence": document.confidence,
        "confirmed_as": confirmation.type,
        "resplit": confirmation.resplit,
        "file": ws.files.get(document.pages[0].fileid).name,
        "first": document.pages[0],
        "length": len(document.pages),
    }
