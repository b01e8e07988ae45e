"""What each export format writes."""

from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

from unbinder.errors import UnbinderError
from unbinder.export.code_table import codes_table
from unbinder.export.collection_tables import files_table, pages_table
from unbinder.export.copies import disclosures_table
from unbinder.export.covered_table import covered_table
from unbinder.export.declined_table import declined_table
from unbinder.export.document_files import Selection, document_markdown, select_documents, write_documents
from unbinder.export.document_json import document_json
from unbinder.export.document_names import BY_TYPE
from unbinder.export.document_tables import documents_table, evidence_table, fields_table
from unbinder.export.earlier_exports import (
    check_edits_are_imported,
    check_no_label_sheet_is_replaced,
    check_results_are_whole,
    remove_earlier_files,
    remove_earlier_kind_tables,
)
from unbinder.export.exported_cells import recording_cells
from unbinder.export.gaps import gaps_table
from unbinder.export.message_tables import email_tables
from unbinder.export.page_tables import cells_table, regions_table, words_table
from unbinder.export.record_tables import RECORD_TABLES, write_kind_tables
from unbinder.export.redactions_table import redactions_table
from unbinder.export.spreadsheets import remove_withdrawn_spreadsheets, write_spreadsheets
from unbinder.export.table import ExportTable, write_table_csv, write_table_json, write_table_parquet
from unbinder.layex.tidy import check_settings
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output

Format = Literal["csv", "parquet", "json", "markdown", "hocr", "pdf"]

DOCUMENT_SUFFIXES = {"json": "json", "markdown": "md", "pdf": "pdf"}
SUMMARY_TABLES = (
    files_table,
    pages_table,
    documents_table,
    fields_table,
    codes_table,
    evidence_table,
    covered_table,
    redactions_table,
    disclosures_table,
    gaps_table,
    *RECORD_TABLES,
)
ALL_TABLES = (*SUMMARY_TABLES, words_table, regions_table, cells_table, declined_table)


def export(
    ws: Workspace,
    kind: Format,
    folder: Path,
    types: Collection[str] = (),
    unconfirmed: bool = False,
    name: str = BY_TYPE,
) -> str:
    """Write the export and say what it holds.

    `types` and `unconfirmed` choose documents for PDF and Markdown. `name` is the template for each document's file.
    """
    if name != BY_TYPE and kind not in DOCUMENT_SUFFIXES:
        raise UnbinderError("--name is for the exports with a file for each document: PDF, Markdown and JSON")
    if types and kind not in ("pdf", "markdown"):
        raise UnbinderError("only PDF and Markdown exports can be limited to types; the others hold every page")
    check_settings(ws.settings.layex)
    selection = select_documents(ws, name, types, unconfirmed)
    tables = [table.name for table in _tables(ws, ALL_TABLES)]
    if kind == "csv":
        check_no_label_sheet_is_replaced(folder)
        check_edits_are_imported(ws, folder, tables)
    check_results_are_whole(ws)
    folder.mkdir(parents=True, exist_ok=True)
    remove_withdrawn_spreadsheets(ws, folder)
    remove_earlier_kind_tables(ws, folder, kind)
    removed = remove_earlier_files(ws, folder, tables, DOCUMENT_SUFFIXES.get(kind, ""), selection.stem)
    written = _write(ws, kind, folder, selection)
    return f"{written} (in place of {removed:,} files that were out of date)" if removed else written


def _tables(ws: Workspace, makers: Iterable[Callable[[Workspace], ExportTable]]) -> list[ExportTable]:
    return [*(make(ws) for make in makers), *email_tables(ws)]


def _write(ws: Workspace, kind: Format, folder: Path, selection: Selection) -> str:
    match kind:
        case "csv" | "parquet":
            write = partial(write_table_csv, note=partial(record_output, ws)) if kind == "csv" else write_table_parquet
            tables = _tables(ws, ALL_TABLES)
            for table in tables:
                write(recording_cells(ws, table), folder)
            kinds = write_kind_tables(ws, folder, kind)
            return f"{len(tables) + kinds} tables{write_spreadsheets(ws, folder)}"
        case "json":
            for table in _tables(ws, SUMMARY_TABLES):
                write_table_json(table, folder)
            write_kind_tables(ws, folder, kind)
            return write_documents(ws, selection, folder / "documents", "json", lambda each: [document_json(ws, each)])
        case "markdown":
            return write_documents(ws, selection, folder, "md", partial(document_markdown, ws))
        case "pdf":
            from unbinder.export.pdf import PdfWriter

            with closing(PdfWriter(ws)) as writer:
                return write_documents(ws, selection, folder, "pdf", lambda document: [writer.pdf(document.pages)])
        case "hocr":
            from unbinder.export.hocr_files import write_hocr

            return f"{write_hocr(ws, folder)} files"
