"""Typing a run of pages and finding where its documents start."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.predict.pages.boundaries import front_signs
from unbinder.predict.pages.doubt import with_doubts
from unbinder.predict.pages.fetching import Fetch, cues_of, embeddings_of, stamps_of
from unbinder.predict.pages.model import Calibration, PageModel, PageScores, join_scores, untrained_scores
from unbinder.predict.pages.numbering import REACH
from unbinder.predict.pages.sequence import RULED_OUT, Decoded, Scores, decode
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict
from unbinder.records.labels import PageLabel

BLOCK = 1000
"""Pages scored together. It bounds the memory that a giant file needs."""
STRANGE_PAGE_LIMIT = 2.0
"""The most that one odd page, such as an attachment, can count against its document's type."""
UNLEARNED_TYPE_COST = 0.01
"""So that a type that the model has not learned reaches no further than the document in which a person gave it."""
FIRST_PAGE_ODDS = 3
"""What coming first in a file adds to the log-odds of being a front page."""
SCORE_DIGITS = 4
NO_DOCUMENT = PageVerdict(UNKNOWN, "", confidence=0, starts_document=False, start_confidence=0, docid="")


def split_pages(
    pages: Sequence[PageId],
    fetch: Fetch,
    labels: Mapping[PageId, PageLabel],
    model: PageModel | None,
    ruled: Mapping[PageId, PageLabel] | None = None,
) -> list[PageVerdict]:
    """A verdict for each page of one file, or of a chain of files that a document may cross.

    `ruled` holds what adopted rules decide. It binds the model as labels do, but labels outrank it.
    """
    scores, blank = _score_pages(pages, fetch, model)
    types, calibration = (model.info.types, model.info.calibration) if model else ((), Calibration())
    given = [_outranking(labels.get(page), (ruled or {}).get(page)) for page in pages]
    verdicts = decide_pages(pages, scores, types, given, calibration)
    for at, page in enumerate(pages):
        by_person = page in labels and bool(labels[page].page_type)
        rounded = {name: round(chance, SCORE_DIGITS) for name, chance in verdicts[at].scores.items()}
        verdicts[at] = replace(verdicts[at], labelled=by_person, scores=rounded)
    if model:
        typed = {label.page for label in given if label and label.page_type}
        verdicts = list(with_doubts(pages, verdicts, typed, lambda page: cues_of(fetch, [page])[0], model.info))
    # Blank pages alone are no document. Failed ones may be, so they are still counted.
    documents = {verdicts[at].docid for at, page in enumerate(pages) if not blank[at] or page in labels}
    return [verdict if verdict.docid in documents else NO_DOCUMENT for verdict in verdicts]


def _score_pages(pages: Sequence[PageId], fetch: Fetch, model: PageModel | None) -> tuple[PageScores, list[bool]]:
    """The pages' scores, worked out block by block, and whether each page is blank."""
    (first,) = cues_of(fetch, pages[:1])
    parts, blank = [], list[bool]()
    for block, inner in blocks(len(pages)):
        cues = cues_of(fetch, pages[block])
        signs = front_signs(cues, stamps_of(fetch, pages[block]), first)
        scores = model.score(cues, embeddings_of(fetch, pages[block]), signs) if model else untrained_scores(signs)
        parts.append(scores[inner])
        blank += (page.blank for page in cues[inner])
    scores = join_scores(parts)
    if first.number > 1 and not first.bare:
        scores.front_odds[0] = RULED_OUT  # a file that opens at "Page 2" has lost its front page
    return scores, blank


def _outranking(label: PageLabel | None, ruled: PageLabel | None) -> PageLabel | None:
    """The label, with what it leaves open taken from the rules."""
    if not (label and ruled):
        return label or ruled
    starts = ruled.starts_document if label.starts_document is None else label.starts_document
    return PageLabel(label.page, label.page_type or ruled.page_type, starts)


def blocks(count: int) -> Iterator[tuple[slice, slice]]:
    """Even blocks of pages with some neighbours at each end, and the part of each that is not those neighbours."""
    edges = np.linspace(0, count, -(-count // BLOCK) + 1).astype(int).tolist()
    for start, stop in pairwise(edges):
        first = max(0, start - REACH)
        yield slice(first, stop + REACH), slice(start - first, stop - first)


def decode_with_labels(
    scores: PageScores, types: Sequence[str], labels: Sequence[PageLabel | None]
) -> tuple[Decoded, list[str]]:
    """The decoding and the name of each state: the model's types, `unknown`, then types that only labels name."""
    labelled = {label.page_type for label in labels if label and label.page_type}
    states = [*types, UNKNOWN, *sorted(labelled - {*types})]
    strangeness = np.clip(scores.strangeness, None, STRANGE_PAGE_LIMIT)
    likelihoods = np.zeros((len(labels), len(states)))
    if types:
        likelihoods[:, : len(types)] = scores.types
        likelihoods[:, len(types) :] = (scores.types.max(1) + strangeness)[:, None]
    likelihoods[:, len(types) + 1 :] -= UNLEARNED_TYPE_COST
    # An attachment looks like a page of no known type.
    attached = np.full_like(likelihoods, RULED_OUT)
    attached[:, : len(types)] = likelihoods[:, len(types), None]
    odds = scores.front_odds.astype(np.float64)
    for at, label in enumerate(labels):
        if label and label.page_type:
            likelihoods[at] = attached[at] = RULED_OUT
            likelihoods[at, states.index(label.page_type)] = 0
        if label and label.starts_document is not None:
            odds[at] = -2 * RULED_OUT if label.starts_document else 2 * RULED_OUT
    # A new document pays for choosing its type. So does an attachment, which leaves only their odds between them.
    choices = max(1, len(types))
    return decode(likelihoods, attached, odds, choices, scores.attachment_odds - np.log(choices)), states


def decide_pages(
    pages: Sequence[PageId],
    scores: PageScores,
    types: Sequence[str],
    labels: Sequence[PageLabel | None],
    calibration: Calibration,
) -> list[PageVerdict]:
    """A verdict for each page, from decoding the scores with the labels held fixed."""
    decoded, states = decode_with_labels(scores, types, labels)
    chances = tempered(decoded.type_probabilities, calibration.types)
    starting = np.column_stack([decoded.start_probabilities, 1 - decoded.start_probabilities])
    start_chances = tempered(starting, calibration.starts)[:, 0]
    verdicts = []
    for first, stop in pairwise([*np.flatnonzero(decoded.starts).tolist(), len(pages)]):
        state = decoded.types[first]
        nearest = int(state)
        if types and states[state] == UNKNOWN:
            nearest = _nearest_type(scores.types[first:stop], decoded.type_probabilities[first:stop])
        for at in range(first, stop):
            label = labels[at] or PageLabel(pages[at], None, None)
            start_chance = start_chances[at] if at else _front_chance(scores.front_odds[0])
            verdicts.append(
                PageVerdict(
                    page_type=label.page_type or states[state],
                    nearest_type=label.page_type or ("" if states[nearest] == UNKNOWN else states[nearest]),
                    confidence=1.0 if label.page_type else float(chances[at, nearest]) * bool(types),
                    starts_document=at == first,
                    start_confidence=float(start_chance if label.starts_document is None else label.starts_document),
                    docid=pages[first].docid,
                    scores={name: float(chances[at, column]) for column, name in enumerate(types)},
                    labelled=bool(label.page_type),
                )
            )
    return verdicts


def _nearest_type(likelihoods: NDArray[np.float32], chances: Scores) -> int:
    """The likeliest known type of an unknown document, allowing that it may be attached to the one before."""
    by_looks = np.exp(likelihoods.sum(0) - np.logaddexp.reduce(likelihoods.sum(0)))
    decoded = chances.mean(0)[: len(by_looks)]
    return int((decoded + (1 - decoded.sum()) * by_looks).argmax())


def tempered(probabilities: Scores, temperature: float) -> Scores:
    """Each row of probabilities, flattened by a temperature above 1 or sharpened by one below."""
    powered = np.maximum(probabilities, 1e-12) ** (1 / temperature)
    return powered / powered.sum(1, keepdims=True)


def _front_chance(odds: float) -> float:
    """The chance that a file's first page, which starts a document whatever it looks like, is its front page."""
    return float(np.exp(-np.logaddexp(0, -odds - FIRST_PAGE_ODDS)))
