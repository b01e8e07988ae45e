"""The dataset's grid, correcting its values, and the queues for teaching, settling and auditing them."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, Field

from unbinder.errors import UnbinderError
from unbinder.pipeline.values import dataset_settings
from unbinder.records.labels import ValueLabel
from unbinder.records.page_view import shown
from unbinder.records.value_audits import ValueAudit
from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.grid import columns_of, main_table, sort_rows
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import (
    LARGEST_AUDIT,
    LARGEST_NUMBER,
    Number,
    Offset,
    Page,
    Reply,
    State,
    Who,
    Ws,
    check_page,
    screen_router,
)

ROWS_LISTED = 50
MOST_KINDS = 200
ITEMS_QUEUED = 200

router = screen_router()


class GridQuery(BaseModel):
    table: TableName | None = None
    kind: str = ""
    q: str = ""
    state: str = ""
    column: str = ""
    sort: str = ""
    descending: bool = False
    offset: Offset = 0


class Answer(BaseModel):
    value: str = ""
    state: Literal["", "blank", "redacted", "unreadable"] = ""


class Correction(Answer):
    anchor: Anchor


class Mark(Answer):
    right: bool | None = None


class NewAudit(BaseModel):
    table: TableName
    column: str = ""
    count: int = Field(ge=1, le=LARGEST_AUDIT)


class ValueQueueQuery(BaseModel):
    """One of `teach`, `audit` and `misfits`, or else the doubtful values."""

    table: TableName = "documents"
    teach: str = ""
    kind: str = ""
    audit: int | None = Field(None, ge=1, le=LARGEST_NUMBER)
    misfits: bool = False


@router.get("/dataset")
def grid(ws: Ws, state: State, query: Annotated[GridQuery, Query()]) -> Reply:
    table = query.table or main_table(ws)
    every = state.grids.rows(ws, table)
    # Each kind of record has columns of its own.
    kind = query.kind or (every[0].kind if every and table == "records" else "")
    of_kind = [row for row in every if kind in ("", row.kind)]
    rows = [row for row in of_kind if row.shows(query.q.casefold(), query.state, query.column)]
    rows = sort_rows(rows, query.sort, query.descending) if query.sort else rows
    return {
        "read": ws.pages.any_readable(),
        "table": table,
        "kind": kind,
        "kinds": Counter(row.kind for row in every).most_common(MOST_KINDS),
        "columns": columns_of(ws, table, of_kind),
        "audited": list(dict.fromkeys(cell.anchor.column for row in every for cell in row.cells.values())),
        "calculated": list(dataset_settings(ws).calculated),
        "doubtful": sum(cell.state == "doubtful" for row in every for cell in row.cells.values()),
        "total": len(rows),
        "step": ROWS_LISTED,
        "rows": rows[query.offset : query.offset + ROWS_LISTED],
    }


@router.get("/pages/{fileid}/{number}/words")
def words(ws: Ws, page: Page) -> Reply:
    """The words that a person can point at, in reading order, and the pages of this one's document."""
    document = ws.pages.document_at(page)
    found = []
    if parsed := ws.parsed(page):
        in_order = (parsed.reading.words[index] for region in parsed.layout.regions for index in region.words)
        found = [{"text": word.text, "box": shown(parsed.reading.frame, word.box)} for word in in_order]
    return {"this": describe(ws, page), "words": found, "pages": document.pages if document else [page]}


@router.post("/values")
def correct(ws: Ws, who: Who, correction: Correction) -> Change:
    check_page(ws, correction.anchor.page)
    return api.correct_value(ws, correction.anchor, correction.value, correction.state, who)


@router.post("/values/withdraw")
def withdraw(ws: Ws, who: Who, correction: Correction) -> Change:
    return api.withdraw_value(ws, ValueLabel(correction.anchor, "", "blank"), who)


@router.post("/queues/values")
def queue(ws: Ws, state: State, query: ValueQueueQuery) -> Reply:
    if query.audit:
        items = api.audit_items(ws, query.audit)
        left = [{"number": each.number, "value": each.value} for each in items if each.value and not each.mark]
        marks = [each.mark.right for each in items if each.mark]
        return {"items": left[:ITEMS_QUEUED], "left": len(left), "done": len(marks), "right": sum(marks)}
    if query.teach:
        of_kind = (row for row in state.grids.rows(ws, query.table) if query.kind in ("", row.kind))
        rows = (Row(row.docid, row.page, (), row.box) for row in of_kind)
        untaught = api.untaught_values(ws, query.table, query.teach, rows, ITEMS_QUEUED)
        return {"items": [{"value": each} for each in untaught.values], "left": untaught.left, "done": untaught.given}
    listed: list[Reply]
    if query.misfits:
        listed = [{"value": _as_value(each.label), "why": each.reason} for each in api.misfit_values(ws)]
    else:
        listed = [{"value": each} for each in api.doubtful_values(ws, query.table)]
    return {"items": listed[:ITEMS_QUEUED], "left": len(listed), "done": 0}


@router.get("/value-audits")
def audits(ws: Ws) -> Reply:
    def summary(audit: ValueAudit) -> Reply:
        marks = api.audit_marks(ws, audit)
        about = {"id": audit.id, "table": audit.table, "column": audit.column}
        return about | {"size": len(audit.items), "done": len(marks), "right": sum(marks)}

    return {"audits": [summary(each) for each in api.value_audits(ws)], "misfits": len(api.misfit_values(ws))}


@router.post("/value-audits")
def draw_audit(ws: Ws, state: State, audit: NewAudit) -> Reply:
    if state.jobs.unfinished() or api.labels_waiting(ws):
        raise UnbinderError("the values are about to change; apply the newest labels and let that end, then draw")
    return {"id": api.draw_audit(ws, audit.column, audit.table, audit.count, refresh_first=False).id}


@router.post("/value-audits/{audit}/{item}")
def mark(ws: Ws, who: Who, audit: Number, item: Number, mark: Mark) -> Change:
    return api.mark_audit(ws, audit, item, mark.right, mark.value, mark.state, who)


def _as_value(label: ValueLabel) -> Value:
    return Value(label.anchor, label.value, label.state, label.page, label.anchor.box)
