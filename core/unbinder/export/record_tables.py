"""The records of printouts: the long `records` table, a wide one for each kind, and their evidence and checks."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from unbinder.config.dataset import DatasetSettings
from unbinder.config.records import RECORD_COLUMNS
from unbinder.export.dataset_columns import (
    EVIDENCE_COLUMNS,
    dataset_cells,
    dataset_columns,
    evidence_cells,
)
from unbinder.export.table import (
    BOX_COLUMNS,
    DOCUMENT_PLACE_COLUMNS,
    NO_BOX,
    ExportTable,
    columns_of,
    write_table_csv,
    write_table_json,
    write_table_parquet,
)
from unbinder.layex.headers import distinct_names
from unbinder.queries.stored_records import KindSummary, stored_checks, stored_kinds, stored_records
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output

KIND_PREFIX = "records_"
WRITERS = {"csv": write_table_csv, "parquet": write_table_parquet, "json": write_table_json}
PLACES_CACHED = 64


def records_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for record, _ in stored_records(ws):
            for value in record.values:
                content = (record.id, record.parent, record.kind, value.name, value.value, value.state)
                yield (*content, *place(value.page), *value.box, value.source, round(value.confidence, 3))

    texts = columns_of(str, "record", "parent", "kind", "name", "value", "state")
    columns = {**texts, **DOCUMENT_PLACE_COLUMNS, **BOX_COLUMNS, "source": str, "confidence": float}
    return ExportTable("records", columns, rows())


def record_evidence_table(ws: Workspace) -> ExportTable:
    """What each typed column and calculated field of a record rests on."""

    def rows() -> Iterator[tuple[object, ...]]:
        if not ws.settings.records.kinds:
            return
        place = _places(ws)
        for record, row in stored_records(ws):
            for evidence, cells in evidence_cells(row):
                where = place(evidence.page) if evidence.page else (None, None, None)
                yield (record.id, record.kind, *cells, *where, *(evidence.box or NO_BOX))

    columns = columns_of(str, "record", "kind") | EVIDENCE_COLUMNS | DOCUMENT_PLACE_COLUMNS | BOX_COLUMNS
    return ExportTable("record_evidence", columns, rows())


def record_checks_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for check in stored_checks(ws):
            content = (check.record, check.what, check.name, check.printed, check.found, check.result)
            yield (*content, *place(check.page), *(check.box or NO_BOX))

    texts = columns_of(str, "record", "check", "name", "printed", "found", "result")
    return ExportTable("record_checks", texts | DOCUMENT_PLACE_COLUMNS | BOX_COLUMNS, rows())


RECORD_TABLES = (records_table, record_evidence_table, record_checks_table)


def write_kind_tables(ws: Workspace, folder: Path, suffix: str) -> int:
    """Write a wide table for each kind of record. Returns how many there are."""
    kinds = stored_kinds(ws)
    # Some file systems take two names that differ only in case for one.
    for kind, name in zip(kinds, distinct_names(KIND_PREFIX + kind.name for kind in kinds), strict=True):
        WRITERS[suffix](_kind_table(ws, kind, name), folder)
        record_output(ws, folder / f"{name}.{suffix}")
    return len(kinds)


def _kind_table(ws: Workspace, kind: KindSummary, name: str) -> ExportTable:
    settings: DatasetSettings = ws.settings.records.kinds.get(kind.name) or DatasetSettings()

    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for record, row in stored_records(ws, kind.pages):
            if record.kind == kind.name:
                values = {value.name: (value.value, value.state) for value in reversed(record.values)}
                printed = (part for each in kind.names for part in values.get(each, (None, "missing")))
                yield (record.id, record.parent, *place(record.anchor.page), *printed, *dataset_cells(settings, row))

    typed = dataset_columns(settings)
    headers = (header for each in kind.names for header in (each, f"{each}_state"))
    printed = columns_of(str, *distinct_names(headers, [*RECORD_COLUMNS, *typed]))
    return ExportTable(name, columns_of(str, "record", "parent") | DOCUMENT_PLACE_COLUMNS | printed | typed, rows())


def _places(ws: Workspace) -> Callable[[PageId], tuple[str, str, int]]:
    """A function that gives a page's cells under `DOCUMENT_PLACE_COLUMNS`."""
    return lru_cache(PLACES_CACHED)(lambda page: (ws.pages.docid(page), ws.files.name(page.fileid), page.number))
