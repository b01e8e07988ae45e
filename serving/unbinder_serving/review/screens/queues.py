"""Which pages each person is handed next."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Annotated, Literal

from fastapi import Body
from pydantic import BaseModel, Field

from unbinder.labelling.confirming import pages_after
from unbinder.labelling.sampling import draw
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder.workspace.samples import Sample, Unit, audit_samples, get_sample, record_sample
from unbinder_serving.review.claims import Item
from unbinder_serving.review.state import LARGEST_NUMBER, Reply, State, Who, Ws, screen_router

BATCH = 6
LARGEST_AUDIT = 2000

router = screen_router()


class Wanted(BaseModel):
    skip: list[PageId] = Field(default_factory=list)
    """The first page of each item that this browser has had."""
    audit: int | None = Field(None, ge=1, le=LARGEST_NUMBER)


class WantedPages(Wanted):
    strategy: Literal["mix", "uncertain", "rare"] = "mix"
    unit: Unit = "documents"
    type: str | None = None
    cluster: int | None = Field(None, ge=-1, le=LARGEST_NUMBER)


@router.get("/queues")
def queues(ws: Ws) -> Reply:
    return {
        "trained": bool(ws.models.latest("pages")),
        "read": ws.pages.any_readable(),
        "types": list(ws.pages.documents_by_type()),
        "audits": [{"id": each.id, "unit": each.unit, "size": len(each.drawn)} for each in audit_samples(ws)],
    }


@router.post("/audits")
def draw_audit(ws: Ws, count: Annotated[int, Body(embed=True, ge=1, le=LARGEST_AUDIT)]) -> Reply:
    return {"id": record_sample(ws, draw(ws, "uniform", count, "documents")).id}


@router.post("/queues/pages")
def next_pages(ws: Ws, state: State, who: Who, wanted: WantedPages) -> Reply:
    if wanted.audit:
        sample, labels = get_sample(ws, wanted.audit), ws.labels.pages()
        left = [item for first in sample.drawn if (item := _item(ws, first, sample, labels)).pages]
        items = state.claims.hand_out("pages", who, wanted.skip, lambda skip: free(left, skip))
        return {"items": items, "left": len(left)}

    def choose(skip: list[PageId]) -> list[Item]:
        sample = draw(ws, wanted.strategy, BATCH, unit, page_type=wanted.type, cluster=wanted.cluster, skip=skip)
        labels = ws.labels.pages()
        return [_item(ws, first, sample, labels) for first in sample.drawn]

    # A file is split into documents only once all of it is read, and its pages can be labelled before then.
    unit = wanted.unit if ws.pages.first_pages(limit=1) else "pages"
    return {"items": state.claims.hand_out("pages", who, wanted.skip, choose) if ws.pages.any_readable() else []}


def free(items: Sequence[Item], taken: Sequence[PageId]) -> list[Item]:
    """The first batch of those that nobody has."""
    gone = set(taken)
    return list(islice((item for item in items if item.first not in gone), BATCH))


def _item(ws: Workspace, first: PageId, sample: Sample, labels: Mapping[PageId, PageLabel]) -> Item:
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
    return Item(first, [page for page in pages if not done(page) and ws.pages.get(page).status == "ok"])
