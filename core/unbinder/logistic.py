"""Logistic regression over named features, which is how the layout and the fields weigh a judgement."""

import json
import math
from collections import defaultdict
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
        """What lowers the probability most. Features named `x>0.1`, `x>0.3` and so on count together, as `x`."""
        effects = defaultdict[str, float](float)
        for name, value in features.items():
            effects[name.partition(">")[0]] += self.weights[name] * value
        return min(effects, key=effects.__getitem__)


@cache
def shipped_models(package: str) -> Mapping[str, Logistic]:
    """The models in a package's `coefficients.json`, by name."""
    stored = json.loads(files(package).joinpath("coefficients.json").read_bytes())
    return {name: Logistic(**model) for name, model in stored.items()}
