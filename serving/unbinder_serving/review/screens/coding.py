"""Coding narratives. A coder sees neither the model's codes nor anyone else's until there is a difference to settle."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from unbinder.pipeline.stages import RANKING
from unbinder.queries.stored import find_document, narrative_of
from unbinder.records.documents import PageId
from unbinder.workspace.labels import Change
from unbinder.workspace.results import COLLECTION
from unbinder_serving import api
from unbinder_serving.review.claims import BATCH, unclaimed
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import QueueQuery
from unbinder_serving.review.state import Name, Page, Reply, State, Who, Ws, screen_router

MOST_CODES = 500

router = screen_router()


class CodingQueueQuery(QueueQuery):
    differences: bool = False
    mine: bool = False
    type: str | None = None


class CodingAnswer(BaseModel):
    codes: list[Name] = Field(max_length=MOST_CODES)
    settles: bool = False


@router.post("/queues/coding")
def next_documents(ws: Ws, state: State, who: Who, query: CodingQueueQuery) -> Reply:
    def choose(skip: list[PageId]) -> list[api.QueueItem]:
        if query.differences:
            return unclaimed(api.disputed_queue(ws), skip)
        if query.audit:
            return unclaimed(api.coding_audit_queue(ws, query.audit), skip)
        return api.coding_queue(ws, who, BATCH, page_type=query.type, skip=skip)

    items: Sequence[api.QueueItem]
    if query.mine:
        items = unclaimed(api.coded_queue(ws, who), query.skip)
    else:
        items = state.claims.hand_out("settling" if query.differences else "coding", who, query.skip, choose)
    return {"items": items, "narratives_found": ws.results.key(RANKING, COLLECTION) is not None}


@router.get("/pages/{fileid}/{number}/coding")
def narrative(ws: Ws, who: Who, page: Page, settling: bool = False) -> Reply:
    """The narrative and codes of the document that starts on this page."""
    document, coding = find_document(ws, page.docid), api.document_coding(ws, page.docid)
    passages = narrative_of(ws, document).passages
    by_coder = {name: sorted(codes) for name, codes in coding.by_coder.items()} if coding else {}
    return {
        "docid": document.docid,
        "type": document.type,
        "this": describe(ws, passages[0].page if passages else page),
        "passages": [{"page": each.page, "box": each.box, "text": each.text} for each in passages],
        "codebook": api.codebook(ws),
        "chosen": sorted(coding.codes) if coding and settling else by_coder.get(who, []),
        "coded": who in by_coder and not settling,
        "coders": list(by_coder.items()) if settling else [],
    }


@router.post("/pages/{fileid}/{number}/coding")
def code(ws: Ws, who: Who, page: Page, answer: CodingAnswer) -> Change:
    return api.code_document(ws, page.docid, answer.codes, who, settles=answer.settles)


@router.get("/agreement")
def agreement(ws: Ws) -> Reply:
    return {"agreement": api.coder_agreement(ws), "differences": len(api.disputed_queue(ws))}
