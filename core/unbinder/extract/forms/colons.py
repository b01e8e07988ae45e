"""Which colons end a label. A model weighs the words before each, the words after it and the lines around it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from unbinder.extract.forms.phrases import Phrase, PhraseIndex, Token, colon_stops, spaced_text
from unbinder.extract.wording import (
    FIELD_NOUNS,
    LABEL_WORDS,
    LIKELY,
    could_be_label,
    field_name,
    is_numbered,
    name_key,
    names_a_field,
    wording_features,
)
from unbinder.geometry import enclose
from unbinder.logistic import Features, shipped_models
from unbinder.prose import is_sentence
from unbinder.records.layout import Declined
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

WIDE_SPACE = 1.8
"""In the line's usual spaces."""
NEIGHBOUR_REACH = 3.0
"""In the line's heights."""
MANY_FIELDS = 6
"""More labels than this on a page add nothing to the odds of another."""
MANY_NEIGHBOURS = 2
NUMBER_WORDS = 3
"""The most in a value that counts as a number."""
LEAST_SPACE = 0.25
"""In text heights. Words that touch say nothing of the line's usual space."""

_SHORT_ANSWER = re.compile(r"(?:yes|no|y|n|n/?a|none|unknown|true|false)\.?", re.IGNORECASE)
_OPEN_BRACKET = re.compile(r"[(\[{<][^)\]}>]*$")
_REPLY_PREFIX = re.compile(r"re|fwd?|aw|wg|sv|tr|rv", re.IGNORECASE)
_TAKES_FREE_TEXT = re.compile(r"\b(?:subject|subj|re|title|topic|remarks|comments?|description|regarding)$", re.I)


class Colon(NamedTuple):
    """A colon, with the tokens from `start` to `stop` that would be its label."""

    start: int
    stop: int
    model: Literal["first_colon", "later_colon"]
    features: Features


class ColonClassifier:
    """The colons among a page's phrases. `known` counts the labels that the page has shown in other ways."""

    def __init__(self, phrases: Sequence[Phrase], known: int = 0) -> None:
        leading = {phrase: spaced_text(phrase.tokens[: stops[0]]) for phrase in phrases if (stops := _stops(phrase))}
        self._repeats = Counter(map(name_key, leading.values()))
        likely = {phrase: label for phrase, label in leading.items() if _looks_like_a_field(phrase, label)}
        self._names = set(map(name_key, likely.values()))
        self._known = known
        self._likely = PhraseIndex(likely)
        self.declined: list[Declined] = []

    def labels(self, phrase: Phrase) -> Iterator[tuple[int, int]]:
        """Where each label in the phrase starts and stops. What the model turns down is added to `declined`."""
        for colon in self.measure(phrase):
            model = shipped_models("unbinder.extract")[colon.model]
            if (probability := model.probability(colon.features)) >= LIKELY:
                yield colon.start, colon.stop
                continue
            label, reason = phrase.tokens[colon.start : colon.stop], model.strongest_against(colon.features)
            box = enclose(token.box for token in label).rounded()
            self.declined.append(Declined("field", spaced_text(label), box, round(probability, 3), reason))
            if colon.model == "first_colon":
                return

    def measure(self, phrase: Phrase) -> Iterator[Colon]:
        """The phrase's colons with their features, as far as the words before them could be a name."""
        tokens, stops = phrase.tokens, _stops(phrase)
        if not stops or phrase.mid_paragraph or not _can_be_named(tokens[: stops[0]]):
            return
        starts = [0, *(done + _label_start(tokens[done:stop]) for done, stop in pairwise(stops))]
        for number, (start, stop, end) in enumerate(zip(starts, stops, [*starts[1:], len(tokens)], strict=True)):
            label, value = tokens[start:stop], tokens[stop:end]
            features = {**wording_features(spaced_text(label)), **_value_features(label, value)}
            if not number:
                yield Colon(
                    start, stop, "first_colon", features | self._page_features(phrase, spaced_text(label), features)
                )
            elif _can_be_named(label):
                yield Colon(start, stop, "later_colon", features | _line_features(tokens, stops[number - 1], start))

    def _page_features(self, phrase: Phrase, label: str, wording: Features) -> dict[str, float]:
        box, key = phrase.box, name_key(label)
        reach = NEIGHBOUR_REACH * box.height
        near = self._likely.band(box.y0 - reach, box.y1 + reach)
        neighbours = sum(p is not phrase and (abs(p.box.x0 - box.x0) < box.height or p.box.x0 > box.x1) for p in near)
        others = min(self._known + len(self._names - {key}), MANY_FIELDS) / MANY_FIELDS
        said = max(wording["value_ends_sentence"], wording["value_is_sentence"])
        return {
            "other_fields": others,
            "fields_nearby": min(neighbours, MANY_NEIGHBOURS) / MANY_NEIGHBOURS,
            "remark_among_fields": wording["remark_word"] * min(1.0, 3 * others),
            "speaks_again": (self._repeats[key] > 1 and not wording["ends_in_field_noun"]) * said,
            "numbered_question": is_numbered(label) * wording["no_value"],
            "field_noun_before_sentence": wording["ends_in_field_noun"] * said,
        }


def _stops(phrase: Phrase) -> list[int]:
    return colon_stops(phrase.tokens) if ":" in phrase.text else []


def _can_be_named(label: Sequence[Token]) -> bool:
    """Whether the tokens could be a field's name.

    A colon inside brackets, as in `[mailto:`, ends no label: it is part of a value or of an aside.
    """
    name = field_name(spaced_text(label))
    return any(map(str.isalpha, name)) and REDACTED not in name and not _OPEN_BRACKET.search(spaced_text(label))


def _looks_like_a_field(phrase: Phrase, label: str) -> bool:
    value = phrase.text[len(label) :].strip()
    if phrase.mid_paragraph or wording_features(label)["remark_word"]:
        return False
    return bool(_SHORT_ANSWER.fullmatch(value)) or (could_be_label(label) and not is_sentence(value))


def _value_features(label: Sequence[Token], value: Sequence[Token]) -> dict[str, float]:
    text = spaced_text(value)
    return {
        "no_value": not value,
        "value_length": math.log1p(len(value)) / 2,
        "value_is_sentence": is_sentence(text),
        "value_ends_sentence": len(value) > 1 and text.rstrip("\"'”’").endswith((".", "?", "!")),
        "value_in_lower_case": text[:1].islower() and len(value) > 1,
        "value_in_capitals": bool(value) and 2 * sum(not token.text[0].islower() for token in value) > len(value),
        "value_is_yes_or_no": bool(_SHORT_ANSWER.fullmatch(text)),
        "value_is_figure": len(value) <= NUMBER_WORDS and (text == REDACTED or any(map(str.isdigit, text))),
        "bold_label": label[-1].bold and not (value and value[0].bold),
    }


def _line_features(tokens: Sequence[Token], done: int, start: int) -> dict[str, float]:
    """The features of a label at `start`, after another on its line that ends at `done`."""
    gaps = [right.box.x0 - left.box.x1 for left, right in pairwise(tokens)]
    labels = (field_name(token.text) for token in tokens[:done] if token.text.endswith(":"))
    return {
        "straight_after_label": start == done,
        "reply_prefix": tokens[start].text.endswith(":") and bool(_REPLY_PREFIX.fullmatch(tokens[start].text[:-1])),
        "in_free_text": any(map(_TAKES_FREE_TEXT.search, labels)),
        "after_sentence": is_sentence(spaced_text(tokens[done:start])),
        "after_wide_space": gaps[start - 1] > WIDE_SPACE * max(min(gaps), LEAST_SPACE * tokens[start].box.height),
    }


def _label_start(tokens: Sequence[Token]) -> int:
    """Where, in the tokens between two colons, one field's answer ends and the next field's label begins."""
    starts = range(max(1, len(tokens) - LABEL_WORDS), len(tokens))
    if not starts or (tokens[0].bold and tokens[-1].bold and names_a_field(spaced_text(tokens))):
        return 0
    if changes := [at for at in starts if tokens[at].bold and not tokens[at - 1].bold]:
        return changes[-1]
    gaps = {at: tokens[at].box.x0 - tokens[at - 1].box.x1 for at in starts}
    widest = max(gaps, key=gaps.__getitem__)
    others = [gap for at, gap in gaps.items() if at != widest]
    if others and gaps[widest] > WIDE_SPACE * max(median(others), LEAST_SPACE * tokens[-1].box.height):
        return widest
    start = len(tokens) - 1
    while start and (not tokens[start].text[0].isupper() or plain(tokens[start - 1].text) in {*FIELD_NOUNS, "of"}):
        start -= 1
    return start
