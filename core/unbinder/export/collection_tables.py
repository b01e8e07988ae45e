"""The `files` and `pages` tables: where every file and page is accounted for."""

from collections.abc import Iterator

from unbinder.export.table import ExportTable
from unbinder.pipeline import stages
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps
from unbinder.workspace.withholding import page_withholding, unexplained, withholding_pages

FILE_COLUMNS = {
    **dict.fromkeys(("file", "fileid", "sha1", "sha256"), str),
    **{"pages": int, "status": str, "reason": str, "bytes": int, "batch": str, "path": str, "parent": str},
}
PAGE_COLUMNS = {
    **{"file": str, "page": int, "status": str, "reason": str, "covered_text": bool, "width": float, "height": float},
    **{"text": str, "page_type": str, "nearest_type": str, "confidence": float, "starts_document": bool, "docid": str},
    **{"cluster": int, "start_confidence": float, "labelled": bool, "fileid": str, "text_source": str},
    **{"ocr_engine": str, "redactions": int, "stamp": str},
    **{"doubtful_boxes": int, "pages_withheld": int, "says_withheld": str},
}


def files_table(ws: Workspace) -> ExportTable:
    names = ws.settings.index.metadata_names

    def rows() -> Iterator[tuple[object, ...]]:
        for f in ws.files:
            metadata = ws.settings.index.metadata_of(f)
            origin = (f.batch, f.path, f.parent, *map(metadata.get, names))
            yield (f.name, f.fileid, f.sha1, f.sha256, f.pages, f.status, f.reason, f.bytes, *origin)
            for name in f.attachments:
                yield (f"{f.name}#{name}", None, None, None, 0, "skipped", f"embedded in {f.name}", None, *origin)

    extra = {f"{name}_metadata" if name in FILE_COLUMNS else name: str for name in names}
    return ExportTable("files", FILE_COLUMNS | extra, rows())


def pages_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[list[object]]:
        notices = {each.page: each.withholding.notice for each in unexplained(list(withholding_pages(ws)))}
        for file in ws.files.with_pages():
            for page in file.page_ids:
                row = ws.pages.get(page)
                reason = "; ".join(filter(None, [row.reason, *map(str, ws.failures.at(page))]))
                values: dict[str, object] = {"file": file.name, "page": page.number, "fileid": page.fileid}
                values |= {"status": row.status, "reason": reason, "covered_text": row.covered_text}
                values |= {"text": ws.pages.text(page), "cluster": row.cluster, "stamp": page_stamps(ws, page).text}
                if (reading := ws.results.get(stages.READ, page)) and reading.status != "failed":
                    values |= {"width": round(reading.frame.width, 2), "height": round(reading.frame.height, 2)}
                    values |= {"text_source": reading.source, "ocr_engine": reading.engine}
                    values |= {"redactions": len(reading.redactions), "doubtful_boxes": len(reading.doubtful)}
                    values |= {"pages_withheld": page_withholding(ws, page).pages_withheld}
                    values |= {"says_withheld": notices.get(page, "")}
                if v := row.verdict:
                    values |= {"page_type": v.page_type, "nearest_type": v.nearest_type, "labelled": v.labelled}
                    values |= {"confidence": round(v.confidence, 4), "start_confidence": round(v.start_confidence, 4)}
                    values |= {"starts_document": v.starts_document, "docid": v.docid}
                yield [values.get(column) for column in PAGE_COLUMNS]

    return ExportTable("pages", PAGE_COLUMNS, rows())
