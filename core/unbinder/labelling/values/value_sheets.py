"""The values sheet: `file, page, column, value`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast, get_args

from unbinder.labelling.duplicate_labels import DUPLICATE_OF, duplicate_of_label
from unbinder.labelling.label_rows import EDGES, LabelRow
from unbinder.labelling.values.correcting import Corrector
from unbinder.records.labels import Label, ValueLabel
from unbinder.records.values import Anchor, TableName
from unbinder.spelling import column_name, plain
from unbinder.workspace import Workspace

VALUE_COLUMNS = ("file", "page", "column", "value")
EXPORTED_COLUMNS = (*VALUE_COLUMNS, "state", "table", *EDGES, "before")


def value_labels(ws: Workspace, rows: Iterable[LabelRow]) -> list[Label]:
    """The labels in a values sheet."""
    corrector = Corrector(ws)
    labels: dict[object, tuple[int, ValueLabel]] = {}
    copies: list[Label] = []
    for row, anchor in answered_rows(rows):
        if anchor.table == "documents" and column_name(anchor.column) == DUPLICATE_OF:
            copies.append(duplicate_of_label(ws, row, anchor.page, row["value"]))
            continue
        with row.naming_faults():
            label = corrector.label(anchor, row["value"], row.get("state", ""), insists="candidate" in row)
        if row.get("before") and row.from_labels_export and label not in corrector.deciding_labels(label.anchor):
            label = replace(label, before=row["before"])
        place = (label.page, label.anchor.column) if anchor.table == "documents" else label.anchor
        first, earlier = labels.setdefault(place, (row.number, label))
        if (plain(earlier.value), earlier.state) != (plain(label.value), label.state):
            raise row.fault(f"row {first} gives {label.anchor.column} another value on the same page")
    return [*(label for _, label in labels.values()), *copies]


def answered_rows(rows: Iterable[LabelRow]) -> Iterator[tuple[LabelRow, Anchor]]:
    """The rows that give a value or a state, or confirm a candidate, each with the value that it is about."""
    for row in rows:
        if {"test", "result", "source"} <= row.keys():
            raise row.predictions_fault(VALUE_COLUMNS)
        if not row["value"] and "candidate" in row and row.flag("confirmed"):
            row["value"] = row["candidate"] or "[blank]"
        if row["value"] or row.get("state"):
            row.refuse_failed_formula(row["value"])
            table = row.get("table", "").casefold() or "documents"
            if table not in get_args(TableName):
                raise row.fault(f"there is no table {table!r}; leave it empty for a document's value")
            box = row.box() if any(row.get(edge) for edge in EDGES) else None
            yield row, Anchor(cast(TableName, table), row.page(), row["column"], box)
