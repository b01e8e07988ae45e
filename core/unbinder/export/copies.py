"""The groups of copies, with what each copy withholds and another shows, and the `disclosures` table of that."""

from collections.abc import Iterator, Sequence
from itertools import chain

from unbinder.export.table import (
    BOX_COLUMNS,
    DOCUMENT_PLACE_COLUMNS,
    ExportTable,
)
from unbinder.geometry import enclose
from unbinder.pipeline.stages import READ
from unbinder.predict.duplicates.comparison import overlay
from unbinder.records.documents import PageId
from unbinder.records.duplicates import Copy, CopyGroup, Disclosure
from unbinder.records.page_view import shown
from unbinder.records.reading import Reading
from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import pages_with_content, stored_duplicates
from unbinder.workspace.stamps import page_stamps

Pages = Sequence[tuple[PageId, Reading]]


def copy_groups(ws: Workspace, differing: bool = False, offset: int = 0, limit: int | None = None) -> list[CopyGroup]:
    """The groups of copies, in order. `differing` keeps to those whose copies withhold different things."""
    return [_describe(ws, group) for group in _groups(ws, differing)[offset:][:limit]]


def count_copy_groups(ws: Workspace, differing: bool = False) -> int:
    return len(_groups(ws, differing))


def disclosures_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for firsts in _groups(ws, differing=True):
            for each in chain.from_iterable(copy.withholds for copy in _describe(ws, firsts).copies):
                withheld = (*_place(ws, each.page), *each.box, each.code)
                yield (*withheld, each.text, *_place(ws, each.shown_on), *each.shown_box)

    place = {**DOCUMENT_PLACE_COLUMNS, "stamp": str, **BOX_COLUMNS}
    shown_at = {f"shown_{name}": kind for name, kind in place.items()}
    return ExportTable("disclosures", {**place, "code": str, "text": str, **shown_at}, rows())


def _place(ws: Workspace, page: PageId) -> tuple[str, str, int, str]:
    return ws.pages.docid(page), ws.files.name(page.fileid), page.number, page_stamps(ws, page).text


def _groups(ws: Workspace, differing: bool) -> list[tuple[PageId, ...]]:
    found = stored_duplicates(ws)
    if not differing:
        return list(found.groups)
    # A person may have parted two documents that match.
    first_copy = {page: group[0] for group in found.groups for page in group}
    pairs = ((first_copy.get(each.one), first_copy.get(each.other)) for each in found.matches if each.withholding)
    withholding = {one for one, other in pairs if one == other}
    return [group for group in found.groups if group[0] in withholding]


def _describe(ws: Workspace, firsts: Sequence[PageId]) -> CopyGroup:
    documents = list(filter(None, (ws.pages.document(first.docid) for first in firsts)))
    readings = [_readings(ws, document.pages[0]) for document in documents]
    copies = []
    for document, pages in zip(documents, readings, strict=True):
        others = [other for other in readings if other is not pages and len(other) == len(pages)]
        copies.append(
            Copy(
                document=document,
                file=ws.files.name(document.pages[0].fileid),
                redactions=sum(len(reading.redactions) for _, reading in pages),
                withholds=tuple(_disclosures(pages, others)),
            )
        )
    return CopyGroup(tuple(copies))


def _readings(ws: Workspace, first: PageId) -> Pages:
    return [(page, reading) for page in pages_with_content(ws, first) if (reading := ws.results.get(READ, page))]


def _disclosures(pages: Pages, others: Sequence[Pages]) -> Iterator[Disclosure]:
    """For each redaction, the words of the copy that shows most of what it covers."""
    for at, (page, reading) in enumerate(pages):
        if not reading.redactions:
            continue
        best: dict[int, Disclosure] = {}
        for other_page, other_reading in (other[at] for other in others):
            if not (compared := overlay(other_reading, reading)):
                continue
            for index, words in compared.withheld.items():
                text = " ".join(word.text for word in words)
                if index not in best or len(text) > len(best[index].text):
                    redaction = reading.redactions[index]
                    best[index] = Disclosure(
                        page=page,
                        box=shown(reading.frame, redaction.box),
                        code=redaction.code,
                        text=text,
                        shown_on=other_page,
                        shown_box=shown(other_reading.frame, enclose(word.box for word in words)),
                    )
        yield from (best[index] for index in sorted(best))
