"""Scoring the columns against a sheet of true values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from unbinder.labelling.label_rows import read_label_rows
from unbinder.labelling.values.auditing import TRUTHS
from unbinder.labelling.values.correcting import Corrector, stated
from unbinder.labelling.values.value_sheets import VALUE_COLUMNS, answered_rows
from unbinder.predict.values.matching import infer_type, same_value
from unbinder.records.values import Anchor, Value
from unbinder.spelling import plain
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output, refuse_to_replace_original

MONTHS = 12

Outcome = Literal["right", "nearly", "wrong", "doubtful", "missed", "labelled"]
"""`nearly` is a long text with a few letters misread. `labelled` is a person's value, which says nothing of a model."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    anchor: Anchor
    truth: str
    value: Value | None
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class ValueScores:
    by_column: Mapping[str, Counter[Outcome]]
    disagreements: Sequence[Disagreement]


def evaluate_values(ws: Workspace, truth: Path) -> ValueScores:
    """Score each column against a values sheet, which is not stored."""
    corrector = Corrector(ws)
    by_column: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
    disagreements = []
    _, rows = read_label_rows(ws, truth, [VALUE_COLUMNS])
    for row, anchor in answered_rows(rows):
        with row.naming_faults():
            anchor = corrector.resolved(anchor, row["value"])
            wanted = Value(anchor, *stated(row["value"], row.get("state", "")))
        if anchor.table == "documents" and anchor.column in corrector.settings.calculated:
            said = TRUTHS.get(wanted.text.casefold(), wanted.text)
            wanted = Value(anchor, said, "present" if said else "blank")
        value = corrector.current(anchor)
        outcome = _outcome(wanted, value)
        by_column[anchor.column][outcome] += 1
        if outcome not in ("right", "labelled"):
            disagreements.append(Disagreement(anchor, wanted.summary, value, outcome))
    return ValueScores(by_column, disagreements)


def _outcome(wanted: Value, value: Value | None) -> Outcome:
    if value and value.corrected:
        return "labelled"
    if value and value.state == "doubtful":
        return "doubtful"
    if not value or value.state != "present":
        return "missed" if wanted.state == "present" else "right"
    if wanted.state != "present":
        return "wrong"
    kind = infer_type([wanted.text])
    # The typed value has the settings' word on which number is the month, and the category's own name.
    shown = value.typed if isinstance(value.typed, str) else value.text
    if plain(wanted.text) == plain(value.text) and kind == "text":
        return "right"
    if same_value(wanted.text, shown, kind, exactly=True) and not _swapped(wanted.text, value.text):
        return "right"
    return "nearly" if kind == "text" and same_value(wanted.text, value.text, kind) else "wrong"


def _swapped(one: str, other: str) -> bool:
    """Whether two dates, both in digits with the year last, have day and month in opposite orders."""
    ours, theirs = (re.fullmatch(r"(\d\d?)\D(\d\d?)\D\d+", text) for text in (one, other))
    return bool(ours and theirs and int(ours[1]) != int(theirs[1]) and max(map(int, ours.groups())) <= MONTHS)


def write_disagreements(ws: Workspace, disagreements: Sequence[Disagreement], path: Path) -> None:
    names = ws.files.names()

    def rows() -> Iterator[tuple[object, ...]]:
        for each in disagreements:
            page, value = each.anchor.page, each.value
            found = (value.summary, value.candidate, value.confidence) if value else (None, None, None)
            yield (
                names.get(page.fileid, page.fileid),
                page.number,
                each.anchor.column,
                each.truth,
                each.outcome,
                *found,
            )

    refuse_to_replace_original(ws, path)
    ws.history.note_copy(path, {each.anchor.page.fileid for each in disagreements})
    write_csv(path, ("file", "page", "column", "truth", "outcome", "found", "candidate", "confidence"), rows())
    record_output(ws, path)
