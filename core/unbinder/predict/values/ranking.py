"""Choosing a column's value among a document's candidates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import enclose
from unbinder.logistic import Features
from unbinder.predict.values.candidates import Candidate, written
from unbinder.predict.values.features import Described, Floats
from unbinder.predict.values.manifest import Profile
from unbinder.predict.values.matching import readings, same_value
from unbinder.predict.values.tokens import DocumentText
from unbinder.records.reading import REDACTED, UNREADABLE

CONTENDERS = 60
MARK_RARITY = {REDACTED: 1, UNREADABLE: 10}
"""How much each kind of mark is discounted. Unread ink is far more often a speck than a value."""
LEAST_ODDS = 1e-4
WITHHELD_IS_NOT_EMPTY = 50
"""How much more a redaction that could be the value counts against "there is none" than any other candidate."""
ABSENCE_IN_LEAD = 0.3
"""Without some, the only candidate of a document would lead by any margin, however badly it fits."""
UNREAD_INSIDE = 0.2
"""The share of some unread ink that must lie in or beside a value for it to be a part of it."""


@dataclass(frozen=True, slots=True)
class Ranker:
    """A linear score for each candidate, against a score of 0 for "it is not there"."""

    ids: NDArray[np.int64]
    """The hashes of its features, in order."""
    weights: Floats
    usual_looks: float = 0.0
    """What a value scores for its looks. A redaction, which has none, is given this."""

    def scores(self, described: Described) -> tuple[Floats, Floats]:
        """Each candidate's score for where it stands, and for what it looks like."""
        features, parts = described.features, described.parts
        at = np.searchsorted(self.ids, features.columns).clip(max=len(self.ids) - 1)
        weighed = features.values * self.weights[at] * (self.ids[at] == features.columns)
        of_parts = np.bincount(features.rows, weighed, len(described.is_context))[parts.columns] * parts.values
        context, count = described.is_context[parts.columns], len(described.candidates)
        place, looks = (
            np.bincount(parts.rows, of_parts * counted, count).astype(float) for counted in (context, ~context)
        )
        return place, looks

    def probabilities(self, described: Described, among: NDArray[np.bool_] | bool = True) -> Floats:
        """Each candidate's probability. They fall short of 1 by the probability that the value is not there."""
        context, looks = self.scores(described)
        for mark, rarity in MARK_RARITY.items():
            # Any mark could have the looks of the value, but only one of them can be it.
            marks = np.array([each.key == mark for each in described.candidates], bool)
            looks[marks] = self.usual_looks - np.log(rarity * max(1, marks.sum()))
        scores = np.where(among, context + looks, -np.inf)
        top = scores.max(initial=0)
        return np.exp(scores - top) / (np.exp(scores - top).sum() + np.exp(-top))


@dataclass(frozen=True, slots=True)
class Choice:
    """The likeliest candidate, and what its confidence is worked out from."""

    tokens: tuple[int, ...]
    """Empty when there is no candidate."""
    text: str
    signals: Features
    absence: Features
    """The signals that the value is not there."""


def choose(text: DocumentText, candidates: Sequence[Candidate], probabilities: Floats, profile: Profile) -> Choice:
    """The likeliest value. Its probability is that of all the places where it stands, so copies strengthen it."""
    places: defaultdict[str | float, list[int]] = defaultdict(list)
    for at in np.argsort(-probabilities, kind="stable")[:CONTENDERS]:
        places[candidates[at].key].append(at)
    totals = {key: float(probabilities[copies].sum()) for key, copies in places.items()}
    nothing = max(0.0, 1 - float(probabilities.sum()))
    withheld = totals.get(REDACTED, 0.0) * WITHHELD_IS_NOT_EMPTY
    absence = {"odds": _log_odds(nothing / (1 + withheld))}
    if not totals:
        return Choice((), "", {}, absence)
    key = max(totals, key=totals.__getitem__)
    best = candidates[places[key][0]]
    if best.mark:
        return Choice(best.tokens, str(key), _odds(totals[key], probabilities), absence)
    alike, tokens = totals[key], best.tokens
    if profile.type == "text":
        alike = sum(total for other, total in totals.items() if same_value(str(key), str(other), "text"))
        tokens = _with_redactions(text, tokens)
    quote = written(text, tokens, profile.type)
    signals = {
        **_odds(alike, probabilities),
        "repeated": float(sum(each.key == key for each in candidates) > 1),
        "unparsed": float(not readings(quote, profile.type)),
    }
    return Choice(tokens, quote, signals | _legibility(text, best.tokens), absence)


def _odds(probability: float, probabilities: Floats) -> dict[str, float]:
    """The value's log-odds against everything else, and chiefly against the other candidates."""
    present = float(probabilities.sum())
    return {
        "odds": _log_odds(probability),
        "lead": _log_odds(probability / (present + ABSENCE_IN_LEAD * (1 - present))),
    }


def _with_redactions(text: DocumentText, tokens: tuple[int, ...]) -> tuple[int, ...]:
    """The tokens, with any redaction that runs on from them, since it may hide a part of the value."""

    def joined(at: int, beside: int) -> tuple[int, ...]:
        if beside not in text.lines[text.tokens[at].line].tokens or text.tokens[beside].text != REDACTED:
            return ()
        return () if text.tokens[max(at, beside)].before.strip(" ,.") else (beside,)

    return (*joined(tokens[0], tokens[0] - 1), *tokens, *joined(tokens[-1], tokens[-1] + 1))


def _legibility(text: DocumentText, tokens: Sequence[int]) -> dict[str, float]:
    """Signals of how well the tokens were read."""
    chosen = [text.tokens[at] for at in tokens]
    around = enclose(token.box for token in chosen).padded(chosen[0].box.height, 0)
    doubts = [1 - token.word.confidence for token in chosen]
    lengths = [len(token.text) for token in chosen]
    unread = text.pages[text.lines[chosen[0].line].page].unread
    return {
        "misread": float(np.average(doubts, weights=lengths)),
        "worst word": max(doubts),
        "unread ink": float(any(box.share_inside(around) > UNREAD_INSIDE for box in unread)),
    }


def _log_odds(probability: float) -> float:
    probability = min(max(probability, LEAST_ODDS), 1 - LEAST_ODDS)
    return float(np.log(probability / (1 - probability)))
