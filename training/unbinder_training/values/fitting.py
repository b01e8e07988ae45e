"""Fitting a ranker: a softmax over each document's candidates, in which any copy of the value counts as right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from unbinder.predict.values.features import Described, Entries, Floats
from unbinder.predict.values.ranking import Ranker

FEWEST_DOCUMENTS = 3
"""That must have a feature which no example has, for it to be worth a weight."""
ERASED_WEIGHT = 0.3
"""Each document is also learned with its value taken out, so that a document which lacks the value is given none."""
ITERATIONS = 40


@dataclass(frozen=True)
class Located:
    """A document's candidates, and which of them are its value."""

    described: Described
    right: NDArray[np.bool_]
    """For each candidate. None is right in a document that lacks the value."""

    @cached_property
    def others(self) -> NDArray[np.bool_]:
        """The candidates that would be left if the value were erased."""
        candidates = self.described.candidates
        erased = {token for at in np.flatnonzero(self.right).tolist() for token in candidates[at].tokens}
        return np.array([bool(erased) and erased.isdisjoint(each.tokens) for each in candidates], bool)


class RankerFitter:
    """Fits rankers to subsets of some documents, which it holds as matrices so that a fold costs only its fit."""

    def __init__(self, located: Sequence[Located], strength: float) -> None:
        self.located, self.strength = located, strength
        self.seen = [np.unique(each.described.features.columns) for each in located]
        self.of_values = list(map(_features_of_values, located))
        self.ids = self._vocabulary(range(len(located)))
        self.parts = [_matrix(e.described.parts, len(e.right), len(e.described.is_context)) for e in located]
        self.features = list(map(self._known_features, located))

    def fit(self, among: Sequence[int]) -> Ranker:
        """The ranker learned from the documents with these indexes."""
        ids = self._vocabulary(among)
        features = sparse.vstack([self.features[at] for at in among], "csr")[:, np.searchsorted(self.ids, ids)]
        parts = sparse.block_diag([self.parts[at] for at in among], "csr")
        document = np.repeat(np.arange(len(among)), [len(self.located[at].right) for at in among])
        right = np.concatenate([self.located[at].right for at in among])
        others = np.concatenate([self.located[at].others for at in among])
        rivals = right | ~np.array([each.mark for at in among for each in self.located[at].described.candidates], bool)
        has_value = np.bincount(document, right, len(among)) > 0

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = np.exp((parts @ (features @ weights)).clip(-500, 500)) * rivals
            of_all = 1 + np.bincount(document, odds, len(among))
            of_others = 1 + np.bincount(document, odds * others, len(among))
            of_right = np.bincount(document, odds * right, len(among)) + ~has_value
            total = np.log(of_all).sum() - np.log(of_right).sum() + ERASED_WEIGHT * np.log(of_others).sum()
            slopes = odds / of_all[document] - odds * right / of_right[document]
            slopes += ERASED_WEIGHT * odds * others / of_others[document]
            penalty = weights / self.strength
            return total + weights @ penalty / 2, features.T @ (parts.T @ slopes) + penalty

        options = {"maxiter": ITERATIONS, "ftol": 1e-4, "maxcor": 6}
        ranker = Ranker(ids, minimize(loss, np.zeros(len(ids)), jac=True, method="L-BFGS-B", options=options).x)
        shown = [self.located[at] for at in among if self.located[at].right.any()]
        looks = [ranker.scores(each.described)[1][each.right].max() for each in shown]
        return replace(ranker, usual_looks=float(np.median(looks)) if looks else 0.0)

    def _vocabulary(self, among: Sequence[int]) -> NDArray[np.int64]:
        ids, documents = np.unique(np.concatenate([self.seen[at] for at in among]), return_counts=True)
        return np.union1d(ids[documents >= FEWEST_DOCUMENTS], np.concatenate([self.of_values[at] for at in among]))

    def _known_features(self, example: Located) -> sparse.csr_matrix:
        found = example.described.features
        known = np.isin(found.columns, self.ids)
        entries = Entries(found.rows[known], np.searchsorted(self.ids, found.columns[known]), found.values[known])
        return _matrix(entries, len(example.described.is_context), len(self.ids))


def _matrix(entries: Entries, *shape: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((entries.values, (entries.rows, entries.columns)), shape=shape)


def _features_of_values(example: Located) -> NDArray[np.int64]:
    parts, features = example.described.parts, example.described.features
    return np.unique(features.columns[np.isin(features.rows, parts.columns[example.right[parts.rows]])])
