"""Fitting the small logistic models that ship inside the library."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from unbinder.logistic import Features, Logistic

Example = tuple[Features, bool]


def fit_logistic(examples: Sequence[Example], penalty: float, signs: Mapping[str, int] | None = None) -> Logistic:
    """Least log loss plus `penalty` times the squared weights. Features should be of the order of one.

    A feature that an example lacks is 0. One named in `signs` keeps that sign: generated pages hold accidents that
    real ones do not.
    """
    names = list(dict.fromkeys(name for features, _ in examples for name in features))
    table = np.array([[1.0, *(features.get(name, 0.0) for name in names)] for features, _ in examples])
    truth = np.array([label for _, label in examples], float)
    shrink = np.array([0.0, *[penalty] * len(names)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ weights
        total = (np.logaddexp(0, scores) - truth * scores).sum() + shrink @ weights**2
        return total, table.T @ (expit(scores) - truth) + 2 * shrink * weights

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [limits[0], *(limits[(signs or {}).get(name, 0)] for name in names)]
    bias, *weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.round(3).tolist()
    return Logistic(bias, dict(zip(names, weights, strict=True)))


def describe_fit(model: Logistic, examples: Sequence[Example]) -> str:
    """Accuracy, and the Brier score, which says how well the probabilities are calibrated."""
    errors = np.array([model.probability(features) - label for features, label in examples])
    return f"{len(errors)} examples, accuracy {np.mean(abs(errors) < 0.5):.3f}, Brier score {np.mean(errors**2):.3f}"


def ship_models(package: str, models: Mapping[str, Logistic]) -> Path:
    """Write the models where `shipped_models` reads them."""
    target = Path(str(files(package) / "coefficients.json"))
    target.write_text(json.dumps({name: asdict(model) for name, model in models.items()}, indent=1) + "\n")
    return target
