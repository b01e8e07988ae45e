"""Turning held-out choices into probabilities of being right."""

from collections.abc import Mapping, Sequence

import numpy as np

from unbinder.logistic import Features, Logistic
from unbinder_training.logistic import fit_weights

Outcome = tuple[Features, bool, float]
"""Signals, whether the answer that they speak for was right, and how much that counts."""

RIGHT = {
    "odds": 0.7,
    "lead": 0.3,
    "repeated": 0.0,
    "unparsed": -4.0,
    "misread": -3.0,
    "worst word": -1.0,
    "unread ink": -0.5,
}
ABSENT = {"odds": 1.0}
"""The weights before any evidence. A few examples seldom include a misread one, yet misreading must count."""
SPREAD = {"odds": 0.3, "lead": 0.3, "misread": 3.0, "worst word": 1.5}
"""How far the examples are expected to move a weight, where that is not 1."""
SHARED_BIAS, COLUMN_BIAS = 1.5, 0.8


def calibrate(columns: Sequence[Sequence[Outcome]], prior: Mapping[str, float]) -> list[Logistic]:
    """One model for each column. They share their weights, since no one column has enough mistakes to learn from."""
    names, owners = list(prior), np.eye(len(columns))
    rows = [(at, *example) for at, examples in enumerate(columns) for example in examples]
    table = np.array([[*(signals.get(name, 0) for name in names), 1, *owners[at]] for at, signals, *_ in rows])
    table = table.reshape(-1, len(names) + 1 + len(columns))
    truth, counts = np.array([row[2:] for row in rows], float).reshape(-1, 2).T
    start = np.array([*prior.values(), 0, *[0] * len(columns)])
    spread = np.array([*(SPREAD.get(name, 1) for name in names), SHARED_BIAS, *[COLUMN_BIAS] * len(columns)])
    directions = np.sign(start).astype(int).tolist()
    fitted = fit_weights(table, truth, counts, 1 / (2 * spread**2), directions, start).round(4).tolist()
    shared, *biases = fitted[len(names) :]
    return [Logistic(shared + bias, dict(zip(names, fitted, strict=False))) for bias in biases]
