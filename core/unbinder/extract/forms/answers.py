"""Finding what was written in answer to each label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isclose

from unbinder.extract.forms.form_page import FormPage
from unbinder.extract.forms.labels import LINE_GAP, FieldLabel, Side, cell_headed_by
from unbinder.extract.forms.phrases import Phrase, PhraseIndex, same_line
from unbinder.extract.forms.ruling import TOUCH
from unbinder.extract.wording import could_be_label, is_numbered, names_a_field
from unbinder.geometry import Box
from unbinder.prose import RUNNING_WORDS, is_sentence
from unbinder.records.reading import REDACTED

# Distances are in text heights.
ALIGNED = 1.5
"""How far apart two lines may start and still stand one under the other."""
NEAR = 6.0
"""An answer further than this to the right of its label gives way to one under it."""
FARTHEST = 25.0
WORD_GAP = 2.5
"""The widest gap inside an answer."""
BELOW_GAP = 1.6
"""The most between a label and an answer under it."""
ROOM = 0.9
"""The clear height under a label that shows that its box was meant to be written in."""
WRITING_HEIGHT = 1.2
"""Of the room over a line that is to be written on."""
SPECK = 0.45
"""A mark lower than this is no answer, if it is shorter than `SPECK_LETTERS`."""
SPECK_LETTERS = 3
BLANK_WIDTH = 8.0
"""Of the room given to a blank answer that has no line or box."""
COLUMN_HEADINGS = 3
"""So many labels in a row or a column make a pattern."""
SAME_SIZE = 0.1
"""The share by which the font sizes of two labels in one column may differ."""
BOX_SIGNS = tuple("☐☑☒")


@dataclass(frozen=True, slots=True)
class Pair:
    """A label with the phrases that answer it, which are none for a blank."""

    label: FieldLabel
    answer: tuple[Phrase, ...]
    room: Box
    """Where an answer would go."""
    side: Side


def has_room(cell: Box, label: Box, unit: float) -> bool:
    """Whether a ruled cell leaves room to write under its label."""
    return cell.y1 - label.y1 > ROOM * unit


def is_number(phrase: Phrase) -> bool:
    """Whether a phrase is mostly digits, or a redaction that may hide some."""
    digits = sum(map(str.isdigit, phrase.text))
    return phrase.text == REDACTED or (digits > 0 and digits >= sum(map(str.isalpha, phrase.text)))


class AnswerFinder:
    """Finds labels' answers among the phrases that are no labels, no captions of checkboxes and not yet claimed."""

    def __init__(
        self, labels: Iterable[FieldLabel], lookup: PhraseIndex, form: FormPage, taken: Iterable[Phrase] = ()
    ) -> None:
        self.lookup = lookup
        self.form = form
        self.unit = form.unit
        self.label_lines = {line for label in labels for line in label.lines}
        self.options = set(taken)
        self.taken = self.label_lines | self.options

    def add(self, label: FieldLabel) -> None:
        """Take in one more label, whose lines can then answer no other."""
        self.label_lines.update(label.lines)
        self.taken.update(label.lines)

    def claim(self, labels: Sequence[FieldLabel]) -> list[Pair]:
        """Pair the labels with their answers.

        Each phrase answers one label at most: first the one on its own line, then the one nearest above it.
        """
        pairs: dict[FieldLabel, Pair] = {}
        for beside_only in (True, False):
            for label in sorted(labels, key=lambda label: -label.box.y0):
                pair = None if label in pairs else self.find(label)
                if pair and not beside_only and self._is_next_label(pair, pairs.values()):
                    pair = self.find(replace(label, side="right"))
                if pair and (not beside_only or (pair.answer and pair.side == "right")):
                    pairs[label] = pair
                    self.taken.update(pair.answer)
        return [pairs[label] for label in labels if label in pairs]

    def _is_next_label(self, pair: Pair, settled: Iterable[Pair]) -> bool:
        """Whether an answer stands in a column of labels that have no colons and are answered to their right."""
        if pair.side != "below" or not pair.answer or pair.label.side or not _is_unmarked(pair.label):
            return False
        first, label_line = pair.answer[0], pair.label.lines[0]
        reach = TOUCH * self.unit
        beside = (other.label for other in settled if other.side == "right" and _is_unmarked(other.label))
        column = [label for label in beside if abs(label.box.x0 - label_line.box.x0) < reach]
        alike = (
            abs(first.box.x0 - label_line.box.x0) < reach
            and first.bold == label_line.bold
            and isclose(first.size, label_line.size, rel_tol=SAME_SIZE)
        )
        return len(column) >= COLUMN_HEADINGS and alike and could_be_label(first.text)

    def find(self, label: FieldLabel) -> Pair | None:
        """The label with its answer, which is not claimed. None where the label turns out to be a heading."""
        if label.underline:
            return self._on_underline(label, label.underline)
        box, last, unit = label.box, label.lines[-1].box, self.unit
        cell = cell_headed_by(label.lines[0].box, self.form)
        if cell and label.source in ("cell", "template") and label.side != "right" and has_room(cell, box, unit):
            return self._in_cell(label, cell)
        beside = self._beside(label, cell) if label.side != "below" else []
        under = self._under(label, cell) if label.side != "right" else []
        far = beside and beside[0].box.x0 - last.x1 > NEAR * unit
        in_heading_row = label.source == "cell" and beside and under and is_number(under[0]) > is_number(beside[0])
        if beside and not (under and far) and not in_heading_row:
            return Pair(label, self._with_next_lines(beside), last, "right")
        if under:
            heading = label.source != "cell" and is_sentence(under[0].text) and not _is_question(label)
            return None if heading else Pair(label, self._with_next_lines(under), last, "below")
        return self._unanswered(label, cell)

    def _unanswered(self, label: FieldLabel, cell: Box | None) -> Pair | None:
        """A label with no text by it, with the line or the room left for its answer; None if it expects none."""
        last, unit = label.lines[-1].box, self.unit
        if label.source == "above" or self._introduces(last):
            return None
        lines = self.form.ruling.underlines(last.cy, last.y1 + TOUCH * unit)
        rule = next((rule for rule in lines if -unit < rule.x0 - last.x1 < NEAR * unit), None)
        if rule:
            return self._on_underline(label, rule)
        # With no line or box to fill in, only a label's wording shows that an answer was expected.
        if not (cell or label.side or label.source == "template" or names_a_field(label.name)):
            return None
        ends = [p.box.x0 for p in self.lookup.after(last)[:1]]
        room = Box(last.x1, last.y0, min([last.x1 + BLANK_WIDTH * unit, *ends]), last.y1)
        # The first word of a longer label leaves no room.
        return Pair(label, (), room, "right") if room.width > TOUCH * unit else None

    def _is_free(self, phrase: Phrase) -> bool:
        return phrase not in self.taken and not phrase.text.startswith(BOX_SIGNS)

    def _is_speck(self, phrase: Phrase) -> bool:
        return len(phrase.text) < SPECK_LETTERS and (
            phrase.box.height < SPECK * self.unit or not any(map(str.isalnum, phrase.text))
        )

    def _on_underline(self, label: FieldLabel, rule: Box) -> Pair:
        """The label with what is written on its line."""
        near = self.lookup.band(rule.cy - ALIGNED * self.unit, rule.cy)
        on = [p for p in near if rule.x0 < p.box.cx < rule.x1 and rule.cy - p.box.y1 < LINE_GAP * self.unit]
        answer = sorted((p for p in on if self._is_free(p) and not self._is_speck(p)), key=lambda p: p.box.x0)
        return Pair(label, tuple(answer), rule._replace(y0=rule.y0 - WRITING_HEIGHT * self.unit), "right")

    def _beside(self, label: FieldLabel, cell: Box | None) -> list[Phrase]:
        """The answer on the label's line, unless it is far off or in another box."""
        last = label.lines[-1].box
        row = [phrase for phrase in self.lookup.after(last) if not self._is_speck(phrase)]
        if not row or not self._is_free(row[0]) or row[0].box.x0 - last.x1 > FARTHEST * self.unit:
            return []
        verticals = self.form.ruling.verticals_between(last.x1, row[0].box.x0, last.cy)
        if verticals and (
            verticals[-1].x0 - verticals[0].x0 > self.unit
            or (cell and not label.side and has_room(cell, last, self.unit))
        ):
            return []
        return self._rest_of_line(row[0])

    def _rest_of_line(self, first: Phrase) -> list[Phrase]:
        line = [first]
        for phrase in self.lookup.after(first.box):
            end = line[-1].box.x1
            ruled_apart = self.form.ruling.verticals_between(end, phrase.box.x0, phrase.box.cy)
            if ruled_apart or not self._is_free(phrase) or phrase.box.x0 - end > WORD_GAP * self.unit:
                break
            if not self._is_speck(phrase):
                line.append(phrase)
        return line

    def _under(self, label: FieldLabel, cell: Box | None) -> list[Phrase]:
        """The first line of the answer under the label."""
        box = label.box
        # In a row of boxed headings, the answer is in the next box down.
        reach = (WORD_GAP if label.source == "colon" else BELOW_GAP) * self.unit + (
            max(0, cell.y1 - box.y1) if cell and label.source == "cell" else 0
        )
        first = self.lookup.below(box, reach)
        if not first or not self._is_free(first) or self._is_speck(first) or self._answers_its_row(first):
            return []
        if label.source != "cell" and (names_a_field(first.text) or first.box.x0 < box.x0 - ALIGNED * self.unit):
            return []
        return self._rest_of_line(first)

    def _answers_its_row(self, phrase: Phrase) -> bool:
        """Whether the phrase follows a label on its own line."""
        before = self.lookup.before(phrase.box)
        near = before and phrase.box.x0 - before.box.x1 < FARTHEST * self.unit
        ruled_apart = (
            before and len(self.form.ruling.verticals_between(before.box.x1, phrase.box.x0, phrase.box.cy)) > 1
        )
        return bool(near and not ruled_apart and before in self.label_lines)

    def _with_next_lines(self, line: list[Phrase]) -> tuple[Phrase, ...]:
        """An answer's first line, with those that it wraps on to."""
        answer = list(line)
        while under := self.lookup.below(line[0].box, LINE_GAP * self.unit):
            start, above = under.box.x0, line[0].box
            # Running text returns to the margin; anything else stays under its first line.
            flows = under.mid_paragraph or (is_sentence(line[0].text) and line[-1].text[-1] not in ".?!")
            ruled_off = any(
                rule.x0 < start < rule.x1 for rule in self.form.ruling.horizontals_between(above.cy, under.box.cy)
            )
            if not self._is_free(under) or ruled_off or self._answers_its_row(under) or self._is_speck(under):
                break
            if not flows and (abs(start - above.x0) > ALIGNED * self.unit or names_a_field(under.text)):
                break
            line = self._rest_of_line(under)
            answer += line
        return tuple(answer)

    def _in_cell(self, label: FieldLabel, cell: Box) -> Pair | None:
        """The label with what is written under it in its box. None if the box holds a table or other labels."""
        box, last = label.box, label.lines[-1].box
        neighbours = [p.box.x0 for p in self.lookup.after(label.lines[0].box) if p in self.label_lines]
        room = Box(cell.x0, last.y0, min([cell.x1, *neighbours[:1]]), cell.y1)
        inside = [p for p in self.lookup.band(room.y0, room.y1) if room.holds_centre(p.box) and p not in label.lines]
        rows: list[list[Phrase]] = []
        for phrase in (p for p in inside if not self._is_speck(p) and (p.box.cy > last.y1 or p.box.x0 > last.cx)):
            if rows and same_line(rows[-1][0].box, phrase.box):
                rows[-1].append(phrase)
            else:
                rows.append([phrase])
        if rows and sum(could_be_label(p.text, RUNNING_WORDS) for p in rows[0]) >= COLUMN_HEADINGS:
            return None
        answer: list[Phrase] = []
        numbered = is_numbered(label.lines[0].text)
        for row in rows:
            # Text far below the answer is a stamp, or the start of something else.
            apart = answer and row[0].box.y0 - answer[-1].box.y1 > WORD_GAP * self.unit
            next_item = numbered and is_numbered(row[0].text) and abs(row[0].box.x0 - box.x0) < TOUCH * self.unit
            if apart or (answer and next_item) or not all(map(self._is_free, row)):
                break
            answer += sorted(row, key=lambda p: p.box.x0)
        if not answer and (rows or any(room.shared_area(table) for table in self.form.tables)):
            return None
        side: Side = "right" if answer and same_line(answer[0].box, last) else "below"
        return Pair(label, tuple(answer), room._replace(y0=box.y1), side)

    def _introduces(self, box: Box) -> bool:
        """Whether checkboxes, a table or indented labels follow, so that nothing was left blank."""
        under = self.lookup.below(box._replace(x1=box.x1 + NEAR * self.unit), WORD_GAP * self.unit)
        indented = under in self.label_lines and under and under.box.x0 > box.x0 + self.unit
        below = box.padded(0, WORD_GAP * self.unit)._replace(y0=box.y1)
        options = any(phrase in self.options for phrase in (under, *self.lookup.after(box)[:1]))
        return bool(indented) or options or any(below.shared_area(table) for table in self.form.tables)


def _is_question(label: FieldLabel) -> bool:
    return names_a_field(label.name) or is_numbered(label.lines[0].text)


def _is_unmarked(label: FieldLabel) -> bool:
    return not (label.lines[-1].text.endswith(":") or is_numbered(label.lines[0].text))
