"""The `documents` and `fields` tables."""

from collections.abc import Iterator

from unbinder.records.fields import DocumentFields
from unbinder.workspace import Workspace, stages
from unbinder.workspace.export.table import BOX_COLUMNS, ExportTable


def documents_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        names = ws.files.names()
        for d in ws.documents():
            first, last = d.pages[0], d.pages[-1]
            span = (names[first.fileid], first.number, names[last.fileid], last.number, len(d.pages))
            yield (d.docid, d.type, *span, round(d.confidence, 4), d.has_front_page)

    span = {"file": str, "first_page": int, "last_file": str, "last_page": int, "pages": int}
    columns = {"docid": str, "type": str, **span, "confidence": float, "has_front_page": bool}
    return ExportTable("documents", columns, rows())


def fields_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        names = ws.files.names()
        for document in ws.documents():
            for f in (ws.results.get(stages.FIELDS, document.pages[0]) or DocumentFields()).fields:
                place = (document.docid, names[f.page.fileid], f.page.number)
                yield (*place, f.name, f.value, f.state, *f.box.rounded(), f.source, round(f.confidence, 3))

    columns = {"docid": str, "file": str, "page": int, "name": str, "value": str, "state": str, **BOX_COLUMNS}
    return ExportTable("fields", {**columns, "source": str, "confidence": float}, rows())
