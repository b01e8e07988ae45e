"""Adding files to a workspace: new ones, duplicates, and known ones that have moved or changed."""

import os
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbinder.config.reading import OcrMode
from unbinder.errors import UnbinderError
from unbinder.execution.workers import Executor, WorkerFailure
from unbinder.pipeline.members import Unpacker
from unbinder.pipeline.withdrawal import withdraw, withdraw_orphans
from unbinder.progress import Progress
from unbinder.reading.containers import ARCHIVES
from unbinder.reading.input_files import (
    CHANGED_WHILE_READ,
    ChangeDetector,
    FileProbe,
    Hashes,
    InputFile,
    find_files,
    hash_file,
    probe_file,
)
from unbinder.reading.source import OTHER_KIND, SUFFIXES
from unbinder.records.documents import IndexedFile
from unbinder.spreadsheets.suffixes import SPREADSHEET_SUFFIXES
from unbinder.workspace import Workspace
from unbinder.workspace.history import KnownFile
from unbinder.workspace.outputs import written_hashes

FORGOTTEN = "it was forgotten; `unbinder forget --undo` takes that back"
OUTPUT = "an export or sample that unbinder wrote, whose pages would be counted twice"
SPOILT = "{fault}. The pages of {name}, which was whole here, are kept; `unbinder forget` them to read this instead"
TRIES = 3


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a run is given to add."""

    paths: Sequence[Path] = ()
    hocr: Sequence[Path] = ()
    """Folders of hOCR for the inputs with the same file stem."""
    ocr: OcrMode | None = None
    batch: str | None = None
    members: bool = True
    """Whether to unpack the files inside others."""


def ingest(ws: Workspace, inputs: Inputs, executor: Executor, progress: Progress) -> None:
    """List the inputs and the files inside them, and withdraw the files that they replace."""
    found, hocr = _find(ws, inputs)
    written, forgotten = written_hashes(ws, found), ws.history.files("forgotten")
    unpacker, named = Unpacker(ws, executor), list[IndexedFile]()
    while found:
        hashes, contents = _examine(ws, found, executor, progress)
        hashes |= {path: unpacker.faults[path] for path in found.keys() & unpacker.faults}
        index = _Index(ws, contents, written, forgotten)
        with ws.transaction():
            index.drop_vanished({path.name for path in found})
            index.withdraw_changed(hashes, progress)
            added = [
                index.add(replace(each, batch=inputs.batch or each.batch), hashes[at]) for at, each in found.items()
            ]
        named += added
        found = unpacker.members_of(added) if inputs.members else {}
    unpacker.finish()
    if skipped := [file.name for file in named if file.status == "skipped"]:
        progress.note(
            f"Files skipped: {len(skipped):,}, such as {skipped[0]}. The files table gives each one's reason."
        )
    with ws.transaction():
        if inputs.paths:
            withdraw_orphans(ws, replaced=True)
        if inputs.paths or inputs.ocr or inputs.hocr:
            fileids = {file.fileid for file in (named if inputs.paths else ws.files) if _holds_pages(file)}
            for file in map(ws.files.get, sorted(fileids)):
                ws.files.update(_with_hocr(replace(file, ocr=inputs.ocr or ""), hocr))
    if new := ws.files.names().keys() - ws.history.fileids("present"):
        ws.history.record(map(ws.files.get, new), "present")


def _holds_pages(file: IndexedFile) -> bool:
    return file.pages > 0 and file.status != "replaced"


def _find(ws: Workspace, inputs: Inputs) -> tuple[dict[Path, InputFile], dict[str, list[Path]]]:
    if any(path.resolve() == ws.root for path in inputs.paths):
        raise UnbinderError(f"{ws.root} is given as both input and workspace; give the workspace a folder of its own")
    found = {each.path: each for path in inputs.paths for each in find_files(path, leave_out=ws.root)}
    hocr = _hocr_by_stem(inputs.hocr)
    # hOCR that supplies another input's words is not a second copy of those pages.
    stems = {path.stem.casefold() for path in found if path.suffix.lower() in SUFFIXES - {".hocr"}}
    for path in (path for stem in stems for path in hocr.get(stem, ())):
        found.pop(path, None)
    return found, hocr


def _examine(
    ws: Workspace, paths: Collection[Path], executor: Executor, progress: Progress
) -> tuple[dict[Path, Hashes | str], dict[Path, FileProbe]]:
    """Each path's hashes, or why it has none, and what is inside those that are new."""
    progress.start("Indexing files", len(paths))
    hashes: dict[Path, Hashes | str] = {}
    watches = {}
    for path in paths:
        watches[path] = ChangeDetector(path)
        hashes[path] = _hashes_or_fault(path)
        progress.advance()
    unopened = [
        path
        for path, hashed in hashes.items()
        if isinstance(hashed, Hashes)
        and path.suffix.lower() in SUFFIXES
        and not any(map(_holds_pages, ws.files.copies(hashed.fileid)))
    ]
    contents = dict(probe_files(executor, unopened))
    # A count of pages that belongs to other content than the hash would stay with that hash for good.
    hashes |= {
        path: f"{CHANGED_WHILE_READ}; run again once it lies still" for path in unopened if watches[path].changed()
    }
    return hashes, contents


def probe_files(executor: Executor, paths: Sequence[Path]) -> Iterator[tuple[Path, FileProbe]]:
    """What is inside each file. A worker can die through no fault of its file, which is then opened again."""
    for tries_left in reversed(range(TRIES)):
        tried, paths = paths, []
        for path, result in executor.map(probe_file, tried):
            if not isinstance(result, WorkerFailure):
                yield path, result
            elif tries_left and not result.timed_out:
                paths.append(path)
            else:
                yield path, FileProbe(fault=f"opening it failed: {result.reason}")


def _hashes_or_fault(path: Path) -> Hashes | str:
    try:
        if path.is_dir():
            return "the folder cannot be listed; check its permissions"
        return hash_file(path) if path.is_file() else "not a regular file, or a link to one that is gone"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


@dataclass(frozen=True, slots=True)
class _Index:
    """Brings the list of files into line with what was found on disk."""

    ws: Workspace
    contents: Mapping[Path, FileProbe]
    written: Container[str]
    forgotten: Sequence[KnownFile]

    def drop_vanished(self, names: Container[str]) -> None:
        """Take off the list the files of these names that went before they could be hashed."""
        for unhashed in self.ws.files.copies(""):
            if Path(unhashed.path).name in names and not os.path.lexists(unhashed.path):
                self.ws.files.remove(unhashed)

    def withdraw_changed(self, hashes: Mapping[Path, Hashes | str], progress: Progress) -> None:
        """Withdraw each file whose path now holds other content, unless it has merely moved or been damaged."""
        seen = {hashed.sha256 for hashed in hashes.values() if isinstance(hashed, Hashes)}
        for path, hashed in hashes.items():
            if isinstance(hashed, str):
                continue
            for earlier in self.ws.files.at(Path(_printable(str(path)))):
                if earlier.sha256 == hashed.sha256 or earlier.status == "replaced":
                    continue
                if earlier.status != "ok":
                    withdraw(self.ws, earlier)
                elif earlier.sha256 not in seen and not self._fault(path):
                    withdraw(self.ws, earlier, replaced=True)
                    progress.note(self._told_of(earlier))

    def _told_of(self, replaced: IndexedFile) -> str:
        if copy := next((each for each in self.ws.files.copies(replaced.fileid) if each.has_pages), None):
            return f"{replaced.name} has changed, but its earlier pages stay, as {copy.name} is a copy of them."
        return f"{replaced.name} has been replaced. Its {replaced.pages:,} earlier pages are withdrawn; export again."

    def _fault(self, path: Path) -> str:
        return self.contents[path].fault if path in self.contents else ""

    def add(self, found: InputFile, hashed: Hashes | str) -> IndexedFile:
        files = self.ws.files
        name, path, batch = (_printable(str(text)) for text in (found.name, found.path, found.batch))
        file = IndexedFile(name, path, "", "", "", 0, 0, "failed", batch=batch)
        file = replace(file, parent=found.parent, parent_id=found.parent_id)
        if path != str(found.path):
            hashed = "its path is not valid UTF-8; rename it"
        known = [each for each in files.at(Path(path)) if each.status != "replaced"]
        if isinstance(hashed, str):
            return known[0] if known else files.add(replace(file, reason=hashed))
        file = replace(file, fileid=hashed.fileid, sha1=hashed.sha1, sha256=hashed.sha256, bytes=hashed.bytes)
        forgotten = self._is_forgotten(file)
        for same in (each for each in known if each.sha256 == file.sha256):
            if (same.pages or same.status in ("unpacked", "table")) and not forgotten:
                return (
                    same if same.parent_id == file.parent_id else files.update(replace(same, parent_id=file.parent_id))
                )
            withdraw(self.ws, same)
        if forgotten:
            return files.add(replace(file, status="skipped", reason=FORGOTTEN))
        # What is left of a file that was cut short after it was added would be counted twice.
        if (whole := [each for each in known if each.status == "ok"]) and (fault := self._fault(found.path)):
            return files.add(replace(file, reason=SPOILT.format(fault=fault, name=whole[0].name)))
        return self._known_elsewhere(file) or files.add(self._opened(file))

    def _is_forgotten(self, file: IndexedFile) -> bool:
        """Whether this path was forgotten, or another copy was and none remains."""
        paths = [each.path for each in self.forgotten if each.fileid == file.fileid]
        return file.path in paths or (
            bool(paths) and not any(each.has_pages for each in self.ws.files.copies(file.fileid))
        )

    def _known_elsewhere(self, file: IndexedFile) -> IndexedFile | None:
        files, path = self.ws.files, Path(file.path)
        for copy in files.copies(file.fileid):
            # A file that comes back, or a skipped or failed one that has moved, must not be listed twice.
            moved = not copy.pages and Path(copy.path).name == path.name and not Path(copy.path).exists()
            if moved or copy.status == "replaced":
                files.remove(copy)
        copies = [copy for copy in files.copies(file.fileid) if copy.pages]
        if not copies or path.suffix.lower() not in SUFFIXES:
            return None
        if any(copy.sha256 != file.sha256 for copy in copies):
            raise UnbinderError(f"{path} and {copies[0].path} differ but share an id; use separate workspaces")
        for copy in copies:
            if files.locate(copy) in (None, path.resolve()):
                return files.update(replace(copy, path=file.path, parent=file.parent, parent_id=file.parent_id))
        first = files.get(file.fileid)
        return files.add(replace(file, pages=first.pages, status="duplicate", reason=f"a copy of {first.name}"))

    def _opened(self, file: IndexedFile) -> IndexedFile:
        path = Path(file.path)
        if file.sha256 in self.written:
            return replace(file, status="skipped", reason=OUTPUT)
        if path.suffix.lower() in ARCHIVES:
            return replace(file, status="unpacked")
        if path.suffix.lower() in SPREADSHEET_SUFFIXES:
            return replace(file, status="table")
        if path.suffix.lower() not in SUFFIXES:
            return replace(file, status="skipped", reason=OTHER_KIND)
        inside = self.contents.get(path) or probe_file(path)
        fault = inside.fault or ("" if inside.pages else "it has no pages")
        return replace(
            file, pages=inside.pages, attachments=inside.attachments, reason=fault, status="failed" if fault else "ok"
        )


def _printable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def _hocr_by_stem(folders: Iterable[Path]) -> dict[str, list[Path]]:
    by_stem: dict[str, list[Path]] = {}
    for folder in folders:
        paths = [each.path for each in find_files(folder) if each.path.suffix.lower() == ".hocr"]
        if not paths:
            raise UnbinderError(f"{folder} holds no .hocr files")
        for path in paths:
            by_stem.setdefault(path.stem.casefold(), []).append(path)
    return by_stem


def _with_hocr(file: IndexedFile, by_stem: dict[str, list[Path]]) -> IndexedFile:
    path = Path(file.path)
    candidates = sorted(set(by_stem.get(path.stem.casefold(), ()))) if path.suffix.lower() != ".hocr" else []
    if len(candidates) > 1:
        same_folder = [each for each in candidates if each.parent.name == path.parent.name]
        if len(same_folder) != 1:
            raise UnbinderError(f"{file.name} could take its words from {candidates[0]} or {candidates[1]}; keep one")
        candidates = same_folder
    if not candidates:
        return file
    inside = probe_file(candidates[0])
    if inside.fault or inside.pages != file.pages:
        fault = inside.fault or f"it has {inside.pages} pages and {file.name} has {file.pages}"
        raise UnbinderError(f"{candidates[0]} cannot supply words: {fault}")
    return replace(file, hocr_path=str(candidates[0]), hocr_sha256=hash_file(candidates[0]).sha256)
