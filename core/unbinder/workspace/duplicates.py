"""What finding duplicates reads from a workspace, and what it has found."""

from unbinder.records.documents import PageId
from unbinder.records.duplicates import Duplicates
from unbinder.records.labels import DuplicateLabel
from unbinder.workspace import Workspace
from unbinder.workspace.files import HAS_PAGES
from unbinder.workspace.results import COLLECTION

SKETCH, DUPLICATES = "sketch", "duplicates"


def stored_duplicates(ws: Workspace) -> Duplicates:
    return ws.results.load(DUPLICATES, Duplicates, COLLECTION) or Duplicates()


def document_sketches(ws: Workspace) -> dict[PageId, bytes]:
    """Each document's sketch by its first page, in the collection's order."""
    query = f"""SELECT fileid, number, payload FROM files CROSS JOIN documents USING (fileid)
        CROSS JOIN results USING (fileid, number) WHERE {HAS_PAGES} AND stage = ? ORDER BY position, name, number"""
    return {PageId(fileid, number): payload for fileid, number, payload in ws.db.execute(query, (SKETCH,))}


def pages_with_content(ws: Workspace, first: PageId) -> list[PageId]:
    """The pages of the document that starts there, without the blank ones.

    One copy may have been scanned with its blank backs, and another not.
    """
    document = ws.pages.document(first.docid)
    return [page for page in (document.pages if document else ()) if ws.pages.get(page).status != "blank"]


def labelled_copies(ws: Workspace) -> dict[PageId, PageId | None]:
    """What people say each document is a copy of, if anything, with every document given by its first page.

    The newest label on a document's pages counts. One that names a page which is in no document now is left out.
    """
    copies: dict[PageId, PageId | None] = {}
    for label in ws.labels.of_kind(DuplicateLabel):
        if (document := ws.pages.document_at(label.page)) and not _why_lapsed(ws, label):
            original = label.copy_of and ws.pages.document_at(label.copy_of)
            copies[document.pages[0]] = original.pages[0] if original else None
    return copies


def lapsed_duplicate_labels(ws: Workspace) -> dict[DuplicateLabel, str]:
    """The labels that are the newest on their documents and no longer apply, each with the reason."""
    newest = {ws.pages.docid(label.page): label for label in ws.labels.of_kind(DuplicateLabel)}
    return {label: reason for docid, label in newest.items() if docid and (reason := _why_lapsed(ws, label))}


def _why_lapsed(ws: Workspace, label: DuplicateLabel) -> str:
    if not label.copy_of:
        return ""
    if not (original := ws.pages.docid(label.copy_of)):
        return "the page that it was said to copy has been withdrawn, or is in no document"
    return "the page that it was said to copy is in the same document" if original == ws.pages.docid(label.page) else ""
