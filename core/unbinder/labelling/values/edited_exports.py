"""The corrections in a table that `unbinder export` wrote and a person edited. Only the changed cells become labels."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from unbinder.export.exported_cells import cell_digests, exported_cells
from unbinder.export.respelling import normalised_cell, respelt
from unbinder.extract.corrections import CELL_TEXT
from unbinder.labelling.duplicate_labels import DUPLICATE_OF, duplicate_of_label
from unbinder.labelling.label_rows import EDGES, LabelRow
from unbinder.labelling.values.correcting import Corrector
from unbinder.labelling.values.value_sheets import VALUE_COLUMNS
from unbinder.records.documents import PageId
from unbinder.records.labels import Label
from unbinder.records.messages import MESSAGE_COLUMNS
from unbinder.records.values import Anchor, TableName, Value
from unbinder.spelling import column_name
from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import stored_duplicates

EXPORT_COLUMNS: Mapping[TableName, tuple[str, ...]] = {
    "documents": ("docid", "file", "first_page"),
    "records": ("record", "kind", "file", "page", "name", "value", "state", *EDGES),
    "fields": ("file", "page", "name", "value", "state", *EDGES),
    "cells": ("file", "page", "row", "col", "text", "state", *EDGES),
    "messages": ("message", "file", "page", "depth", *EDGES),
}
"""The columns by which each table's export is known."""


@dataclass(frozen=True, slots=True)
class _Headers:
    """The columns of a sheet that hold one value."""

    anchor: Anchor
    text: str
    state: str
    typed: str = ""


class _ExportedCells:
    """Every cell that an export of one table has held."""

    def __init__(self, ws: Workspace, table: TableName) -> None:
        self.ws = ws
        self.table = table
        self._digests = cache(partial(exported_cells, ws, table))
        replaced = (ws.files.at(Path(file.path)) for file in ws.history.files("replaced"))
        self._successors = {file.fileid for files in replaced for file in files}

    def check_exported(self, row: LabelRow, page: PageId) -> None:
        """Raise UnbinderError unless the row can have come from an export of its file as that now is."""
        # A replaced file's digests are gone, so its withdrawn words would pass for corrections of its successor.
        if page.fileid in self._successors and row.get("docid", "").casefold() != self.ws.pages.docid(page):
            raise row.fault(f"{row['file']} has changed since this row was exported; delete its rows, or export again")
        if not len(self._digests(page.fileid)):
            raise row.predictions_fault(VALUE_COLUMNS)

    def was_edited(self, row: LabelRow, page: PageId, header: str, now: str) -> bool:
        """Whether a person changed the cell. `now` is what an export would now hold there."""
        if header not in row or respelt(now, row[header]):
            return False
        if normalised_cell(row[header]) == normalised_cell(now):
            return True  # a date was edited in a way that its digest does not show
        digest = np.uint64(next(cell_digests(self.table, row, [header], marked=True)))
        digests = self._digests(page.fileid)
        at = np.searchsorted(digests, digest)
        return bool(at == len(digests) or digests[at] != digest)


def edited_labels(ws: Workspace, rows: Iterable[LabelRow], table: TableName) -> Iterator[Label]:
    """A label for each value that differs both from the workspace and from every earlier export."""
    corrector = Corrector(ws)
    exported = _ExportedCells(ws, table)
    first_copies = stored_duplicates(ws).first_copies
    for row in rows:
        page = row.page(page_column="first_page" if table == "documents" else "page")
        exported.check_exported(row, page)
        was_edited = partial(exported.was_edited, row, page)
        if table == "documents" and was_edited(DUPLICATE_OF, first_copies.get(ws.pages.docid(page), "")):
            yield duplicate_of_label(ws, row, page, row[DUPLICATE_OF])
        for headers in _headers(corrector, table, row, page):
            now = _current_cells(headers, corrector.current(headers.anchor))
            if edited := {header: row[header] for header in now if was_edited(header, now[header])}:
                with row.naming_faults():
                    yield corrector.label(corrector.place_for(headers.anchor), *_meant(headers, edited, row))


def _headers(corrector: Corrector, table: TableName, row: LabelRow, page: PageId) -> Iterator[_Headers]:
    if table == "documents":
        for name in corrector.settings.columns:
            typed = column_name(name)
            yield _Headers(Anchor(table, page, name), f"{typed}_raw", f"{typed}_state", typed)
    elif table == "messages":
        box = row.box()
        for name in dict.fromkeys((*MESSAGE_COLUMNS, *corrector.added[table].first.values())):
            header = column_name(name)
            text, typed = (f"{header}_raw", header) if f"{header}_raw" in row else (header, "")
            yield _Headers(Anchor(table, page, name, box), text, f"{header}_state", typed)
    else:
        column, text = (CELL_TEXT, "text") if table == "cells" else (row["name"], "value")
        yield _Headers(corrector.resolved(Anchor(table, page, column, row.box())), text, "state")


def _current_cells(headers: _Headers, value: Value | None) -> dict[str, str]:
    """What an export would now hold under each of a value's headers."""
    if not value:
        return dict.fromkeys((headers.text, headers.state, headers.typed), "")
    typed = "" if value.typed is None else str(value.typed)
    return {headers.text: value.text, headers.state: value.state, headers.typed: typed}


def _meant(headers: _Headers, edited: Mapping[str, str], row: LabelRow) -> tuple[str, str]:
    """The text and the state that the edited cells give. An emptied cell means blank."""
    texts = [edited[header] for header in (headers.typed, headers.text) if header in edited]
    text = next(filter(None, texts), "")
    state = edited.get(headers.state, "")
    if state.casefold() == "present" and not texts:
        text = row.get(headers.text, "")
    return text, state or ("" if text else "blank")
