"""One document as JSON."""

from pydantic_core import to_json

from unbinder.page_view import view_page
from unbinder.records.documents import Document
from unbinder.workspace import Workspace


def document_json(ws: Workspace, document: Document) -> bytes:
    pages = [view_page(page) for page in filter(None, map(ws.parsed, document.pages))]
    return to_json({"docid": document.docid, "type": document.type, "pages": pages})
