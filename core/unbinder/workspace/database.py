"""Opening a workspace's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from unbinder.errors import IF_DAMAGED, UnbinderError

BUSY_SECONDS = 60


def connect(path: Path, schema: str, version: int, synchronous: Literal["FULL", "NORMAL"]) -> sqlite3.Connection:
    """The database at `path`, made from `schema` if it is new."""
    if not path.exists():
        path.touch(mode=0o600)
    try:
        db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found == 0:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
        elif found > version:
            raise UnbinderError(f"{path} has format {found} and this unbinder reads up to {version}; upgrade unbinder")
        db.execute(f"PRAGMA synchronous = {synchronous}")
        # Text from an earlier reading must not linger in free pages of the file.
        db.execute("PRAGMA secure_delete = ON")
    except sqlite3.DatabaseError as error:
        remedy = "" if isinstance(error, sqlite3.OperationalError) else f". {IF_DAMAGED}"
        raise UnbinderError(f"{path} cannot be opened: {error}{remedy}") from error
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
