"""Which files a workspace has been given, and which of them it has withdrawn. It cannot be rebuilt from originals."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from unbinder.records.documents import IndexedFile
from unbinder.workspace.database import transaction

TABLES = (
    """CREATE TABLE IF NOT EXISTS file_history (
    fileid TEXT, path TEXT, name TEXT NOT NULL, pages INTEGER NOT NULL, state TEXT NOT NULL, PRIMARY KEY (fileid, path)
    ) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS withdrawals (fileid TEXT PRIMARY KEY, at REAL NOT NULL)",
    "CREATE TABLE IF NOT EXISTS copies (path TEXT, fileid TEXT, PRIMARY KEY (path, fileid)) WITHOUT ROWID",
)
MODELS = ""
"""In place of a file id, for a copy of the workspace's models."""
ANY_FILE = "*"
"""In place of a file id, for something that is made from the whole collection."""

State = Literal["present", "replaced", "forgotten"]
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True, slots=True)
class KnownFile:
    """A file as the history remembers it, which the results may no longer list."""

    fileid: str
    path: str
    name: str
    pages: int


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def record(self, files: Iterable[IndexedFile | KnownFile], state: State) -> None:
        """Set the state of these files. An entry that says `forgotten` is replaced only at its own path."""
        with transaction(self.db):
            for file in files:
                self.db.execute("DELETE FROM file_history WHERE fileid = ? AND state != 'forgotten'", (file.fileid,))
                row = (file.fileid, file.path, file.name, file.pages, state)
                self.db.execute("REPLACE INTO file_history VALUES (?, ?, ?, ?, ?)", row)

    def files(self, state: State, fileid: str = "") -> list[KnownFile]:
        """The files in a state; with `fileid`, only those with that id."""
        query = "SELECT fileid, path, name, pages FROM file_history WHERE state = :state"
        rows = self.db.execute(f"{query} AND fileid = :fileid" if fileid else query, {"state": state, "fileid": fileid})
        return [KnownFile(*row) for row in rows]

    def fileids(self, state: State) -> set[str]:
        return {fileid for (fileid,) in self.db.execute("SELECT fileid FROM file_history WHERE state = ?", (state,))}

    def drop(self, file: KnownFile) -> None:
        self.db.execute("DELETE FROM file_history WHERE fileid = ? AND path = ?", (file.fileid, file.path))

    def withdraw(self, fileids: Iterable[str]) -> None:
        """Note that whatever was exported from these files until now holds something that it should not."""
        with transaction(self.db):
            self.db.executemany("REPLACE INTO withdrawals VALUES (?, ?)", ((each, time.time()) for each in fileids))

    def withdrawals(self) -> dict[str, float]:
        """When something was last withdrawn from each file, in seconds since the epoch."""
        return dict(self.db.execute("SELECT fileid, at FROM withdrawals"))

    def note_copy(self, path: Path, fileids: Iterable[str]) -> None:
        """Remember that a sample or sheet holds words of these files, or that a folder holds `MODELS`."""
        with transaction(self.db):
            self.db.executemany("REPLACE INTO copies VALUES (?, ?)", ((str(path.resolve()), each) for each in fileids))

    def copies(self, fileid: str) -> list[Path]:
        """The paths that `note_copy` has recorded for this id."""
        return [Path(path) for (path,) in self.db.execute("SELECT path FROM copies WHERE fileid = ?", (fileid,))]
