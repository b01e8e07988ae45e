"""Adjusting the networks' odds to real pages, by a logistic regression on what the networks see and conclude.

It holds a few hundred coefficients, and neither words nor pixels.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from unbinder.reading.redactions.classifier import OTHER, Weights, run_networks
from unbinder.reading.redactions.measured_page import Floats
from unbinder_training.redactions.examples import UNCLEAR, PageExamples
from unbinder_training.redactions.fitting import second_look

REAL_IMPORTANCE, GENERATED_IMPORTANCE = (1.5, 2.5), (0.1, 0.15)
"""Of an example that is no redaction, and of one that is. Generated pages keep the manners that no real page shows."""
PENALTY = 40
HOPELESS = -6
"""Log odds below which a candidate that is no redaction teaches nothing."""


def fit_adjustment(real: Sequence[PageExamples], generated: Sequence[PageExamples], weights: Weights) -> Floats:
    """The coefficients that `classify` applies to the networks' terms, to shift the log odds of a redaction."""
    random = np.random.default_rng(0)
    rows = [page.features.with_text_kinds(page.text_kinds) for page in real]
    probabilities, terms = run_networks(np.vstack(rows + [second_look(p, weights, random) for p in generated]), weights)
    classes = np.concatenate([page.classes for page in (*real, *generated)])
    withheld = (classes > OTHER).astype(int)
    is_real = np.arange(len(classes)) < sum(map(len, rows))
    importance = np.where(is_real, np.take(REAL_IMPORTANCE, withheld), np.take(GENERATED_IMPORTANCE, withheld))
    other = probabilities[:, OTHER].astype(float).clip(1e-5, 1 - 1e-5)
    start = np.log((1 - other) / other)
    used = (classes != UNCLEAR) & ((start > HOPELESS) | (withheld > 0))
    terms, start, withheld, importance = terms[used].astype(float), start[used], withheld[used], importance[used]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds = start + terms @ coefficients
        value = importance @ (np.logaddexp(0, odds) - withheld * odds) + PENALTY * coefficients @ coefficients / 2
        return value, terms.T @ (importance * (expit(odds) - withheld)) + PENALTY * coefficients

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x.astype(np.float32)
