"""Remembering what exports have held, so that a person's edit can be told from a value that is merely out of date."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby

import numpy as np

from unbinder.export.respelling import normalised_cell
from unbinder.export.table import ExportTable
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.results import CommandResult

PLACES = {
    "documents": ("first_page",),
    "fields": ("page", "x0", "y0"),
    "cells": ("page", "x0", "y0"),
    "records": ("page", "x0", "y0"),
    "messages": ("page", "x0", "y0"),
}
"""The tables whose exports can be edited, and the columns that say which of a file's rows is which."""
EDITABLE = {
    "fields": ("value", "state"),
    "cells": ("text", "state"),
    "records": ("value", "state"),
}
"""The columns that can be edited. In the other tables, any can."""
WHOLE_FILE = 0
"""The page number under which a file's digests are stored. They are deleted with its other results."""


def cell_digests(table: str, row: Mapping[str, object], headers: Sequence[str], marked: bool) -> Iterator[int]:
    """For each of these columns, a digest of the row's place, the column and its cell.

    With `marked`, it also covers what the row says was corrected. A value that a person puts back in a corrected row
    then differs from the same value in an export from before the correction.
    """
    place = "\0".join(normalised_cell(str(row[name])) for name in PLACES[table])
    mark = _correction_mark(row) if marked else ""
    for header in headers:
        text = "" if row[header] is None else str(row[header])
        cell = f"{place}\0{mark}\0{header.casefold()}\0{normalised_cell(text)}"
        yield int.from_bytes(blake2b(cell.encode(errors="replace"), digest_size=8).digest())


def exported_cells(ws: Workspace, table: str, fileid: str) -> np.ndarray:
    """The digests of every cell of the file that was ever exported, in order."""
    return np.frombuffer(ws.results.get(_stored(table), PageId(fileid, WHOLE_FILE)) or b"", np.uint64)


def recording_cells(ws: Workspace, table: ExportTable) -> ExportTable:
    """The same table, which notes its cells as its rows are read."""
    if table.name not in PLACES:
        return table
    headers = EDITABLE.get(table.name) or list(table.columns)

    def rows() -> Iterator[Sequence[object]]:
        fileids = {name: fileid for fileid, name in ws.files.names().items()}
        named_rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
        for name, file_rows in groupby(named_rows, key=lambda row: str(row["file"])):
            digests = array("Q")
            for row in file_rows:
                for marked in {False, bool(_correction_mark(row))}:
                    digests.extend(cell_digests(table.name, row, headers, marked))
                yield list(row.values())
            _add_digests(ws, table.name, fileids[name], np.frombuffer(digests, np.uint64))

    return replace(table, rows=rows())


def _correction_mark(row: Mapping[str, object]) -> str:
    """What the row says that people have corrected in it; empty if nothing."""
    if "corrected_columns" in row:
        return str(row["corrected_columns"] or "")
    return "person" if row.get("source") == "person" or row.get("corrected") in (True, "1") else ""


def _add_digests(ws: Workspace, table: str, fileid: str, digests: np.ndarray) -> None:
    known = exported_cells(ws, table, fileid)
    if len(merged := np.union1d(known, digests)) > len(known):
        ws.results.put(_stored(table), PageId(fileid, WHOLE_FILE), "", merged.tobytes())


def _stored(table: str) -> CommandResult[bytes]:
    return CommandResult(f"exported {table}", bytes)
