"""Weighing rules' votes by how often each rule seems to be right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FIRST_ACCURACY = 0.7
PRIOR_VOTES = 2
ROUNDS = 100
CONVERGED = 1e-4
TIE = 1e-9

Fired = NDArray[np.bool_]
"""A row for each item and a column for each rule: true where the rule votes, and false where it abstains."""


class Guess(NamedTuple):
    answer: str
    probability: float


@dataclass(frozen=True, slots=True)
class LabelModel:
    """How accurate each rule is. A rule's errors fall evenly on the other classes, and the prior is uniform."""

    answers: tuple[str, ...]
    """What each rule votes for."""
    classes: tuple[str, ...]
    accuracies: tuple[float, ...]

    @property
    def class_matrix(self) -> NDArray[np.bool_]:
        """A row for each rule, true at its class. With one class named, the other is "something else"."""
        columns = np.array([self.classes.index(answer) for answer in self.answers], np.intp)
        return np.eye(max(2, len(self.classes)), dtype=np.bool_)[columns]

    def posteriors(self, fired: Fired) -> NDArray[np.float64]:
        """The probability of each class, for each item."""
        class_matrix = self.class_matrix
        right = np.array(self.accuracies)[:, None]
        logs = fired @ np.log(np.where(class_matrix, right, (1 - right) / (class_matrix.shape[1] - 1)))
        chances = np.exp(logs - logs.max(1, keepdims=True))
        return chances / chances.sum(1, keepdims=True)

    def guesses(self, fired: Fired) -> list[Guess | None]:
        """Each item's answer; None where no rule votes, the votes tie, or the voters are more often wrong."""
        chances = self.posteriors(fired)
        voted = fired @ self.class_matrix
        ranked = np.sort(chances)
        best = chances.argmax(1)
        decided = voted[np.arange(len(best)), best] & (ranked[:, -1] - ranked[:, -2] > TIE)
        return [
            Guess(self.classes[column], float(chance)) if sure else None
            for column, chance, sure in zip(best, ranked[:, -1], decided, strict=True)
        ]


def unfitted(answers: Sequence[str], others: Sequence[str] = ()) -> LabelModel:
    """A model in which every rule counts for the same. `others` are classes that no rule votes for."""
    return LabelModel(tuple(answers), tuple(sorted({*answers, *others})), (FIRST_ACCURACY,) * len(answers))


def fit_label_model(answers: Sequence[str], fired: Fired, labels: Mapping[int, str]) -> LabelModel:
    """Estimate the accuracies by expectation-maximisation, with the rows in `labels` held to people's answers."""
    model = unfitted(answers, list(labels.values()))
    # Items with the same votes are the same to the model, and there are few such kinds.
    kinds, kind_of, counts = np.unique(fired, axis=0, return_inverse=True, return_counts=True)
    known = np.zeros((len(kinds), model.class_matrix.shape[1]))
    for row, label in labels.items():
        known[kind_of[row], model.classes.index(label)] += 1
    labelled = known.sum(1, keepdims=True)
    for _ in range(ROUNDS):
        # Labels also speak for the items that have the same votes. Otherwise a broad rule, credited with all that it
        # agrees on elsewhere, wins the very conflicts that people have decided against it.
        chances = (PRIOR_VOTES * model.posteriors(kinds) + known) / (PRIOR_VOTES + labelled)
        expected = known + (counts[:, None] - labelled) * chances
        right = (kinds * (expected @ model.class_matrix.T)).sum(0)
        accuracies = (right + PRIOR_VOTES * FIRST_ACCURACY) / (counts @ kinds + PRIOR_VOTES)
        change = np.abs(accuracies - model.accuracies).max(initial=0)
        model = LabelModel(model.answers, model.classes, tuple(accuracies.tolist()))
        if change < CONVERGED:
            break
    return model
