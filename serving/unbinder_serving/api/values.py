"""The values of the dataset: teaching, seeing, correcting and auditing them."""

import getpass
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from pathlib import Path
from typing import TYPE_CHECKING

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.payload import key_of
from unbinder.progress import SILENT, Progress
from unbinder.records.documents import PageId
from unbinder.records.labels import ValueLabel
from unbinder.records.value_audits import ValueAudit
from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.workspace import Workspace, samples
from unbinder.workspace.labels import Change
from unbinder_serving.api.collection import PathLike, refresh

if TYPE_CHECKING:
    from unbinder.labelling.values.audit_sheets import AuditFiles
    from unbinder.labelling.values.auditing import ItemToMark
    from unbinder.labelling.values.correcting import Misfit
    from unbinder.labelling.values.evaluating import ValueScores


def value_rows(ws: Workspace, table: TableName = "documents", docids: Iterable[str] | None = None) -> Iterator[Row]:
    """The rows of some documents, or of all, as the last `run` or `refresh` left them."""
    from unbinder.queries import value_rows as rows
    from unbinder.queries.stored import find_document

    return rows.value_rows(ws, table, None if docids is None else (find_document(ws, docid) for docid in docids))


def correct_value(ws: Workspace, anchor: Anchor, value: str = "", state: str = "", who: str | None = None) -> Change:
    """Set a value, or mark it `blank`, `redacted` or `unreadable`. `refresh` then applies it.

    For a document the anchor may name a new column, and any of its pages, with a box that points at the value.
    """
    from unbinder.labelling.values.correcting import Corrector

    corrector = Corrector(ws)
    label = corrector.label(anchor, value, state, insists=True)
    others = [each for each in corrector.deciding_labels(label.anchor) if each.page != label.page]
    return ws.labels.add([label], who or getpass.getuser(), "correction", withdraw=others)


def withdraw_value(ws: Workspace, label: ValueLabel, who: str | None = None) -> Change:
    """Take back a correction, such as a misfit."""
    return ws.labels.add([], who or getpass.getuser(), "correction", withdraw=[label])


def doubtful_values(ws: Workspace, table: TableName = "documents", column: str | None = None) -> list[Value]:
    """The values that are withheld until a person settles them, each with its candidate, the likeliest first."""
    from unbinder.labelling.values import correcting

    corrector = correcting.Corrector(ws)
    # One that has just been settled stays doubtful in the results until the next `refresh`.
    return [
        value for value in correcting.doubtful_values(ws, table, column) if not corrector.deciding_labels(value.anchor)
    ]


@dataclass(frozen=True, slots=True)
class UntaughtValues:
    values: list[Value]
    """A few empty values to fill in."""
    left: int
    given: int


def untaught_values(ws: Workspace, table: TableName, column: str, rows: Iterable[Row], count: int) -> UntaughtValues:
    """A column's values in those rows for which nobody has given one, shuffled so that the first are of many sorts."""
    from unbinder.labelling.values.correcting import Corrector

    def row_key(page: PageId, box: Box | None) -> object:
        return ws.pages.docid(page) if table == "documents" else (page, box)

    if table == "documents":
        column = Corrector(ws).column(column)
    anchors = (label.anchor for label in ws.labels.of_kind(ValueLabel))
    given = {row_key(each.page, each.box) for each in anchors if (each.table, each.column) == (table, column)}
    left = [row for row in rows if (row.docid if table == "documents" else (row.page, row.box)) not in given]
    values = [
        Value(Anchor(table, row.page, column, row.box), "", "missing", row.page, row.box)
        for row in nsmallest(count, left, key=lambda row: key_of(row.page, row.box))
    ]
    return UntaughtValues(values, len(left), len(given))


def misfit_values(ws: Workspace) -> list["Misfit"]:
    """The corrections that no longer settle a value."""
    from unbinder.labelling.values import correcting

    return list(correcting.misfit_values(ws))


def write_value_queue(ws: Workspace, sheet: PathLike, *, progress: Progress = SILENT) -> tuple[int, int]:
    """Write the doubtful values and the misfits as a sheet to fill in. Returns how many there are of each."""
    from unbinder.labelling.values.queue_sheet import write_queue

    refresh(ws, progress=progress)
    return write_queue(ws, Path(sheet))


def evaluate_values(
    ws: Workspace, truth: PathLike, to: PathLike | None = None, *, progress: Progress = SILENT
) -> "ValueScores":
    """Score each column against a values sheet, which is not stored. The disagreements are written `to` a CSV file."""
    from unbinder.labelling.values import evaluating

    if to and Path(to).exists() and Path(to).samefile(truth):
        raise UnbinderError(f"{to} holds the true values and would be lost; give another --to")
    refresh(ws, progress=progress)
    scores = evaluating.evaluate_values(ws, Path(truth))
    if to:
        evaluating.write_disagreements(ws, scores.disagreements, Path(to))
    return scores


def draw_audit(
    ws: Workspace,
    column: str = "",
    table: TableName = "documents",
    count: int = 60,
    *,
    salt: str = "",
    refresh_first: bool = True,
    progress: Progress = SILENT,
) -> ValueAudit:
    """Record a random sample of a column, absent values included. Fields, cells and redactions need no column."""
    from unbinder.labelling.values import auditing

    if refresh_first:
        refresh(ws, progress=progress)
    return auditing.draw_audit(ws, table, column, count, salt)


def write_audit(ws: Workspace, audit: ValueAudit, to: PathLike | None = None) -> "AuditFiles":
    """Write a page with each value beside its crop, and a sheet to mark, which `import_labels` reads."""
    from unbinder.labelling.values import audit_sheets

    return audit_sheets.write_audit(ws, audit, Path(to or ws.root / "samples"))


def value_audits(ws: Workspace) -> list[ValueAudit]:
    """The audits of columns that have been drawn, the oldest first."""
    return samples.value_audits(ws)


def audit_items(ws: Workspace, audit: int) -> list["ItemToMark"]:
    """An audit's items in the order to mark them, each with its value as it now stands and its mark."""
    from unbinder.labelling.values.auditing import get_audit, items_to_mark

    return items_to_mark(ws, get_audit(ws, audit))


def audit_marks(ws: Workspace, audit: ValueAudit) -> list[bool]:
    """For each item that has been marked, whether it was right."""
    from unbinder.labelling.values.auditing import marks_of

    return [mark.right for mark in marks_of(ws, audit).values()]


def mark_audit(
    ws: Workspace,
    audit: int,
    item: int,
    right: bool | None = None,
    value: str = "",
    state: str = "",
    who: str | None = None,
) -> Change:
    """Say that an item is right, or give its true value or state, which also corrects it."""
    from unbinder.labelling.values.auditing import get_audit, mark_item
    from unbinder.labelling.values.correcting import Corrector

    labels = mark_item(Corrector(ws), get_audit(ws, audit), item, right, value, state)
    return ws.labels.add(labels, who or getpass.getuser(), f"audit {audit}")
