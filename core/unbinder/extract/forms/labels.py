"""Finding the labels that announce themselves: by a colon, or by an item number in a box."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from unbinder.extract.forms.colons import ColonClassifier
from unbinder.extract.forms.form_page import FormPage
from unbinder.extract.forms.phrases import Phrase, PhraseIndex, spaced_text
from unbinder.extract.wording import LABEL_WORDS, field_name, is_numbered, names_a_field
from unbinder.geometry import Box, enclose
from unbinder.layout.tables.wording import runs_on

# Distances are in text heights.
CELL_HEAD = 1.8
"""How far under the top of its box a label may start."""
LINE_GAP = 0.8
"""The most between two lines of one label or one answer."""
FULL_LINE = 0.75
"""The share of its box's width that a label's line reaches before it wraps."""
LABEL_LINES = 3
INLINE_VALUE_WORDS = 3
LEAST_LETTERS = 3
"""In the name of a numbered item."""

LabelSource = Literal["colon", "cell", "underline", "caption", "beside", "above", "template", "fillable"]
Side = Literal["right", "below"]


@dataclass(frozen=True, slots=True, eq=False)
class FieldLabel:
    """The words on a page that name a field, and what gave them away."""

    name: str
    lines: tuple[Phrase, ...]
    source: LabelSource
    side: Side | None = None
    """Where its answer is, when that is known."""
    underline: Box | None = None
    """The line that its answer is written on."""

    @classmethod
    def of(
        cls, lines: Sequence[Phrase], source: LabelSource, side: Side | None = None, underline: Box | None = None
    ) -> "FieldLabel":
        return cls(field_name(" ".join(line.text for line in lines)), tuple(lines), source, side, underline)

    @property
    def box(self) -> Box:
        return self.lines[0].box if len(self.lines) == 1 else enclose(line.box for line in self.lines)


def cell_headed_by(box: Box, form: FormPage) -> Box | None:
    """The ruled space that starts with the text in this box, if one does."""
    cell = form.ruling.cell(box)
    return cell if cell and box.y0 - cell.y0 < CELL_HEAD * form.unit else None


def numbered_labels(phrases: Sequence[Phrase], form: FormPage) -> tuple[list[FieldLabel], list[Phrase]]:
    """Numbered items at the head of a box, with the lines they run on to, and the phrases that are left."""
    labels = []
    lookup = PhraseIndex(phrases)
    heads = {p: cell for p in form.phrases if is_numbered(p.text) and (cell := cell_headed_by(p.box, form))}
    # One alone may be a numbered heading, between the rules at the top and bottom of a page.
    for phrase in (phrase for phrase in phrases if phrase in heads and len(heads) > 1):
        inline = any(token.text.endswith(":") for token in phrase.tokens[:-1]) or _number_start(phrase)
        label = FieldLabel.of(wrapped_lines(phrase, heads[phrase], lookup, form.unit), "cell")
        if not inline and sum(map(str.isalpha, label.name)) >= LEAST_LETTERS:
            labels.append(label)
    used = {line for label in labels for line in label.lines}
    return labels, [phrase for phrase in phrases if phrase not in used]


def wrapped_lines(first: Phrase, cell: Box, lookup: PhraseIndex, unit: float) -> list[Phrase]:
    """A label's lines. An answer typed close under it can start in lower case too, so the line must also be full."""
    lines = [first]
    while len(lines) < LABEL_LINES and (under := lookup.below(lines[-1].box, LINE_GAP * unit)):
        last = lines[-1]
        full = last.box.x1 - cell.x0 > FULL_LINE * cell.width and last.text[-1] not in ".:?)"
        alike = under.text[0].islower() or (under.text.isupper() and last.text.isupper() and under.text[-1] in ".:?")
        hint = under.text.startswith("(") and under.text[1:2].isalpha()
        unfinished = runs_on(last.text, "") or last.text.count("(") > last.text.count(")")
        if not cell.holds_centre(under.box) or not (hint or (alike and (full or unfinished))):
            break
        lines.append(under)
    return lines


def inline_labels(phrases: Sequence[Phrase], colons: ColonClassifier) -> tuple[list[FieldLabel], list[Phrase]]:
    """Labels that end in a colon or stand before a number, and the phrases that are left."""
    labels, rest = [], []
    for phrase in phrases:
        spans, done = list(colons.labels(phrase)), 0
        source: LabelSource = "colon" if spans else "beside"
        if not spans and (start := _number_start(phrase)):
            spans = [(0, start)]
        for start, stop in spans:
            if start > done:
                rest.append(Phrase.of(phrase.tokens[done:start]))
            labels.append(FieldLabel.of([Phrase.of(phrase.tokens[start:stop])], source))
            done = stop
        if done < len(phrase.tokens):
            rest.append(Phrase.of(phrase.tokens[done:]) if done else phrase)
    return labels, rest


def _number_start(phrase: Phrase) -> int:
    """In `Invoice No. 4471`, where the number starts; 0 in other text."""
    tokens = phrase.tokens
    if phrase.mid_paragraph or phrase.text.endswith(":") or len(tokens) > LABEL_WORDS + INLINE_VALUE_WORDS:
        return 0
    start = next((at for at, token in enumerate(tokens) if at and re.search(r"\d", token.text)), 0)
    if re.fullmatch(r"\d(/\d)?:?", tokens[start].text):  # as in `Address 2`, which is all label
        return 0
    named = start and len(tokens) - start <= INLINE_VALUE_WORDS and names_a_field(spaced_text(tokens[:start]))
    return start if named and all(re.search(r"\d|^\W+$|^[AaPp][Mm]$", t.text) for t in tokens[start:]) else 0
