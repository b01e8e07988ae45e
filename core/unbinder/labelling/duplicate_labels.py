"""People's word on which documents are copies: a duplicates sheet, or a value for the column `duplicate_of`."""

from collections.abc import Iterable

from unbinder.labelling.label_rows import LabelRow
from unbinder.records.documents import PageId
from unbinder.records.labels import DuplicateLabel
from unbinder.workspace import Workspace

DUPLICATE_COLUMNS = ("file", "page", "copy_of_file", "copy_of_page")
DUPLICATE_OF = "duplicate_of"
NO_COPY = "none"
"""How a sheet says that a document is a copy of no other."""


def duplicate_labels(ws: Workspace, rows: Iterable[LabelRow]) -> list[DuplicateLabel]:
    """The labels in a duplicates sheet. A row that names no original says nothing."""
    labels: dict[PageId, tuple[int, DuplicateLabel]] = {}
    for row in rows:
        if not (row["copy_of_file"] or row["copy_of_page"]):
            continue
        no_copy = row["copy_of_file"].casefold() == NO_COPY and not row["copy_of_page"]
        label = _checked(ws, row, row.page(), None if no_copy else row.page("copy_of_file", "copy_of_page"))
        first, earlier = labels.setdefault(label.page, (row.number, label))
        if earlier != label:
            raise row.fault(f"row {first} says something else of the same page")
    return [label for _, label in labels.values()]


def duplicate_of_label(ws: Workspace, row: LabelRow, page: PageId, typed: str) -> DuplicateLabel:
    """The label for what a person gave as a document's `duplicate_of`: a docid, `none` or nothing."""
    if (docid := typed.casefold()) in ("", NO_COPY, "[blank]"):
        return DuplicateLabel(page, None)
    if not (original := ws.pages.document(docid)):
        raise row.fault(f"duplicate_of is {typed!r}, and no document has that id; copy it from `docid`")
    return _checked(ws, row, page, original.pages[0])


def _checked(ws: Workspace, row: LabelRow, page: PageId, copy_of: PageId | None) -> DuplicateLabel:
    docid = ws.pages.docid(page)
    if copy_of and docid and docid == ws.pages.docid(copy_of) and not row.from_labels_export:
        raise row.fault("both pages are in one document, which cannot be a copy of itself; split it first")
    return DuplicateLabel(page, copy_of)
