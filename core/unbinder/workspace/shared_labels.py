"""The label store as one of several people sees it, who must not replace each other's work unawares."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from unbinder.errors import UnbinderError
from unbinder.records.documents import PageId
from unbinder.records.labels import Label
from unbinder.workspace.database import transaction
from unbinder.workspace.labels import Change, Labels, Place

RENAMING = "rename"
REPLACEMENTS = """SELECT made.change, maker.who, giver.who, made.fileid, made.page, before.value
    FROM labels AS made
    JOIN labels AS before ON before.id = made.replaces
    JOIN changes AS maker ON maker.id = made.change JOIN changes AS giver ON giver.id = before.change
    WHERE maker.who != giver.who AND made.value IS NOT before.value AND before.value IS NOT NULL"""


class Conflict(UnbinderError):
    """Someone else has given another answer since the person last looked."""


@dataclass(frozen=True, slots=True)
class Replacement:
    """A change in which someone replaced another person's label."""

    change: int
    by: str
    page: PageId


class SharedLabels(Labels):
    """A label store that refuses to replace what others gave after the change `seen`. Without one, it never does."""

    def __init__(self, db: sqlite3.Connection, seen: int | None = None) -> None:
        super().__init__(db)
        self.seen = seen

    def latest(self) -> int:
        """The id of the newest change."""
        return self.db.execute("SELECT coalesce(max(id), 0) FROM changes").fetchone()[0]

    def add(
        self,
        labels: Iterable[Label],
        who: str,
        origin: str = "",
        suggested: Mapping[Label, Label] | None = None,
        withdraw: Iterable[Label] = (),
    ) -> Change:
        """As `Labels.add`, but raises Conflict rather than replace an answer that the person has not seen."""
        with transaction(self.db):
            change = super().add(labels, who, origin, suggested, withdraw)
            query = f"{REPLACEMENTS} AND made.change = ? AND before.change > ?"
            if unseen := self.db.execute(query, (change.id, self.seen)).fetchone():
                _, _, other, _, _, value = unseen
                raise Conflict(f"{other} gave another answer while you had it open{_quoted(value)}")
        return change

    def replaced(self, who: str, after: int) -> list[Replacement]:
        """Where others have changed one person's labels, in the changes after the one given."""
        query = f"{REPLACEMENTS} AND giver.who = ? AND made.change > ? AND maker.origin != ? GROUP BY made.change"
        rows = self.db.execute(query, (who, after, RENAMING))
        return [Replacement(change, by, PageId(*page)) for change, by, _, *page, _ in rows]

    def _append(self, change: int, place: Place, value: str | None, suggested: str | None = None) -> bool:
        """Store a value even if someone else gave the same: it must still stand if they take theirs back."""
        agreeing = self.db.execute(
            """INSERT INTO labels SELECT NULL, :change, kind, fileid, page, slot, value, :suggested, labels.id
            FROM labels JOIN changes ON changes.id = change
            WHERE labels.id = :standing AND value = :value AND who != (SELECT who FROM changes WHERE id = :change)""",
            {"change": change, "suggested": suggested, "standing": self._standing(place)[0], "value": value},
        )
        return bool(agreeing.rowcount) or super()._append(change, place, value, suggested)


def _quoted(value: str) -> str:
    label = json.loads(value)
    said = next((label[part] for part in ("page_type", "label", "codes", "value", "person") if label.get(part)), "")
    return f": {said if isinstance(said, str) else ', '.join(said)}" if said else ""
