"""Cross-validating the page model by document, and calibrating its confidences on the result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from unbinder.predict.pages.model import Calibration
from unbinder.predict.pages.split import decide_pages, tempered
from unbinder.progress import Progress
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder_training.folds import grouped_folds
from unbinder_training.pages.learner import learn, score_sample
from unbinder_training.pages.page_sample import labelled_documents
from unbinder_training.pages.recipe import PageRecipe
from unbinder_training.pages.training_set import TrainingSet
from unbinder_training.scores import Counts, compare, per_label

TEMPERATURES = np.geomspace(0.3, 10, 50)


@dataclass(frozen=True, slots=True)
class HeldOut:
    """A labelled document, and what a model that never saw its labels made of it."""

    labels: Sequence[PageLabel]
    verdicts: Sequence[PageVerdict]

    @property
    def first(self) -> PageId:
        return self.labels[0].page

    @property
    def pairs(self) -> list[tuple[PageLabel, PageVerdict]]:
        return list(zip(self.labels, self.verdicts, strict=True))

    @property
    def wrong_types(self) -> int:
        return sum(label.page_type not in (None, verdict.nearest_type) for label, verdict in self.pairs)

    @property
    def wrong_starts(self) -> int:
        return sum(label.starts_document not in (None, verdict.starts_document) for label, verdict in self.pairs)


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A page model's cross-validation."""

    documents: Sequence[HeldOut]
    folds: int
    least_confidence: float = 0.0

    @property
    def typed(self) -> list[tuple[PageId, str, PageVerdict]]:
        """Each page that a person typed, with that type and the model's verdict."""
        pairs = (pair for document in self.documents for pair in document.pairs)
        return [(label.page, label.page_type, verdict) for label, verdict in pairs if label.page_type]

    @property
    def confusion(self) -> Counter[tuple[str, str]]:
        """Pages by the type a person gave and the type the model gave."""
        return Counter((kind, verdict.page_type) for _, kind, verdict in self.typed)

    @property
    def by_type(self) -> dict[str, Counts]:
        gold = [(page, kind) for page, kind, _ in self.typed]
        return per_label(gold, [(page, verdict.nearest_type) for page, _, verdict in self.typed])

    @property
    def worst(self) -> list[HeldOut]:
        """The documents with a mistake, those with most first."""
        wrong = [document for document in self.documents if document.wrong_types or document.wrong_starts]
        return sorted(wrong, key=lambda document: -document.wrong_types - document.wrong_starts)

    @property
    def documents_typed_right(self) -> float:
        return 1 - sum(bool(document.wrong_types) for document in self.documents) / max(1, len(self.documents))

    @property
    def type_loss(self) -> float:
        """The mean log loss of the calibrated type probabilities."""
        cases = _type_cases(self)
        return _loss(cases, _temperature(cases)) if cases else 0.0

    @property
    def decided(self) -> list[bool]:
        """For each page that would not be left `unknown` as strange or doubtful, whether its type is right."""
        temperature = calibrate(self).types
        return [
            kind == verdict.page_type
            for _, kind, verdict in self.typed
            if verdict.page_type != UNKNOWN and _top_chance(verdict, temperature) >= self.least_confidence
        ]

    @property
    def scores(self) -> dict[str, float]:
        if not self.typed:
            return {}
        pairs = [pair for document in self.documents for pair in document.pairs if pair[0].starts_document is not None]
        fronts = compare(
            (label.page for label, _ in pairs if label.starts_document),
            (label.page for label, verdict in pairs if verdict.starts_document),
        )
        decided = self.decided
        return {
            "type accuracy": float(np.mean([kind == verdict.nearest_type for _, kind, verdict in self.typed])),
            "pages not unknown": len(decided) / len(self.typed),
            **({"right among those": float(np.mean(decided))} if decided else {}),
            **({"front page F1": fronts.f1} if pairs else {}),
            "documents with every page right": 1 - len(self.worst) / len(self.documents),
        }

    @property
    def method(self) -> str:
        if not self.documents:
            return "It is not scored, since that takes at least two labelled documents."
        return f"Scores are on {len(self.documents)} labelled documents, held out in {self.folds} folds."


def cross_validate(training: TrainingSet, recipe: PageRecipe, progress: Progress) -> Evaluation:
    """Scores each labelled document with a model that never saw its labels.

    Its pages stay in the sample without them, like the pages that the model will be used on.
    """
    cues = training.sample.cues
    documents = labelled_documents(training.sample, training.labels)
    # Copies of one document must not vouch for each other.
    folds = grouped_folds([tuple(cues[at].text for at in members) for members in documents])
    progress.start("Cross-validating", len(folds))
    held_out: list[HeldOut] = []
    for fold in folds:
        held_out += _hold_out(training, [documents[number] for number in fold], recipe)
        progress.advance()
    return Evaluation(held_out, len(folds), recipe.least_confidence)


def _hold_out(training: TrainingSet, documents: Sequence[Sequence[int]], recipe: PageRecipe) -> list[HeldOut]:
    """What the other labels make of these documents; nothing if they name no type."""
    sample = training.sample
    hidden = {at for members in documents for at in members}
    labels = [None if at in hidden else label for at, label in enumerate(training.labels)]
    if not any(label and label.page_type and cues.readable for label, cues in zip(labels, sample.cues, strict=True)):
        return []
    learned = learn(sample, training.fusion, training.fused, labels, recipe, training.by_name)
    scores = score_sample(learned, sample, training.fused)
    verdicts: dict[int, PageVerdict] = {}
    for run in sample.runs:
        if not hidden.isdisjoint(range(run.start, run.stop)):
            decided = decide_pages(sample.pages[run], scores[run], learned.types, labels[run], Calibration())
            verdicts.update(enumerate(decided, run.start))
    return [
        HeldOut([label for at in members if (label := training.labels[at])], [verdicts[at] for at in members])
        for members in documents
    ]


Cases = Sequence[tuple[list[float], float]]
"""Each is the probabilities, the right answer's first, and a weight."""


def calibrate(evaluation: Evaluation) -> Calibration:
    """The temperatures under which the held-out labels are likeliest."""
    starts = []
    for label, verdict in (pair for document in evaluation.documents for pair in document.pairs):
        if label.starts_document is not None:
            right = verdict.start_confidence if label.starts_document else 1 - verdict.start_confidence
            starts.append(([right, 1 - right], 1.0))
    return Calibration(_temperature(_type_cases(evaluation)), _temperature(starts))


def _type_cases(evaluation: Evaluation) -> Cases:
    """A case for each typed page. A document's pages are right or wrong together, so between them they count once."""
    cases = []
    for document in evaluation.documents:
        for label, verdict in document.pairs:
            if label.page_type and label.page_type in verdict.scores:
                others = [chance for kind, chance in verdict.scores.items() if kind != label.page_type]
                rest = max(0, 1 - sum(verdict.scores.values()))
                cases.append(([verdict.scores[label.page_type], *others, rest], 1 / len(document.labels)))
    return cases


def _top_chance(verdict: PageVerdict, temperature: float) -> float:
    chances = [*verdict.scores.values(), max(0, 1 - sum(verdict.scores.values()))]
    return float(tempered(np.array([chances]), temperature)[0, :-1].max())


def _temperature(cases: Cases) -> float:
    return float(min(TEMPERATURES, key=partial(_loss, cases))) if cases else 1.0


def _loss(cases: Cases, temperature: float) -> float:
    width = max(len(chances) for chances, _ in cases)
    chances = np.array([[*chances, *[0] * (width - len(chances))] for chances, _ in cases])
    weights = np.array([weight for _, weight in cases])
    right = np.clip(tempered(chances, temperature)[:, 0], 1e-9, 1 - 1e-9)
    # Platt's targets: n right answers in a row justify a confidence of (n + 1) / (n + 2), not of 1.
    doubt = 1 / (weights.sum() + 2)
    return float(-np.average((1 - doubt) * np.log(right) + doubt * np.log(1 - right), weights=weights))
