"""Learning forms from pages: what repeats in place is the printed form, and what varies is the data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from unbinder.extract.forms.alignment import IN_PLACE_X, IN_PLACE_Y, Alignment, anchors_of, in_place
from unbinder.extract.forms.answers import Pair
from unbinder.extract.forms.filled_form import FilledForm, read_form
from unbinder.extract.forms.templates import ALIKE, AnchorIndex, FormTemplate, FormTemplates, TemplateLabel
from unbinder.extract.wording import name_key
from unbinder.geometry import Box
from unbinder.prose import is_sentence
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

LEAST_COPIES = 3
COPIES_STUDIED = 30
SHARE_IN_COMMON = 0.3
"""Of the anchors of a group's first page. Low, because those include that page's own data."""
PRINTED_SHARE = 0.6
"""Of the copies, on which a word must be in one place to be printed."""
RIVAL_SHARE = 0.15
"""A place where this share of the copies say something else is for data, however often one answer comes up."""
LABEL_SHARE = 0.5
"""Of the copies, on which a label must be found."""
ANSWERED_SHARE = 0.5
"""Of its copies, on which a label that only repetition marks must have an answer."""
VARIED_SHARE = 0.25
"""Of that label's answers, which must differ from the usual one."""
SAME_ANSWER = 80
"""How alike two readings of one answer are, out of 100."""
PLACE_DIGITS = 4
"""Of places, which are in page widths."""

Group = dict[PageId, Alignment]
"""The copies of one form, each with its alignment to the first."""
Copy = tuple[ParsedPage, Alignment]
Filled = tuple[FilledForm, Alignment]


class Sighting(NamedTuple):
    """A label as it was found on one copy."""

    copy: int
    pair: Pair
    alignment: Alignment


def learn_templates(
    groups: Iterable[Group], fetch: Callable[[Sequence[PageId]], Sequence[ParsedPage]]
) -> FormTemplates:
    """A template for each group of copies.

    `fetch` gives the pages again, so that only one form's copies are held at a time.
    """
    forms = []
    for group in groups:
        studied = dict(list(group.items())[:COPIES_STUDIED])
        copies = list(zip(fetch(list(studied)), studied.values(), strict=True))
        bare = FormTemplate(len(group), _printed_words(copies))
        filled = [(read_form(page, bare, alignment, learning=True), alignment) for page, alignment in copies]
        forms.append(replace(bare, labels=tuple(_labels(filled)), options=tuple(_options(filled))))
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for form in forms:
        for name in (*(label.name for label in form.labels), *(name for name, _ in form.options)):
            votes[name_key(name)][name] += form.copies
    return FormTemplates(tuple(forms), {key: names.most_common(1)[0][0] for key, names in votes.items()})


def group_pages(sample: Iterable[ParsedPage]) -> tuple[list[Group], list[PageId]]:
    """The copies of each form, and the pages that have too few copies to learn from."""
    index = AnchorIndex()
    groups: list[Group] = []
    for page in (page for page in sample if page.reading.words):
        width = page.reading.frame.upright.width
        anchors = anchors_of(page.reading.words, width)
        number, alignment = index.best(anchors, SHARE_IN_COMMON) or (len(groups), Alignment((1, 1), (0, 0)))
        if number == len(groups):
            index.add(anchors)
            groups.append({})
        groups[number][page.id] = alignment.from_units(width)
    strays = [page for group in groups if len(group) < LEAST_COPIES for page in group]
    return [group for group in groups if len(group) >= LEAST_COPIES], strays


def _printed_words(copies: Sequence[Copy]) -> dict[str, tuple[tuple[float, float], ...]]:
    """The centres of each word that most copies have in one place, and that few have another word in place of."""
    words = [
        (key, number, *alignment.apply(word.box))
        for number, (page, alignment) in enumerate(copies)
        for word in page.reading.words
        if (key := plain(word.text))
    ]
    owners, x0, y0, x1, y1 = np.array([word[1:] for word in words]).T
    xs, ys = (x0 + x1) / 2, (y0 + y1) / 2
    by_key: defaultdict[str, list[int]] = defaultdict(list)
    for at, word in enumerate(words):
        by_key[word[0]].append(at)
    needed = max(LEAST_COPIES, PRINTED_SHARE * len(copies))
    printed = {}
    for key, seen in by_key.items():
        if len(seen) < needed or key == plain(REDACTED):
            continue
        left, places = np.array(seen), []
        while len(left) >= needed:
            near = (abs(xs[left] - xs[left[0]]) < IN_PLACE_X) & (abs(ys[left] - ys[left[0]]) < IN_PLACE_Y)
            here, left = left[near], left[~near]
            if len(having := set(owners[here])) < needed:
                continue
            x, y = median(xs[here].tolist()), median(ys[here].tolist())
            covering = np.flatnonzero((x0 < x) & (x < x1) & (y0 < y) & (y < y1))
            rivals = {owners[at] for at in covering if fuzz.partial_ratio(key, words[at][0]) < ALIKE} - having
            if len(rivals) < RIVAL_SHARE * len(copies):
                places.append((round(x, PLACE_DIGITS), round(y, PLACE_DIGITS)))
        if places:
            printed[key] = tuple(places)
    return printed


def _options(copies: Sequence[Filled]) -> Iterator[tuple[str, Box]]:
    """The usual name and the place of each checkbox that several copies have."""
    places: dict[Box, Counter[str]] = {}
    for form, alignment in copies:
        for option in form.options:
            box = alignment.apply(option.checkbox.box)
            place = next((place for place in places if in_place(place, box)), box)
            places.setdefault(place, Counter())[option.name] += 1
    for place, names in places.items():
        ((name, count),) = names.most_common(1)
        if count > 1:
            yield name, place.rounded(PLACE_DIGITS)


def _labels(copies: Sequence[Filled]) -> Iterator[TemplateLabel]:
    """The labels that enough copies have in one place."""
    places: list[tuple[Box, str, list[Sighting]]] = []
    for number, (form, alignment) in enumerate(copies):
        for pair in (pair for pair in form.pairs if pair.label.source != "fillable"):
            box, key = alignment.apply(pair.label.lines[0].box), name_key(pair.label.name)
            for place, known, sightings in places:
                near = abs(place.cy - box.cy) < IN_PLACE_Y and place.x_overlap(box) > 0
                if near and fuzz.ratio(key, known) >= ALIKE:
                    sightings.append(Sighting(number, pair, alignment))
                    break
            else:
                places.append((box, key, [Sighting(number, pair, alignment)]))
    for _, _, sightings in places:
        if len({each.copy for each in sightings}) >= LABEL_SHARE * len(copies) and (label := _agreed_label(sightings)):
            yield label


def _are_varied(answers: Sequence[str]) -> bool:
    """Whether the answers differ by more than OCR's mistakes."""
    texts = Counter(map(plain, answers))
    usual = max(texts, key=texts.__getitem__, default="")
    others = sum(count for text, count in texts.items() if fuzz.partial_ratio(text, usual) < SAME_ANSWER)
    return others >= max(2, VARIED_SHARE * len(answers))


def _agreed_label(sightings: Sequence[Sighting]) -> TemplateLabel | None:
    """The label as most copies read it, or None if they do not show it to be one."""
    pairs = [each.pair for each in sightings]
    source = Counter(pair.label.source for pair in pairs).most_common(1)[0][0]
    side, votes = next(iter(Counter(pair.side for pair in pairs if pair.answer).most_common(1)), (None, 0))
    if source == "template":
        # Nothing but repetition marks it as a label, so short answers that differ must stand by it.
        answers = [pair.answer[0].text for pair in pairs if pair.answer and pair.side == side]
        if not _are_varied(answers) or any(map(is_sentence, answers)) or votes < ANSWERED_SHARE * len(pairs):
            return None
    texts = [tuple(line.text for line in pair.label.lines) for pair in pairs]
    usual, count = Counter(texts).most_common(1)[0]
    if count < 2:
        return None
    same = [each for text, each in zip(texts, sightings, strict=True) if text == usual]
    lines = tuple(
        (text, _median_box([each.alignment.apply(each.pair.label.lines[at].box) for each in same]))
        for at, text in enumerate(usual)
    )
    return TemplateLabel(same[0].pair.label.name, lines, source, None if source == "cell" else side)


def _median_box(boxes: Sequence[Box]) -> Box:
    return Box(*map(median, zip(*boxes, strict=True))).rounded(PLACE_DIGITS)
