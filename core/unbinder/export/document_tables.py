"""The `documents`, `fields` and `evidence` tables."""

from collections.abc import Iterator

from unbinder.export.code_table import document_codes, unknown_codes
from unbinder.export.dataset_columns import EVIDENCE_COLUMNS, dataset_cells, dataset_columns, evidence_cells
from unbinder.export.table import (
    BOX_COLUMNS,
    DOCUMENT_PLACE_COLUMNS,
    NO_BOX,
    PLACE_COLUMNS,
    Columns,
    ExportTable,
    columns_of,
)
from unbinder.pipeline.values import dataset_settings
from unbinder.queries.stored import stored_fields, stored_rows
from unbinder.records.labels import NO_CODES
from unbinder.workspace import Workspace
from unbinder.workspace.duplicates import labelled_copies, stored_duplicates
from unbinder.workspace.stamps import page_stamps

DOCUMENT_COLUMNS: Columns = {
    **columns_of(str, "docid", "type"),
    **{"file": str, "first_page": int, "last_file": str, "last_page": int, "pages": int},
    **{"confidence": float, "has_front_page": bool},
    # Not `codes`: beside `docid`, that would let `labels import` take the model's codes for a person's.
    "narrative_codes": str,
}
FIELD_COLUMNS: Columns = {
    **DOCUMENT_PLACE_COLUMNS,
    **columns_of(str, "name", "value", "state"),
    **BOX_COLUMNS,
    "source": str,
    "confidence": float,
}


def documents_table(ws: Workspace) -> ExportTable:
    settings = dataset_settings(ws)

    def rows() -> Iterator[list[object]]:
        unknown_codes_of = unknown_codes(ws)
        first_copies = stored_duplicates(ws).first_copies
        labelled = labelled_copies(ws)
        for document, row in stored_rows(ws, ws.documents()):
            docid = document.docid
            first = document.pages[0]
            last = document.pages[-1]
            codes = document_codes(ws, docid)
            cells: list[object] = [docid, document.type]
            cells += (ws.files.name(first.fileid), first.number, ws.files.name(last.fileid), last.number)
            cells += (len(document.pages), round(document.confidence, 4), document.has_front_page)
            cells.append(None if codes is None else ";".join(codes) or NO_CODES)
            cells += dataset_cells(settings, row)
            corrected = [name for name, column in row.columns.items() if column.corrected]
            cells.append(";".join([*corrected, "duplicate_of"] if first in labelled else corrected))
            yield [*cells, ";".join(unknown_codes_of(docid)) or None, first_copies.get(docid)]

    last_columns = columns_of(str, "corrected_columns", "unknown_codes", "duplicate_of")
    return ExportTable("documents", DOCUMENT_COLUMNS | dataset_columns(settings) | last_columns, rows())


def fields_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for document in ws.documents():
            for field in stored_fields(ws, document).fields:
                place = (document.docid, ws.files.name(field.page.fileid), field.page.number)
                content = (field.name, field.value, field.state)
                yield (*place, *content, *field.box.rounded(), field.source, round(field.confidence, 3))

    return ExportTable("fields", FIELD_COLUMNS, rows())


def evidence_table(ws: Workspace) -> ExportTable:
    """What each value of the dataset's columns rests on."""

    def rows() -> Iterator[tuple[object, ...]]:
        for document, row in stored_rows(ws, ws.documents()):
            for evidence, cells in evidence_cells(row):
                page = evidence.page
                place = (ws.files.name(page.fileid), page.number) if page else (None, None)
                stamp = page_stamps(ws, page).text if page else None
                yield (document.docid, *cells, *place, *(evidence.box or NO_BOX), stamp, evidence.confidence)

    columns = {"docid": str, **EVIDENCE_COLUMNS, **PLACE_COLUMNS, **BOX_COLUMNS, "stamp": str, "confidence": float}
    return ExportTable("evidence", columns, rows())
