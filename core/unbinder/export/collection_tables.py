"""The `files` and `pages` tables: where every file and page is accounted for."""

from collections.abc import Iterator

from unbinder.export.table import (
    Columns,
    ExportTable,
    columns_of,
)
from unbinder.pipeline import stages
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps
from unbinder.workspace.withholding import page_withholding, unexplained, withholding_pages

FILE_COLUMNS: Columns = {
    **columns_of(str, "file", "fileid", "sha1", "sha256"),
    **{"pages": int, "status": str, "reason": str, "bytes": int, "batch": str, "path": str, "parent": str},
}
PAGE_COLUMNS: Columns = {
    **{"file": str, "page": int, "status": str, "reason": str, "covered_text": bool, "width": float, "height": float},
    **{"text": str, "page_type": str, "nearest_type": str, "confidence": float, "starts_document": bool, "docid": str},
    **{"cluster": int, "start_confidence": float, "labelled": bool, "fileid": str, "text_source": str},
    **{"ocr_engine": str, "redactions": int, "stamp": str},
    **{"doubtful_boxes": int, "pages_withheld": int, "says_withheld": str},
}


def files_table(ws: Workspace) -> ExportTable:
    names = ws.settings.index.metadata_names

    def rows() -> Iterator[tuple[object, ...]]:
        for file in ws.files:
            metadata = ws.settings.index.metadata_of(file)
            hashes = (file.fileid, file.sha1, file.sha256)
            origin = (file.batch, file.path, file.parent, *map(metadata.get, names))
            yield (file.name, *hashes, file.pages, file.status, file.reason, file.bytes, *origin)
            for name in file.attachments:
                yield (f"{file.name}#{name}", None, None, None, 0, "skipped", f"embedded in {file.name}", None, *origin)

    extra = columns_of(str, *(f"{name}_metadata" if name in FILE_COLUMNS else name for name in names))
    return ExportTable("files", FILE_COLUMNS | extra, rows())


def pages_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[list[object]]:
        notices = {each.page: each.withholding.notice for each in unexplained(list(withholding_pages(ws)))}
        for file in ws.files.with_pages():
            for page in file.page_ids:
                cells = {
                    "file": file.name,
                    **_status_cells(ws, page),
                    **_reading_cells(ws, page, notices.get(page, "")),
                }
                yield [cells.get(column) for column in PAGE_COLUMNS]

    return ExportTable("pages", PAGE_COLUMNS, rows())


def _status_cells(ws: Workspace, page: PageId) -> dict[str, object]:
    row = ws.pages.get(page)
    cells: dict[str, object] = {
        "page": page.number,
        "fileid": page.fileid,
        "status": row.status,
        "reason": "; ".join(filter(None, [row.reason, *map(str, ws.failures.at(page))])),
        "covered_text": row.covered_text,
        "text": ws.pages.text(page),
        "cluster": row.cluster,
        "stamp": page_stamps(ws, page).text,
    }
    if not (verdict := row.verdict):
        return cells
    return cells | {
        "page_type": verdict.page_type,
        "nearest_type": verdict.nearest_type,
        "confidence": round(verdict.confidence, 4),
        "labelled": verdict.labelled,
        "starts_document": verdict.starts_document,
        "start_confidence": round(verdict.start_confidence, 4),
        "docid": verdict.docid,
    }


def _reading_cells(ws: Workspace, page: PageId, notice: str) -> dict[str, object]:
    """The cells that rest on a page's reading. A page that was not read has none, since its counts are not 0."""
    if not (reading := ws.results.get(stages.READ, page)) or reading.status == "failed":
        return {}
    return {
        "width": round(reading.frame.width, 2),
        "height": round(reading.frame.height, 2),
        "text_source": reading.source,
        "ocr_engine": reading.engine,
        "redactions": len(reading.redactions),
        "doubtful_boxes": len(reading.doubtful),
        "pages_withheld": page_withholding(ws, page).pages_withheld,
        "says_withheld": notice,
    }
