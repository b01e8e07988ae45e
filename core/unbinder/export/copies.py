"""The groups of copies, with what each copy withholds and another shows, and the `disclosures` table of that."""

from collections.abc import Iterator, Sequence

from unbinder.export.table import BOX_COLUMNS, ExportTable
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
    """In the collection's order. `differing` keeps to the groups whose copies withhold different things."""
    return [_describe(ws, group) for group in _groups(ws, differing)[offset:][:limit]]


def count_copy_groups(ws: Workspace, differing: bool = False) -> int:
    return len(_groups(ws, differing))


def disclosures_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for group in (_describe(ws, each) for each in _groups(ws, differing=True)):
            for each in (each for copy in group.copies for each in copy.withholds):
                withheld = (*_place(ws, each.page), *each.box, each.code)
                yield (*withheld, each.text, *_place(ws, each.shown_on), *each.shown_box)

    place = {"docid": str, "file": str, "page": int, "stamp": str, **BOX_COLUMNS}
    shown_at = {f"shown_{name}": kind for name, kind in place.items()}
    return ExportTable("disclosures", {**place, "code": str, "text": str, **shown_at}, rows())


def _place(ws: Workspace, page: PageId) -> tuple[str, str, int, str]:
    return ws.pages.docid(page), ws.files.get(page.fileid).name, page.number, page_stamps(ws, page).text


def _groups(ws: Workspace, differing: bool) -> list[tuple[PageId, ...]]:
    found = stored_duplicates(ws)
    withholding = {page for match in found.matches for page in match.withholding}
    return [group for group in found.groups if not (differing and withholding.isdisjoint(group))]


def _describe(ws: Workspace, firsts: Sequence[PageId]) -> CopyGroup:
    documents = list(filter(None, (ws.pages.document(first.docid) for first in firsts)))
    pages = [
        [(page, reading) for page in pages_with_content(ws, each.pages[0]) if (reading := ws.results.get(READ, page))]
        for each in documents
    ]
    copies = (
        Copy(
            document,
            ws.files.get(document.pages[0].fileid).name,
            sum(len(reading.redactions) for _, reading in own),
            tuple(_disclosures(own, [other for other in pages if other is not own and len(other) == len(own)])),
        )
        for document, own in zip(documents, pages, strict=True)
    )
    return CopyGroup(tuple(copies))


def _disclosures(own: Pages, others: Sequence[Pages]) -> Iterator[Disclosure]:
    """For each redaction, the copy that shows most of what it covers."""
    for at, (page, reading) in enumerate(own):
        best: dict[int, Disclosure] = {}
        for twin, showing in (other[at] for other in others if reading.redactions):
            laid = overlay(showing, reading)
            for index, words in laid.withheld.items() if laid else ():
                text, redaction = " ".join(word.text for word in words), reading.redactions[index]
                if index not in best or len(text) > len(best[index].text):
                    there = shown(showing.frame, enclose(word.box for word in words))
                    best[index] = Disclosure(
                        page, shown(reading.frame, redaction.box), redaction.code, text, twin, there
                    )
        yield from (best[index] for index in sorted(best))
