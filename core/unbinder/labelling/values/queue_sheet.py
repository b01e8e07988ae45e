"""The values that wait for a person, as a values sheet to fill in."""

from pathlib import Path
from typing import get_args

from unbinder.export.table import NO_BOX
from unbinder.labelling.blank_sheets import BlankRow, refuse_to_replace_answers, write_blank_sheet
from unbinder.labelling.duplicate_labels import DUPLICATE_OF, NO_COPY
from unbinder.labelling.label_rows import EDGES
from unbinder.labelling.values.correcting import doubtful_values, misfit_values
from unbinder.labelling.values.value_sheets import VALUE_COLUMNS
from unbinder.pipeline.values import example_columns
from unbinder.records.values import Anchor, TableName
from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import lapsed_duplicate_labels, stored_duplicates

QUEUE_COLUMNS = ("file", "page", "column", "candidate", "confirmed", "value", "confidence", "why", "table", *EDGES)


def write_queue(ws: Workspace, sheet: Path) -> tuple[int, int]:
    """Write the sheet. Returns how many doubtful values it holds, and how many corrections that no longer fit."""
    refuse_to_replace_answers(sheet, VALUE_COLUMNS, ("value", "confirmed"))
    taught = [table for table in get_args(TableName) if example_columns(ws, table)]
    doubtful = [each for table in taught for each in doubtful_values(ws, table)]
    misfits = list(misfit_values(ws))
    lapsed = lapsed_duplicate_labels(ws)
    first_copies = stored_duplicates(ws).first_copies

    def row(anchor: Anchor, candidate: str, confidence: float | None, why: str) -> BlankRow:
        place = (ws.files.name(anchor.page.fileid), anchor.page.number, anchor.column)
        return anchor.page, (*place, candidate, "", "", confidence, why, anchor.table, *(anchor.box or NO_BOX))

    rows = [row(each.anchor, each.candidate, each.confidence, "doubtful") for each in doubtful]
    rows += [row(each.label.anchor, each.label.value or f"[{each.label.state}]", None, each.reason) for each in misfits]
    for label, reason in lapsed.items():
        now = first_copies.get(ws.pages.docid(label.page), NO_COPY)
        rows.append(row(Anchor("documents", label.page, DUPLICATE_OF), now, None, reason))
    write_blank_sheet(ws, sheet, QUEUE_COLUMNS, rows)
    return len(doubtful), len(misfits) + len(lapsed)
