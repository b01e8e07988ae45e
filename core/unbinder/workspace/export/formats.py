"""What each export format writes."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Literal

from unbinder.errors import UnbinderError
from unbinder.layex.tidy import check_settings
from unbinder.records.documents import Document, PageId
from unbinder.workspace import Workspace
from unbinder.workspace.export.code_table import codes_table
from unbinder.workspace.export.collection_tables import files_table, pages_table
from unbinder.workspace.export.document_json import document_json
from unbinder.workspace.export.document_tables import documents_table, evidence_table, fields_table
from unbinder.workspace.export.page_tables import cells_table, regions_table, words_table
from unbinder.workspace.export.table import (
    write_table_csv,
    write_table_json,
    write_table_parquet,
)
from unbinder.workspace.label_sheets import Spellings
from unbinder.workspace.outputs import copy_of_pages, spare_original
from unbinder.writing import whole_or_absent

Format = Literal["csv", "parquet", "json", "markdown", "hocr", "pdf"]

SUMMARY_TABLES = (files_table, pages_table, documents_table, fields_table, codes_table, evidence_table)
ALL_TABLES = (*SUMMARY_TABLES, words_table, regions_table, cells_table)


def export(ws: Workspace, kind: Format, folder: Path, types: Collection[str] = (), unconfirmed: bool = False) -> str:
    """Write the export and say what it holds. `types` and `unconfirmed` choose documents for PDF and Markdown."""
    if types and kind not in ("pdf", "markdown"):
        raise UnbinderError("only PDF and Markdown exports can be limited to types; the others hold every page")
    check_settings(ws.settings.layex)
    if kind == "csv":
        _spare_label_sheets(folder)
    chosen, held_back = choose_documents(ws, types, unconfirmed)
    folder.mkdir(parents=True, exist_ok=True)
    match kind:
        case "csv" | "parquet":
            for table in ALL_TABLES:
                (write_table_csv if kind == "csv" else write_table_parquet)(table(ws), folder)
            return f"{len(ALL_TABLES)} tables"
        case "json":
            for table in SUMMARY_TABLES:
                write_table_json(table(ws), folder)
            _write_documents(ws, chosen, folder / "documents", "json", lambda document: document_json(ws, document))
        case "markdown":
            _write_documents(ws, chosen, folder, "md", lambda document: _markdown(ws, document))
        case "pdf":
            _write_documents(ws, chosen, folder, "pdf", lambda document: _pdf(ws, document))
        case "hocr":
            return f"{_write_hocr(ws, folder)} files"
    withheld = f" ({held_back} more are held back until a person confirms each page's type)" if held_back else ""
    return f"{len(chosen)} documents{withheld}"


def _spare_label_sheets(folder: Path) -> None:
    """Sheets of labels go by the names of three of the tables, whose headers have a column that theirs lack."""
    for name, column in (("pages", b"nearest_type"), ("regions", b"kind"), ("codes", b"source")):
        if (path := folder / f"{name}.csv").is_file():
            with path.open("rb") as file:
                if column not in file.readline():
                    raise UnbinderError(f"{path} is not from an earlier export and would be lost; give another --to")


def choose_documents(ws: Workspace, types: Collection[str], unconfirmed: bool) -> tuple[list[Document], int]:
    """The documents to publish, and how many were held back.

    Choosing types is how people keep sensitive ones out of a release, so a model's word is not enough: one page
    of another type, misfiled into a chosen document, would be a leak.
    """
    if not types:
        return list(ws.documents()), 0
    known = ws.pages.documents_by_type()
    types = set(map(Spellings(known), types))
    if missing := sorted(set(types) - set(known)):
        raise UnbinderError(f"no document has the type {missing[0]!r}; the types are {', '.join(known) or 'none yet'}")
    labels = ws.labels.pages()
    typed = [document for document in ws.documents() if document.type in types]

    def allowed(document: Document) -> bool:
        said = (labels[page].page_type if page in labels else None for page in document.pages)
        return all(kind in types or (unconfirmed and kind is None) for kind in said)

    chosen = list(filter(allowed, typed))
    return chosen, len(typed) - len(chosen)


def _write_documents(
    ws: Workspace, documents: Iterable[Document], folder: Path, suffix: str, content: Callable[[Document], bytes]
) -> None:
    folder.mkdir(exist_ok=True)
    named = {folder / f"{_stem(document)}.{suffix}": document for document in documents}
    # A document left from an earlier export would be counted twice, or published after it was withdrawn.
    for earlier in folder.glob(f"*.{suffix}"):
        if earlier not in named and re.fullmatch(r"[\w-]*--[0-9a-f]{16}", earlier.stem):
            spare_original(ws, earlier)
            earlier.unlink()
    for target, document in named.items():
        with copy_of_pages(ws, target) if suffix == "pdf" else whole_or_absent(target) as path:
            path.write_bytes(content(document))


def _stem(document: Document) -> str:
    return re.sub(r"[^\w-]+", "_", document.type)[:60].lstrip("-") + f"--{document.docid}"


def _markdown(ws: Workspace, document: Document) -> bytes:
    from unbinder.layout.markdown import page_markdown

    def text(page: PageId) -> str:
        parsed = ws.parsed(page)
        if not parsed or parsed.reading.status == "failed":
            return f"*[Page {page.number} could not be read.]*"
        return page_markdown(parsed)

    return "\n\n---\n\n".join(map(text, document.pages)).encode()


def _pdf(ws: Workspace, document: Document) -> bytes:
    from unbinder.workspace.export.pdf import pages_pdf

    return pages_pdf(ws, document.pages)


def _write_hocr(ws: Workspace, folder: Path) -> int:
    from unbinder.reading.hocr import HOCR_FOOT, HOCR_HEAD, page_to_hocr

    originals = {Path(path).resolve() for file in ws.files for path in (file.path, file.hocr_path) if path}
    written: set[Path] = set()
    for file in ws.files.with_pages():
        target = (folder / file.name).with_suffix(".hocr").resolve()
        if target in written or target in originals:
            target = target.with_suffix(f".{file.fileid}.hocr")
        written.add(target)
        with copy_of_pages(ws, target) as path, path.open("w", encoding="utf-8") as out:
            out.write(HOCR_HEAD)
            out.writelines(page_to_hocr(page, file.name) for page in filter(None, map(ws.parsed, file.page_ids)))
            out.write(HOCR_FOOT)
    return len(written)
