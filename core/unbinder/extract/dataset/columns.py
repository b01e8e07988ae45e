"""A document's value for a typed column."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.config.dataset import ColumnSettings, Conventions
from unbinder.extract.dataset.values import readings_of
from unbinder.extract.wording import name_key
from unbinder.records.fields import ColumnValue, Evidence, Field, Flag
from unbinder.spelling import plain

STATES = ("present", "redacted", "unreadable", "doubtful", "blank")
"""From most to least telling."""


@dataclass(frozen=True, slots=True)
class TypedValue:
    """A column's value as it is exported, with every way in which it can be read."""

    shown: ColumnValue
    readings: Sequence[str | float] = ()
    """What the value may be. A rule holds if it holds for them all."""


def field_evidence(field: Field) -> Evidence:
    ticked = field.source == "checkbox"
    return Evidence("checkbox" if ticked else "field", field.name, field.value, field.state, field.page, field.box)


def fields_named(fields: Sequence[Field], name: str) -> list[Field]:
    """The fields with this name, however it is spelt."""
    key = name_key(name)
    return [field for field in fields if name_key(field.name) == key]


def clean_column(fields: Sequence[Field], column: ColumnSettings, conventions: Conventions) -> TypedValue:
    """The column's value from the first of its field names that is filled in."""
    by_name = [found for name in column.fields if (found := fields_named(fields, name))]
    if not by_name:
        return TypedValue(ColumnValue())
    # A name further down the list must not stand in for one that was withheld: it may mean something else.
    found = next((each for each in by_name if any(field.state != "blank" for field in each)), by_name[0])
    return clean_value(list(map(field_evidence, found)), column, conventions)


def clean_value(found: Sequence[Evidence], column: ColumnSettings, conventions: Conventions) -> TypedValue:
    """The value that one or more places give."""
    filled = [field for field in found if field.state != "blank"] or found
    chosen = {"agree": filled, "first": found[:1], "last": found[-1:]}[column.repeated]
    state = min((field.state for field in chosen), key=STATES.index)
    texts = list(dict.fromkeys(field.text for field in chosen if field.state == state))
    raw, evidence = " | ".join(texts), tuple(chosen)
    if state != "present":
        return TypedValue(ColumnValue(None, raw, state, "", evidence))
    by_text = [_readings(text, column, conventions) for text in texts]
    flag: Flag
    if len({tuple(plain(r) if column.type == "text" else r for r in map(str, readings)) for readings in by_text}) > 1:
        flag, readings = "conflict", [reading for each in by_text for reading in each] if all(by_text) else []
    else:
        readings = list(by_text[0])
        flag = "ambiguous" if readings[1:] else "" if readings else "invalid"
    return TypedValue(ColumnValue(None if flag else readings[0], raw, state, flag, evidence), readings)


def _readings(text: str, column: ColumnSettings, conventions: Conventions) -> Sequence[str | float]:
    if column.categories:
        return [name for name, others in column.categories.items() if plain(text) in map(plain, (name, *others))]
    return readings_of(text, column.type, conventions)
