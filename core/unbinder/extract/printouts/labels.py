"""The labels of a report's key-value lines, and the values that follow them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from unbinder.extract.forms.phrases import Phrase, Token, colon_stops
from unbinder.extract.printouts.lines import ReportLine, aligned, is_numeric, is_set_like, text_of
from unbinder.extract.printouts.repetition import known_key
from unbinder.extract.wording import LABEL_WORDS
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

LEAST_COPIES = 3
ALWAYS = 0.8
"""The share of a label's copies that counts as all of them, since OCR loses some."""
HEADER_PHRASES = 3
"""A line that never varies and has this many phrases is a header, not a label with its value."""
VALUE_PHRASES = 2
"""The most that a label's value is usually in."""


@dataclass(slots=True)
class KeyValue:
    """A label on a line, with its value."""

    name: str
    label: Sequence[Token]
    phrases: list[Sequence[Token]] = field(default_factory=list)
    """All that stands between the label and the next one."""


@dataclass(frozen=True, slots=True)
class ReportLabels:
    """The labels that a report has been seen to use."""

    spellings: dict[str, str]
    """The usual reading of each label that recurs, by its key."""
    bare: dict[str, set[str]]
    """The labels that start a line and have no colon, each with the others on its line."""
    places: dict[str, float] = field(default_factory=dict)
    """Where each label starts that keeps to one place. OCR can lose its colon, and it is still known there."""

    def pairs(self, line: ReportLine) -> list[KeyValue]:
        """The line's labels with their values; none unless it starts with a label."""
        first = known_key(line, plain(line.phrases[0].text), self.bare)
        bare = {first, *self.bare[first]} if first else set()
        pairs: list[KeyValue] = []
        for phrase in line.phrases:
            done = 0
            whole = bare and known_key(line, plain(phrase.text), bare)
            spans = [(0, len(phrase.tokens))] if whole else list(self._spans(line, phrase, bool(pairs)))
            for start, stop in spans or self._in_place(line, phrase):
                if start > done:
                    pairs[-1].phrases.append(phrase.tokens[done:start])
                pairs.append(KeyValue(self._usual_spelling(line, phrase.tokens[start:stop]), phrase.tokens[start:stop]))
                done = stop
            if not pairs:
                return []
            if rest := phrase.tokens[done:]:
                pairs[-1].phrases.append(rest)
        return pairs

    def _spans(self, line: ReportLine, phrase: Phrase, after_label: bool) -> Iterator[tuple[int, int]]:
        """Where each label with a colon starts and stops in the phrase.

        A label is the longest known run of words before a colon, or else all that its phrase has before it.
        """
        done, tokens = 0, phrase.tokens
        for stop in colon_stops(tokens):
            starts = range(max(done, stop - LABEL_WORDS), stop) if after_label or done else range(1)
            known = (at for at in starts if known_key(line, plain(text_of(tokens[at:stop])), self.spellings))
            start = next(known, 0 if not done and _could_name(tokens[:stop]) else None)
            if start is not None:
                yield start, stop
                done = stop

    def _in_place(self, line: ReportLine, phrase: Phrase) -> list[tuple[int, int]]:
        """The span of a label that has lost its colon, if the phrase starts with one in its usual place."""
        here = [] if line.exact else [key for key, x in self.places.items() if abs(x - phrase.box.x0) < line.size]
        stops = range(1, min(len(phrase.tokens), LABEL_WORDS) + 1) if here else ()
        return [(0, stop) for stop in stops if known_key(line, plain(text_of(phrase.tokens[:stop])), here)][:1]

    def _usual_spelling(self, line: ReportLine, tokens: Sequence[Token]) -> str:
        text = text_of(tokens).rstrip(":;. ") if tokens[-1].text.endswith(":") else text_of(tokens)
        return self.spellings.get(known_key(line, plain(text), self.spellings) or "", text)


def learn_labels(lines: Sequence[ReportLine], fixed: Collection[ReportLine]) -> ReportLabels:
    """The labels that recur among a report's lines, of which `fixed` are those that never vary."""
    bare = _bare_labels([line for line in lines if line not in fixed or len(line.phrases) < HEADER_PHRASES], fixed)
    keys = {*bare, *(key for others in bare.values() for key in others)}
    readings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    unmarked = (phrase.text for line in lines for phrase in line.phrases if plain(phrase.text) in keys)
    for text in (*_colon_labels(lines), *unmarked):
        readings[plain(text)][text] += 1
    spellings: dict[str, str] = {}
    for key, texts in sorted(readings.items(), key=lambda item: -item[1].total()):
        commoner = known_key(lines[0], key, spellings)
        misread = commoner and LEAST_COPIES * texts.total() <= readings[commoner].total()
        if texts.total() > 1 and not misread:
            spellings[key] = texts.most_common(1)[0][0]
    labels = ReportLabels(spellings, bare)
    starts = defaultdict[str, list[float]](list)
    for pairs in (labels.pairs(line) for line in lines if not line.exact):
        # A colon in a row's cell is followed by the other cells.
        if all(len(pair.phrases) <= VALUE_PHRASES for pair in pairs):
            for pair in pairs:
                starts[plain(pair.name)].append(pair.label[0].box.x0)
    places = {key: median(xs) for key, xs in starts.items() if xs[1:]}
    return replace(labels, places=places)


def _could_name(tokens: Sequence[Token]) -> bool:
    text = text_of(tokens)
    worded = text[0].isalpha() and not text[0].islower() and not is_numeric(text)
    return worded and len(tokens) <= LABEL_WORDS and REDACTED not in text


def _colon_labels(lines: Sequence[ReportLine]) -> Iterator[str]:
    """The text of each label that ends in a colon.

    Where a label runs on from the value before it, it is the words that always come before its colon.
    """
    stretches = [stretch for line in lines if ":" in line.text for stretch in _before_colons(line)]
    endings = Counter(text_of(tokens[at:]) for tokens, _ in stretches for at in range(len(tokens)))
    wholes = Counter(text_of(tokens) for tokens, _ in stretches)
    for tokens, after_label in stretches:
        start = 0
        if after_label and len(tokens) > 1:
            usual = ALWAYS * (endings[tokens[-1].text] - wholes[tokens[-1].text])
            last = len(tokens) - 1
            start = next((at for at in range(last) if endings[text_of(tokens[at:])] >= max(2, usual)), last)
        if _could_name(tokens[start:]):
            yield text_of(tokens[start:]).rstrip(":;. ")


def _before_colons(line: ReportLine) -> Iterator[tuple[Sequence[Token], bool]]:
    """The tokens up to each colon from the last one or the phrase's start, and whether a label comes before them."""
    after_label = False
    for phrase in line.phrases:
        for start, stop in pairwise([0, *colon_stops(phrase.tokens)]):
            yield phrase.tokens[start:stop], after_label or start > 0
        after_label = phrase.text.endswith(":")


def _bare_labels(lines: Sequence[ReportLine], fixed: Collection[ReportLine]) -> dict[str, set[str]]:
    """The labels with no colon that start lines, each with the later labels on its line.

    They recur in a fixed order down the page, as the values of a table's first column do not.
    """
    copies: defaultdict[str, list[ReportLine]] = defaultdict(list)
    for line in lines:
        if _could_name(line.phrases[0].tokens):
            copies[plain(line.phrases[0].text)].append(line)
    copies = defaultdict(list, {key: same for key, same in copies.items() if len(same) >= LEAST_COPIES})
    key_of = {line: key for key, same in copies.items() for line in same}
    answered = {key for key, same in copies.items() if any(line.phrases[1:] and line not in fixed for line in same)}

    def neighbours(key: str, side: str) -> Counter[str]:
        beside = ((line, getattr(line, side)) for line in copies[key])
        stacked = (b for a, b in beside if b in key_of and aligned(a.phrases[0].box, b.phrases[0].box, a.size))
        return Counter(key_of[line] for line in stacked if key_of[line] != key)

    def is_beside_a_label(key: str) -> bool:
        sides = (neighbours(key, "above"), neighbours(key, "below"))
        return any(sum(side[other] for other in found) >= ALWAYS * len(copies[key]) for side in sides)

    found: set[str] = set()
    for key in answered:
        for other, count in neighbours(key, "below").most_common(1):
            if other in answered and count >= ALWAYS * max(len(copies[key]), len(copies[other])):
                found |= {key, other}
    found |= {key for key in answered if _alternates(copies[key], lines)}
    # Labels that are often left out, or never answered, are known by the company that they keep.
    while more := set(filter(is_beside_a_label, copies.keys() - found)):
        found |= more
    return {key: _later_labels(copies[key]) for key in sorted(found) if ":" not in copies[key][0].text}


def _later_labels(copies: Sequence[ReportLine]) -> set[str]:
    """The later labels on a line. A value can be as constant as they are, but stands straight after its label."""
    counts = Counter(key for line in copies for key in {plain(phrase.text) for phrase in line.phrases[1:]})
    fullest = max(copies, key=lambda line: len(line.phrases)).phrases
    others, after_label = set(), True
    constant = [counts[plain(p.text)] >= ALWAYS * len(copies) and _could_name(p.tokens) for p in fullest]
    for at, phrase in enumerate(fullest[1:], 1):
        answered = at + 1 < len(fullest) and not constant[at + 1]
        after_label = constant[at] and (answered or not after_label)
        if after_label:
            others.add(plain(phrase.text))
    return others


def _alternates(copies: Sequence[ReportLine], lines: Sequence[ReportLine]) -> bool:
    """Whether a line is labels and values by turns, and few others are set like it, as a table's rows would be."""
    others, fullest = _later_labels(copies), max(copies, key=lambda line: len(line.phrases))
    if not others or len(fullest.phrases) != 2 * (len(others) + 1):
        return False
    return sum(is_set_like(fullest, line) for line in lines) < 2 * len(copies)
