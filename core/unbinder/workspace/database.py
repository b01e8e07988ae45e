"""Opening a workspace's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from unbinder.errors import IF_DAMAGED, DiskFull, UnbinderError
from unbinder.writing import folder_lock, is_full, needing_room

BUSY_SECONDS = 60


def connect(path: Path, schema: str, version: int, synchronous: Literal["FULL", "NORMAL"]) -> sqlite3.Connection:
    """The database at `path`, made from `schema` if it is new."""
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
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):
            raise UnbinderError(f"{path} cannot be opened: {error}. {IF_DAMAGED}") from error
        if is_full(path):
            raise DiskFull(path) from error
        raise UnbinderError(f"{path} cannot be opened: {error}. Check the disk's free space and permissions") from error
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All of the block's writes or none. A nested block joins the outer one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
