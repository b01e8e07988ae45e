"""Stage results in `results.sqlite`. Everything in that file can be rebuilt from the originals and the labels."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from unbinder.payload import Stage
from unbinder.records.documents import PageId
from unbinder.workspace.database import connect, transaction
from unbinder.workspace.files import HAS_PAGES

T = TypeVar("T")

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    name TEXT PRIMARY KEY, position TEXT NOT NULL, path TEXT NOT NULL, fileid TEXT NOT NULL, status TEXT NOT NULL,
    pages INTEGER NOT NULL, record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS files_in_order ON files (position, name);
CREATE INDEX IF NOT EXISTS files_by_id ON files (fileid);
CREATE INDEX IF NOT EXISTS files_by_path ON files (path);

CREATE TABLE IF NOT EXISTS results (
    fileid TEXT, stage TEXT, number INTEGER, key TEXT NOT NULL, payload BLOB NOT NULL,
    PRIMARY KEY (fileid, number, stage)
);
CREATE TABLE IF NOT EXISTS finished (
    fileid TEXT, level TEXT, key TEXT NOT NULL, PRIMARY KEY (fileid, level)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS attempts (
    fileid TEXT, number INTEGER, crashes INTEGER NOT NULL, PRIMARY KEY (fileid, number)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, fileid TEXT NOT NULL, number INTEGER NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
    covered_text INTEGER NOT NULL, page_type TEXT, nearest_type TEXT, confidence REAL, starts_document INTEGER,
    start_confidence REAL, docid TEXT, scores TEXT, labelled INTEGER, cluster INTEGER, UNIQUE (fileid, number)
);
CREATE INDEX IF NOT EXISTS pages_by_status ON pages (status, covered_text);
CREATE INDEX IF NOT EXISTS pages_by_type ON pages (page_type);
CREATE INDEX IF NOT EXISTS pages_by_cluster ON pages (cluster);
CREATE VIRTUAL TABLE IF NOT EXISTS page_text USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');

CREATE TABLE IF NOT EXISTS documents (
    docid TEXT PRIMARY KEY, fileid TEXT NOT NULL, number INTEGER NOT NULL, type TEXT NOT NULL, record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS documents_in_order ON documents (fileid, number);
CREATE INDEX IF NOT EXISTS documents_by_type ON documents (type)
"""

COLLECTION = PageId("", 0)
"""Where a result about the whole collection is stored."""


def open_results(path: Path) -> sqlite3.Connection:
    return connect(path, SCHEMA, FORMAT, "NORMAL")


class Results:
    """One payload per page and stage. The row is the mark that the work is done."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def get(self, stage: Stage[T], page: PageId) -> T | None:
        payload = self.payload(stage, page)
        return None if payload is None else stage.decode(payload)

    def payload(self, stage: Stage[Any], page: PageId) -> bytes | None:
        return self._column("payload", stage, page)

    def key(self, stage: Stage[Any], page: PageId) -> str | None:
        return self._column("key", stage, page)

    def _column(self, column: str, stage: Stage[Any], page: PageId) -> Any:
        query = f"SELECT {column} FROM results WHERE stage = ? AND fileid = ? AND number = ?"
        row = self.db.execute(query, (stage.name, *page)).fetchone()
        return row and row[0]

    def keys(self, stage: Stage[Any], fileid: str) -> dict[int, str]:
        """The key of each page of a file that has this result."""
        query = "SELECT number, key FROM results WHERE fileid = ? AND stage = ?"
        return dict(self.db.execute(query, (fileid, stage.name)))

    def put(self, stage: Stage[T], page: PageId, key: str, value: T) -> None:
        self.put_payload(stage.name, page, key, stage.encode(value))

    def put_payload(self, stage: str, page: PageId, key: str, payload: bytes) -> None:
        self.db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", (page.fileid, stage, page.number, key, payload))

    def discard(self, page: PageId) -> None:
        """Drop a page's results, so that the next run makes them again."""
        self.db.execute("DELETE FROM results WHERE fileid = ? AND number = ?", page)
        self.db.execute("DELETE FROM finished WHERE fileid = ?", (page.fileid,))

    def expire(self, stage: Stage[Any], page: PageId) -> None:
        """Mark a result as out of date. It can still be read until it is replaced."""
        self.db.execute(
            "UPDATE results SET key = '' WHERE stage = ? AND fileid = ? AND number = ?", (stage.name, *page)
        )

    def finished(self, level: str, among: Iterable[str] | None = None) -> dict[str, str]:
        """The files whose every page is done at a level, with the key. A run looks no further into those."""
        query = "SELECT fileid, key FROM finished WHERE level = ?"
        if among is None:
            return dict(self.db.execute(query, (level,)))
        return dict(row for fileid in among for row in self.db.execute(f"{query} AND fileid = ?", (level, fileid)))

    def behind(self, level: str, source: str, key: str = "", alone: bool = False) -> dict[str, str]:
        """The files that are finished at `source` and have yet to be at `level`, in order, each with its key to come.

        That is `key`, `alone` or after the source's own. SQLite compares them, so that finished files cost little.
        """
        wanted = ":key" if alone else "source.key || :key"
        query = f"""SELECT fileid, {wanted} FROM finished AS source CROSS JOIN files USING (fileid)
            WHERE source.level = :source AND {wanted} IS NOT
                (SELECT key FROM finished WHERE fileid = source.fileid AND level = :level)
            AND {HAS_PAGES} ORDER BY position, name"""
        return dict(self.db.execute(query, {"level": level, "source": source, "key": key}))

    def pages_finished(self, level: str) -> tuple[int, int]:
        """How many pages are in files that are finished at a level, and how many in the others."""
        query = f"""SELECT total(pages) FILTER (WHERE key NOT NULL), total(pages) FILTER (WHERE key IS NULL)
            FROM files LEFT JOIN finished ON finished.fileid = files.fileid AND level = ? WHERE {HAS_PAGES}"""
        finished, others = self.db.execute(query, (level,)).fetchone()
        return int(finished), int(others)

    def finish(self, level: str, fileid: str, key: str) -> None:
        self.db.execute("REPLACE INTO finished VALUES (?, ?, ?)", (fileid, level, key))

    def reopen(self, level: str, fileids: Iterable[str]) -> None:
        """Call before changing a finished file's results, so that work killed halfway is not taken for done."""
        with transaction(self.db):
            query = "DELETE FROM finished WHERE fileid = ? AND level = ?"
            self.db.executemany(query, ((fileid, level) for fileid in fileids))

    def record_attempt(self, page: PageId) -> None:
        self.db.execute("INSERT OR IGNORE INTO attempts VALUES (?, ?, 0)", page)

    def record_crash(self, page: PageId) -> int:
        """How many workers the page has now killed."""
        query = "UPDATE attempts SET crashes = crashes + 1 WHERE fileid = ? AND number = ? RETURNING crashes"
        return self.db.execute(query, page).fetchall()[0][0]

    def clear_attempts(self, page: PageId) -> None:
        self.db.execute("DELETE FROM attempts WHERE fileid = ? AND number = ?", page)

    def attempted(self) -> set[PageId]:
        """Pages that were started and never finished."""
        return {PageId(*row) for row in self.db.execute("SELECT fileid, number FROM attempts")}
