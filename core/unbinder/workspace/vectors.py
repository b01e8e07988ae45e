"""Embeddings, by a hash of what was embedded, so that a new model or a new split embeds nothing twice."""

import sqlite3
from collections.abc import Mapping

from unbinder.workspace.database import transaction


class Vectors:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def get(self, key: str) -> bytes | None:
        row = self.db.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def update(self, vectors: Mapping[str, bytes]) -> None:
        with transaction(self.db):
            self.db.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
