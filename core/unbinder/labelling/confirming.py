"""Confirming that some pages are one whole document, and whether people's labels bear a document out."""

from collections.abc import Iterator
from dataclasses import dataclass

from unbinder.errors import UnbinderError
from unbinder.records.documents import UNKNOWN, Document, PageId
from unbinder.records.labels import Label, PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change


@dataclass(frozen=True, slots=True)
class Confirmation:
    """What people's labels say of a document as it was last split."""

    type: str | None
    """The type that they gave to all of its pages that could be read."""
    resplit: bool
    """Whether they put a boundary somewhere else, so that it will not be a document once they are applied."""


def pages_after(ws: Workspace, page: PageId) -> Iterator[PageId]:
    """The rest of its file's pages that have something on them."""
    later = (PageId(page.fileid, number + 1) for number in range(page.number, ws.files.get(page.fileid).pages))
    return (each for each in later if ws.pages.get(each).status == "ok")


def confirmation(ws: Workspace, document: Document) -> Confirmation:
    """What people's labels say of the document's type and of its boundaries."""

    def said(page: PageId) -> PageLabel:
        return ws.labels.pages(*page).get(page) or PageLabel(page, None, None)

    labels = [said(page) for page in _seen(ws, document)]
    following = next(pages_after(ws, document.pages[-1]), None)
    moved = [label.page for label in labels if label.starts_document is (label.page != document.pages[0])]
    runs_on = following is not None and said(following).starts_document is False
    types = {label.page_type for label in labels}
    # The collection's first page starts a document whatever anyone says of it.
    resplit = runs_on or any(page != next(ws.page_ids()) for page in moved)
    return Confirmation(types.pop() if len(types) == 1 else None, resplit)


def confirm_document(ws: Workspace, document: Document, kind: str, who: str, origin: str = "") -> Change:
    """Label its pages, and the page after it as a start: or nothing would say where the document ends."""
    if confirmation(ws, document).resplit:
        raise UnbinderError("labels that wait to be applied split these pages differently; apply them first")
    suggested: dict[Label, Label] = {}
    for page in _seen(ws, document):
        shown = PageLabel(page, None if document.type == UNKNOWN else document.type, page == document.pages[0])
        suggested[PageLabel(page, kind, shown.starts_document)] = shown
    following = next(pages_after(ws, document.pages[-1]), None)
    return ws.labels.add(
        [*suggested, *([PageLabel(following, None, True)] if following else [])], who, origin, suggested
    )


def _seen(ws: Workspace, document: Document) -> list[PageId]:
    return [page for page in document.pages if ws.pages.get(page).status in ("ok", "blank")]
