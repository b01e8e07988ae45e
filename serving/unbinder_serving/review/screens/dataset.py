"""The dataset's grid, correcting its values, and the queues for teaching, settling and auditing them."""

from collections import Counter
from collections.abc import Sequence
from heapq import nsmallest
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, Field

from unbinder.errors import UnbinderError
from unbinder.labelling.values import auditing
from unbinder.labelling.values.correcting import Corrector
from unbinder.payload import key_of
from unbinder.pipeline.values import dataset_settings
from unbinder.records.labels import ValueLabel
from unbinder.records.page_view import shown
from unbinder.records.values import Anchor, TableName, Value
from unbinder.workspace import Workspace
from unbinder.workspace.labels import Change
from unbinder_serving import api
from unbinder_serving.review.grid import GridRow, columns_of, main_table, sort_rows
from unbinder_serving.review.screens.page_views import describe
from unbinder_serving.review.state import (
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
    count: int = Field(ge=1, le=auditing.MOST_ITEMS)


class WantedValues(BaseModel):
    """One of `teach`, `audit` and `misfits`, or else the doubtful values."""

    table: TableName = "documents"
    teach: str = ""
    kind: str = ""
    audit: int | None = Field(None, ge=1, le=LARGEST_NUMBER)
    misfits: bool = False


@router.get("/dataset")
def grid(ws: Ws, state: State, wanted: Annotated[GridQuery, Query()]) -> Reply:
    every = state.grids.rows(ws, table := wanted.table or main_table(ws))
    # Each kind of record has columns of its own.
    kind = wanted.kind or (every[0].kind if every and table == "records" else "")
    of_kind = [row for row in every if kind in ("", row.kind)]
    rows = [row for row in of_kind if row.shows(wanted.q.casefold(), wanted.state, wanted.column)]
    rows = sort_rows(rows, wanted.sort, wanted.descending) if wanted.sort else rows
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
        "rows": rows[wanted.offset : wanted.offset + ROWS_LISTED],
    }


@router.get("/pages/{fileid}/{number}/words")
def words(ws: Ws, page: Page) -> Reply:
    """What a person can point at, and the pages of its document."""
    document = ws.pages.document_at(page)
    found = (
        {"text": word.text, "box": shown(parsed.reading.frame, word.box)}
        for parsed in filter(None, [ws.parsed(page)])
        for region in parsed.layout.regions
        for word in map(parsed.reading.words.__getitem__, region.words)
    )
    return {"this": describe(ws, page), "words": list(found), "pages": document.pages if document else [page]}


@router.post("/values")
def correct(ws: Ws, who: Who, correction: Correction) -> Change:
    check_page(ws, correction.anchor.page)
    return api.correct_value(ws, correction.anchor, correction.value, correction.state, who)


@router.post("/values/withdraw")
def withdraw(ws: Ws, who: Who, correction: Correction) -> Change:
    return api.withdraw_value(ws, ValueLabel(correction.anchor, "", "blank"), who)


@router.post("/queues/values")
def queue(ws: Ws, state: State, wanted: WantedValues) -> Reply:
    if wanted.audit:
        items = api.audit_items(ws, wanted.audit)
        left = [{"number": each.number, "value": each.value} for each in items if each.value and not each.mark]
        marks = [each.mark.right for each in items if each.mark]
        return {"items": left[:ITEMS_QUEUED], "left": len(left), "done": len(marks), "right": sum(marks)}
    if wanted.teach:
        return _untaught(ws, state.grids.rows(ws, wanted.table), wanted)
    if wanted.misfits:
        misfits = [(each.label, each.reason) for each in api.misfit_values(ws)]
        listed = [{"value": Value(x.anchor, x.value, x.state, x.page, x.anchor.box), "why": why} for x, why in misfits]
    else:
        corrector = Corrector(ws)
        listed = [{"value": x} for x in api.doubtful_values(ws, wanted.table) if not corrector.standing(x.anchor)]
    return {"items": listed[:ITEMS_QUEUED], "left": len(listed), "done": 0}


@router.get("/value-audits")
def audits(ws: Ws) -> Reply:
    def summary(audit: auditing.ValueAudit) -> Reply:
        marks = [mark.right for mark in auditing.marks_of(ws, audit).values()]
        about = {"id": audit.id, "table": audit.table, "column": audit.column}
        return about | {"size": len(audit.items), "done": len(marks), "right": sum(marks)}

    return {"audits": [summary(each) for each in api.value_audits(ws)], "misfits": len(api.misfit_values(ws))}


@router.post("/value-audits")
def draw_audit(ws: Ws, state: State, wanted: NewAudit) -> Reply:
    if state.jobs.unfinished() or api.labels_waiting(ws):
        raise UnbinderError("the values are about to change; apply the newest labels and let that end, then draw")
    return {"id": auditing.draw_audit(ws, wanted.table, wanted.column, wanted.count).id}


@router.post("/value-audits/{audit}/{item}")
def mark(ws: Ws, who: Who, audit: Number, item: Number, mark: Mark) -> Change:
    return api.mark_audit(ws, audit, item, mark.right, mark.value, mark.state, who)


def _untaught(ws: Workspace, rows: Sequence[GridRow], wanted: WantedValues) -> Reply:
    """The rows that nobody has given the column's value, shuffled so that the first few are of many sorts."""
    column = Corrector(ws).column(wanted.teach) if wanted.table == "documents" else wanted.teach
    labels = [x for x in ws.labels.of_kind(ValueLabel) if (x.anchor.table, x.anchor.column) == (wanted.table, column)]
    whole = wanted.table == "documents"
    given = {ws.pages.docid(each.page) if whole else (each.page, each.anchor.box) for each in labels}
    left = [
        row
        for row in rows
        if wanted.kind in ("", row.kind) and (row.docid if whole else (row.page, row.box)) not in given
    ]
    first = nsmallest(ITEMS_QUEUED, left, key=lambda row: key_of(row.page, row.box))
    values = (Value(Anchor(wanted.table, row.page, column, row.box), "", "missing", row.page, row.box) for row in first)
    return {"items": [{"value": value} for value in values], "left": len(left), "done": len(given)}
