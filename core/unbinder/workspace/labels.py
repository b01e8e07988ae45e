"""People's work in `labels.sqlite`. Rows are only ever added: a correction or an undo is a new row."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from unbinder.errors import UnbinderError
from unbinder.payload import from_json, key_of, to_json
from unbinder.records.documents import PageId
from unbinder.records.labels import (
    AuditMark,
    CodeLabel,
    DuplicateLabel,
    Label,
    LinkLabel,
    PageLabel,
    PersonLabel,
    RedactionLabel,
    RegionLabel,
    ValueLabel,
)
from unbinder.records.values import TableName
from unbinder.workspace.database import connect, transaction
from unbinder.workspace.history import TABLES as HISTORY
from unbinder.workspace.settings_migration import write_encoder_setting

L = TypeVar("L", bound=Label)

SCHEMA = """
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY, who TEXT NOT NULL, at TEXT NOT NULL, origin TEXT NOT NULL, undoes INTEGER REFERENCES changes
);
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL REFERENCES changes, kind TEXT NOT NULL, fileid TEXT NOT NULL,
    page INTEGER NOT NULL, slot TEXT NOT NULL, value TEXT, suggested TEXT, replaces INTEGER UNIQUE REFERENCES labels
);
CREATE INDEX IF NOT EXISTS labels_by_place ON labels (kind, fileid, page, slot);
CREATE INDEX IF NOT EXISTS labels_by_change ON labels (change);
CREATE VIEW IF NOT EXISTS standing AS
    SELECT * FROM labels WHERE NOT EXISTS (SELECT 1 FROM labels AS later WHERE later.replaces = labels.id);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON labels BEGIN SELECT raise(ABORT, 'labels are append-only'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON labels BEGIN SELECT raise(ABORT, 'labels are append-only'); END;

CREATE TABLE IF NOT EXISTS samples (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, strategy TEXT NOT NULL, record TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS cluster_names (
    id INTEGER PRIMARY KEY, who TEXT NOT NULL, at TEXT NOT NULL, name TEXT NOT NULL, model TEXT NOT NULL,
    cluster INTEGER NOT NULL, size INTEGER NOT NULL, collection INTEGER NOT NULL, anchors TEXT NOT NULL
)
"""
KINDS: dict[type[Any], str] = {
    PageLabel: "page",
    RegionLabel: "region",
    LinkLabel: "link",
    PersonLabel: "person",
    CodeLabel: "code",
    ValueLabel: "value",
    AuditMark: "audit",
    RedactionLabel: "redaction",
    DuplicateLabel: "duplicate",
}

Place = tuple[str, str, int, str]
"""Kind, file, page and slot. A label replaces the one in the same place."""


@dataclass(frozen=True, slots=True)
class Change:
    """One act of one person, which is undone as a whole."""

    id: int
    stored: int
    """How many labels differed from those already there."""


@dataclass(frozen=True)
class AttributedLabel(Generic[L]):
    """A label, with who gave it and when."""

    label: L
    who: str
    at: str


@dataclass(frozen=True)
class HistoryEntry(Generic[L]):
    """One label as it was given or withdrawn."""

    change: int
    at: str
    page: PageId
    label: L | None
    """None where one was withdrawn."""


def open_labels(path: Path | None) -> sqlite3.Connection:
    """Open or create `labels.sqlite`. With no path, it is in memory."""

    def to_format_2(_: sqlite3.Connection) -> None:
        assert path
        write_encoder_setting(path.parent)

    return connect(path, ";".join([SCHEMA, *HISTORY]), [[*HISTORY, to_format_2]], "FULL")


class Labels:
    """The label store. A query returns the labels that stand, unless it says otherwise."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._summaries: dict[tuple[str, ...], tuple[int | None, list[Any]]] = {}

    def add(
        self,
        labels: Iterable[Label],
        who: str,
        origin: str = "",
        suggested: Mapping[Label, Label] | None = None,
        withdraw: Iterable[Label] = (),
    ) -> Change:
        """Store labels, and withdraw others, all or none. They are on disk when this returns.

        `suggested` maps a label to what the person was shown before giving it.
        """
        with transaction(self.db):
            change = self._begin(who, origin)
            stored = sum(self._append(change, _place(label), None) for label in withdraw)
            for label in labels:
                shown = (suggested or {}).get(label)
                value = to_json(self._completed(label)).decode()
                stored += self._append(change, _place(label), value, to_json(shown).decode() if shown else None)
        return Change(change, stored)

    def undo(self, change: int, who: str) -> Change:
        """Put back what a change replaced, except where someone has labelled since."""
        with transaction(self.db):
            if not self.db.execute("SELECT 1 FROM changes WHERE id = ?", (change,)).fetchone():
                raise UnbinderError(f"there is no change {change} to undo")
            rows = self.db.execute(
                """SELECT made.kind, made.fileid, made.page, made.slot, made.value, before.value
                FROM labels AS made LEFT JOIN labels AS before ON before.id = made.replaces
                WHERE made.change = ? AND NOT EXISTS (
                    SELECT 1 FROM labels AS later JOIN changes ON changes.id = later.change
                    WHERE (later.kind, later.fileid, later.page, later.slot)
                        = (made.kind, made.fileid, made.page, made.slot)
                    AND later.change > made.change AND undoes IS NULL
                    AND later.change NOT IN (SELECT undoes FROM changes WHERE undoes IS NOT NULL)
                ) ORDER BY made.id DESC""",
                (change,),
            ).fetchall()
            undo = self._begin(who, "undo", change)
            stored = 0
            for kind, fileid, page, slot, given, before in rows:
                place = (kind, fileid, page, slot)
                if self._standing(place)[1] == given:
                    self._append(undo, place, before)
                    stored += 1
        return Change(undo, stored)

    def pages(self, fileid: str | None = None, number: int | None = None) -> dict[PageId, PageLabel]:
        return {label.page: label for label in self.of_kind(PageLabel, fileid, number)}

    def regions(self, fileid: str | None = None, number: int | None = None) -> list[RegionLabel]:
        """The region labels, oldest first, so that where two overlap the later one wins."""
        return self.of_kind(RegionLabel, fileid, number)

    def links(self, fileid: str | None = None, number: int | None = None) -> list[LinkLabel]:
        return self.of_kind(LinkLabel, fileid, number)

    def codes(self, fileid: str | None = None, number: int | None = None) -> list[CodeLabel]:
        return self.of_kind(CodeLabel, fileid, number)

    def attributed(self, kind: type[L], fileid: str = "") -> list[AttributedLabel[L]]:
        """The labels of a kind with who gave them, in order of page; with `fileid`, only that file's."""
        rows = self.db.execute(
            """SELECT value, who, at FROM standing JOIN changes ON changes.id = change
            WHERE kind = ? AND ? IN ('', fileid) AND value IS NOT NULL ORDER BY fileid, page, standing.id""",
            (KINDS[kind], fileid),
        )
        return [AttributedLabel(from_json(kind, value), who, at) for value, who, at in rows]

    def counts(self) -> dict[str, int]:
        """How many labels there are of each kind."""
        return dict(self.db.execute("SELECT kind, count(value) FROM standing GROUP BY kind HAVING count(value)"))

    def count_by(self, kind: type[L], attribute: str) -> dict[str, int]:
        """How many labels have each value of an attribute, in the order that the values were first given."""
        query = """SELECT json_extract(value, ?) AS name, count(*) FROM standing WHERE kind = ? AND name IS NOT NULL
            GROUP BY name ORDER BY min(id)"""
        return dict(self._summary(query, f"$.{attribute}", KINDS[kind]))

    def value_columns(self, table: TableName) -> list[str]:
        """The columns of a table that have a value label, in the order that they were first given."""
        query = """SELECT json_extract(value, '$.anchor.column') AS name FROM standing
            WHERE kind = 'value' AND json_extract(value, '$.anchor.table') = ? GROUP BY name ORDER BY min(id)"""
        return [name for (name,) in self._summary(query, table)]

    def labelled_pages(self, kind: type[L]) -> list[PageId]:
        query = "SELECT DISTINCT fileid, page FROM standing WHERE kind = ? AND value IS NOT NULL"
        return [PageId(*row) for row in self.db.execute(query, (KINDS[kind],))]

    def page_revisions(self, kind: type[L]) -> dict[PageId, int]:
        """For each page that ever had such a label, a number that rises with any change to them."""
        query = "SELECT fileid, page, max(id) FROM labels WHERE kind = ? GROUP BY fileid, page"
        return {PageId(*page): newest for *page, newest in self.db.execute(query, (KINDS[kind],))}

    def ever_given(self, kind: type[L]) -> bool:
        return bool(self.db.execute("SELECT 1 FROM labels WHERE kind = ? LIMIT 1", (KINDS[kind],)).fetchone())

    def history(self, kind: type[L], page: PageId | None = None) -> list[HistoryEntry[L]]:
        """Every label of a kind that was ever given or withdrawn, oldest first."""
        rows = self.db.execute(
            f"""SELECT change, at, fileid, page, value FROM labels JOIN changes ON changes.id = change
            WHERE kind = ? {"AND fileid = ? AND page = ?" if page else ""} ORDER BY labels.id""",
            (KINDS[kind], *(page or ())),
        )
        return [
            HistoryEntry(change, at, PageId(*on), value and from_json(kind, value)) for change, at, *on, value in rows
        ]

    def people(self) -> list[str]:
        """Everyone who has given a label, in the order that they first did."""
        return [name for (name,) in self.db.execute("SELECT who FROM changes GROUP BY who ORDER BY min(id)")]

    def revisions(self) -> dict[str, str]:
        """For each labelled file, a value that differs after any change to its labels."""
        query = "SELECT fileid, max(labels.id) || at FROM labels JOIN changes ON changes.id = change GROUP BY fileid"
        return dict(self.db.execute(query))

    def of_kind(self, kind: type[L], fileid: str | None = None, number: int | None = None) -> list[L]:
        """The labels of a kind, oldest first; those of one file or one page if it is given."""
        filters = {"kind": KINDS[kind], "fileid": fileid, "page": number}
        given = {column: value for column, value in filters.items() if value is not None}
        condition = " AND ".join(f"{column} = :{column}" for column in given)
        rows = self.db.execute(f"SELECT value FROM standing WHERE {condition} AND value IS NOT NULL ORDER BY id", given)
        return [from_json(kind, value) for (value,) in rows]

    def _summary(self, query: str, *values: str) -> list[Any]:
        """The rows of a query over all the labels, cached until one is added, since each document may ask for them."""
        if self.db.in_transaction:  # the ids of labels that are rolled back will be used again
            return self.db.execute(query, values).fetchall()
        (newest,) = self.db.execute("SELECT max(id) FROM labels").fetchone()
        key = (query, *values)
        if key not in self._summaries or self._summaries[key][0] != newest:
            self._summaries[key] = newest, self.db.execute(query, values).fetchall()
        return self._summaries[key][1]

    def _completed(self, label: Label) -> Label:
        """The label as it is stored. A page label that leaves one part undecided keeps the earlier answer to it."""
        if not isinstance(label, PageLabel) or not (before := self.pages(*label.page).get(label.page)):
            return label
        starts = before.starts_document if label.starts_document is None else label.starts_document
        return PageLabel(label.page, label.page_type or before.page_type, starts)

    def _begin(self, who: str, origin: str, undoes: int | None = None) -> int:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        query = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?) RETURNING id"
        return self.db.execute(query, (who, now, origin, undoes)).fetchall()[0][0]

    def _standing(self, place: Place) -> tuple[int | None, str | None]:
        """The row id and the value of the newest label in a place."""
        query = "SELECT id, value FROM labels WHERE (kind, fileid, page, slot) = (?, ?, ?, ?) ORDER BY id DESC LIMIT 1"
        return self.db.execute(query, place).fetchone() or (None, None)

    def _append(self, change: int, place: Place, value: str | None, suggested: str | None = None) -> bool:
        """Store a value, or None to withdraw one. Returns whether it differs from what stood there."""
        replaces, before = self._standing(place)
        if value != before:
            row = (change, *place, value, suggested, replaces)
            self.db.execute("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return value != before


def _place(label: Label) -> Place:
    match label:
        case RegionLabel():
            slot = key_of(sorted(box.rounded() for box in label.boxes))
        case LinkLabel():
            slot = key_of([sorted(box.rounded() for box in end) for end in (label.key, label.value)])
        case CodeLabel():
            slot = "settled" if label.settles else f"coder {label.coder}"
        case ValueLabel(anchor=anchor):
            slot = key_of(anchor.table, anchor.column, anchor.table != "documents" and anchor.box)
        case AuditMark():
            slot = f"{label.audit} {label.item}"
        case RedactionLabel():
            slot = key_of(label.box.rounded())
        case PersonLabel():
            slot = label.spelling
        case PageLabel() | DuplicateLabel():
            slot = ""
    return (KINDS[type(label)], *label.page, slot)
