"""The index of a workspace's files, and finding their originals."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.payload import from_json, to_json
from unbinder.reading.index import Watch, hash_file
from unbinder.records.documents import IndexedFile
from unbinder.workspace.database import transaction

HAS_PAGES = "status != 'duplicate' AND pages > 0"
"""The SQL condition for the one row under which a file's pages are counted."""
FILES_PER_READ = 500


class Files:
    """Files are in order of batch and name, with the numbers in names compared as numbers."""

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self.db = db
        self.root = root

    def __iter__(self) -> Iterator[IndexedFile]:
        return self._where("1")

    def with_pages(self) -> Iterator[IndexedFile]:
        return self._where(HAS_PAGES)

    def with_status(self, status: str) -> Iterator[IndexedFile]:
        return self._where("status = ?", status)

    def maybe_unread(self, usual_key: str) -> Iterator[IndexedFile]:
        """Leaves out the files that were read under this key and have no way of reading of their own."""
        condition = f"""{HAS_PAGES} AND (json_extract(record, '$.ocr', '$.hocr_sha256') != '[null,null]'
            OR ? IS NOT (SELECT key FROM finished WHERE fileid = files.fileid AND stage = 'read'))"""
        return self._where(condition, usual_key)

    def attachments(self) -> int:
        query = "SELECT total(json_array_length(record, '$.attachments')) FROM files WHERE instr(record, 'attachments')"
        return int(self.db.execute(query).fetchone()[0])

    def names(self) -> dict[str, str]:
        """By file id, in order."""
        return dict(self.db.execute(f"SELECT fileid, name FROM files WHERE {HAS_PAGES} ORDER BY position, name"))

    def get(self, fileid: str) -> IndexedFile:
        for file in self._select(f"fileid = ? AND {HAS_PAGES}", fileid):
            return file
        raise UnbinderError(f"no file in the workspace has the id {fileid}")

    def copies(self, fileid: str) -> list[IndexedFile]:
        return list(self._select("fileid = ?", fileid))

    def at(self, path: Path) -> list[IndexedFile]:
        return list(self._select("path = ?", str(path)))

    def _where(self, condition: str, *values: str) -> Iterator[IndexedFile]:
        """Those that meet an SQL condition on the `files` table, however many. No read is left open between them."""
        query = f"""SELECT position, name, record FROM files WHERE ({condition}) AND (position, name) > (?, ?)
            ORDER BY position, name LIMIT {FILES_PER_READ}"""
        last: tuple[str, ...] = ("", "")
        while last:
            rows = self.db.execute(query, (*values, *last)).fetchall()
            yield from (from_json(IndexedFile, record) for *_, record in rows)
            last = rows[-1][:2] if len(rows) == FILES_PER_READ else ()

    def _select(self, condition: str, *values: str) -> Iterator[IndexedFile]:
        rows = self.db.execute(f"SELECT record FROM files WHERE {condition} ORDER BY position, name", values)
        return (from_json(IndexedFile, record) for (record,) in rows.fetchall())

    def add(self, file: IndexedFile) -> IndexedFile:
        """Store a new file, under a longer name if its own is taken."""
        parts = Path(file.path).parts
        longer = ("/".join(parts[-count:]) for count in range(file.name.count("/") + 2, len(parts)))
        for name in (file.name, *longer, f"{file.fileid}/{file.name}", f"{file.fileid}{file.path}"):
            if not self.db.execute("SELECT 1 FROM files WHERE name = ?", (name,)).fetchone():
                break
        return self.update(replace(file, name=name))

    def update(self, file: IndexedFile) -> IndexedFile:
        file = replace(file, from_workspace=os.path.relpath(file.path, self.root))
        position = re.sub(r"\d+", lambda digits: digits[0].zfill(20), f"{file.batch}\t{file.name}".casefold())
        row = (file.name, position, file.path, file.fileid, file.status, file.pages, to_json(file).decode())
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return file

    def remove(self, file: IndexedFile) -> None:
        """Take a file and its results out. A duplicate of it takes its place, and labels are not touched."""
        with transaction(self.db):
            self.db.execute("DELETE FROM files WHERE name = ?", (file.name,))
            if file.status == "duplicate" or not file.pages:
                return
            if heirs := [copy for copy in self.copies(file.fileid) if copy.status == "duplicate"]:
                self.update(replace(heirs[0], status=file.status, reason="" if file.status == "ok" else file.reason))
                return
            ids = (file.fileid,)
            self.db.execute("DELETE FROM page_text WHERE rowid IN (SELECT id FROM pages WHERE fileid = ?)", ids)
            for table in ("results", "finished", "failures", "attempts", "pages", "documents"):
                self.db.execute(f"DELETE FROM {table} WHERE fileid = ?", ids)

    def locate(self, file: IndexedFile) -> Path | None:
        """Where this very copy is, checked by its hash."""
        for path in (Path(file.path), (self.root / file.from_workspace).resolve()):
            with suppress(OSError):
                watch, stat = Watch(path), path.stat()
                same = path.is_file() and _sha256(path, stat.st_size, stat.st_ctime_ns) == file.sha256
                if same and not watch.disturbed():
                    return path
        return None

    def original(self, fileid: str) -> Path:
        """A path that holds the file's content."""
        for copy in self.copies(fileid):
            if path := self.locate(copy):
                return path
        file = self.get(fileid)
        if os.path.lexists(file.path):
            cause = f"{file.path} has changed since it was added as {file.name}, or cannot be read; put it back, or"
        else:
            cause = f"{file.name} is no longer at {file.path};"
        raise UnbinderError(
            f"{cause} give `unbinder run` its new place and it is found again by hash. "
            "If it is gone for good, `unbinder forget` takes it out"
        )


@lru_cache(maxsize=4096)
def _sha256(path: Path, size: int, changed: int) -> str:
    """Remembered while the file is untouched, so that showing a page does not hash a giant PDF each time."""
    return hash_file(path).sha256


class FileNames:
    """Resolves what a person types for a file: its name, a path or its id, in any letter case."""

    def __init__(self, files: Files) -> None:
        self.exact: dict[str, set[str]] = {}
        self.loose: dict[str, set[str]] = {}
        at_path: dict[str, list[IndexedFile]] = {}
        for file in files:
            if file.status == "skipped":
                continue
            for spelling in (file.name, file.path, file.fileid, file.sha256, file.sha1):
                self.exact.setdefault(spelling, set()).add(file.fileid)
            at_path.setdefault(file.path, []).append(file)
            parts = Path(file.path).parts
            endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
            for spelling in (file.name, file.fileid, Path(file.name).name, Path(file.name).stem, *endings):
                self.loose.setdefault(spelling.casefold(), set()).add(file.fileid)
        # A changed original's earlier pages keep its name, but whoever opens that name now sees the new ones.
        for versions in at_path.values():
            shortest = min((file.name for file in versions), key=len)
            self.exact[shortest].update(file.fileid for file in versions)

    def fileid(self, typed: str) -> str:
        parts = typed.replace("\\", "/").casefold().split("/")
        endings = (self.loose.get("/".join(parts[start:])) for start in range(len(parts)))
        found = self.exact.get(typed) or next(filter(None, endings), None)
        if not found:
            raise UnbinderError(f"{typed!r} is not a file in the workspace; add it with `unbinder run` first")
        if len(found) > 1:
            raise UnbinderError(f"{typed!r} could be any of {len(found)} files; give its folder too, or its file id")
        return next(iter(found))
