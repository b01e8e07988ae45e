"""What a model says of narratives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The codes that the model gives one narrative. It is empty with no model, or with nothing to read."""

    probabilities: Mapping[str, float] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """Those that the model gives."""
    leads: Mapping[str, float] = field(default_factory=dict)
    """Scores for the scarce codes. They serve only to find more examples."""
    legible: bool = True
    """False for a document with no narrative, or with one that is wholly redacted."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """The ids of the documents that have a legible narrative, in the orders that the coding queue needs."""

    shuffled: tuple[str, ...] = ()
    likeliest: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each code that the model knows, its likeliest documents first."""
    scores: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """Those of `likeliest`, with which new documents can be ranked without a look at the others."""
    documents: int = 0
    """How many the collection had, legible or not."""
