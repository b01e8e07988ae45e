"""The boundary model's inputs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating[Any]]
Signs = dict[str, Values]
"""By name, a value for each of a run of readable pages, which bears on whether the page starts a document."""


def by_name(pages: Sequence[Mapping[str, float]]) -> Signs:
    """The signs of single pages, gathered into an array for each sign."""
    return {name: np.array([page[name] for page in pages], np.float64) for name in pages[0]}


def of_page_before(values: Values) -> Values:
    """For each page, the value of the page before; 0 for the first."""
    return np.append(0.0, values[:-1])
