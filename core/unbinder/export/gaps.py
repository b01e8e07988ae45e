"""The `gaps` table: pages that the release's own numbering says are missing."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Literal

from unbinder.export.table import ExportTable
from unbinder.queries.stored import stored_cues
from unbinder.records.documents import Document, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

WIDEST_GAP = 1000
"""Stamps further apart than this are taken to be from different productions."""


@dataclass(frozen=True, slots=True)
class Gap:
    kind: Literal["stamp", "page_number"]
    docid: str
    file: str
    page: int
    """The page that the missing ones come after, or the one that announces them."""
    missing: int
    description: str


def find_gaps(ws: Workspace) -> Iterator[Gap]:
    """The gaps in the stamps, then those in each document's printed page numbers."""
    yield from _stamp_gaps(ws)
    for document in ws.documents():
        yield from _short_document(ws, document)


def gaps_table(ws: Workspace) -> ExportTable:
    columns = {"kind": str, "docid": str, "file": str, "page": int, "missing": int, "description": str}
    return ExportTable("gaps", columns, map(astuple, find_gaps(ws)))


def _stamp_gaps(ws: Workspace) -> Iterator[Gap]:
    """The numbers that page counters skip.

    They are sought over the whole collection, since a production may be shuffled or come as a file for each document.
    """
    pages = list(ws.page_ids())
    runs: dict[str, dict[int, int]] = {}  # by series and number, where in `pages` the stamp is
    counting = set()
    for at, page in enumerate(pages):
        for stamp in (each for each in page_stamps(ws, page).stamps if each.role in ("page", "other")):
            series, number = stamp.serial
            runs.setdefault(series, {})[number] = at
            if stamp.role == "page":
                counting.add(series)
    for series in sorted(counting):
        run = runs[series]
        stamped = set(run.values())
        for before, after in pairwise(sorted(run)):
            if after == before + 1:
                continue
            # A page beside the gap whose stamp was not read, or was misread, may well be one of those missing.
            beside = {
                *_unstamped(run[before], 1, stamped, len(pages)),
                *_unstamped(run[after], -1, stamped, len(pages)),
            }
            if 0 < (missing := after - before - 1 - len(beside)) <= WIDEST_GAP:
                description = f"nothing between {series.format(before)} and {series.format(after)}"
                unread = f", but for {len(beside)} whose stamp was not read" if beside else ""
                yield _gap(ws, "stamp", pages[run[before]], missing, description + unread)


def _unstamped(start: int, step: int, stamped: set[int], pages: int) -> Iterator[int]:
    """The places next to `start`, in the direction of `step`, up to the next page with a stamp of the series."""
    for at in range(start + step, start + step * WIDEST_GAP, step):
        if at in stamped or not 0 <= at < pages:
            return
        yield at


def _short_document(ws: Workspace, document: Document) -> Iterator[Gap]:
    """The gap in a document that has fewer pages than it announces. Of several totals, the commonest counts."""
    announcing: dict[int, list[tuple[PageId, int]]] = {}
    for page in document.pages:
        if (cues := stored_cues(ws, [page])[0]).total:
            announcing.setdefault(cues.total, []).append((page, cues.number))
    total = max(announcing, key=lambda total: (len(announcing[total]), -total), default=0)
    if total > len(document.pages):
        page, number = announcing[total][0]
        description = f'"Page {number} of {total}" in a document of {len(document.pages)}'
        yield _gap(ws, "page_number", page, total - len(document.pages), description)


def _gap(ws: Workspace, kind: Literal["stamp", "page_number"], page: PageId, missing: int, description: str) -> Gap:
    return Gap(kind, ws.pages.docid(page), ws.files.name(page.fileid), page.number, missing, description)
