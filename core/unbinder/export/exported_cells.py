"""Remembering what exports have held, so that a person's edit can be told from a value that is merely out of date."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from unbinder.export.respelling import normalised_cell
from unbinder.export.table import ExportTable
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION, CommandResult

PLACES = {
    "documents": ("file", "first_page"),
    "fields": ("file", "page", "x0", "y0"),
    "cells": ("file", "page", "x0", "y0"),
    "records": ("file", "page", "x0", "y0"),
    "messages": ("file", "page", "x0", "y0"),
}
"""The tables whose exports can be edited, and the columns that say which row is which."""
EDITABLE = {
    "fields": ("value", "state"),
    "cells": ("text", "state"),
    "records": ("value", "state"),
}
"""The columns that can be edited. In the other tables, any can."""


def cell_digests(table: str, row: Mapping[str, object], headers: Sequence[str]) -> Iterator[int]:
    """For each of these columns, a digest of the row's place, the column and its cell."""
    place = "\0".join(normalised_cell(str(row[name])) for name in PLACES[table])
    for header in headers:
        text = "" if row[header] is None else str(row[header])
        cell = f"{place}\0{header.casefold()}\0{normalised_cell(text)}"
        yield int.from_bytes(blake2b(cell.encode(errors="replace"), digest_size=8).digest())


def exported_cells(ws: Workspace, table: str) -> np.ndarray:
    """The digests of every cell that was ever exported, in order."""
    return np.frombuffer(ws.results.get(_stored(table), COLLECTION) or b"", np.uint64)


def recording_cells(ws: Workspace, table: ExportTable) -> ExportTable:
    """The same table, which notes its cells as its rows are read."""
    if table.name not in PLACES:
        return table
    headers = EDITABLE.get(table.name) or list(table.columns)

    def rows() -> Iterator[Sequence[object]]:
        digests = array("Q")
        for row in table.rows:
            digests.extend(cell_digests(table.name, dict(zip(table.columns, row, strict=True)), headers))
            yield row
        known = np.union1d(exported_cells(ws, table.name), np.frombuffer(digests, np.uint64))
        ws.results.put(_stored(table.name), COLLECTION, "", known.tobytes())

    return replace(table, rows=rows())


def _stored(table: str) -> CommandResult[bytes]:
    return CommandResult(f"exported {table}", bytes)
