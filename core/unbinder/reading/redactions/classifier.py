"""The small networks that weigh a candidate's features. `python -m unbinder_training.redactions` makes the weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from unbinder.reading.redactions.measured_page import Floats

Weights = Mapping[str, Floats]

WEIGHTS = Path(__file__).with_name("weights.npz")
OTHER, OPAQUE, SEE_THROUGH = range(3)
"""The classes: part of the page's own design, a redaction, and one that leaves traces of the print under it."""
LAYERS = 3
MOST_DEVIATIONS = 5
"""Features are held to this distance from their mean in training, so that one odd value decides nothing."""
MOST_LOG_ODDS = 30


def classify(features: Floats, weights: Weights | None = None) -> Floats:
    """Each row's probability for each class, with the odds of a redaction adjusted to real pages."""
    weights = weights or _shipped()
    probabilities, terms = run_networks(features, weights)
    if "adjustment" in weights:
        probabilities[:, OTHER] *= np.exp(-(terms @ weights["adjustment"]).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS))
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def run_networks(features: Floats, weights: Weights) -> tuple[Floats, Floats]:
    """The mean of the networks' probabilities, and the terms of the adjustment: their inputs and last hidden layers."""
    inputs = ((features - weights["mean"]) / weights["deviation"]).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    values = hidden = inputs
    for layer in range(LAYERS):
        hidden = values.clip(0) if layer else values
        values = hidden @ weights[f"weights{layer}"] + weights[f"biases{layer}"]
    odds = np.exp(values - values.max(axis=2, keepdims=True))
    terms = np.hstack([inputs, *hidden, np.ones_like(inputs[:, :1])])
    return (odds / odds.sum(axis=2, keepdims=True)).mean(axis=0), terms


@cache
def _shipped() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
