"""Logistic regression over named features, which is how the layout and the fields weigh a judgement."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

Features = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Logistic:
    bias: float
    weights: Mapping[str, float]

    def probability(self, features: Features) -> float:
        score = self.bias + sum(self.weights[name] * value for name, value in features.items())
        return (1 + math.tanh(score / 2)) / 2

    def strongest_against(self, features: Features) -> str:
        """The name of the feature that lowers the probability most."""
        return min(features, key=lambda name: self.weights[name] * features[name])


@cache
def shipped_models(package: str) -> Mapping[str, Logistic]:
    """The models in a package's `coefficients.json`, by name."""
    stored = json.loads(files(package).joinpath("coefficients.json").read_bytes())
    return {name: Logistic(**model) for name, model in stored.items()}
