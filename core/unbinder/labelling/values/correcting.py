"""Making a label of what a person says a value is, and finding the values that wait for a person."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from unbinder.config.dataset import COMPANIONS, STANDARD_COLUMNS, Conventions
from unbinder.errors import UnbinderError
from unbinder.export.message_tables import MESSAGE_TABLE_COLUMNS
from unbinder.export.respelling import numbered_day
from unbinder.extract.corrections import match_labels, matching_anchor
from unbinder.extract.dataset.values import dates_in
from unbinder.extract.wording import name_key
from unbinder.labelling.values.day_numbers import without_day_number
from unbinder.pipeline.values import dataset_settings
from unbinder.queries.value_rows import RowReader, value_rows
from unbinder.records.documents import PageId
from unbinder.records.labels import ValueLabel
from unbinder.records.layout import ValueState
from unbinder.records.reading import REDACTED
from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.spelling import Spellings, column_name, plain
from unbinder.workspace import Workspace

STATES: dict[str, ValueState] = {
    "present": "present",
    "blank": "blank",
    "missing": "blank",
    "redacted": "redacted",
    "withheld": "redacted",
    "unreadable": "unreadable",
}
"""The words for each state. In brackets, one can stand in place of a value."""
LONGEST_VALUE = 32_000
LONGEST_NAME = 100
MOST_COLUMNS = 200
PAGES_CACHED = 64
ROW_TABLES: tuple[TableName, ...] = ("records", "messages")
"""The tables with several values in a row, to which columns can be added."""


@dataclass(frozen=True, slots=True)
class Misfit:
    """A correction that no longer decides a value, and why."""

    label: ValueLabel
    reason: str


def stated(value: str, state: str = "") -> tuple[str, ValueState]:
    """The text and state that a person means."""
    value = " ".join(value.split())
    state = state.strip().casefold()
    if len(value) > LONGEST_VALUE:
        raise UnbinderError(f"a value has {len(value):,} characters and the limit is {LONGEST_VALUE:,}")
    if (word := re.fullmatch(r"\[(\w+)\]", value.casefold())) and STATES.get(word[1], "present") != "present":
        value, state = "", word[1]
    if state and state not in STATES:
        raise UnbinderError(f"{state!r} is not a state; write present, blank, redacted or unreadable")
    if REDACTED in value or STATES.get(state) == "redacted":
        return value or REDACTED, "redacted"
    if bool(value) != (STATES.get(state, "present") == "present"):
        cause = f"a value that is {state} has no text" if value else "give a value, or a state such as blank"
        raise UnbinderError(cause)
    return value, STATES.get(state, "present")


class Corrector:
    """Makes labels that take the place of earlier ones on the same values, and that note what stood there."""

    def __init__(self, ws: Workspace) -> None:
        self.ws = ws
        self.settings = dataset_settings(ws)
        self.columns = Spellings([*self.settings.columns, *self.settings.calculated])
        self._rows_at = lru_cache(maxsize=PAGES_CACHED)(RowReader(ws).at)
        renamed = (pair for kind in ws.settings.records.kinds.values() for pair in kind.rename.items())
        self._printed = {name_key(new): printed for printed, new in renamed}
        self.added = {table: Spellings(ws.labels.value_columns(table)) for table in ROW_TABLES}
        self._labels = cache(partial(ws.labels.of_kind, ValueLabel))

    def column(self, typed: str) -> str:
        """The name of a column of the documents table, new or old."""
        name = _valid_name(typed)
        known = self.columns.first
        if (key := column_name(name)) not in known:
            stems = {key.removesuffix(f"_{each}") for each in COMPANIONS} | {f"{key}_{each}" for each in COMPANIONS}
            if key in STANDARD_COLUMNS or not stems.isdisjoint(known):
                raise UnbinderError(f"the documents table would have two columns named like {name}; rename this one")
            if len(known) >= MOST_COLUMNS:
                raise UnbinderError(f"there are more than {MOST_COLUMNS} columns; are columns and values swapped?")
        return self.columns(name)

    def values_at(self, table: TableName, page: PageId) -> list[Value]:
        return [value for row in self._rows_at(table, page) for value in row.values]

    def resolved(self, anchor: Anchor, value: str = "") -> Anchor:
        """The anchor as a label has it. A record or a message is known by a box in it, or else by holding the value."""
        if anchor.table == "documents":
            return replace(anchor, column=self.column(anchor.column))
        if anchor.table in ROW_TABLES:
            printed = replace(anchor, column=self._printed.get(name_key(anchor.column), anchor.column))
            if anchor.box and (current := self.current(anchor) or self.current(printed)):
                return current.anchor
            if row := self._row(anchor, value):
                names = {name_key(each.anchor.column): each.anchor for each in row.values}
                known = names.get(name_key(anchor.column)) or names.get(name_key(printed.column))
                return known or Anchor(anchor.table, row.page, self._new_column(anchor), row.box)
        return anchor

    def _new_column(self, anchor: Anchor) -> str:
        name = _valid_name(anchor.column)
        if anchor.table == "messages" and column_name(name) in MESSAGE_TABLE_COLUMNS:
            raise UnbinderError(f"the messages table has a column named {name} that cannot be corrected; rename yours")
        return self.added[anchor.table](name)

    def _row(self, anchor: Anchor, value: str) -> Row | None:
        """The record or message that is meant. None where a box fits no row, so that the label is a misfit."""
        rows = self._rows_at(anchor.table, anchor.page)
        rows = [row for row in rows if anchor.page in (row.page, *(each.page for each in row.values))]
        if box := anchor.box:

            def overlap(row: Row) -> float:
                places = ((row.page, row.box), *((each.page, each.box) for each in row.values))
                return max(box.shared_area(other) if page == anchor.page and other else 0 for page, other in places)

            return max(filter(overlap, rows), key=overlap, default=None)
        if len(rows) > 1:
            rows = [
                row for row in rows if plain(value) and any(plain(value) in plain(each.text) for each in row.values)
            ]
        if len(rows) != 1:
            raise UnbinderError(f"{len(rows)} {anchor.table} on that page fit; say which with x0, y0, x1, y1")
        return rows[0]

    def current(self, anchor: Anchor) -> Value | None:
        """The value as it now stands, if there is one."""
        values = self.values_at(anchor.table, anchor.page)
        if anchor.table == "documents":
            return next((value for value in values if value.anchor.column == anchor.column), None)
        anchors = [value.anchor for value in values]
        at = anchors.index(anchor) if anchor in anchors else matching_anchor(anchor, anchors)
        return None if at is None else values[at]

    def deciding_labels(self, anchor: Anchor) -> list[ValueLabel]:
        """The labels that now decide a value."""
        if anchor.table == "documents":
            document = self.ws.pages.document_at(anchor.page)
            pages = document.pages if document else (anchor.page,)
            labels = (label for page in pages for label in self._labels(*page))
            return [each for each in labels if (each.anchor.table, each.anchor.column) == ("documents", anchor.column)]
        anchors = [value.anchor for value in self.values_at(anchor.table, anchor.page)]
        at = matching_anchor(anchor, anchors)
        if at is None:
            return [label for label in self._labels(*anchor.page) if label.anchor == anchor]
        return [label for label in self._labels(*anchor.page) if matching_anchor(label.anchor, anchors) == at]

    def place_for(self, anchor: Anchor) -> Anchor:
        """Where a label must go to take the place of the one that now decides a document's value."""
        deciding = self.deciding_labels(anchor) if anchor.table == "documents" and not anchor.box else []
        return replace(anchor, page=deciding[-1].page) if deciding else anchor

    def label(self, anchor: Anchor, value: str, state: str = "", insists: bool = False) -> ValueLabel:
        """The label that gives a value this text or state. It is the stored one, if that says the same.

        With `insists`, a value that is given again stands even where a redaction has been drawn since.
        """
        if anchor.table == "redactions":
            raise UnbinderError("a redaction has no value; add, remove or recode it with a redactions sheet")
        anchor = self.resolved(anchor, value)
        if anchor.table == "documents" and anchor.column in self.settings.calculated:
            raise UnbinderError(f"{anchor.column} is calculated; correct the values that it is calculated from")
        current = self.current(anchor)
        said = stated(self._without_day_number(anchor, value.strip(), current), state)
        earlier = next((each for each in self.deciding_labels(anchor)[::-1] if each.page == anchor.page), None)
        if anchor.table != "documents" and (existing := earlier or current):
            anchor = existing.anchor
        repeated = earlier and (earlier.value, earlier.state) == said and anchor.box in (None, earlier.anchor.box)
        if earlier and repeated and not (insists and _is_withheld(earlier, current)):
            return earlier
        return ValueLabel(anchor, *said, before=current.summary if current else "")

    def _without_day_number(self, anchor: Anchor, value: str, current: Value | None) -> str:
        if not numbered_day(value) or not (document := self.ws.pages.document_at(anchor.page)):
            return value
        column = self.settings.columns.get(anchor.column) if anchor.table == "documents" else None
        is_date = column.type == "date" if column else bool(current and dates_in(current.text, Conventions()))
        pages = document.pages if anchor.table == "documents" else (anchor.page,)
        return without_day_number(value, " ".join(map(self.ws.pages.text, pages)), is_date)


def _valid_name(typed: str) -> str:
    name = typed.strip() if typed.strip().isidentifier() else re.sub(r"\W+", "_", column_name(typed)).strip("_")
    if not name or len(name) > LONGEST_NAME:
        raise UnbinderError(
            f"{typed[:LONGEST_NAME]!r} cannot name a column; use up to {LONGEST_NAME} letters and digits"
        )
    return name


def _is_withheld(label: ValueLabel, current: Value | None) -> bool:
    return bool(current and current.corrected and current.state == "redacted" and label.state == "present")


def doubtful_values(ws: Workspace, table: TableName = "documents", column: str | None = None) -> list[Value]:
    """The doubtful values, likeliest candidates first, since those are the quickest to confirm."""
    values = (value for row in value_rows(ws, table) for value in row.values if value.state == "doubtful")
    return sorted((v for v in values if column in (None, v.anchor.column)), key=lambda value: -(value.confidence or 0))


def misfit_values(ws: Workspace) -> Iterator[Misfit]:
    """The corrections that no longer settle a value. They are kept, and apply again if their place comes back."""
    corrector = Corrector(ws)
    for label in sorted(ws.labels.of_kind(ValueLabel), key=lambda label: label.page):
        anchor = label.anchor
        if not ws.pages.document_at(label.page):
            continue
        if _is_withheld(label, current := corrector.current(anchor)):
            yield Misfit(label, "a redaction that was drawn later may cover it, so it is withheld")
        elif anchor.table == "documents":
            if current and current.flag == "conflict":
                yield Misfit(label, "another page of the same document has a different value")
        else:
            anchors = [value.anchor for value in corrector.values_at(anchor.table, label.page)]
            if label not in match_labels(ws.labels.of_kind(ValueLabel, *label.page), anchors).values():
                yield Misfit(label, f"no single row of the {anchor.table} table stands there now")
