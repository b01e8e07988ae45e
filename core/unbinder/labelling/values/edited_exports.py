"""The corrections in a table that `unbinder export` wrote and a person edited. Only the changed cells become labels."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from unbinder.export.exported_cells import cell_digests, exported_cells, normalised_cell
from unbinder.extract.corrections import CELL_TEXT
from unbinder.labelling.sheet_cells import EDGES, FAILED_FORMULA, Row, SheetCells
from unbinder.labelling.values.correcting import Corrector
from unbinder.records.labels import ValueLabel
from unbinder.records.messages import MESSAGE_COLUMNS
from unbinder.records.values import Anchor, TableName, Value
from unbinder.spelling import column_name
from unbinder.spreadsheets.sheet_rows import NumberedRow

EXPORT_COLUMNS: Mapping[TableName, tuple[str, ...]] = {
    "documents": ("docid", "file", "first_page"),
    "records": ("record", "kind", "file", "page", "name", "value", "state", *EDGES),
    "fields": ("file", "page", "name", "value", "state", *EDGES),
    "cells": ("file", "page", "row", "col", "text", "state", *EDGES),
    "messages": ("message", "file", "page", "depth", *EDGES),
}
"""Those by which each table's export is known."""

LONGEST_MONTH = 31

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
_MADE_A_DATE = re.compile(r"\d\d?[-. ]+[A-Z][a-z]{2}|[A-Z][a-z]{2}[-. ]+\d\d?")


@dataclass(frozen=True, slots=True)
class _Headers:
    """The columns of a sheet that hold one value."""

    anchor: Anchor
    text: str
    state: str
    typed: str = ""


def edited_labels(cells: SheetCells, table: TableName, rows: Iterable[NumberedRow]) -> Iterator[ValueLabel]:
    corrector, exported = Corrector(cells.ws), exported_cells(cells.ws, table)

    def is_outdated(row: Row, header: str, now: str) -> bool:
        """Whether the cell is as an export had it, and it is the value that has changed."""
        if normalised_cell(row[header]) == normalised_cell(now):
            return False
        digest = np.uint64(next(cell_digests(table, row, [header])))
        return bool(exported[np.searchsorted(exported, digest).clip(max=len(exported) - 1)] == digest)

    for number, row in rows:
        if not len(exported):
            raise cells.predictions(number, ("file", "page", "column", "value"))
        for headers in _headers(cells, corrector, table, number, row):
            changes = _changes(headers, row, corrector.current(headers.anchor))
            edited = {header: row[header] for header, now in changes if not is_outdated(row, header, now)}
            if edited:
                with cells.at(number):
                    yield corrector.label(corrector.place_for(headers.anchor), *_meant(headers, edited, row))


def _headers(cells: SheetCells, corrector: Corrector, table: TableName, number: int, row: Row) -> Iterator[_Headers]:
    if table == "documents":
        page = cells.page(number, row | {"page": row["first_page"]})
        for name in corrector.settings.columns:
            typed = column_name(name)
            yield _Headers(Anchor(table, page, name), f"{typed}_raw", f"{typed}_state", typed)
    elif table == "messages":
        page, box = cells.page(number, row), cells.box(number, row)
        for name in dict.fromkeys((*MESSAGE_COLUMNS, *corrector.added[table].first.values())):
            header = column_name(name)
            text, typed = (f"{header}_raw", header) if f"{header}_raw" in row else (header, "")
            yield _Headers(Anchor(table, page, name, box), text, f"{header}_state", typed)
    else:
        page, box = cells.page(number, row), cells.box(number, row)
        column, text = (CELL_TEXT, "text") if table == "cells" else (row["name"], "value")
        yield _Headers(corrector.resolved(Anchor(table, page, column, box)), text, "state")


def _changes(headers: _Headers, row: Row, value: Value | None) -> Iterator[tuple[str, str]]:
    """The cells that differ from the value as it now stands: each one's header, and what an export would now hold."""
    now = {headers.text: "", headers.state: "", headers.typed: ""}
    if value:
        typed = "" if value.typed is None else str(value.typed)
        now = {headers.text: value.text, headers.state: value.state, headers.typed: typed}
    return ((header, text) for header, text in now.items() if header in row and not respelt(text, row[header]))


def _meant(headers: _Headers, edited: Mapping[str, str], row: Row) -> tuple[str, str]:
    """The value and state. An emptied cell means blank."""
    texts = [edited[header] for header in (headers.typed, headers.text) if header in edited]
    text, state = next(filter(None, texts), ""), edited.get(headers.state, "")
    if state.casefold() == "present" and not texts:
        text = row.get(headers.text, "")
    return text, state or ("" if text else "blank")


def respelt(old: str, new: str) -> bool:
    """Whether a spreadsheet could have made the new text of the old, merely by opening and saving it."""
    if FAILED_FORMULA.fullmatch(new):
        return True
    if _ROUNDED.fullmatch(new) and re.fullmatch(r"\d+(E\d+)?", old, re.IGNORECASE):
        return math.isclose(float(old), float(new.replace(",", ".")), rel_tol=0.01)
    if _MADE_A_DATE.fullmatch(new):
        return bool(re.fullmatch(r"\d+[-/.]\d+", old))
    ours, theirs = ([int(part) for part in re.findall(r"\d{1,9}", text)] for text in (old, new))
    # A spreadsheet may move the year from first to last, but only a person exchanges the day and the month.
    same_order = len(ours) == len(theirs) == 3 and (ours[0] > LONGEST_MONTH) == (theirs[0] > LONGEST_MONTH)
    return normalised_cell(old) == normalised_cell(new) and not (
        same_order and [n % 100 for n in ours] != [n % 100 for n in theirs]
    )
