"""Fitting small logistic models, and writing those that ship inside the library."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from unbinder.logistic import Features, Logistic

Example = tuple[Features, bool]
Array = NDArray[Any]

_BOUNDS = {1: (0, None), -1: (None, 0), 0: (None, None)}


def fit_logistic(examples: Sequence[Example], penalty: float, signs: Mapping[str, int] | None = None) -> Logistic:
    """The model with the least log loss plus `penalty` times its squared weights. Features should be near 1 in size.

    A feature that an example lacks is 0. One named in `signs` keeps that sign: generated pages hold accidents that real
    ones do not.
    """
    names = list(dict.fromkeys(name for features, _ in examples for name in features))
    table = np.array([[1.0, *(features.get(name, 0.0) for name in names)] for features, _ in examples])
    truth = np.array([label for _, label in examples], float)
    penalties = np.array([0.0, *[penalty] * len(names)])
    directions = [0, *((signs or {}).get(name, 0) for name in names)]
    bias, *weights = fit_weights(table, truth, np.ones(len(truth)), penalties, directions).round(3).tolist()
    return Logistic(bias, dict(zip(names, weights, strict=True)))


def fit_weights(
    table: Array, truth: Array, counts: Array, penalties: Array, directions: Sequence[int], prior: Array | None = None
) -> Array:
    """The weights of the table's columns with the least log loss, each row counting `counts` times.

    Each weight pays its penalty times its squared distance from the `prior`, or from 0. It keeps the sign of its
    direction, unless that is 0.
    """
    start = np.zeros(len(penalties)) if prior is None else prior

    def loss(weights: Array) -> tuple[float, Array]:
        scores, moved = table @ weights, weights - start
        total = counts @ (np.logaddexp(0, scores) - truth * scores) + penalties @ moved**2
        return total, table.T @ (counts * (expit(scores) - truth)) + 2 * penalties * moved

    return minimize(loss, start, jac=True, bounds=[_BOUNDS[direction] for direction in directions]).x


def describe_fit(model: Logistic, examples: Sequence[Example]) -> str:
    """Accuracy, and the Brier score, which says how well the probabilities are calibrated."""
    errors = np.array([model.probability(features) - label for features, label in examples])
    return f"{len(errors)} examples, accuracy {np.mean(abs(errors) < 0.5):.3f}, Brier score {np.mean(errors**2):.3f}"


def ship_models(package: str, models: Mapping[str, Logistic]) -> Path:
    """Write the models where `shipped_models` reads them."""
    target = Path(str(files(package) / "coefficients.json"))
    target.write_text(json.dumps({name: asdict(model) for name, model in models.items()}, indent=1) + "\n")
    return target
