"""Finding what was written in answer to each label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import isclose

from unbinder.extract.forms.labels import LINE_GAP, FieldLabel, Side, heads_cell
from unbinder.extract.forms.phrases import TOUCH, FormPage, Phrase, PhraseIndex, same_line
from unbinder.extract.wording import could_be_label, is_numbered, names_a_field
from unbinder.geometry import Box
from unbinder.prose import RUNNING_WORDS, is_sentence
from unbinder.records.reading import REDACTED

# Distances are in text heights.
ALIGNED = 1.5
NEAR = 6.0
FARTHEST = 25.0
WORD_GAP = 2.5
BELOW_GAP = 1.6
ROOM = 0.9
"""The clear height under a label that shows that its box was meant to be written in."""
WRITING_HEIGHT = 1.2
SPECK = 0.45
BLANK_WIDTH = 8.0
COLUMN_HEADINGS = 3
BOX_SIGNS = tuple("☐☑☒")


@dataclass(frozen=True, slots=True)
class Pair:
    label: FieldLabel
    answer: tuple[Phrase, ...]
    room: Box
    """Where an answer would go."""
    side: Side


def has_room(cell: Box, label: Box, unit: float) -> bool:
    return cell.y1 - label.y1 > ROOM * unit


def is_number(phrase: Phrase) -> bool:
    digits = sum(map(str.isdigit, phrase.text))
    return phrase.text == REDACTED or (digits > 0 and digits >= sum(map(str.isalpha, phrase.text)))


class AnswerFinder:
    def __init__(
        self, labels: Iterable[FieldLabel], lookup: PhraseIndex, form: FormPage, taken: Iterable[Phrase] = ()
    ) -> None:
        self.lookup, self.form, self.unit = lookup, form, form.unit
        self.label_lines = {line for label in labels for line in label.lines}
        self.options = set(taken)
        self.taken = self.label_lines | self.options

    def add(self, label: FieldLabel) -> None:
        self.label_lines.update(label.lines)
        self.taken.update(label.lines)

    def claim(self, labels: Sequence[FieldLabel]) -> list[Pair]:
        """Each phrase answers one label at most: first the one on its own line, then the one nearest above it."""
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
        first, own, reach = pair.answer[0], pair.label.lines[0], TOUCH * self.unit
        beside = (other.label for other in settled if other.side == "right" and _is_unmarked(other.label))
        column = [label for label in beside if abs(label.box.x0 - own.box.x0) < reach]
        alike = (
            abs(first.box.x0 - own.box.x0) < reach
            and first.bold == own.bold
            and isclose(first.size, own.size, rel_tol=0.1)
        )
        return len(column) >= COLUMN_HEADINGS and alike and could_be_label(first.text)

    def find(self, label: FieldLabel) -> Pair | None:
        """None where the label turns out to be a heading."""
        if label.rule:
            return self._ruled(label, label.rule)
        box, last, unit = label.box, label.lines[-1].box, self.unit
        cell = heads_cell(label.lines[0].box, self.form)
        if cell and label.source in ("cell", "template") and label.side != "right" and has_room(cell, box, unit):
            return self._in_cell(label, cell)
        beside = self._beside(label, cell) if label.side != "below" else []
        under = self._under(label, cell) if label.side != "right" else []
        far = beside and beside[0].box.x0 - last.x1 > NEAR * unit
        in_heading_row = label.source == "cell" and beside and under and is_number(under[0]) > is_number(beside[0])
        if beside and not (under and far) and not in_heading_row:
            return Pair(label, self._with_next_lines(beside), last, "right")
        if under:
            heading = label.source != "cell" and is_sentence(under[0].text) and not _asks(label)
            return None if heading else Pair(label, self._with_next_lines(under), last, "below")
        if label.source == "above" or self._introduces(last):
            return None
        lines = self.form.ruling.underlines(last.cy, last.y1 + TOUCH * unit)
        rule = next((rule for rule in lines if -unit < rule.x0 - last.x1 < NEAR * unit), None)
        if rule:
            return self._ruled(label, rule)
        # With no line or box to fill in, only a label's wording shows that an answer was expected.
        if not (cell or label.side or label.source == "template" or names_a_field(label.name)):
            return None
        ends = [p.box.x0 for p in self.lookup.after(last)[:1]]
        room = Box(last.x1, last.y0, min([last.x1 + BLANK_WIDTH * unit, *ends]), last.y1)
        # The first word of a longer label leaves no room.
        return Pair(label, (), room, "right") if room.width > TOUCH * unit else None

    def _free(self, phrase: Phrase) -> bool:
        return phrase not in self.taken and not phrase.text.startswith(BOX_SIGNS)

    def _is_speck(self, phrase: Phrase) -> bool:
        return len(phrase.text) < 3 and (
            phrase.box.height < SPECK * self.unit or not any(map(str.isalnum, phrase.text))
        )

    def _ruled(self, label: FieldLabel, rule: Box) -> Pair:
        near = self.lookup.band(rule.cy - ALIGNED * self.unit, rule.cy)
        on = [p for p in near if rule.x0 < p.box.cx < rule.x1 and rule.cy - p.box.y1 < LINE_GAP * self.unit]
        answer = sorted((p for p in on if self._free(p) and not self._is_speck(p)), key=lambda p: p.box.x0)
        return Pair(label, tuple(answer), rule._replace(y0=rule.y0 - WRITING_HEIGHT * self.unit), "right")

    def _beside(self, label: FieldLabel, cell: Box | None) -> list[Phrase]:
        last = label.lines[-1].box
        row = [phrase for phrase in self.lookup.after(last) if not self._is_speck(phrase)]
        if not row or not self._free(row[0]) or row[0].box.x0 - last.x1 > FARTHEST * self.unit:
            return []
        walls = self.form.ruling.walls_between(last.x1, row[0].box.x0, last.cy)
        if walls and (
            walls[-1].x0 - walls[0].x0 > self.unit or (cell and not label.side and has_room(cell, last, self.unit))
        ):
            return []
        return self._rest_of_line(row[0])

    def _rest_of_line(self, first: Phrase) -> list[Phrase]:
        line = [first]
        for phrase in self.lookup.after(first.box):
            end = line[-1].box.x1
            walled = self.form.ruling.walls_between(end, phrase.box.x0, phrase.box.cy)
            if walled or not self._free(phrase) or phrase.box.x0 - end > WORD_GAP * self.unit:
                break
            line += [] if self._is_speck(phrase) else [phrase]
        return line

    def _under(self, label: FieldLabel, cell: Box | None) -> list[Phrase]:
        box = label.box
        # In a row of boxed headings, the answer is in the next box down.
        reach = (WORD_GAP if label.source == "colon" else BELOW_GAP) * self.unit + (
            max(0, cell.y1 - box.y1) if cell and label.source == "cell" else 0
        )
        first = self.lookup.below(box, reach)
        if not first or not self._free(first) or self._is_speck(first) or self._answers_its_row(first):
            return []
        if label.source != "cell" and (names_a_field(first.text) or first.box.x0 < box.x0 - ALIGNED * self.unit):
            return []
        return self._rest_of_line(first)

    def _answers_its_row(self, phrase: Phrase) -> bool:
        before = self.lookup.before(phrase.box)
        near = before and phrase.box.x0 - before.box.x1 < FARTHEST * self.unit
        walled = before and len(self.form.ruling.walls_between(before.box.x1, phrase.box.x0, phrase.box.cy)) > 1
        return bool(near and not walled and before in self.label_lines)

    def _with_next_lines(self, line: list[Phrase]) -> tuple[Phrase, ...]:
        answer = list(line)
        while under := self.lookup.below(line[0].box, LINE_GAP * self.unit):
            start, above = under.box.x0, line[0].box
            # Running text returns to the margin; anything else stays under its first line.
            flows = under.mid_paragraph or (is_sentence(line[0].text) and line[-1].text[-1] not in ".?!")
            ruled_off = any(
                rule.x0 < start < rule.x1 for rule in self.form.ruling.horizontals_between(above.cy, under.box.cy)
            )
            if not self._free(under) or ruled_off or self._answers_its_row(under) or self._is_speck(under):
                break
            if not flows and (abs(start - above.x0) > ALIGNED * self.unit or names_a_field(under.text)):
                break
            answer += (line := self._rest_of_line(under))
        return tuple(answer)

    def _in_cell(self, label: FieldLabel, cell: Box) -> Pair | None:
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
        answer, numbered = list[Phrase](), is_numbered(label.lines[0].text)
        for row in rows:
            # Text far below the answer is a stamp, or the start of something else.
            apart = answer and row[0].box.y0 - answer[-1].box.y1 > WORD_GAP * self.unit
            next_item = numbered and is_numbered(row[0].text) and abs(row[0].box.x0 - box.x0) < TOUCH * self.unit
            if apart or (answer and next_item) or not all(map(self._free, row)):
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


def _asks(label: FieldLabel) -> bool:
    return names_a_field(label.name) or is_numbered(label.lines[0].text)


def _is_unmarked(label: FieldLabel) -> bool:
    return not (label.lines[-1].text.endswith(":") or is_numbered(label.lines[0].text))
