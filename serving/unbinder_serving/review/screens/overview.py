"""The collection at a glance."""

from fastapi import APIRouter

from unbinder.predict import clusters
from unbinder_serving.review.state import Offset, Reply, Ws
from unbinder_serving.review.screens.training import model_scores
from unbinder_serving.review.tallies import page_types

FAILURES_LISTED = 10

router = APIRouter()


@router.get("/overview")
def overview(ws: Ws) -> Reply:
    ledger = ws.pages.ledger()
    return {
        "ledger": ledger,
        "pending": ledger.pending,
        "documents": list(ws.pages.documents_by_type().items()),
        "labelled_pages": list(page_types(ws).items()),
        "labels": ws.labels.counts(),
        "discovered": bool(ws.models.latest(clusters.KIND)),
        "models": model_scores(ws),
    }


@router.get("/failures")
def failures(ws: Ws, offset: Offset = 0) -> Reply:
    """Files that failed or were skipped, then pages that failed."""
    listed = """SELECT name, NULL AS number, status, json_extract(record, '$.reason'), position FROM files
        WHERE status IN ('failed', 'skipped')
        UNION ALL SELECT name, number, 'failed', reason, position FROM pages CROSS JOIN files USING (fileid)
        WHERE pages.status = 'failed' AND files.status != 'duplicate'"""
    query = f"SELECT * FROM ({listed}) ORDER BY status, number IS NOT NULL, position, number LIMIT ? OFFSET ?"
    rows = ws.db.execute(query, (FAILURES_LISTED, offset))
    return {
        "total": ws.db.execute(f"SELECT count(*) FROM ({listed})").fetchone()[0],
        "step": FAILURES_LISTED,
        "failures": [dict(zip(("file", "page", "status", "reason"), row[:4], strict=True)) for row in rows],
    }
