"""Naming each checkbox by the words beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unbinder.extract.forms.phrases import TOUCH, FormPage, Lookup, Phrase, same_line
from unbinder.extract.wording import field_name
from unbinder.geometry import Box
from unbinder.records.reading import Checkbox

# Distances are in text heights.
BESIDE = 2.5
LINE_GAP = 0.6
QUESTION_ABOVE = 1.6
_BARE_ANSWER = re.compile(r"yes|no|y|n|m|f|n/?a|unk(nown)?\.?|none|true|false", re.IGNORECASE)
_QUESTION_AND_ANSWER = re.compile(r"(.+[?:]) (yes|no)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Option:
    checkbox: Checkbox
    name: str
    lines: tuple[Phrase, ...]


def find_options(checkboxes: Sequence[Checkbox], form: FormPage) -> Iterator[Option]:
    """A box with no words beside it is left out. `Yes` and its like are named after their question."""
    lookup, unit = Lookup(form.phrases), form.unit
    rows: list[list[Checkbox]] = []
    for checkbox in sorted(checkboxes, key=lambda checkbox: checkbox.box.cy):
        if rows and same_line(rows[-1][0].box, checkbox.box):
            rows[-1].append(checkbox)
        else:
            rows.append([checkbox])
    for row in rows:
        row.sort(key=lambda checkbox: checkbox.box.x0)
        captions = _captions([checkbox.box for checkbox in row], lookup, unit)
        asked = ""
        for checkbox, caption in zip(row, captions, strict=True):
            if not caption or _is_a_letter(checkbox.box, lookup, unit):
                continue
            lines = _with_next_line(caption, checkboxes, lookup, unit)
            name = field_name(" ".join(line.text for line in lines))
            if run_on := _QUESTION_AND_ANSWER.fullmatch(name):
                asked, name = run_on.groups()
            elif (
                not asked and _BARE_ANSWER.fullmatch(name) and (over := _question(checkbox.box, captions, lookup, unit))
            ):
                lines = (*lines, over)
            if _BARE_ANSWER.fullmatch(name) and (question := asked or (lines[-1].text if lines[1:] else "")):
                name = f"{field_name(question).rstrip('?')}: {name}"
            if any(map(str.isalnum, name)):
                yield Option(checkbox, name, lines)


def _captions(boxes: Sequence[Box], lookup: Lookup, unit: float) -> list[Phrase | None]:
    """The side is chosen for a whole row, because inside a row each box has words on both."""
    after: list[Phrase | None] = []
    before: list[Phrase | None] = []
    for at, box in enumerate(boxes):
        right, left = next(iter(lookup.after(box)), None), lookup.before(box)
        end = boxes[at + 1].x0 if at + 1 < len(boxes) else float("inf")
        start = boxes[at - 1].x1 if at else float("-inf")
        after.append(right if right and right.box.x0 - box.x1 < BESIDE * unit and right.box.x0 < end else None)
        before.append(left if left and box.x0 - left.box.x1 < 4 * BESIDE * unit and left.box.x1 > start else None)
    run_on = before[0] and _QUESTION_AND_ANSWER.fullmatch(before[0].text)
    return before if run_on or (all(before) and not after[-1]) else after


def _is_a_letter(box: Box, lookup: Lookup, unit: float) -> bool:
    """A round letter in the middle of a word can pass for a checkbox."""
    left, right = lookup.before(box), next(iter(lookup.after(box)), None)
    if not left or not right or not right.text[0].islower():
        return False
    return max(box.x0 - left.box.x1, right.box.x0 - box.x1) < TOUCH * unit


def _with_next_line(caption: Phrase, checkboxes: Sequence[Checkbox], lookup: Lookup, unit: float) -> tuple[Phrase, ...]:
    under = lookup.below(caption.box, LINE_GAP * unit)
    if under and under.text[0].islower() and not any(same_line(checkbox.box, under.box) for checkbox in checkboxes):
        return caption, under
    return (caption,)


def _question(box: Box, captions: Sequence[Phrase | None], lookup: Lookup, unit: float) -> Phrase | None:
    before = [p for p in lookup.row(box) if p.box.cx < box.x0 and p not in captions]
    above = [p for p in lookup.band(box.y0 - 2 * QUESTION_ABOVE * unit, box.y0) if p.text[-1] in "?:"]
    return next(reversed(before or [p for p in above if p.box.x0 < box.x1]), None)
