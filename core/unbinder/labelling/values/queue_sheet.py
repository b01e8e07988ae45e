"""The values that wait for a person, as a values sheet to fill in."""

from pathlib import Path
from typing import get_args

from unbinder.errors import UnbinderError
from unbinder.labelling.sheet_cells import EDGES
from unbinder.labelling.values.correcting import doubtful_values, misfit_values
from unbinder.labelling.values.sheets import VALUE_COLUMNS
from unbinder.pipeline.values import example_columns
from unbinder.records.values import Anchor, TableName
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output

QUEUE_COLUMNS = ("file", "page", "column", "candidate", "confirmed", "value", "confidence", "why", "table", *EDGES)


def write_queue(ws: Workspace, sheet: Path) -> tuple[int, int]:
    """Returns how many doubtful values it holds, and how many corrections that no longer fit."""
    if sheet.exists() and any(
        row["value"] or row.get("confirmed") for _, row in read_columns(sheet, [VALUE_COLUMNS])[1]
    ):
        raise UnbinderError(f"{sheet} has been filled in and is kept; import it and move it, or give another --to")
    names, misfits = ws.files.names(), list(misfit_values(ws))
    doubtful = [
        each for table in get_args(TableName) if example_columns(ws, table) for each in doubtful_values(ws, table)
    ]

    def row(anchor: Anchor, candidate: str, confidence: float | None, why: str) -> tuple[object, ...]:
        place = (names[anchor.page.fileid], anchor.page.number, anchor.column)
        return (
            *place,
            candidate,
            "",
            "",
            confidence,
            why,
            anchor.table,
            *(anchor.box or [None] * 4),
            anchor.page.fileid,
        )

    rows = [row(each.anchor, each.candidate, each.confidence, "doubtful") for each in doubtful]
    rows += [row(each.label.anchor, each.label.value or f"[{each.label.state}]", None, each.reason) for each in misfits]
    sheet.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    ws.history.note_copy(sheet, {str(each[-1]) for each in rows})
    write_csv(sheet, (*QUEUE_COLUMNS, "fileid"), rows)
    record_output(ws, sheet)
    return len(doubtful), len(misfits)
