"""Scoring the columns against a sheet of true values."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from unbinder.labelling.sheet_cells import SheetCells
from unbinder.labelling.values.auditing import TRUTHS
from unbinder.labelling.values.correcting import Corrector, stated
from unbinder.labelling.values.sheets import VALUE_COLUMNS, anchored
from unbinder.predict.values.matching import infer_type, same_value
from unbinder.records.values import Anchor, Value
from unbinder.spelling import plain
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.spreadsheets.sheet_rows import read_columns
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output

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
    """The sheet is not stored."""
    cells, corrector = SheetCells(ws, truth), Corrector(ws)
    by_column, disagreements = defaultdict[str, Counter[Outcome]](Counter), []
    for number, row, anchor in anchored(cells, read_columns(truth, [VALUE_COLUMNS])[1]):
        with cells.at(number):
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
    """Whether two dates, both in figures with the year last, have day and month in opposite orders."""
    ours, theirs = (re.fullmatch(r"(\d\d?)\D(\d\d?)\D\d+", text) for text in (one, other))
    return bool(ours and theirs and int(ours[1]) != int(theirs[1]) and max(map(int, ours.groups())) <= MONTHS)


def write_disagreements(ws: Workspace, disagreements: Sequence[Disagreement], path: Path) -> None:
    names = ws.files.names()
    rows = (
        (names.get(page.fileid, page.fileid), page.number, each.anchor.column, each.truth, each.outcome, *found)
        for each in disagreements
        for page, value in [(each.anchor.page, each.value)]
        for found in [(value.summary, value.candidate, value.confidence) if value else (None, None, None)]
    )
    ws.history.note_copy(path, {each.anchor.page.fileid for each in disagreements})
    write_csv(path, ("file", "page", "column", "truth", "outcome", "found", "candidate", "confidence"), rows)
    record_output(ws, path)
