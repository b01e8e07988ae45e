"""Stage results in `results.sqlite`. Everything in that file can be rebuilt from the originals and the labels."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from unbinder.payload import decode, encode
from unbinder.records.documents import PageId
from unbinder.workspace.database import connect, transaction
from unbinder.workspace.files import HAS_PAGES, Files

T = TypeVar("T", covariant=True)
R = TypeVar("R")

FAILURES = """CREATE TABLE IF NOT EXISTS failures (
    fileid TEXT, number INTEGER, stage TEXT, reason TEXT NOT NULL, PRIMARY KEY (fileid, number, stage)
) WITHOUT ROWID"""
VECTORS = "CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)"
WITHHOLDING = "withholding"
WITHHELD = f"CREATE INDEX IF NOT EXISTS withheld ON results (payload, fileid, number) WHERE stage = '{WITHHOLDING}'"
AWAITING_PURGE = "CREATE TABLE IF NOT EXISTS unsettled (fileid TEXT PRIMARY KEY)"
"""The withdrawn files whose readings have yet to be purged."""
SCHEMA = f"""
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
    fileid TEXT, stage TEXT, key TEXT NOT NULL, PRIMARY KEY (fileid, stage)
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
CREATE INDEX IF NOT EXISTS documents_by_type ON documents (type);
{FAILURES};
{VECTORS};
{WITHHELD};
{AWAITING_PURGE}
"""
TO_FORMAT_2 = (
    FAILURES,
    VECTORS,
    WITHHELD,
    AWAITING_PURGE,
    "INSERT INTO vectors SELECT fileid, payload FROM results WHERE stage = 'narrative embedding'",
    "DELETE FROM results WHERE stage IN ('narrative embedding', 'code leaders')",
    "ALTER TABLE finished RENAME level TO stage",
    "UPDATE finished SET stage = 'read' WHERE stage = 'pages'",
    "UPDATE finished SET stage = 'embedding' WHERE stage = 'embeddings'",
)

READ, LAYOUT, SPLIT = "read", "layout", "split"
"""The stages whose results the workspace itself hands out, as pages and documents."""

COLLECTION = PageId("", 0)
"""Where a result about the whole collection is stored."""


class ResultKind(Protocol[T]):
    """What a stage or a `CommandResult` says of its results: their name in the table, and their type."""

    @property
    def name(self) -> str: ...

    @property
    def result(self) -> type[T]: ...


@dataclass(frozen=True)
class CommandResult(Generic[R]):
    """A result that a command stores, outside any stage."""

    name: str
    result: type[R]


def open_results(path: Path | None) -> sqlite3.Connection:
    """Open or create `results.sqlite`. With no path, it is in memory."""

    def withdraw_replaced(db: sqlite3.Connection) -> None:
        """Withdraw the earlier pages of changed files, which format 1 went on counting."""
        assert path
        files = Files(db, path.parent)
        for file in list(files.with_status("ok")):
            if file.reason.startswith("the file at this path has changed"):
                files.remove(file, replaced=True)

    return connect(path, SCHEMA, [[*TO_FORMAT_2, withdraw_replaced]], "NORMAL")


class Results:
    """One payload per page and stage. The row is the mark that the work is done."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def get(self, stage: ResultKind[R], page: PageId) -> R | None:
        return self.load(stage.name, stage.result, page)

    def load(self, stage: str, kind: type[R], page: PageId) -> R | None:
        payload = self._column("payload", stage, page)
        return None if payload is None else decode(kind, payload)

    def payload(self, stage: ResultKind[Any], page: PageId) -> bytes | None:
        return self._column("payload", stage.name, page)

    def key(self, stage: ResultKind[Any], page: PageId) -> str | None:
        return self._column("key", stage.name, page)

    def _column(self, column: str, stage: str, page: PageId) -> Any:
        query = f"SELECT {column} FROM results WHERE stage = ? AND fileid = ? AND number = ?"
        row = self.db.execute(query, (stage, *page)).fetchone()
        return row and row[0]

    def keys_at(self, page: PageId) -> dict[str, str]:
        """The key of each of a page's results, by stage."""
        return dict(self.db.execute("SELECT stage, key FROM results WHERE fileid = ? AND number = ?", page))

    def pages_with(self, stage: str, fileid: str) -> list[PageId]:
        query = "SELECT fileid, number FROM results WHERE fileid = ? AND stage = ?"
        return [PageId(*row) for row in self.db.execute(query, (fileid, stage))]

    def put(self, stage: ResultKind[Any], page: PageId, key: str, value: object) -> None:
        self.put_payload(stage.name, page, key, encode(value))

    def delete(self, stage: ResultKind[Any], pages: Iterable[PageId]) -> None:
        query = "DELETE FROM results WHERE fileid = ? AND number = ? AND stage = ?"
        self.db.executemany(query, ((*page, stage.name) for page in pages))

    def put_payload(self, stage: str, page: PageId, key: str, payload: bytes) -> None:
        self.db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", (page.fileid, stage, page.number, key, payload))

    def discard(self, page: PageId) -> None:
        """Drop a page's results, so that the next run makes them again."""
        self.db.execute("DELETE FROM results WHERE fileid = ? AND number = ?", page)
        self.db.execute("DELETE FROM finished WHERE fileid = ?", (page.fileid,))

    def expire(self, stage: ResultKind[Any], page: PageId) -> None:
        """Mark a result as out of date. It can still be read until it is replaced."""
        self.db.execute(
            "UPDATE results SET key = '' WHERE stage = ? AND fileid = ? AND number = ?", (stage.name, *page)
        )

    def finished(self, stage: str, among: Iterable[str] | None = None) -> dict[str, str]:
        """The files whose every page a stage has done, with the key. A run looks no further into those."""
        query = "SELECT fileid, key FROM finished WHERE stage = ?"
        if among is None:
            return dict(self.db.execute(query, (stage,)))
        return dict(row for fileid in among for row in self.db.execute(f"{query} AND fileid = ?", (stage, fileid)))

    def stale_files(self, stage: str, source: str, key: str) -> dict[str, str]:
        """The files that `source` has finished and `stage` has yet to, in order, each with its key to come.

        That is the source's own key, then `key`. SQLite compares them, so that finished files cost little.
        """
        query = f"""SELECT fileid, source.key || :key FROM finished AS source CROSS JOIN files USING (fileid)
            WHERE source.stage = :source AND source.key || :key IS NOT
                (SELECT key FROM finished WHERE fileid = source.fileid AND stage = :stage)
            AND {HAS_PAGES} ORDER BY position, name"""
        return dict(self.db.execute(query, {"stage": stage, "source": source, "key": key}))

    def pages_finished(self, stage: str) -> tuple[int, int]:
        """How many pages are in files that a stage has finished, and how many in the others."""
        query = f"""SELECT total(pages) FILTER (WHERE key NOT NULL), total(pages) FILTER (WHERE key IS NULL)
            FROM files LEFT JOIN finished ON finished.fileid = files.fileid AND stage = ? WHERE {HAS_PAGES}"""
        finished, others = self.db.execute(query, (stage,)).fetchone()
        return int(finished), int(others)

    def finish(self, stage: str, keys: Iterable[tuple[str, str]]) -> None:
        """Mark files as done, each given by its id and key."""
        with transaction(self.db):
            self.db.executemany("REPLACE INTO finished VALUES (?, ?, ?)", ((file, stage, key) for file, key in keys))

    def reopen(self, stage: str, fileids: Iterable[str]) -> None:
        """Mark files as not done, before their results change, so that work killed halfway is not taken for done."""
        with transaction(self.db):
            query = "DELETE FROM finished WHERE fileid = ? AND stage = ?"
            self.db.executemany(query, ((fileid, stage) for fileid in fileids))

    def record_attempt(self, page: PageId) -> None:
        """Note that a page has been started. The note stays until `clear_attempts`."""
        self.db.execute("INSERT OR IGNORE INTO attempts VALUES (?, ?, 0)", page)

    def record_crash(self, page: PageId) -> int:
        """Count a worker that died on the page. Returns how many it has now killed."""
        query = "UPDATE attempts SET crashes = crashes + 1 WHERE fileid = ? AND number = ? RETURNING crashes"
        return self.db.execute(query, page).fetchall()[0][0]

    def clear_attempts(self, page: PageId) -> None:
        self.db.execute("DELETE FROM attempts WHERE fileid = ? AND number = ?", page)

    def attempted(self) -> set[PageId]:
        """Pages that were started and never finished."""
        return {PageId(*row) for row in self.db.execute("SELECT fileid, number FROM attempts")}
