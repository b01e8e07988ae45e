from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.predict.pages.sequence import decode


def every_path(own, attached, odds, attaching):
    count, kinds = own.shape
    front = 1 / (1 + np.exp(-odds))
    for first, *later in product(range(kinds), *[[*range(kinds), "own", "attached"]] * (count - 1)):
        path, starts, weight = [first], [True], np.exp(own[0, first])
        for at, (before, step) in enumerate(pairwise([first, *later]), 1):
            starts.append(step in range(kinds))
            path.append(step if starts[at] else path[-1])
            weight *= front[at] / kinds if starts[at] else 1 - front[at]
            if step == "attached":
                weight *= np.exp(attached[at, path[at]] + attaching * (before != "attached"))
            else:
                weight *= np.exp(own[at, path[at]])
        yield weight, path, starts


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 3))
def test_decoding_agrees_with_trying_every_path(seed, count, kinds):
    random = np.random.default_rng(seed)
    (own, attached), odds, attaching = random.normal(0, 2, (2, count, kinds)), random.normal(0, 2, count), -1.0
    weights, paths, starts = map(np.array, zip(*every_path(own, attached, odds, attaching), strict=True))
    decoded = decode(own, attached, odds, kinds, attaching)
    assert (decoded.types.tolist(), decoded.starts.tolist()) == (
        paths[weights.argmax()].tolist(),
        starts[weights.argmax()].tolist(),
    )
    assert decoded.start_probabilities == pytest.approx(weights @ starts / weights.sum())
    assert decoded.type_probabilities[:, 0] == pytest.approx(weights @ (paths == 0) / weights.sum())
