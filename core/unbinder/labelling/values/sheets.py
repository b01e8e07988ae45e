"""The values sheet: `file, page, column, value`."""

from collections.abc import Container, Iterable, Iterator
from typing import cast, get_args

from unbinder.labelling.sheet_cells import EDGES, Row, SheetCells
from unbinder.labelling.values.correcting import Corrector
from unbinder.records.labels import ValueLabel
from unbinder.records.values import Anchor, TableName
from unbinder.spelling import plain
from unbinder.spreadsheets.sheet_rows import NumberedRow

VALUE_COLUMNS = ("file", "page", "column", "value")
EXPORTED_COLUMNS = (*VALUE_COLUMNS, "state", "table", *EDGES, "before")


def value_labels(cells: SheetCells, rows: Iterable[NumberedRow]) -> list[ValueLabel]:
    """A row with neither a value nor a state says nothing."""
    corrector, labels = Corrector(cells.ws), dict[object, tuple[int, ValueLabel]]()
    for number, row, anchor in anchored(cells, rows):
        with cells.at(number):
            label = corrector.label(anchor, row["value"], row.get("state", ""), insists="candidate" in row)
        if row.get("before") and "when" in row and label not in corrector.standing(label.anchor):
            label = ValueLabel(label.anchor, label.value, label.state, row["before"])
        place = label.anchor if anchor.table != "documents" else (label.page, label.anchor.column)
        first, earlier = labels.setdefault(place, (number, label))
        if (plain(earlier.value), earlier.state) != (plain(label.value), label.state):
            raise cells.fault(number, f"row {first} gives {label.anchor.column} another value on the same page")
    return [label for _, label in labels.values()]


def anchored(cells: SheetCells, rows: Iterable[NumberedRow]) -> Iterator[tuple[int, Row, Anchor]]:
    for number, row in rows:
        if {"test", "result", "source"} <= row.keys():
            raise cells.predictions(number, VALUE_COLUMNS)
        if not row["value"] and "candidate" in row and cells.flag(number, row, "confirmed"):
            row["value"] = row["candidate"] or "[blank]"
        if row["value"] or row.get("state"):
            cells.refuse_failed_formula(number, row["value"])
            table = row.get("table", "").casefold() or "documents"
            if table not in get_args(TableName):
                raise cells.fault(number, f"there is no table {table!r}; leave it empty for a document's value")
            box = cells.box(number, row) if any(row.get(edge) for edge in EDGES) else None
            yield number, row, Anchor(cast(TableName, table), cells.page(number, row), row["column"], box)


def exported_row(label: ValueLabel, fileids: Container[str]) -> tuple[object, ...]:
    """What follows the file and the page. What was read in a file is left out once it is not among `fileids`."""
    anchor, before = label.anchor, label.before if label.page.fileid in fileids else ""
    return (anchor.column, label.value, label.state, anchor.table, *(anchor.box or [None] * 4), before)
