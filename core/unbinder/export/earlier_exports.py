"""What earlier exports left in a folder: withdrawn text must go, and people's work must stay."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.export.record_tables import KIND_PREFIX
from unbinder.pipeline.withdrawal import lost_files
from unbinder.reading.input_files import hash_file
from unbinder.records.documents import Document
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import refuse_to_replace_original, written_hashes

DOCUMENT_FILE = re.compile(r"(.*--([0-9a-f]{16}))\.(md|pdf|json)")
TABLE_SUFFIXES = ("csv", "parquet", "json")
LISTED = 3
NOT_IN_LABEL_SHEETS = {
    "pages": b"nearest_type",
    "regions": b"kind",
    "codes": b"source",
    "redactions": b"style",
    "people": b"received",
}
"""For each table that shares its name with a label sheet, a column that only the table has."""


def check_results_are_whole(ws: Workspace) -> None:
    """Raise UnbinderError if files are missing from the results: an export would take them for withdrawn ones."""
    if lost := lost_files(ws):
        paths = ", ".join(file.path for file in lost[:LISTED]) + (" and more" if lost[LISTED:] else "")
        raise UnbinderError(
            f"the results for {len(lost):,} files are missing ({paths}). "
            "`unbinder run` with their paths rebuilds them, and `unbinder forget` gives them up. Nothing was exported"
        )
    if not (ws.history.withdrawals() or any(ws.files) or ws.history.files("forgotten")):
        raise UnbinderError(f"{ws.root} holds no files; add some with `unbinder run`. Nothing was exported")


def check_no_label_sheet_is_replaced(folder: Path) -> None:
    """Raise UnbinderError if a CSV export would replace a label sheet that has a table's name."""
    for name, column in NOT_IN_LABEL_SHEETS.items():
        if (path := folder / f"{name}.csv").is_file():
            with path.open("rb") as file:
                if column not in file.readline():
                    raise UnbinderError(f"{path} is not from an earlier export and would be lost; give another --to")


def remove_earlier_kind_tables(ws: Workspace, folder: Path, suffix: str) -> None:
    """Delete the wide tables of records in this format, whose kinds may have gone, and any from before a withdrawal."""
    withdrawn_at = max(ws.history.withdrawals().values(), default=0)
    found = (path for path in folder.glob(f"{KIND_PREFIX}*") if path.is_file())
    paths = [path for path in found if path.suffix == f".{suffix}" or path.stat().st_mtime <= withdrawn_at]
    written = written_hashes(ws) if paths else set()
    for path in paths:
        if hash_file(path).sha256 in written:
            path.unlink()


def remove_earlier_files(
    ws: Workspace, folder: Path, tables: Collection[str], suffix: str, stem_of: Callable[[Document], str | None]
) -> int:
    """Delete the files that are out of date or may hold withdrawn text. Returns how many went.

    `stem_of` names the documents that are about to be written with `suffix`.
    """
    withdrawals = ws.history.withdrawals()
    stale = [
        path
        for place in (folder, folder / "documents")
        for path in _stale_documents(ws, place, withdrawals, suffix, stem_of)
    ]
    if latest := max(withdrawals.values(), default=0):
        stale += [*_stale_tables(ws, folder, tables, latest), *_stale_hocr(ws, folder, latest)]
    for path in stale:
        refuse_to_replace_original(ws, path)
    for path in stale:
        path.unlink()
    return len(stale)


def _stale_documents(
    ws: Workspace,
    folder: Path,
    withdrawals: Mapping[str, float],
    suffix: str,
    stem_of: Callable[[Document], str | None],
) -> Iterator[Path]:
    """The files of documents that are gone, will have another name, or predate a withdrawal from their file."""
    if not folder.is_dir():
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if named := DOCUMENT_FILE.fullmatch(entry.name):
                document = ws.pages.document(named[2])
                if (
                    not document
                    or (named[3] == suffix and stem_of(document) != named[1])
                    or entry.stat().st_mtime <= max(withdrawals.get(page.fileid, 0) for page in document.pages)
                ):
                    yield Path(entry.path)


def _stale_tables(ws: Workspace, folder: Path, names: Collection[str], withdrawn_at: float) -> Iterator[Path]:
    """The tables from before a withdrawal. A format's are written together, so `files` dates them all."""
    for suffix in TABLE_SUFFIXES:
        if (index := folder / f"files.{suffix}").is_file() and index.stat().st_mtime <= withdrawn_at:
            paths = [path for name in names if (path := folder / f"{name}.{suffix}").is_file()]
            if suffix == "csv":
                check_edits_are_imported(ws, folder, names)
            yield from paths


def check_edits_are_imported(ws: Workspace, folder: Path, tables: Collection[str]) -> None:
    """Raise UnbinderError if an exported CSV table holds someone's edits that have not been imported."""
    index = folder / "files.csv"
    untouched = written_hashes(ws)
    if not index.is_file() or hash_file(index).sha256 not in untouched:
        return
    # `files` is written first, so any table that is older was left by another export.
    for path in filter(Path.is_file, (folder / f"{name}.csv" for name in tables)):
        if path.stat().st_mtime >= index.stat().st_mtime and hash_file(path).sha256 not in untouched:
            raise UnbinderError(
                f"{path} would be lost, and someone has edited it. Store its corrections with "
                "`unbinder labels import`, or move it out of the folder"
            )


def _stale_hocr(ws: Workspace, folder: Path, withdrawn_at: float) -> Iterator[Path]:
    """The hOCR exports from before a withdrawal, of any file, since a successor takes its predecessor's name."""
    written = written_hashes(ws)
    return (p for p in folder.rglob("*.hocr") if p.stat().st_mtime <= withdrawn_at and hash_file(p).sha256 in written)
