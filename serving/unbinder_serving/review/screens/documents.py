"""The documents by type, and one document with what was found on its pages."""

from fastapi import APIRouter

from unbinder.labelling.sampling import line_suggestions
from unbinder.pipeline import stages
from unbinder.pipeline.stored import find_document
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import DocumentFields
from unbinder.records.labels import OTHER, PageLabel
from unbinder.records.page_view import shown
from unbinder.workspace import Workspace
from unbinder_serving.review.screens.pages import known_types
from unbinder_serving.review.screens.sheets import describe
from unbinder_serving.review.state import Offset, Page, Reply, Ws

DOCUMENTS_LISTED = 36

router = APIRouter()


@router.get("/documents")
def documents(ws: Ws, type: str = "", offset: Offset = 0) -> Reply:
    counts = ws.pages.documents_by_type()
    listed = ws.pages.listed_documents(type, offset, DOCUMENTS_LISTED)
    return {
        "types": list(counts.items()),
        "total": counts.get(type, 0) if type else sum(counts.values()),
        "step": DOCUMENTS_LISTED,
        "documents": [_summary(each, ws.files.get(each.pages[0].fileid).name, _labels(ws, each)) for each in listed],
    }


@router.get("/documents/{docid}")
def document(ws: Ws, docid: str) -> Reply:
    found = find_document(ws, docid)
    labels = _labels(ws, found)
    return _summary(found, ws.files.get(found.pages[0].fileid).name, labels) | {
        "pages": [{"page": page, "status": ws.pages.get(page).status, "label": labels[page]} for page in found.pages],
        "types": list(known_types(ws)),
        "next": ws.pages.next_of_type(found),
    }


@router.get("/pages/{fileid}/{number}/overlays")
def overlays(ws: Ws, page: Page) -> Reply:
    this, parsed = describe(ws, page), ws.parsed(page)
    if not parsed:
        return {"this": this, "regions": [], "tags": [], "fields": [], "redactions": []}
    frame, owner = parsed.reading.frame, ws.pages.document(this["docid"] or "")
    found = (owner and ws.results.get(stages.FIELDS, owner.pages[0])) or DocumentFields()
    regions = (region for region in parsed.layout.regions if region.kind != "redaction")
    tagged = (line for line in line_suggestions(ws, page) if line.source in ("model", "label"))
    return {
        "this": this,
        "regions": [{"box": shown(frame, region.box), "name": region.kind} for region in regions],
        "tags": [{"box": line.box, "name": line.label} for line in tagged if line.label != OTHER],
        "fields": [field for field in found.fields if field.page == page],
        "redactions": [{"box": shown(frame, each.box), "name": each.code} for each in parsed.reading.redactions],
    }


def _labels(ws: Workspace, document: Document) -> dict[PageId, PageLabel | None]:
    return {page: ws.labels.pages(*page).get(page) for page in document.pages}


def _summary(document: Document, file: str, labels: dict[PageId, PageLabel | None]) -> Reply:
    said = {label and label.page_type for label in labels.values()}
    return {
        "docid": document.docid,
        "type": document.type,
        "confidence": document.confidence,
        "confirmed_as": said.pop() if len(said) == 1 else None,
        "file": file,
        "first": document.pages[0],
        "length": len(document.pages),
    }
