"""Coding narratives. A coder sees neither the model's codes nor anyone else's until there is a difference to settle."""

from pydantic import BaseModel, Field

from unbinder.labelling.code_queue import audit_queue, coding_queue
from unbinder.pipeline import coders
from unbinder.pipeline.stages import RANKING
from unbinder.pipeline.stored import find_document, narrative_of
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder.workspace.results import COLLECTION
from unbinder_serving.review.claims import Item
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.screens.queues import BATCH, Wanted, free
from unbinder_serving.review.state import Name, Page, Reply, State, Who, Ws, screen_router

MOST_CODES = 500

router = screen_router()


class WantedDocuments(Wanted):
    differences: bool = False
    mine: bool = False
    type: str | None = None


class Coded(BaseModel):
    codes: list[Name] = Field(max_length=MOST_CODES)
    settles: bool = False


@router.post("/queues/coding")
def next_documents(ws: Ws, state: State, who: Who, wanted: WantedDocuments) -> Reply:
    def choose(taken: list[PageId]) -> list[Item]:
        skip = {page.docid for page in taken}
        if wanted.type:
            skip.update(ws.pages.first_pages().keys() - ws.pages.first_pages(wanted.type))
        if wanted.mine:
            docids = [docid for docid, coding in coders.codings(ws).items() if who in coding.by_coder][::-1]
        elif wanted.differences:
            docids = [coding.docid for coding in coders.differences(ws)]
        else:
            tasks = audit_queue(ws, wanted.audit) if wanted.audit else coding_queue(ws, who, BATCH, skip)
            docids = [task.docid for task in tasks]
        return free(_items(ws, docids), taken)

    work = "settling" if wanted.differences else "coding"
    items = choose(wanted.skip) if wanted.mine else state.claims.hand_out(work, who, wanted.skip, choose)
    return {"items": items, "narratives_found": ws.results.key(RANKING, COLLECTION) is not None}


@router.get("/pages/{fileid}/{number}/coding")
def narrative(ws: Ws, who: Who, page: Page, settling: bool = False) -> Reply:
    """Of the document that starts on this page."""
    document, coding = find_document(ws, page.docid), coders.document_coding(ws, page.docid)
    passages = narrative_of(ws, document).passages
    by_coder = {name: sorted(codes) for name, codes in coding.by_coder.items()} if coding else {}
    return {
        "docid": document.docid,
        "type": document.type,
        "this": describe(ws, passages[0].page if passages else page),
        "passages": [{"page": each.page, "box": each.box, "text": each.text} for each in passages],
        "codebook": coders.codebook(ws),
        "chosen": sorted(coding.codes) if coding and settling else by_coder.get(who, []),
        "coded": who in by_coder and not settling,
        "coders": list(by_coder.items()) if settling else [],
    }


@router.post("/pages/{fileid}/{number}/coding")
def code(ws: Ws, who: Who, page: Page, coded: Coded) -> Change:
    return coders.record_codes(ws, page.docid, coded.codes, who, coded.settles)


@router.get("/agreement")
def agreement(ws: Ws) -> Reply:
    return {"agreement": coders.coder_agreement(ws), "differences": len(coders.differences(ws))}


def _items(ws: Workspace, docids: list[str]) -> list[Item]:
    return [Item(document.pages[0], document.pages[:1]) for document in filter(None, map(ws.pages.document, docids))]
