"""Finding the labels that only their place gives away: by a line, in a box, in a column, or over an answer."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from unbinder.extract.forms.answers import ALIGNED, BELOW_GAP, AnswerFinder, has_room, is_number
from unbinder.extract.forms.form_page import NAMED_SHARE, FormPage
from unbinder.extract.forms.labels import LINE_GAP, FieldLabel, cell_headed_by, wrapped_lines
from unbinder.extract.forms.phrases import Phrase, PhraseIndex
from unbinder.extract.forms.ruling import TOUCH
from unbinder.extract.wording import could_be_label, names_a_field
from unbinder.geometry import Box

# Distances are in text heights.
LINE_REACH = 8.0
"""The most between a label and the line that its answer is written on."""
LONGEST_LINE = 32.0
NUMBER_REACH = 12.0
"""The most between a label with no colon and the value beside it."""
COLUMN_GAP = 2.0
"""The most between two labels of a column."""
CELL_INDENT = 2.0
"""The most between the side of a box and a small label in it."""
SMALLER_PRINT = 0.82
"""The ratio of font sizes below which a phrase is in smaller print than its answer."""
COLUMN_LABELS = 3
CAPTION_WORDS = 3
"""The most in a label that stands under its line."""


def positional_labels(
    known: Sequence[FieldLabel],
    phrases: Sequence[Phrase],
    lookup: PhraseIndex,
    form: FormPage,
    captions: Collection[Phrase],
    printed: Collection[Phrase],
) -> list[FieldLabel]:
    """The labels among `phrases` that their place gives away.

    Each of `printed` is taken for a label too, unless it answers another.
    """
    candidates = [p for p in phrases if not p.mid_paragraph and not p.text[0].islower() and could_be_label(p.text)]
    named = {p for p in candidates if names_a_field(p.text)}
    in_columns = _label_columns(candidates, named, lookup, form.unit)
    in_boxes = _box_heads(candidates, named, form)
    answers = AnswerFinder(known, lookup, form, captions)
    answering = {pair.answer[0]: pair.side for pair in map(answers.find, known) if pair and pair.answer}
    labels = []
    used: set[Phrase] = set()
    for phrase in sorted(candidates, key=lambda p: (p not in in_columns, p not in named)):
        label = _by_ruling(phrase, phrase in named, phrase in in_columns, phrase in in_boxes, lookup, form)
        if not label and phrase in named:
            label = _by_neighbours(phrase, named, lookup, form.unit)
        if not label and phrase in printed:
            label = FieldLabel.of([phrase], "template")
        if not label or phrase in used:
            continue
        sure = (phrase in in_columns and phrase in named) or (label.underline and answering.get(phrase) == "below")
        if sure or phrase not in answering:
            labels.append(label)
            answers.add(label)
            used.update(label.lines)
            if (pair := answers.find(label)) and pair.answer and pair.answer[0] not in named:
                answering[pair.answer[0]] = pair.side
    return labels


def table_headings(label: FieldLabel, lookup: PhraseIndex, labels: Collection[Phrase]) -> list[Phrase]:
    """The column headings after a label that names a table, as in `Trips:  Start date  End date  Driver name`.

    There are none after any other label. `labels` are the lines of the page's labels.
    """
    row = list(takewhile(lambda phrase: phrase not in labels, lookup.after(label.lines[-1].box)))
    if len(row) < COLUMN_LABELS or any(map(is_number, row)):
        return []
    return row if sum(names_a_field(phrase.text) for phrase in row) >= COLUMN_LABELS else []


def underline_of(label: FieldLabel, form: FormPage) -> Box | None:
    """On this copy of a form, the line that belongs to a label which had one on the others."""
    if label.source == "caption":
        return _line_over(label.box, form)
    return _line_after(label.box, form) if label.source == "underline" else None


def _line_after(box: Box, form: FormPage) -> Box | None:
    """The empty line that follows a label in this box."""
    lines = sorted(form.ruling.underlines(box.cy, box.y1 + TOUCH * form.unit))
    if any(rule.x0 < box.cx < rule.x1 for rule in lines):
        return None
    near = (rule for rule in lines if -form.unit < rule.x0 - box.x1 < LINE_REACH * form.unit)
    return next((rule for rule in near if not form.ruling.verticals_between(box.x1, rule.x0, box.cy)), None)


def _line_over(box: Box, form: FormPage) -> Box | None:
    """The line that a caption in this box stands under.

    A longer rule parts the sections of a page: the text under it is no caption.
    """
    lines = form.ruling.underlines(box.y0 - LINE_GAP * form.unit, box.cy)
    fitting = (rule for rule in lines if box.width + form.unit < rule.width < LONGEST_LINE * form.unit)
    return next((rule for rule in fitting if rule.x0 < box.cx < rule.x1), None)


def _by_ruling(
    phrase: Phrase, named: bool, in_column: bool, in_box: bool, lookup: PhraseIndex, form: FormPage
) -> FieldLabel | None:
    """The phrase as a label, if it stands before or under a line, in a column of labels, or at the head of a box."""
    box, unit = phrase.box, form.unit
    beside = lookup.next_after(box)
    if (rule := _line_after(box, form)) and (not beside or beside.box.cx > rule.x0):
        *words, last = phrase.tokens
        # A number typed over the start of the line hides that part of it, and would leave the field looking blank.
        typed_over = words and last.text.isdigit() and not (beside and beside.box.cx < rule.x1)
        return None if typed_over else FieldLabel.of([phrase], "underline", "right", rule)
    if in_column and not in_box:
        return FieldLabel.of([phrase], "beside", "right")
    rule = _line_over(box, form) if named and len(phrase.tokens) <= CAPTION_WORDS else None
    if rule and not any(p is not phrase and rule.x_overlap(p.box) > 0 for p in lookup.row(box)):
        return FieldLabel.of([phrase], "caption", underline=rule)
    if (cell := cell_headed_by(box, form)) and _has_sides(cell, box, form):
        label = FieldLabel.of(wrapped_lines(phrase, cell, lookup, unit), "cell")
        under = lookup.below(label.box, cell.y1 - label.box.y1)
        small = under and cell.holds_centre(under.box) and phrase.size < SMALLER_PRINT * under.size
        if named or in_box or (small and box.x0 - cell.x0 < CELL_INDENT * unit):
            return label
    return None


def _has_sides(cell: Box, box: Box, form: FormPage) -> bool:
    return bool(form.ruling.verticals_between(cell.x0 - form.unit, cell.x1 + form.unit, box.cy))


def _box_heads(candidates: Sequence[Phrase], named: Collection[Phrase], form: FormPage) -> set[Phrase]:
    """The first lines of boxes with room to write in, where many of them are worded like labels."""
    cells = ((phrase, cell_headed_by(phrase.box, form)) for phrase in candidates)
    heads = {p for p, cell in cells if cell and has_room(cell, p.box, form.unit) and _has_sides(cell, p.box, form)}
    worded = sum(phrase in named for phrase in heads)
    return heads if worded >= max(COLUMN_LABELS, NAMED_SHARE * len(heads)) else set()


def _by_neighbours(phrase: Phrase, named: Collection[Phrase], lookup: PhraseIndex, unit: float) -> FieldLabel | None:
    """The phrase as a label, if a number follows it or it is set apart from the text under it."""
    box = phrase.box
    beside = lookup.next_after(box)
    if beside and beside.box.x0 - box.x1 < NUMBER_REACH * unit and is_number(beside):
        return FieldLabel.of([phrase], "beside", "right")
    under = lookup.below(box, BELOW_GAP * unit)
    if not under or under in named or abs(under.box.x0 - box.x0) > ALIGNED * unit:
        return None
    # A heading is bold too, but it is larger than what follows.
    set_apart = phrase.size < SMALLER_PRINT * under.size or (phrase.bold > under.bold and phrase.size <= under.size)
    return FieldLabel.of([phrase], "above", "below") if set_apart or is_number(under) else None


def _label_columns(
    candidates: Sequence[Phrase], named: Collection[Phrase], lookup: PhraseIndex, unit: float
) -> set[Phrase]:
    """Phrases in a stack of which many are worded like labels, and have something else beside them."""
    stacks: list[list[Phrase]] = []
    for phrase in sorted(candidates, key=lambda p: p.box.y0):
        box = phrase.box
        for stack in reversed(stacks):
            last = stack[-1].box
            if abs(last.x0 - box.x0) < TOUCH * unit and box.y0 - last.y1 < COLUMN_GAP * unit:
                stack.append(phrase)
                break
        else:
            stacks.append([phrase])
    found = set()
    for stack in stacks:
        if len(stack) >= COLUMN_LABELS and sum(p in named for p in stack) >= NAMED_SHARE * len(stack):
            beside = [after[0] for p in stack if (after := lookup.after(p.box)) and after[0] not in named]
            stop = min((p.box.x0 for p in beside), default=0)
            if beside and stop - max(p.box.x1 for p in stack) < NUMBER_REACH * unit:
                found.update(stack)
    return found
