"""The printed forms of a collection, and finding one's words and labels on a page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rapidfuzz import fuzz

from unbinder.extract.forms.alignment import IN_PLACE_X, IN_PLACE_Y, Alignment, Anchors, align, anchors_of, in_place
from unbinder.extract.forms.labels import FieldLabel, LabelSource, Side
from unbinder.extract.forms.options import Option
from unbinder.extract.forms.phrases import Phrase, PhraseIndex, Token, spaced_text
from unbinder.extract.wording import name_key
from unbinder.geometry import Box
from unbinder.records.reading import Reading, Word
from unbinder.spelling import plain

FORMS_TRIED = 3
SHARE_FOUND = 0.4
"""Of a form's anchors, on a page that is a copy of it."""
ALIKE = 70
"""How alike a misread label is to the printed one, out of 100."""
NEARLY_THE_SAME = 85
"""The same, for a label that OCR is sure of."""
DRIFT = 2.5
"""How far a label may be from its place on the form, in text heights."""
SURE_READING = 0.9
"""OCR's confidence in a word that it is sure of."""
OTHERS_FOUND = 0.7
"""The share of a form's labels that must be read before a garbled one is known by its place alone."""


@dataclass(frozen=True, slots=True)
class TemplateLabel:
    """A label that is printed on every copy of a form, with the text and place of each of its lines."""

    name: str
    lines: tuple[tuple[str, Box], ...]
    source: LabelSource
    side: Side | None


@dataclass(frozen=True, slots=True)
class FormTemplate:
    """A printed form. Places are in widths of the page that it was laid out on."""

    copies: int
    words: Mapping[str, tuple[tuple[float, float], ...]]
    """The centres of each printed word."""
    labels: tuple[TemplateLabel, ...] = ()
    options: tuple[tuple[str, Box], ...] = ()
    """The name and place of each checkbox."""

    @property
    def anchors(self) -> Anchors:
        return {key: places[0] for key, places in self.words.items() if len(places) == 1 and key.isalpha()}

    def printed(self, words: Sequence[Word], alignment: Alignment) -> set[int]:
        """The indexes of the words that stand where the form prints them."""
        (sx, sy), (dx, dy) = alignment.scale, alignment.shift
        found = set()
        for index, word in enumerate(words):
            if places := self.words.get(plain(word.text)):
                cx, cy = word.box.cx * sx + dx, word.box.cy * sy + dy
                for x, y in places:
                    if abs(y - cy) < IN_PLACE_Y and abs(x - cx) < IN_PLACE_X:
                        found.add(index)
                        break
        return found

    def option_name(self, option: Option, alignment: Alignment) -> str:
        """The form's name for the checkbox in this place, if the page's reads like it."""
        box, tokens = alignment.apply(option.checkbox.box), option.lines[0].tokens
        there = (name for name, place in self.options if in_place(place, box))
        return next((name for name in there if _likeness(name_key(name), option.name, tokens)), option.name)


@dataclass(frozen=True, slots=True)
class FormTemplates:
    """All the forms that have been learned from a collection."""

    forms: tuple[FormTemplate, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)
    """The usual spelling of each name, by its key."""


class AnchorIndex:
    """Finds the few forms that a page may be a copy of, without trying them all."""

    def __init__(self, forms: Iterable[Anchors] = ()) -> None:
        self.forms: list[Anchors] = []
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        for anchors in forms:
            self.add(anchors)

    def add(self, anchors: Anchors) -> None:
        for key in anchors:
            self._having[key].append(len(self.forms))
        self.forms.append(anchors)

    def best(self, page: Anchors, share: float) -> tuple[int, Alignment] | None:
        """The form with most anchors in place, of those that have this share of theirs in place."""
        counts = Counter(number for key in page for number in self._having.get(key, ()))
        likely = [number for number, count in counts.most_common() if count >= share * len(self.forms[number])]
        tried = ((number, align(page, self.forms[number])) for number in likely[:FORMS_TRIED])
        fitting = [(number, a) for number, a in tried if a and a.matched >= share * len(self.forms[number])]
        return max(fitting, key=lambda each: each[1].matched, default=None)


class TemplateLibrary:
    """A collection's templates, ready to be matched with pages."""

    def __init__(self, templates: FormTemplates) -> None:
        self.templates = templates
        self._index = AnchorIndex(form.anchors for form in templates.forms)

    def match(self, reading: Reading) -> tuple[FormTemplate, Alignment] | None:
        """The form that the page is a copy of, and the alignment from the page's units to it."""
        if not self.templates.forms or not reading.words:
            return None
        width = reading.frame.upright.width
        found = self._index.best(anchors_of(reading.words, width), SHARE_FOUND)
        return found and (self.templates.forms[found[0]], found[1].from_units(width))

    def usual_spelling(self, name: str) -> str:
        return self.templates.spellings.get(name_key(name), name)


def template_labels(
    template: FormTemplate, alignment: Alignment, phrases: Sequence[Phrase], unit: float
) -> tuple[list[FieldLabel], list[Phrase]]:
    """The form's labels on this copy, under the form's names, and the phrases that are left."""
    lookup = PhraseIndex(phrases)
    used: set[Token] = set()
    found: dict[TemplateLabel, list[Phrase]] = {}
    for label in template.labels:
        lines = [_find_line(text, alignment.undo(box), lookup, used, unit) for text, box in label.lines]
        if lines[0]:
            found[label] = [line for line in lines if line]
            used.update(token for line in found[label] for token in line.tokens)
    # Where nearly all of the form is in place, a label that OCR lost or garbled is there too.
    if len(found) >= OTHERS_FOUND * len(template.labels):
        for label in (label for label in template.labels if label not in found):
            places = [alignment.undo(box) for _, box in label.lines]
            there = [[t for p in lookup.row(box) for t in p.tokens if box.holds_centre(t.box)] for box in places]
            garbled = [token for tokens in there for token in tokens]
            if all(there) and not used.intersection(garbled) and not _is_well_read(garbled):
                found[label] = [Phrase.of(tokens) for tokens in there]
                used.update(garbled)
    labels = [FieldLabel(label.name, tuple(lines), label.source, label.side) for label, lines in found.items()]
    return labels, [part for phrase in phrases for part in _parts_without(phrase, used)]


def _parts_without(phrase: Phrase, tokens: set[Token]) -> list[Phrase]:
    """The runs that are left of the phrase once the tokens are taken out."""
    if tokens.isdisjoint(phrase.tokens):
        return [phrase]
    return [Phrase.of(list(run)) for taken, run in groupby(phrase.tokens, tokens.__contains__) if not taken]


def _is_well_read(tokens: Sequence[Token]) -> bool:
    return min(token.confidence for token in tokens) >= SURE_READING


def _likeness(wanted: str, read: str, tokens: Sequence[Token]) -> float:
    """How like a label's key some text is, out of 100; 0 for another label. The surer OCR is, the less may differ."""
    key = name_key(read)
    likeness = fuzz.ratio(wanted, key)
    if all(token.confidence == 1 for token in tokens):
        is_same = key == wanted
    elif _is_well_read(tokens):
        is_same = likeness >= NEARLY_THE_SAME and re.findall(r"\d+$", key) == re.findall(r"\d+$", wanted)
    else:
        is_same = likeness >= ALIKE
    return likeness if is_same else 0


def _find_line(text: str, place: Box, lookup: PhraseIndex, used: set[Token], unit: float) -> Phrase | None:
    """The words near a label's place that read most like it."""
    wanted, reach = name_key(text), DRIFT * unit
    best, best_score = None, 0.0
    for phrase in lookup.band(place.cy - reach, place.cy + reach):
        if phrase.box.x_overlap(place) <= 0:
            continue
        tokens = [t for t in phrase.tokens if place.x0 - reach < t.box.cx < place.x1 + reach and t not in used]
        for start in (at for at, token in enumerate(tokens) if token.box.x0 < place.x0 + reach):
            for stop in (at for at, t in enumerate(tokens, 1) if at > start and t.box.x1 > place.x1 - reach):
                run = tokens[start:stop]
                read = spaced_text(run)
                alike = _likeness(wanted, read, run)
                # Of equal readings take the nearest, and the one with the item number and the colon.
                score = alike + fuzz.ratio(text, read) / 100 - abs(phrase.box.cy - place.cy) / unit
                if alike and score > best_score:
                    best, best_score = run, score
    return Phrase.of(best) if best else None
