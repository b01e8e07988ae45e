"""Finding input files and saying what each one is."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from unbinder.errors import UnbinderError, UnreadableFile

FILEID_DIGITS = 16
CHANGED_WHILE_READ = "it was moved or changed while it was being read"


@dataclass(frozen=True, slots=True)
class Hashes:
    sha1: str
    sha256: str
    bytes: int

    @property
    def fileid(self) -> str:
        return self.sha256[:FILEID_DIGITS]


@dataclass(frozen=True, slots=True)
class InputFile:
    """An input file."""

    path: Path
    name: str
    """The path below the folder that the user gave."""
    batch: str
    parent: str = ""
    """The name of the container that it came out of."""
    parent_id: str = ""


@dataclass(frozen=True, slots=True)
class FileProbe:
    """What opening a file shows: its pages and attachments, or why it cannot be read whole."""

    pages: int = 0
    fault: str = ""
    attachments: tuple[str, ...] = ()


class ChangeDetector:
    """Tells whether files are still as they were, so that nothing read from other content passes for theirs."""

    def __init__(self, *paths: Path | None) -> None:
        self._stamps = {path: _stamp(path) for path in paths if path}

    def changed(self) -> bool:
        return any(_stamp(path) != first for path, first in self._stamps.items())


def _stamp(path: Path) -> tuple[int, int] | None:
    """A file's size and time of modification. Its time of status change is left out, since a backup moves that."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns


def hash_file(path: Path) -> Hashes:
    """The file's digests and size, from one pass over it."""
    sha1, sha256 = hashlib.sha1(usedforsecurity=False), hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            sha1.update(block)
            sha256.update(block)
        return Hashes(sha1.hexdigest(), sha256.hexdigest(), file.tell())


def find_files(given: Path, leave_out: Path | None = None) -> Iterator[InputFile]:
    """A file, or every file below a folder, in a fixed order. A folder that cannot be listed is given as a file."""
    given = Path(os.path.abspath(given))  # noqa: PTH100 - resolve() would rename a link after its target
    if not given.exists():
        raise UnbinderError(f"{given} does not exist")
    if not given.is_dir():
        yield InputFile(given, given.name, given.parent.name)
        return
    unlisted: list[OSError] = []
    seen = {leave_out}
    for folder, folders, names in os.walk(given, onerror=unlisted.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders.sort()
        for path in (Path(folder, name) for name in sorted(names)):
            yield InputFile(path, path.relative_to(given).as_posix(), given.name)
    for path in (Path(error.filename) for error in unlisted):
        yield InputFile(path, path.relative_to(given).as_posix(), given.name)


def probe_file(path: Path) -> FileProbe:
    """Open a file to count its pages and name its attachments. A fault is returned, never raised."""
    from unbinder.reading.source import open_source

    try:
        with closing(open_source(path)) as source:
            return FileProbe(source.pages, source.damage, tuple(name for name, _ in source.attachments()))
    except UnreadableFile as error:
        return FileProbe(fault=str(error))
    except Exception as error:  # whatever one file does to a library, the other files go on
        return FileProbe(fault=f"too damaged to open ({type(error).__name__}); get another copy")
