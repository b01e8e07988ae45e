"""Taking the files out of archives, mailboxes, emails and PDFs."""

import mailbox
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from unbinder.errors import DiskFull, LimitExceeded, UnreadableFile
from unbinder.payload import key_of
from unbinder.reading.source import open_source
from unbinder.writing import whole_or_absent

ARCHIVES = frozenset({".zip", ".mbox"})
"""Containers that have no pages themselves."""
MAX_NESTING = 8
MAX_MEMBERS = 500_000
FREE_BYTES, MAX_EXPANSION = 200_000_000, 100
"""A file may unpack to this much, and so many times its size. Scans hardly compress, and text by ten times."""
BLOCK = 1 << 20
LONGEST_NAME = 100
FOLDER_DIGITS = 12

Member = tuple[str, Iterable[bytes]]
"""A name, and the content in blocks."""


@dataclass(frozen=True, slots=True)
class UnpackJob:
    path: Path
    folder: Path
    most_bytes: int


@dataclass(frozen=True, slots=True)
class Unpacked:
    """What came out of a container. With a `fault`, nothing did."""

    members: dict[Path, str] = field(default_factory=dict)
    """Where each was written, and its name in the container."""
    faults: dict[Path, str] = field(default_factory=dict)
    """Of the members that could not be taken out."""
    bytes: int = 0
    fault: str = ""


def unpack(job: UnpackJob) -> Unpacked:
    """Write the members into the folder. A member's place follows from its name, and never leaves the folder."""
    members: dict[Path, str] = {}
    faults: dict[Path, str] = {}
    left = job.most_bytes
    try:
        for name, blocks in _distinctly_named(_members(job)):
            path = job.folder / key_of(name)[:FOLDER_DIGITS] / _file_name(name)
            members[path] = name
            if len(members) > MAX_MEMBERS:
                raise LimitExceeded(f"it holds more than {MAX_MEMBERS:,} files; unpack it yourself")
            try:
                left -= _write(path, blocks, left, job)
            except UnreadableFile as error:
                faults[path] = str(error)
    except DiskFull:
        raise
    except Exception as error:  # whatever one file does to a library, the other files go on
        known = isinstance(error, LimitExceeded | UnreadableFile)
        return Unpacked(fault=str(error) if known else f"too damaged to unpack ({error}); get another copy")
    return Unpacked(members, faults, job.most_bytes - left)


def _distinctly_named(members: Iterable[Member]) -> Iterator[Member]:
    """The members, with a number before each name that is taken, as in `2/letter.pdf`."""
    uses: Counter[str] = Counter()
    taken: set[str] = set()
    for stated, blocks in members:
        name = stated
        while name in taken:
            uses[stated] += 1
            name = f"{uses[stated] + 1}/{stated}"
        taken.add(name)
        yield name, blocks


def _write(path: Path, blocks: Iterable[bytes], left: int, job: UnpackJob) -> int:
    with whole_or_absent(path) as draft, draft.open("wb") as file:
        for block in blocks:
            if file.tell() + len(block) > left:
                raise _too_large(job)
            file.write(block)
        return file.tell()


def _too_large(job: UnpackJob) -> LimitExceeded:
    return LimitExceeded(f"it unpacks to more than {job.most_bytes:,} bytes; unpack it yourself")


def _file_name(name: str) -> str:
    path = PurePosixPath(re.sub(r"[^\w./ -]", "_", name.replace("\\", "/")))
    return f"{path.stem.strip('. ').encode()[:LONGEST_NAME].decode(errors='ignore') or 'file'}{path.suffix[:10]}"


def _members(job: UnpackJob) -> Iterator[Member]:
    match job.path.suffix.lower():
        case ".zip":
            yield from _zipped(job)
        case ".mbox":
            with closing(mailbox.mbox(job.path, create=False)) as box:
                yield from ((f"{at}.eml", [box.get_bytes(key)]) for at, key in enumerate(box.iterkeys(), 1))
        case _:
            with closing(open_source(job.path)) as source:
                yield from source.attachments()


def _zipped(job: UnpackJob) -> Iterator[Member]:
    def blocks(part: zipfile.ZipInfo) -> Iterator[bytes]:
        if part.flag_bits & 1:
            raise UnreadableFile("encrypted; unpack it with its password")
        try:
            with archive.open(part) as file:
                yield from iter(lambda: file.read(BLOCK), b"")
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise UnreadableFile(f"it cannot be unpacked ({error}); unpack it yourself, or get another copy") from error

    with zipfile.ZipFile(job.path) as archive:
        if sum(part.file_size for part in archive.infolist()) > job.most_bytes:
            raise _too_large(job)
        # macOS adds a shadow of each file, under the same extension, for its attributes.
        parts = (part for part in archive.infolist() if not (part.is_dir() or part.filename.startswith("__MACOSX/")))
        yield from ((part.filename, blocks(part)) for part in parts)
