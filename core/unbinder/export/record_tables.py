"""The records of printouts: the long `records` table, a wide one for each kind, and their evidence and checks."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from unbinder.config.dataset import COMPANIONS, DatasetSettings
from unbinder.config.records import RECORD_COLUMNS
from unbinder.export.table import BOX_COLUMNS, ExportTable, write_table_csv, write_table_json, write_table_parquet
from unbinder.layex.headers import distinct_names
from unbinder.pipeline.stored_records import KindSummary, stored_checks, stored_kinds, stored_records
from unbinder.reading.index import hash_file
from unbinder.records.documents import PageId
from unbinder.records.fields import ColumnValue, DatasetRow, Verdict
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output, written_hashes

KIND_PREFIX = "records_"
WRITERS = {"csv": write_table_csv, "parquet": write_table_parquet, "json": write_table_json}
PLACES_HELD = 64
PLACE = {"docid": str, "file": str, "page": int}


def _places(ws: Workspace) -> Callable[[PageId], tuple[str, str, int]]:
    return lru_cache(PLACES_HELD)(lambda page: (ws.pages.docid(page), ws.files.get(page.fileid).name, page.number))


def records_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for record, _ in stored_records(ws):
            for v in record.values:
                about = (record.id, record.parent, record.kind, v.name, v.value, v.state)
                yield (*about, *place(v.page), *v.box, v.source, round(v.confidence, 3))

    texts = dict.fromkeys(("record", "parent", "kind", "name", "value", "state"), str)
    return ExportTable("records", {**texts, **PLACE, **BOX_COLUMNS, "source": str, "confidence": float}, rows())


def write_kind_tables(ws: Workspace, folder: Path, suffix: str) -> int:
    """Returns how many there are."""
    kinds = stored_kinds(ws)
    # Some file systems take two names that differ only in case for one.
    for kind, name in zip(kinds, distinct_names(KIND_PREFIX + kind.name for kind in kinds), strict=True):
        WRITERS[suffix](_kind_table(ws, kind, name), folder)
        record_output(ws, folder / f"{name}.{suffix}")
    return len(kinds)


def _kind_table(ws: Workspace, kind: KindSummary, name: str) -> ExportTable:
    settings: DatasetSettings = ws.settings.records.kinds.get(kind.name) or DatasetSettings()
    typed: dict[str, type] = {}
    for each, column in settings.columns.items():
        typed[each] = float if column.type in ("number", "money") else str
        typed |= {f"{each}_{suffix}": str for suffix in COMPANIONS}
    typed |= dict.fromkeys(settings.calculated, str)

    def dataset(row: DatasetRow) -> Iterator[object]:
        for column in map(row.columns.get, settings.columns):
            yield from (getattr(column, part, None) for part in ("value", *COMPANIONS))
        yield from (verdict and verdict.value for verdict in map(row.calculated.get, settings.calculated))

    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for record, row in stored_records(ws, kind.pages):
            if record.kind == kind.name:
                values = {value.name: (value.value, value.state) for value in reversed(record.values)}
                printed = (part for each in kind.names for part in values.get(each, (None, "missing")))
                yield (record.id, record.parent, *place(record.anchor.page), *printed, *dataset(row))

    printed = distinct_names(
        (part for each in kind.names for part in (each, f"{each}_state")), [*RECORD_COLUMNS, *typed]
    )
    return ExportTable(name, {"record": str, "parent": str, **PLACE, **dict.fromkeys(printed, str), **typed}, rows())


def record_evidence_table(ws: Workspace) -> ExportTable:
    """What each typed column and calculated field of a record rests on."""

    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for record, row in stored_records(ws) if ws.settings.records.kinds else ():
            values: dict[str, ColumnValue | Verdict] = {**row.columns, **row.calculated}
            for column, value in values.items():
                about = (record.id, record.kind, column, None if value.value is None else str(value.value))
                for e in value.evidence:
                    where = (*(place(e.page) if e.page else [None] * 3), *(e.box or [None] * 4))
                    yield (*about, e.test, e.result, e.source, e.name, e.text, e.state, *where)

    texts = ("record", "kind", "column", "value", "test", "result", "source", "name", "text", "state")
    return ExportTable("record_evidence", {**dict.fromkeys(texts, str), **PLACE, **BOX_COLUMNS}, rows())


def record_checks_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        place = _places(ws)
        for c in stored_checks(ws):
            yield (c.record, c.what, c.name, c.printed, c.found, c.result, *place(c.page), *(c.box or [None] * 4))

    texts = ("record", "check", "name", "printed", "found", "result")
    return ExportTable("record_checks", {**dict.fromkeys(texts, str), **PLACE, **BOX_COLUMNS}, rows())


RECORD_TABLES = (records_table, record_evidence_table, record_checks_table)


def earlier_kind_tables(ws: Workspace, folder: Path, suffix: str) -> list[Path]:
    """Those left by an export in this format, whose kinds may have gone since, or from before a file was withdrawn."""
    withdrawn_at = max(ws.history.withdrawals().values(), default=0)
    found = (path for path in folder.glob(f"{KIND_PREFIX}*") if path.is_file())
    paths = [path for path in found if path.suffix == f".{suffix}" or path.stat().st_mtime <= withdrawn_at]
    ours = written_hashes(ws) if paths else set()
    return [path for path in paths if hash_file(path).sha256 in ours]
