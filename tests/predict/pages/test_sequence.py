from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.predict.pages.sequence import decode


def every_path(types, odds):
    count, kinds = types.shape
    front = 1 / (1 + np.exp(-odds))
    for path, later in product(product(range(kinds), repeat=count), product((False, True), repeat=count - 1)):
        starts = (True, *later)
        steps = [
            front[at] / kinds if starts[at] else (1 - front[at]) * (path[at] == path[at - 1]) for at in range(1, count)
        ]
        yield np.prod(steps) * np.exp(types[range(count), path].sum()), path, starts


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 3))
def test_decoding_agrees_with_trying_every_path(seed, count, kinds):
    random = np.random.default_rng(seed)
    types, odds = random.normal(0, 2, (count, kinds)), random.normal(0, 2, count)
    weights, paths, starts = map(np.array, zip(*every_path(types, odds), strict=True))
    decoded = decode(types, odds, kinds)
    assert (decoded.types.tolist(), decoded.starts.tolist()) == (
        paths[weights.argmax()].tolist(),
        starts[weights.argmax()].tolist(),
    )
    assert decoded.start_probabilities == pytest.approx(weights @ starts / weights.sum())
    assert decoded.type_probabilities[:, 0] == pytest.approx(weights @ (paths == 0) / weights.sum())
