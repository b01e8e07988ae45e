"""The pages and documents that a person should work on next. `skip` holds first pages to leave out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Sample, Strategy, Unit, get_sample, record_sample
from unbinder.workspace.withholding import withholding_pages
from unbinder_serving.api.redactions import unexplained_pages

RedactionQueue = Literal["doubtful", "unexplained", "all"]


@dataclass(frozen=True, slots=True)
class QueueItem:
    """One turn in a queue: a page, or a document."""

    first: PageId
    pages: Sequence[PageId]
    """Those that are still to be done."""


def page_items(pages: Iterable[PageId]) -> list[QueueItem]:
    """An item for each page."""
    return [QueueItem(page, [page]) for page in pages]


def page_queue(
    ws: Workspace,
    count: int,
    strategy: Strategy = "mix",
    unit: Unit = "documents",
    *,
    page_type: str | None = None,
    cluster: int | None = None,
    skip: Sequence[PageId] = (),
) -> list[QueueItem]:
    """Pages or documents to give a type, drawn as `sample` draws them. Nothing is recorded."""
    from unbinder.labelling.sampling import draw

    if not ws.pages.any_readable():
        return []
    # A file is split into documents only once all of it is read, and its pages can be labelled before then.
    unit = unit if ws.pages.first_pages(limit=1) else "pages"
    sample = draw(ws, strategy, count, unit, page_type=page_type, cluster=cluster, skip=skip)
    labels = ws.labels.pages()
    return [_unlabelled_pages(ws, first, sample, labels) for first in sample.drawn]


def draw_document_audit(ws: Workspace, count: int) -> Sample:
    """Record a uniform sample of documents, from which the report can correct its counts."""
    from unbinder.labelling.sampling import draw

    return record_sample(ws, draw(ws, "uniform", count, "documents"))


def page_audit_queue(ws: Workspace, audit: int) -> list[QueueItem]:
    """The items of an audit that still have pages to label, in the order drawn."""
    sample, labels = get_sample(ws, audit), ws.labels.pages()
    items = (_unlabelled_pages(ws, first, sample, labels) for first in sample.drawn)
    return [item for item in items if item.pages]


def region_queue(
    ws: Workspace, count: int, *, page_type: str | None = None, skip: Sequence[PageId] = ()
) -> list[QueueItem]:
    """Pages that have no region labels yet."""
    from unbinder.labelling.sampling import draw

    if not ws.pages.any_readable():
        return []
    return page_items(draw(ws, count=count, page_type=page_type, regions=True, skip=skip).drawn)


def redaction_queue(ws: Workspace, which: RedactionQueue = "doubtful") -> list[QueueItem]:
    """Pages with doubtful boxes, pages that speak of withholding and have no box, or all that withhold anything."""
    listed = unexplained_pages(ws) if which == "unexplained" else withholding_pages(ws)
    return page_items(each.page for each in listed if which != "doubtful" or each.withholding.doubtful)


def coding_queue(
    ws: Workspace, who: str, count: int, *, page_type: str | None = None, skip: Sequence[PageId] = ()
) -> list[QueueItem]:
    """Documents for one coder: some likely to have a rare code, some at random, and some as their second coder."""
    from unbinder.labelling import code_queue

    left_out = {page.docid for page in skip}
    if page_type:
        left_out.update(ws.pages.first_pages().keys() - ws.pages.first_pages(page_type))
    return _document_items(ws, (task.docid for task in code_queue.coding_queue(ws, who, count, left_out)))


def coding_audit_queue(ws: Workspace, audit: int) -> list[QueueItem]:
    """The documents to code before an audit can correct the counts of codes."""
    from unbinder.labelling.code_queue import audit_queue

    return _document_items(ws, (task.docid for task in audit_queue(ws, audit)))


def coded_queue(ws: Workspace, who: str) -> list[QueueItem]:
    """The documents that a person has coded, the newest first."""
    from unbinder.queries.coders import codings

    return _document_items(ws, (docid for docid, coding in reversed(codings(ws).items()) if who in coding.by_coder))


def disputed_queue(ws: Workspace) -> list[QueueItem]:
    """The documents on which coders differ, and that nobody has settled."""
    from unbinder.queries.coders import differences

    return _document_items(ws, (coding.docid for coding in differences(ws)))


def _document_items(ws: Workspace, docids: Iterable[str]) -> list[QueueItem]:
    return page_items(document.pages[0] for document in map(ws.pages.document, docids) if document)


def _unlabelled_pages(ws: Workspace, first: PageId, sample: Sample, labels: Mapping[PageId, PageLabel]) -> QueueItem:
    from unbinder.labelling.confirming import pages_after

    def done(page: PageId) -> bool:
        label = labels.get(page)
        # An audit counts documents, so it needs to be told where they start.
        return bool(label and label.page_type and (label.starts_document is not None or not sample.audit))

    document = ws.pages.document(first.docid) if sample.unit == "documents" else None
    pages = list(document.pages if document else [first])
    if document and sample.audit:
        # The person goes on until they say that a document starts, so the queue does not show where the model ends it.
        for page in pages_after(ws, pages[-1]):
            pages.append(page)
            if page not in labels or labels[page].starts_document is not False:
                break
    return QueueItem(first, [page for page in pages if not done(page) and ws.pages.get(page).status == "ok"])
