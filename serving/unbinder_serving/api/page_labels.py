"""Giving pages their types, and saying where documents start."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from unbinder.errors import UnbinderError
from unbinder.records.documents import UNKNOWN, Document, PageId
from unbinder.records.labels import Label, PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving.api.labelling import REVIEW_ORIGIN, names_in_use

if TYPE_CHECKING:
    from unbinder.labelling.confirming import Confirmation
    from unbinder.labelling.sampling import PageSuggestion


def suggest_page_label(ws: Workspace, page: PageId) -> "PageSuggestion":
    """The type and start to offer for a page, given the labels as they are now."""
    from unbinder.labelling.sampling import suggestions

    (suggestion,) = suggestions(ws, [page])
    # Stored verdicts know nothing of a label that was given a moment ago.
    previous = PageId(page.fileid, page.number - 1)
    before = ws.labels.pages(*previous).get(previous) if previous.number else None
    if suggestion.starts_document is False and before and before.page_type:
        return replace(suggestion, page_type=before.page_type, source="document", confidence=None)
    if suggestion.source == "label":
        return replace(suggestion, page_type="", source="", confidence=None)
    return suggestion


def label_pages(ws: Workspace, labels: Iterable[PageLabel], who: str, suggested: Iterable[PageLabel] = ()) -> Change:
    """Store page labels, all or none. `suggested` holds what the person was offered for those pages."""
    offered: Mapping[PageId, Label] = {each.page: each for each in suggested}
    checked = []
    for label in labels:
        if ws.pages.get(label.page).status not in ("ok", "blank"):
            raise UnbinderError(f"page {label.page.number} has not been read, so nobody can say what it is")
        checked.append(replace(label, page_type=label.page_type and _spelt_type(ws, label.page_type)))
    return ws.labels.add(
        checked, who, REVIEW_ORIGIN, {label: offered[label.page] for label in checked if label.page in offered}
    )


def confirm_document(ws: Workspace, docid: str, page_type: str, who: str) -> Change:
    """Say that a document's pages are one whole document of a type."""
    from unbinder.labelling import confirming
    from unbinder.queries.stored import find_document

    return confirming.confirm_document(ws, find_document(ws, docid), _spelt_type(ws, page_type), who, REVIEW_ORIGIN)


def document_confirmation(ws: Workspace, document: Document) -> "Confirmation":
    """What people's labels say of a document's type and boundaries."""
    from unbinder.labelling.confirming import confirmation

    return confirmation(ws, document)


def _spelt_type(ws: Workspace, typed: str) -> str:
    """The type in the spelling that it already has."""
    page_type = Spellings([UNKNOWN, *names_in_use(ws, "type")])(typed)
    if page_type == UNKNOWN:
        raise UnbinderError(f"{UNKNOWN!r} is kept for pages that nobody has labelled; choose another name")
    return page_type
