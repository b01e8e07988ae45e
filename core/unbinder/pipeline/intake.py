"""Adding files to a workspace: new ones, duplicates, and known ones that have moved or changed."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbinder.config.reading import OcrMode
from unbinder.errors import UnbinderError
from unbinder.execution.workers import Engine, WorkerFailure
from unbinder.progress import Progress
from unbinder.reading.index import DISTURBED, Contents, Found, Hashes, Watch, find_files, hash_file, probe_file
from unbinder.reading.source import SUFFIXES
from unbinder.records.documents import IndexedFile
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import written_hashes

REPLACED = "the file at this path has changed; these are its earlier pages, which `unbinder forget` removes"
OUTPUT = "an export or sample that unbinder wrote, whose pages would be counted twice"
SPOILT = "{fault}. The pages of {name}, which was whole here, are kept; `unbinder forget` them to read this instead"
TRIES = 3


@dataclass(frozen=True, slots=True)
class Inputs:
    paths: Sequence[Path] = ()
    hocr: Sequence[Path] = ()
    """Folders of hOCR for the inputs with the same file stem."""
    ocr: OcrMode | None = None
    batch: str | None = None


def ingest(ws: Workspace, inputs: Inputs, engine: Engine, progress: Progress) -> None:
    if any(path.resolve() == ws.root for path in inputs.paths):
        raise UnbinderError(f"{ws.root} is given as both input and workspace; give the workspace a folder of its own")
    found = {each.path: each for path in inputs.paths for each in find_files(path, leave_out=ws.root)}
    hocr = _hocr_by_stem(inputs.hocr)
    # hOCR that supplies another input's words is not a second copy of those pages.
    stems = {path.stem.casefold() for path in found if path.suffix.lower() in SUFFIXES - {".hocr"}}
    for path in (path for stem in stems for path in hocr.get(stem, ())):
        found.pop(path, None)

    progress.start("Indexing files", len(found))
    hashes: dict[Path, Hashes | str] = {}
    watches = {}
    for path in found:
        watches[path] = Watch(path)
        hashes[path] = _hashes_or_fault(path)
        progress.advance()
    unopened = [
        path
        for path, hashed in hashes.items()
        if isinstance(hashed, Hashes)
        and path.suffix.lower() in SUFFIXES
        and not any(copy.pages for copy in ws.files.copies(hashed.fileid))
    ]
    contents = dict(probe_files(engine, unopened))
    # A count of pages that belongs to other content than the hash would stay with that hash for good.
    hashes |= {path: f"{DISTURBED}; run again once it lies still" for path in unopened if watches[path].disturbed()}
    written, names = written_hashes(ws, found), {path.name for path in found}
    with ws.transaction():
        # A file that went before it could be hashed is known again only by its name.
        for unhashed in ws.files.copies(""):
            if Path(unhashed.path).name in names and not os.path.lexists(unhashed.path):
                ws.files.remove(unhashed)
        named = [
            _index(ws, replace(each, batch=inputs.batch or each.batch), hashes[path], contents, written)
            for path, each in found.items()
        ]
        # Only now is it known which of them merely traded places.
        for file in ws.files.with_status("ok"):
            if file.reason == REPLACED and Path(file.path) in found:
                progress.note(f"{file.name}: {REPLACED}")
        if inputs.paths or inputs.ocr or inputs.hocr:
            fileids = {file.fileid for file in (named if inputs.paths else ws.files) if file.pages}
            for file in map(ws.files.get, sorted(fileids)):
                ws.files.update(_with_hocr(replace(file, ocr=inputs.ocr or ""), hocr))


def probe_files(engine: Engine, paths: Sequence[Path]) -> Iterator[tuple[Path, Contents]]:
    """A worker can die through no fault of its file, which is then opened again."""
    for tries_left in reversed(range(TRIES)):
        tried, paths = paths, []
        for path, result in engine.map(probe_file, tried):
            if not isinstance(result, WorkerFailure):
                yield path, result
            elif tries_left and not result.timed_out:
                paths.append(path)
            else:
                yield path, Contents(fault=f"opening it failed: {result.reason}")


def _hashes_or_fault(path: Path) -> Hashes | str:
    try:
        if path.is_dir():
            return "the folder cannot be listed; check its permissions"
        return hash_file(path) if path.is_file() else "not a regular file, or a link to one that is gone"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def _index(
    ws: Workspace, found: Found, hashed: Hashes | str, contents: Mapping[Path, Contents], written: Container[str]
) -> IndexedFile:
    name, path, batch = (_printable(str(text)) for text in (found.name, found.path, found.batch))
    file = IndexedFile(name, path, "", "", "", 0, 0, "failed", batch=batch)
    if path != str(found.path):
        hashed = "its path is not valid UTF-8; rename it"
    known = ws.files.at(Path(path))
    if isinstance(hashed, str):
        return known[0] if known else ws.files.add(replace(file, reason=hashed))
    file = replace(file, fileid=hashed.fileid, sha1=hashed.sha1, sha256=hashed.sha256, bytes=hashed.bytes)

    same = next((earlier for earlier in known if earlier.sha256 == file.sha256 and earlier.pages), None)
    others = [earlier for earlier in known if earlier is not same]
    whole = [earlier for earlier in others if earlier.status == "ok"]
    for earlier in others:
        if earlier not in whole:
            ws.files.remove(earlier)
    # What is left of a file that was cut short after it was added would be counted twice.
    if whole and found.path in contents and (fault := contents[found.path].fault):
        return ws.files.add(replace(file, reason=SPOILT.format(fault=fault, name=whole[0].name)))
    for earlier in whole:
        ws.files.update(replace(earlier, reason=REPLACED))
    if same:
        return ws.files.update(replace(same, reason="")) if same.reason == REPLACED else same
    # A skipped or failed file that has moved is listed anew, and must not be listed twice.
    for copy in ws.files.copies(file.fileid):
        if not copy.pages and Path(copy.path).name == found.path.name and not Path(copy.path).exists():
            ws.files.remove(copy)

    if found.path.suffix.lower() not in SUFFIXES:
        return ws.files.add(replace(file, status="skipped", reason="not a PDF, TIFF, PNG, JPEG or hOCR file"))
    copies = [copy for copy in ws.files.copies(file.fileid) if copy.pages]
    if any(copy.sha256 != file.sha256 for copy in copies):
        raise UnbinderError(f"{path} and {copies[0].path} differ but share an id; use separate workspaces")
    for copy in copies:
        if ws.files.locate(copy) in (None, found.path.resolve()):
            return ws.files.update(replace(copy, path=path, reason="" if copy.reason == REPLACED else copy.reason))
    if copies:
        first = ws.files.get(file.fileid)
        return ws.files.add(replace(file, pages=first.pages, status="duplicate", reason=f"a copy of {first.name}"))
    if file.sha256 in written:
        return ws.files.add(replace(file, status="skipped", reason=OUTPUT))
    inside = contents.get(found.path) or probe_file(found.path)
    fault = inside.fault or ("" if inside.pages else "it has no pages")
    file = replace(file, pages=inside.pages, attachments=inside.attachments, reason=fault)
    return ws.files.add(file if fault else replace(file, status="ok"))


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
