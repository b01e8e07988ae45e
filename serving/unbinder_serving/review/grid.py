"""A table of values as the dataset screen shows it: filtered, sorted, and cached until the workspace changes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from threading import Lock

from unbinder.geometry import Box
from unbinder.pipeline.values import dataset_settings
from unbinder.records.documents import PageId
from unbinder.records.values import TableName, Value
from unbinder.workspace import Workspace
from unbinder.workspace.shared_labels import SharedLabels
from unbinder_serving import api

ROWS_COUNTED = 200
FOUND_TABLES: tuple[TableName, ...] = ("messages", "records")
FIELD_VALUE = "value"
"""The one column of the fields table, in which each row has a name of its own."""


@dataclass(frozen=True, slots=True)
class GridRow:
    docid: str
    file: str
    page: PageId
    box: Box | None
    kind: str
    """A document's type, a record's kind or a field's name."""
    cells: Mapping[str, Value]

    def shows(self, text: str, state: str, column: str) -> bool:
        """Whether one of its cells, or that of a column, holds the text and is in the state."""
        cells = [cell for name, cell in self.cells.items() if column in ("", name)]
        if not (column or state) and text in f"{self.file} {self.kind}".casefold():
            return True
        in_state = (cell for cell in cells if state in ("", cell.state) or (state == "corrected" and cell.corrected))
        return any(text in f"{cell.text} {cell.typed or ''}".casefold() for cell in in_state)


class Grids:
    """A cache of the table that was last asked for, since reading one takes a pass over the collection."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._key: object = None
        self._rows: list[GridRow] = []

    def rows(self, ws: Workspace, table: TableName) -> Sequence[GridRow]:
        with self._lock:
            key = (table, _revision(ws))
            if key != self._key:
                self._rows, self._key = _read(ws, table), key
            return self._rows


def main_table(ws: Workspace) -> TableName:
    """The table to open first: that of documents once it has columns, and until then the fullest of the others."""
    if dataset_settings(ws).columns:
        return "documents"
    rows = {table: sum(1 for _ in islice(api.value_rows(ws, table), ROWS_COUNTED)) for table in FOUND_TABLES}
    return max(rows, key=rows.__getitem__) if any(rows.values()) else "documents"


def columns_of(ws: Workspace, table: TableName, rows: Sequence[GridRow]) -> list[str]:
    """The columns in order of first appearance. The documents table also has those that no run has filled yet."""
    settings = dataset_settings(ws)
    named = [*settings.columns, *settings.calculated] if table == "documents" else []
    return list(dict.fromkeys([*named, *(name for row in rows for name in row.cells)]))


def sort_rows(rows: Sequence[GridRow], column: str, descending: bool) -> list[GridRow]:
    """The rows in the order of a column, numbers as numbers and dates as dates. Those with no value come last."""

    def key(cell: Value) -> tuple[bool, float | str]:
        value = cell.text if cell.typed is None else cell.typed
        with suppress(ValueError):
            return False, float(str(value).replace(",", ""))
        return True, str(value).casefold()

    filled = [row for row in rows if column in row.cells and row.cells[column].state == "present"]
    empty = [row for row in rows if column not in row.cells or row.cells[column].state != "present"]
    return sorted(filled, key=lambda row: key(row.cells[column]), reverse=descending) + empty


def _read(ws: Workspace, table: TableName) -> list[GridRow]:
    names = ws.files.names()
    types = {document.docid: document.type for document in ws.documents()}
    records = api.records(ws) if table == "records" else ()
    kinds = {(record.anchor.page, record.anchor.box): record.kind for record, _ in records}
    rows = []
    for row in api.value_rows(ws, table):
        if table == "fields":
            kind = row.values[0].anchor.column
            cells = {FIELD_VALUE: row.values[0]}
        else:
            kind = (row.box and kinds.get((row.page, row.box))) or types.get(row.docid, "")
            cells = _by_name(row.values)
        rows.append(GridRow(row.docid, names.get(row.page.fileid, ""), row.page, row.box, kind, cells))
    return rows


def _by_name(values: Sequence[Value]) -> dict[str, Value]:
    """The values by column. A name that a record has twice is numbered, so that neither value is hidden."""
    seen = Counter[str]()
    cells = {}
    for value in values:
        name = value.anchor.column
        seen[name] += 1
        cells[name if seen[name] == 1 else f"{name} ({seen[name]})"] = value
    return cells


def _revision(ws: Workspace) -> object:
    """A value that differs after any write to the results, the labels or the settings."""
    changed = []
    for name in ("results.sqlite", "results.sqlite-wal", "unbinder.yaml"):
        with suppress(FileNotFoundError):
            status = (ws.root / name).stat()
            changed.append(status.st_size and status.st_mtime_ns)
    return changed, SharedLabels(ws.labels.db).latest()
