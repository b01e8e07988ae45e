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
from unbinder.reading.input_files import ChangeDetector, hash_file
from unbinder.records.documents import IndexedFile
from unbinder.workspace.database import purge_text_index, transaction

HAS_PAGES = "status NOT IN ('duplicate', 'replaced') AND pages > 0"
"""The SQL condition for the one row under which a file's pages are counted."""
FILES_PER_READ = 500
HASHES_CACHED = 4096
REPLACED = "the file at this path has changed, and these earlier pages are withdrawn"


class Files:
    """The `files` table, in order of batch and name, with the numbers in names compared as numbers."""

    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self.db = db
        self.root = root
        self.unpacked = root / "unpacked"

    def __iter__(self) -> Iterator[IndexedFile]:
        return self._where("1")

    def with_pages(self) -> Iterator[IndexedFile]:
        return self._where(HAS_PAGES)

    def with_status(self, status: str) -> Iterator[IndexedFile]:
        return self._where("status = ?", status)

    def maybe_unread(self, usual_key: str) -> Iterator[IndexedFile]:
        """The files that may need reading: all but those read under this key with no OCR mode or hOCR of their own."""
        condition = f"""{HAS_PAGES} AND (json_extract(record, '$.ocr', '$.hocr_sha256') != '[null,null]'
            OR ? IS NOT (SELECT key FROM finished WHERE fileid = files.fileid AND stage = 'read'))"""
        return self._where(condition, usual_key)

    def attachments(self) -> int:
        """How many embedded files have yet to be listed themselves."""
        query = "SELECT total(json_array_length(record, '$.attachments')) FROM files WHERE instr(record, 'attachments')"
        return int(self.db.execute(query).fetchone()[0])

    def names(self) -> dict[str, str]:
        """The name of each file with pages, by its id, in order."""
        return dict(self.db.execute(f"SELECT fileid, name FROM files WHERE {HAS_PAGES} ORDER BY position, name"))

    def fileids(self) -> set[str]:
        """The ids of all the listed files, whatever their status."""
        return {fileid for (fileid,) in self.db.execute("SELECT fileid FROM files")}

    def get(self, fileid: str) -> IndexedFile:
        for file in self._select(f"fileid = ? AND {HAS_PAGES}", fileid):
            return file
        raise _no_such_file(fileid)

    def name(self, fileid: str) -> str:
        """The name under which a file's pages are counted."""
        for (name,) in self.db.execute(f"SELECT name FROM files WHERE fileid = ? AND {HAS_PAGES}", (fileid,)):
            return name
        raise _no_such_file(fileid)

    def named(self, name: str) -> IndexedFile | None:
        return next(self._select("name = ?", name), None)

    def orphans(self) -> list[IndexedFile]:
        """The members whose container has been withdrawn, or no longer holds them."""
        condition = """instr(record, '"parent_id"') AND status != 'replaced' AND NOT EXISTS (
            SELECT 1 FROM files AS above WHERE above.fileid = json_extract(files.record, '$.parent_id')
            AND above.status NOT IN ('replaced', 'skipped'))"""
        return list(self._select(condition))

    def copies(self, fileid: str) -> list[IndexedFile]:
        """The listed files that have this content."""
        return list(self._select("fileid = ?", fileid))

    def at(self, path: Path) -> list[IndexedFile]:
        return list(self._select("path = ?", str(path)))

    def _where(self, condition: str, *values: str) -> Iterator[IndexedFile]:
        """The files that meet an SQL condition, read in batches so that no read is left open between them."""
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
        """Store a file under its name, and return it as stored."""
        file = replace(file, from_workspace=os.path.relpath(file.path, self.root))
        position = re.sub(r"\d+", lambda digits: digits[0].zfill(20), f"{file.batch}\t{file.name}".casefold())
        row = (file.name, position, file.path, file.fileid, file.status, file.pages, to_json(file).decode())
        self.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return file

    def remove(self, file: IndexedFile, replaced: bool = False) -> None:
        """Take a file's pages out of every count and index, unless a duplicate of it takes its place.

        Labels are not touched. Its readings are kept until `purge`. A replaced file stays listed.
        """
        with transaction(self.db):
            self.db.execute("DELETE FROM files WHERE name = ?", (file.name,))
            if not file.has_pages:
                return
            if duplicates := [copy for copy in self.copies(file.fileid) if copy.status == "duplicate"]:
                self.update(
                    replace(duplicates[0], status=file.status, reason="" if file.status == "ok" else file.reason)
                )
                return
            if replaced:
                self.update(replace(file, name=f"{file.fileid}/{file.name}", status="replaced", reason=REPLACED))
            ids = (file.fileid,)
            self.db.execute("DELETE FROM page_text WHERE rowid IN (SELECT id FROM pages WHERE fileid = ?)", ids)
            self.db.execute("DELETE FROM results WHERE fileid = ? AND stage != 'read'", ids)
            for table in ("finished", "failures", "attempts", "pages", "documents"):
                self.db.execute(f"DELETE FROM {table} WHERE fileid = ?", ids)
            self.db.execute("REPLACE INTO unsettled VALUES (?)", ids)

    def awaiting_purge(self) -> list[str]:
        """The ids of withdrawn files whose readings are still kept."""
        return [fileid for (fileid,) in self.db.execute("SELECT fileid FROM unsettled")]

    def purge(self, fileid: str) -> None:
        """Delete the last of a withdrawn file, also from the search index's own pages and from the journal."""
        with transaction(self.db):
            self.db.execute("DELETE FROM unsettled WHERE fileid = ?", (fileid,))
            if not any(copy.has_pages for copy in self.copies(fileid)):
                self.db.execute("DELETE FROM results WHERE fileid = ?", (fileid,))
            if not self.awaiting_purge():
                self.db.execute("DELETE FROM vectors")
                purge_text_index(self.db)
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def locate(self, file: IndexedFile) -> Path | None:
        """Where this very copy is, checked by its hash."""
        for path in (Path(file.path), (self.root / file.from_workspace).resolve()):
            with suppress(OSError):
                watch = ChangeDetector(path)
                stat = path.stat()
                same = path.is_file() and _sha256(path, stat.st_size, stat.st_ctime_ns) == file.sha256
                if same and not watch.changed():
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


def _no_such_file(fileid: str) -> UnbinderError:
    return UnbinderError(f"no file in the workspace has the id {fileid}")


@lru_cache(maxsize=HASHES_CACHED)
def _sha256(path: Path, size: int, changed: int) -> str:
    """A file's hash, cached while it is untouched so that showing a page does not hash a giant PDF each time."""
    return hash_file(path).sha256
