"""The `documents`, `fields` and `evidence` tables."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from unbinder.config.dataset import COMPANIONS
from unbinder.export.code_table import document_codes, unknown_codes
from unbinder.export.table import BOX_COLUMNS, ExportTable
from unbinder.pipeline.stored import stored_fields, stored_rows
from unbinder.pipeline.values import dataset_settings
from unbinder.records.fields import ColumnValue, DatasetRow, Verdict
from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import stored_duplicates
from unbinder.workspace.stamps import page_stamps

NO_CODE = "none"
NAMES_HELD = 64


def _file_names(ws: Workspace) -> Callable[[str], str]:
    return lru_cache(maxsize=NAMES_HELD)(lambda fileid: ws.files.get(fileid).name)


def documents_table(ws: Workspace) -> ExportTable:
    settings = dataset_settings(ws)

    def dataset(row: DatasetRow) -> Iterator[object]:
        for column in map(row.columns.get, settings.columns):
            yield from (getattr(column, part, None) for part in ("value", *COMPANIONS))
        yield from (verdict and verdict.value for verdict in map(row.calculated.get, settings.calculated))
        if settings.columns:
            yield ";".join(name for name, column in row.columns.items() if column.corrected)

    def rows() -> Iterator[tuple[object, ...]]:
        name_of, unknown, first_copies = _file_names(ws), unknown_codes(ws), stored_duplicates(ws).first_copies
        for d, row in stored_rows(ws, ws.documents()):
            first, last, codes = d.pages[0], d.pages[-1], document_codes(ws, d.docid)
            span = (name_of(first.fileid), first.number, name_of(last.fileid), last.number, len(d.pages))
            coded = None if codes is None else ";".join(codes) or NO_CODE
            open_codes = ";".join(unknown(d.docid)) or None
            about = (d.docid, d.type, *span, round(d.confidence, 4), d.has_front_page)
            yield (*about, coded, *dataset(row), open_codes, first_copies.get(d.docid))

    span = {"file": str, "first_page": int, "last_file": str, "last_page": int, "pages": int}
    columns = {"docid": str, "type": str, **span, "confidence": float, "has_front_page": bool}
    # Not `codes`: beside `docid`, that would let `labels import` take the model's codes for a person's.
    columns["narrative_codes"] = str
    for name, column in settings.columns.items():
        columns[name] = float if column.type in ("number", "money") else str
        columns |= {f"{name}_{suffix}": str for suffix in COMPANIONS}
    columns |= dict.fromkeys([*settings.calculated, *["corrected_columns"] * bool(settings.columns)], str)
    return ExportTable("documents", columns | {"unknown_codes": str, "duplicate_of": str}, rows())


def fields_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        name_of = _file_names(ws)
        for document in ws.documents():
            for f in stored_fields(ws, document).fields:
                place = (document.docid, name_of(f.page.fileid), f.page.number)
                yield (*place, f.name, f.value, f.state, *f.box.rounded(), f.source, round(f.confidence, 3))

    columns = {"docid": str, "file": str, "page": int, "name": str, "value": str, "state": str, **BOX_COLUMNS}
    return ExportTable("fields", {**columns, "source": str, "confidence": float}, rows())


def evidence_table(ws: Workspace) -> ExportTable:
    """What each value of the dataset's columns rests on."""

    def rows() -> Iterator[tuple[object, ...]]:
        name_of = _file_names(ws)
        for document, row in stored_rows(ws, ws.documents()):
            values: dict[str, ColumnValue | Verdict] = {**row.columns, **row.calculated}
            for column, value in values.items():
                about = (document.docid, column, None if value.value is None else str(value.value))
                for e in value.evidence:
                    place = (name_of(e.page.fileid), e.page.number) if e.page else (None, None)
                    found = (e.test, e.result, e.source, e.name, e.text, e.state)
                    stamp = e.page and page_stamps(ws, e.page).text
                    yield (*about, *found, *place, *(e.box or [None] * 4), stamp, e.confidence)

    texts = ("docid", "column", "value", "test", "result", "source", "name", "text", "state", "file")
    columns = {**dict.fromkeys(texts, str), "page": int, **BOX_COLUMNS, "stamp": str, "confidence": float}
    return ExportTable("evidence", columns, rows())
