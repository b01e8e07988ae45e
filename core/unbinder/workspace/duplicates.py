"""What finding duplicates reads from a workspace, and what it has found."""

from unbinder.records.documents import PageId
from unbinder.records.duplicates import Duplicates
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
