"""When each code came into use, and when each code label was given. Times are the ids of changes."""

import math
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from unbinder.payload import from_json
from unbinder.records.documents import PageId
from unbinder.records.labels import CodeLabel
from unbinder.workspace import Workspace


@dataclass(frozen=True, slots=True)
class CodeHistory:
    given: Mapping[CodeLabel, int]
    """The labels that stand."""
    first_used: Mapping[str, int]
    in_use: tuple[str, ...]
    """The codes of the labels that stand, in the order that they were given."""
    joined: Mapping[PageId, int]
    """When a person said of a coded page that it starts no document."""

    def considered(self, label: CodeLabel) -> tuple[str, ...]:
        """The codes that a label's coder looked for: those that it lists, or else those in use when it was given."""
        if label.considered is not None:
            return label.considered
        given = self.given.get(label, math.inf)
        return tuple(code for code, first in self.first_used.items() if first <= given)


def code_history(ws: Workspace) -> CodeHistory:
    """The history of the code labels. It is cached until a label is added."""
    return _read(ws.labels.db, *ws.labels.db.execute("SELECT max(id) FROM labels").fetchone())


@lru_cache(maxsize=1)
def _read(db: sqlite3.Connection, newest: int | None) -> CodeHistory:
    rows = db.execute("SELECT value, change FROM standing WHERE kind = 'code' AND value IS NOT NULL ORDER BY id")
    given = {from_json(CodeLabel, value): change for value, change in rows}
    first_used = db.execute(
        """SELECT code.value, min(change) FROM labels, json_each(labels.value, '$.codes') AS code
        WHERE kind = 'code' GROUP BY code.value"""
    ).fetchall()
    joined = db.execute(
        """SELECT fileid, page, change FROM standing
        WHERE kind = 'page' AND NOT json_extract(value, '$.starts_document')
        AND (fileid, page) IN (SELECT fileid, page FROM labels WHERE kind = 'code')"""
    )
    in_use = tuple(dict.fromkeys(code for label in given for code in label.codes))
    return CodeHistory(given, dict(first_used), in_use, {PageId(*page): change for *page, change in joined})
