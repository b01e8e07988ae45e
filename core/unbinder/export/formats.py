"""What each export format writes."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from unbinder.errors import UnbinderError
from unbinder.export.code_table import codes_table
from unbinder.export.collection_tables import files_table, pages_table
from unbinder.export.copies import disclosures_table
from unbinder.export.covered_table import covered_table
from unbinder.export.declined_table import declined_table
from unbinder.export.document_json import document_json
from unbinder.export.document_tables import documents_table, evidence_table, fields_table
from unbinder.export.earlier import check_results_are_whole, remove_earlier_files, spare_edited
from unbinder.export.exported_cells import remembered
from unbinder.export.file_names import BY_TYPE, FileNamer
from unbinder.export.gaps import gaps_table
from unbinder.export.message_tables import email_tables
from unbinder.export.page_tables import cells_table, regions_table, words_table
from unbinder.export.record_tables import RECORD_TABLES, earlier_kind_tables, write_kind_tables
from unbinder.export.redactions_table import redactions_table
from unbinder.export.spreadsheets import remove_withdrawn_spreadsheets, write_spreadsheets
from unbinder.export.table import (
    ExportTable,
    write_table_csv,
    write_table_json,
    write_table_parquet,
)
from unbinder.layex.tidy import check_settings
from unbinder.pipeline.stored_records import as_printed
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import PageLabel
from unbinder.spelling import Spellings
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import output_file, record_output
from unbinder.writing import whole_or_absent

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


@dataclass(frozen=True, slots=True)
class Choice:
    """The documents to publish; all of them when there are no types.

    Choosing types is how people keep sensitive ones out of a release, so a model's word is not enough: one page
    of another type, misfiled into a chosen document, would be a leak.
    """

    name: Callable[[Document], str]
    types: frozenset[str] = frozenset()
    labels: Mapping[PageId, PageLabel] = field(default_factory=dict)
    unconfirmed: bool = False

    def wants(self, document: Document) -> bool:
        return not self.types or document.type in self.types

    def allows(self, document: Document) -> bool:
        said = (self.labels[page].page_type if page in self.labels else None for page in document.pages)
        return not self.types or all(kind in self.types or (self.unconfirmed and kind is None) for kind in said)

    def stem(self, document: Document) -> str | None:
        """None for a document that is not to be written."""
        return self.name(document) if self.wants(document) and self.allows(document) else None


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
    if kind == "csv":
        _spare_label_sheets(folder)
    choice = _choice(ws, FileNamer(ws, name), types, unconfirmed)
    check_results_are_whole(ws)
    names = [table.name for table in _tables(ws, ALL_TABLES)]
    if kind == "csv":
        spare_edited(ws, folder, names)
    folder.mkdir(parents=True, exist_ok=True)
    remove_withdrawn_spreadsheets(ws, folder)
    for path in earlier_kind_tables(ws, folder, kind):
        path.unlink()
    removed = remove_earlier_files(ws, folder, names, DOCUMENT_SUFFIXES.get(kind, ""), choice.stem)
    return _write(ws, kind, folder, choice) + (
        f" (in place of {removed:,} files that were out of date)" * bool(removed)
    )


def _tables(ws: Workspace, makers: Iterable[Callable[[Workspace], ExportTable]]) -> list[ExportTable]:
    return [*(make(ws) for make in makers), *email_tables(ws)]


def _write(ws: Workspace, kind: Format, folder: Path, choice: Choice) -> str:
    match kind:
        case "csv" | "parquet":
            write = partial(write_table_csv, note=partial(record_output, ws)) if kind == "csv" else write_table_parquet
            for table in (tables := _tables(ws, ALL_TABLES)):
                write(remembered(ws, table), folder)
            kinds = write_kind_tables(ws, folder, kind)
            return f"{len(tables) + kinds} tables{write_spreadsheets(ws, folder)}"
        case "json":
            for table in _tables(ws, SUMMARY_TABLES):
                write_table_json(table, folder)
            write_kind_tables(ws, folder, kind)
            return _write_documents(ws, choice, folder / "documents", "json", lambda each: [document_json(ws, each)])
        case "markdown":
            return _write_documents(ws, choice, folder, "md", lambda document: _markdown(ws, document))
        case "pdf":
            from unbinder.export.pdf import Printer

            with closing(Printer(ws)) as printer:
                return _write_documents(ws, choice, folder, "pdf", lambda document: [printer.pdf(document.pages)])
        case "hocr":
            return f"{_write_hocr(ws, folder)} files"


def _spare_label_sheets(folder: Path) -> None:
    """Sheets of labels go by the names of five of the tables, whose headers have a column that theirs lack."""
    for name, column in {
        "pages": b"nearest_type",
        "regions": b"kind",
        "codes": b"source",
        "redactions": b"style",
        "people": b"received",
    }.items():
        if (path := folder / f"{name}.csv").is_file():
            with path.open("rb") as file:
                if column not in file.readline():
                    raise UnbinderError(f"{path} is not from an earlier export and would be lost; give another --to")


def _choice(ws: Workspace, name: FileNamer, types: Collection[str], unconfirmed: bool) -> Choice:
    if not types:
        return Choice(name)
    known = ws.pages.documents_by_type()
    chosen = frozenset(map(Spellings(known), types))
    if missing := sorted(chosen - set(known)):
        raise UnbinderError(f"no document has the type {missing[0]!r}; the types are {', '.join(known) or 'none yet'}")
    return Choice(name, chosen, ws.labels.pages(), unconfirmed)


def _write_documents(
    ws: Workspace, choice: Choice, folder: Path, suffix: str, content: Callable[[Document], Iterable[bytes]]
) -> str:
    folder.mkdir(exist_ok=True)
    written = held_back = 0
    for document in filter(choice.wants, ws.documents()):
        if not choice.allows(document):
            held_back += 1
            continue
        target = folder / f"{choice.name(document)}.{suffix}"
        with output_file(ws, target) if suffix == "pdf" else whole_or_absent(target) as path, path.open("wb") as out:
            out.writelines(content(document))
        written += 1
    withheld = f" ({held_back} more are held back until a person confirms each page's type)" if held_back else ""
    return f"{written} documents{withheld}"


def _markdown(ws: Workspace, document: Document) -> Iterator[bytes]:
    from unbinder.export.markdown import page_markdown

    def text(page: PageId) -> str:
        parsed = ws.parsed(page)
        if not parsed or parsed.reading.status == "failed":
            return f"*[Page {page.number} could not be read.]*"
        return page_markdown(as_printed(ws, parsed))

    return (("\n\n---\n\n" * bool(at) + text(page)).encode() for at, page in enumerate(document.pages))


def _write_hocr(ws: Workspace, folder: Path) -> int:
    from unbinder.reading.hocr import HOCR_FOOT, HOCR_HEAD, page_to_hocr

    paths = (path for file in ws.files for path in (file.path, file.hocr_path))
    taken, count = {os.path.realpath(path) for path in paths if path}, 0
    for file in ws.files.with_pages():
        target = (folder / file.name).with_suffix(".hocr").resolve()
        if str(target) in taken:
            target = target.with_suffix(f".{file.fileid}.hocr")
        taken.add(str(target))
        count += 1
        with output_file(ws, target) as path, path.open("w", encoding="utf-8") as out:
            out.write(HOCR_HEAD)
            out.writelines(page_to_hocr(page, file.name) for page in filter(None, map(ws.parsed, file.page_ids)))
            out.write(HOCR_FOOT)
    return count
