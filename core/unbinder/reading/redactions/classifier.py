"""The small networks that weigh a candidate's features. `python -m unbinder_training.redactions` makes the weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from unbinder.reading.redactions.features import Table

WEIGHTS = Path(__file__).with_name("weights.npz")
OTHER, OPAQUE, SEE_THROUGH = range(3)
"""The classes: part of the page's own design, a redaction, and one that leaves traces of the print under it."""
LAYERS = 3
MOST_DEVIATIONS = 5
"""Features are held to this distance from their mean in training, so that one odd value decides nothing."""


def classify(features: Table, weights: Mapping[str, Table] | None = None) -> Table:
    """Each row's probability for each class: the mean of several networks, which disagree on what none has seen."""
    weights = weights or _shipped()
    values = ((features - weights["mean"]) / weights["deviation"]).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    for layer in range(LAYERS):
        values = (values.clip(0) if layer else values) @ weights[f"weights{layer}"] + weights[f"biases{layer}"]
    odds = np.exp(values - values.max(axis=2, keepdims=True))
    return (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0)


@cache
def _shipped() -> dict[str, Table]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
