"""Naming each checkbox by the words beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from unbinder.extract.forms.form_page import FormPage
from unbinder.extract.forms.phrases import Phrase, PhraseIndex, same_line
from unbinder.extract.forms.ruling import TOUCH
from unbinder.extract.wording import field_name
from unbinder.geometry import Box
from unbinder.records.reading import Checkbox

# Distances are in text heights.
CAPTION_AFTER, CAPTION_BEFORE = 2.5, 10.0
"""The most between a checkbox and its words. Words before a box are often set in a column of their own."""
LINE_GAP = 0.6
QUESTION_ABOVE = 3.2
_BARE_ANSWER = re.compile(r"yes|no|y|n|m|f|n/?a|unk(nown)?\.?|none|true|false", re.IGNORECASE)
_QUESTION_AND_ANSWER = re.compile(r"(.+[?:]) (yes|no)", re.IGNORECASE)
_ANSWER_AND_QUESTION = re.compile(r"((?i:yes|no|n/?a|unknown)) ([A-Z\d].+)")


@dataclass(frozen=True, slots=True)
class Option:
    """A checkbox with its name, and the phrases that the name came from."""

    checkbox: Checkbox
    name: str
    lines: tuple[Phrase, ...]


@dataclass(slots=True)
class _Choice:
    """Options side by side that are bare answers to one question."""

    options: list[Option]
    question: str = ""
    """Where it is part of an option's own phrase."""


def find_options(checkboxes: Sequence[Checkbox], form: FormPage) -> Iterator[Option]:
    """The checkboxes with their names.

    A box with no words beside it is left out. `Yes` and its like are named after their question.
    """
    if not checkboxes:
        return
    lookup, unit = PhraseIndex(form.phrases), form.unit
    for row in _rows(checkboxes):
        captions = _captions([checkbox.box for checkbox in row], lookup, unit)
        options = []
        for checkbox, caption in zip(row, captions, strict=True):
            if caption and not _is_a_letter(checkbox.box, lookup, unit):
                lines = _with_next_line(caption, checkboxes, lookup, unit)
                options.append(Option(checkbox, field_name(" ".join(line.text for line in lines)), lines))
        choices, others = _choices([option for option in options if any(map(str.isalnum, option.name))])
        yield from others
        beside = [phrase for phrase in lookup.row(row[0].box) if phrase not in captions]
        # Between two choices stands the question of either. The start of the row says which.
        leading = any(phrase.box.cx < row[0].box.x0 for phrase in beside) or not beside
        for choice in choices:
            yield from _named(choice, _question(choice, beside, leading, lookup, unit))


def _rows(checkboxes: Sequence[Checkbox]) -> list[list[Checkbox]]:
    rows: list[list[Checkbox]] = []
    for checkbox in sorted(checkboxes, key=lambda checkbox: checkbox.box.cy):
        if rows and same_line(rows[-1][0].box, checkbox.box):
            rows[-1].append(checkbox)
        else:
            rows.append([checkbox])
    return [sorted(row, key=lambda checkbox: checkbox.box.x0) for row in rows]


def _choices(row: Sequence[Option]) -> tuple[list[_Choice], list[Option]]:
    """A row's choices, and the options whose own words are name enough."""
    choices, others = [_Choice([])], []
    for option in row:
        last = choices[-1]
        if asked := _QUESTION_AND_ANSWER.fullmatch(option.name):
            choices.append(_Choice([replace(option, name=asked[2])], asked[1]))
        elif _BARE_ANSWER.fullmatch(option.name):
            if any(other.name == option.name for other in last.options):
                choices.append(_Choice([]))
            choices[-1].options.append(option)
        elif last.options and not last.question and (asked := _ANSWER_AND_QUESTION.fullmatch(option.name)):
            choices[-1] = _Choice([*last.options, replace(option, name=asked[1])], asked[2])
            choices.append(_Choice([]))
        else:
            others.append(option)
    return [choice for choice in choices if choice.options], others


def _question(
    choice: _Choice, beside: Sequence[Phrase], leading: bool, lookup: PhraseIndex, unit: float
) -> Phrase | None:
    """The phrase that a choice answers. `leading` says that the row's questions stand before their boxes."""
    if choice.question:
        return None
    first, last = choice.options[0].checkbox.box, choice.options[-1].checkbox.box
    before = [phrase for phrase in beside if phrase.box.cx < first.x0][-1:]
    after = [phrase for phrase in beside if phrase.box.cx > last.x1][:1]
    over = lookup.band(first.y0 - QUESTION_ABOVE * unit, first.y0)
    above = [phrase for phrase in over if phrase.text[-1] in "?:" and phrase.box.x0 < first.x1][-1:]
    if leading:
        return next(iter(before or above), None)
    # What follows may be an instruction, such as `If yes, explain`, under a question of its own.
    return next(iter(after if after and after[0].text.endswith("?") else above or after or before), None)


def _named(choice: _Choice, question: Phrase | None) -> Iterator[Option]:
    asked = field_name(question.text if question else choice.question).rstrip("?")
    for option in choice.options:
        lines = (*option.lines, question) if question else option.lines
        yield Option(option.checkbox, f"{asked}: {option.name}" if asked else option.name, lines)


def _captions(boxes: Sequence[Box], lookup: PhraseIndex, unit: float) -> list[Phrase | None]:
    """The words of each box in a row.

    The side is chosen for a whole row, because inside a row each box has words on both.
    """
    after: list[Phrase | None] = []
    before: list[Phrase | None] = []
    for at, box in enumerate(boxes):
        right, left = lookup.next_after(box), lookup.before(box)
        end = boxes[at + 1].x0 if at + 1 < len(boxes) else float("inf")
        start = boxes[at - 1].x1 if at else float("-inf")
        after.append(right if right and right.box.x0 - box.x1 < CAPTION_AFTER * unit and right.box.x0 < end else None)
        before.append(left if left and box.x0 - left.box.x1 < CAPTION_BEFORE * unit and left.box.x1 > start else None)
    run_on = before[0] and _QUESTION_AND_ANSWER.fullmatch(before[0].text)
    answers = all(phrase and _BARE_ANSWER.fullmatch(phrase.text) for phrase in before)
    return before if run_on or answers or (all(before) and not after[-1]) else after


def _is_a_letter(box: Box, lookup: PhraseIndex, unit: float) -> bool:
    """Whether the box is part of a word. A round letter in the middle of a word can pass for a checkbox."""
    left, right = lookup.before(box), lookup.next_after(box)
    if not left or not right or not right.text[0].islower():
        return False
    return max(box.x0 - left.box.x1, right.box.x0 - box.x1) < TOUCH * unit


def _with_next_line(
    caption: Phrase, checkboxes: Sequence[Checkbox], lookup: PhraseIndex, unit: float
) -> tuple[Phrase, ...]:
    under = lookup.below(caption.box, LINE_GAP * unit)
    if under and under.text[0].islower() and not any(same_line(checkbox.box, under.box) for checkbox in checkboxes):
        return caption, under
    return (caption,)
