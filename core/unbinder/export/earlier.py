"""Clearing a folder of what earlier exports left there, where that would publish something since withdrawn."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.pipeline.withdrawal import lost_files
from unbinder.reading.index import hash_file
from unbinder.records.documents import Document
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import refuse_to_replace_original, written_hashes

DOCUMENT_FILE = re.compile(r"(.*--([0-9a-f]{16}))\.(md|pdf|json)")
TABLE_SUFFIXES = ("csv", "parquet", "json")
LISTED = 3


def check_results_are_whole(ws: Workspace) -> None:
    """An export from results that were deleted would take the missing documents for withdrawn ones."""
    if lost := lost_files(ws):
        paths = ", ".join(file.path for file in lost[:LISTED]) + (" and more" if lost[LISTED:] else "")
        raise UnbinderError(
            f"the results for {len(lost):,} files are missing ({paths}). "
            "`unbinder run` with their paths rebuilds them, and `unbinder forget` gives them up. Nothing was exported"
        )
    if not (ws.history.withdrawals() or any(ws.files) or ws.history.files("forgotten")):
        raise UnbinderError(f"{ws.root} holds no files; add some with `unbinder run`. Nothing was exported")


def remove_earlier_files(
    ws: Workspace, folder: Path, tables: Collection[str], suffix: str, stem_of: Callable[[Document], str | None]
) -> int:
    """`stem_of` names the documents that are about to be written with `suffix`. Returns how many files went."""
    withdrawals = ws.history.withdrawals()
    stale = [
        path for place in (folder, folder / "documents") for path in _documents(ws, place, withdrawals, suffix, stem_of)
    ]
    if latest := max(withdrawals.values(), default=0):
        stale += [*_tables(ws, folder, tables, latest), *_hocr(ws, folder, latest)]
    for path in stale:
        refuse_to_replace_original(ws, path)
    for path in stale:
        path.unlink()
    return len(stale)


def _documents(
    ws: Workspace,
    folder: Path,
    withdrawals: Mapping[str, float],
    suffix: str,
    stem_of: Callable[[Document], str | None],
) -> Iterator[Path]:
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


def _tables(ws: Workspace, folder: Path, names: Collection[str], withdrawn_at: float) -> Iterator[Path]:
    """A format's tables are written together, so the `files` table dates them all."""
    for suffix in TABLE_SUFFIXES:
        if (index := folder / f"files.{suffix}").is_file() and index.stat().st_mtime <= withdrawn_at:
            paths = [path for name in names if (path := folder / f"{name}.{suffix}").is_file()]
            if suffix == "csv":
                spare_edited(ws, folder, names)
            yield from paths


def spare_edited(ws: Workspace, folder: Path, tables: Collection[str]) -> None:
    """Stop at a CSV table from this workspace that holds someone's edits, unless those have been imported."""
    if (index := folder / "files.csv").is_file() and hash_file(index).sha256 in (untouched := written_hashes(ws)):
        # `files` is written first, so any table that is older was left by another export.
        for path in filter(Path.is_file, (folder / f"{name}.csv" for name in tables)):
            if path.stat().st_mtime >= index.stat().st_mtime and hash_file(path).sha256 not in untouched:
                raise UnbinderError(
                    f"{path} would be lost, and someone has edited it. Store its corrections with "
                    "`unbinder labels import`, or move it out of the folder"
                )


def _hocr(ws: Workspace, folder: Path, withdrawn_at: float) -> Iterator[Path]:
    """All that are older, since a successor's takes the name of the one for the file that it replaced."""
    ours = written_hashes(ws)
    return (p for p in folder.rglob("*.hocr") if p.stat().st_mtime <= withdrawn_at and hash_file(p).sha256 in ours)
