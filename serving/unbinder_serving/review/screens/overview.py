"""The collection at a glance."""

from collections import Counter

from unbinder.predict import clusters
from unbinder.records.labels import PageLabel
from unbinder_serving.review.screens.training import model_scores
from unbinder_serving.review.state import Offset, Reply, Ws, screen_router

FAILURES_LISTED = 10

router = screen_router()


@router.get("/overview")
def overview(ws: Ws) -> Reply:
    ledger = ws.pages.ledger()
    return {
        "ledger": ledger,
        "pending": ledger.pending,
        "documents": list(ws.pages.documents_by_type().items()),
        "labelled_pages": list(ws.labels.count_by(PageLabel, "page_type").items()),
        "pages": list(Counter(ws.pages.columns(first_pages=False).types).items()),
        "labels": ws.labels.counts(),
        "discovered": bool(ws.models.latest(clusters.KIND)),
        "models": model_scores(ws),
    }


@router.get("/failures")
def failures(ws: Ws, offset: Offset = 0) -> Reply:
    """Files that failed or were skipped, then pages that failed."""
    total, listed = ws.pages.problems(offset, FAILURES_LISTED)
    return {"total": total, "step": FAILURES_LISTED, "failures": [each._asdict() for each in listed]}
