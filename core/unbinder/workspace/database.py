"""Opening a workspace's SQLite files."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from unbinder.errors import IF_DAMAGED, DiskFull, UnbinderError
from unbinder.writing import folder_lock, is_full, needing_room

BUSY_SECONDS = 60


Migration = str | Callable[[sqlite3.Connection], None]
"""Statements, or a function, that take a database from one format to the next."""


def connect(
    path: Path | None, schema: str, migrations: Sequence[Sequence[Migration]], synchronous: Literal["FULL", "NORMAL"]
) -> sqlite3.Connection:
    """The database at `path`, made from `schema` if it is new and migrated if it is old. With no path, in memory."""
    version = len(migrations) + 1
    if not path:
        db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        db.executescript(schema)
        return db
    if not path.exists():
        with needing_room(path):
            path.touch(mode=0o600)
    try:
        db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found == 0:
            # SQLite does not wait its turn to change the journal mode, so two first commands would collide.
            with folder_lock(path.parent):
                db.execute("PRAGMA journal_mode = WAL")
                db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
        elif found > version:
            raise UnbinderError(f"{path} has format {found} and this unbinder reads up to {version}; upgrade unbinder")
        db.execute(f"PRAGMA synchronous = {synchronous}")
        # Text from an earlier reading must not linger in free pages of the file.
        db.execute("PRAGMA secure_delete = ON")
        if 0 < found < version:
            _migrate(db, migrations)
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):
            raise UnbinderError(f"{path} cannot be opened: {error}. {IF_DAMAGED}") from error
        if is_full(path):
            raise DiskFull(path) from error
        raise UnbinderError(f"{path} cannot be opened: {error}. Check the disk's free space and permissions") from error
    return db


def _migrate(db: sqlite3.Connection, migrations: Sequence[Sequence[Migration]]) -> None:
    with transaction(db):
        (found,) = db.execute("PRAGMA user_version").fetchone()  # another command may have been first
        for step in (step for steps in migrations[found - 1 :] for step in steps):
            if isinstance(step, str):
                db.execute(step)
            else:
                step(db)
        db.execute(f"PRAGMA user_version = {len(migrations) + 1}")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """A block whose writes are all kept, or none. A nested block joins the outer one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def purge_text_index(db: sqlite3.Connection) -> None:
    """Merge the search index. Until then, it only marks the words of a replaced or removed page as deleted."""
    db.execute("INSERT INTO page_text (page_text) VALUES ('optimize')")
