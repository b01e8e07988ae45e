"""Fitting the scores of codes, their probabilities and their thresholds. In a table of answers, NaN is unknown."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from unbinder.predict.codes.embeddings import KernelRidge, kernel
from unbinder.predict.codes.model import Calibration, Scorer, evidence
from unbinder.predict.codes.terms import Floats
from unbinder.predict.pages.terms import unit_rows
from unbinder_training.codes.recipe import CodeRecipe
from unbinder_training.scores import Counts

NEVER = -4.0
"""The score of a code of which a fold has no example."""
PRIOR_EXAMPLES = 0.5
LEAST_EMPHASIS = 0.3
MOST_ANCHORS = 5000
"""Time grows with the cube of this."""
RIDGE = 0.7
RARE_BOOST = 0.25
"""Ridge regression flattens a rare code's scores. Scaling by this power of its share makes the codes comparable."""
CALIBRATION_STRENGTH = 10.0
THRESHOLDS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
RARITY_DISCOUNTS = (0.0, 0.15, 0.3, 0.45)
LONE_SHARES = (1.0, 0.5, 0.25)


def fit_scorer(vectors: sparse.csr_matrix, topics: int, answers: Floats, recipe: CodeRecipe) -> Scorer:
    """A linear model for each code. The last `topics` features are topic weights."""
    weights = np.zeros((vectors.shape[1], answers.shape[1]), np.float32)
    biases = np.full(answers.shape[1], NEVER, np.float32)
    for code, column in enumerate(answers.T):
        known, given = vectors[~np.isnan(column)], column[~np.isnan(column)] == 1
        if given.all() or not given.any():
            biases[code] *= -1 if given.any() else 1
            continue
        # The mean of two regressions is one linear model still, and ranks better than either.
        emphasis = _emphasis(known, topics, given)
        plain, plain_bias = _regression(known, given, recipe)
        known.data *= emphasis[known.indices]
        pointed, pointed_bias = _regression(known, given, recipe)
        weights[:, code], biases[code] = (plain + pointed * emphasis) / 2, (plain_bias + pointed_bias) / 2
    return Scorer(weights, biases)


def _regression(vectors: sparse.csr_matrix, given: NDArray[np.bool_], recipe: CodeRecipe) -> tuple[Floats, float]:
    regression = LogisticRegression(
        C=recipe.strength, class_weight="balanced", solver="liblinear", dual=True, tol=0.05, random_state=recipe.seed
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        regression.fit(vectors, given)
    return regression.coef_[0], regression.intercept_[0]


def _emphasis(vectors: sparse.csr_matrix, topics: int, given: NDArray[np.bool_]) -> Floats:
    """How far each term moves the odds of the code. A telling term is penalised less than the noise around it."""
    share, holding, hits = given.mean(), vectors.getnnz(0), vectors[given].getnnz(0)
    prior = PRIOR_EXAMPLES / min(share, 1 - share)
    emphasis = LEAST_EMPHASIS + np.abs(np.log((hits / share + prior) / ((holding - hits) / (1 - share) + prior)))
    emphasis /= np.sqrt(((vectors.data * emphasis[vectors.indices]) ** 2).sum() / len(given)) or 1
    emphasis[len(emphasis) - topics :] = 1
    return emphasis.astype(np.float32)


def fit_ridge(embeddings: Floats, answers: Floats) -> KernelRidge:
    embeddings, answers = embeddings[:MOST_ANCHORS], answers[:MOST_ANCHORS]
    centre = embeddings.mean(0)
    anchors = unit_rows(embeddings - centre)
    shares = (np.nansum(answers, axis=0) + PRIOR_EXAMPLES) / (np.isfinite(answers).sum(0) + 2 * PRIOR_EXAMPLES)
    similar = kernel(anchors, anchors)
    similar[np.diag_indices_from(similar)] += RIDGE
    pulls = cho_solve(cho_factor(similar, overwrite_a=True), np.nan_to_num(answers - shares).astype(np.float32))
    return KernelRidge(centre, anchors, pulls * shares**-RARE_BOOST)


def fit_calibration(views: Sequence[Floats], terms: NDArray[np.integer], answers: Floats) -> Calibration:
    """Fits probabilities and thresholds to scores that each come from a model that had not seen the narrative.

    A rare code has too few examples for a curve and a threshold of its own, so the codes share their slopes, and their
    thresholds follow one rule: the rarer the code, the lower.
    """
    shares = np.nanmean(answers, axis=0)
    calibration = Calibration(*_fit_curve(evidence(views, terms), answers), shares, shares)
    probabilities = calibration.probabilities(views, terms)
    candidates = []
    for threshold, discount, lone in product(THRESHOLDS, RARITY_DISCOUNTS, LONE_SHARES):
        thresholds = threshold * (shares / shares.max()) ** discount
        candidates.append(replace(calibration, thresholds=thresholds, lone_thresholds=lone * thresholds))
    return max(candidates, key=lambda each: sum(micro_and_macro(tally(each.given(probabilities), answers))))


def _fit_curve(signs: Floats, answers: Floats) -> tuple[Floats, Floats]:
    """A slope for each kind of evidence, and an offset for each code."""
    rows, codes = np.nonzero(~np.isnan(answers))
    signs = signs[rows, codes]
    one_hot = sparse.identity(answers.shape[1], format="csr")[codes]
    # With little to learn, held-out scores run against the truth. A curve that made use of that would turn the real
    # model upside down, so a code's own score may only count for it, and its rival's against it.
    directions = np.array([0, *[1, -1] * (signs.shape[1] // 2)])
    while True:
        curve = LogisticRegression(C=CALIBRATION_STRENGTH, solver="newton-cholesky")
        curve.fit(sparse.hstack([signs, one_hot], "csr"), answers[rows, codes])
        slopes, offsets = np.split(curve.coef_[0], [len(directions)])
        if not (wrong := slopes * directions < 0).any():
            return slopes, offsets + curve.intercept_[0]
        signs[:, wrong], directions[wrong] = 0, 0


def tally(given: NDArray[np.bool_], answers: Floats) -> list[Counts]:
    """The counts of each code. An unknown answer counts for nothing."""
    outcomes = (given & (answers == 1), given & (answers == 0), ~given & (answers == 1))
    return [Counts(*counts) for counts in zip(*(each.sum(0).tolist() for each in outcomes), strict=True)]


def micro_and_macro(counts: list[Counts]) -> tuple[float, float]:
    """Micro F1 and macro F1."""
    return sum(counts, Counts()).f1, sum(each.f1 for each in counts) / len(counts)
