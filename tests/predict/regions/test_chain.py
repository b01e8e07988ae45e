from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unbinder.predict.regions.chain import Chain


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 3))
def test_the_path_and_marginals_match_trying_every_path(seed, steps, tags):
    normal = np.random.default_rng(seed).normal
    chain = Chain(normal(size=(tags, tags)), normal(size=tags), normal(size=tags))
    emissions, breaks = 3 * normal(size=(steps, tags)), normal(size=steps)

    def score(path):
        moves = sum(chain.transitions[a, b] + breaks[n + 1] * (a != b) for n, (a, b) in enumerate(pairwise(path)))
        return chain.starts[path[0]] + emissions[range(steps), path].sum() + moves + chain.ends[path[-1]]

    paths = list(product(range(tags), repeat=steps))
    expected = np.zeros((steps, tags))
    for path in paths:
        expected[range(steps), path] += np.exp(score(path))

    assert tuple(chain.best_path(emissions, breaks)) == max(paths, key=score)
    assert np.allclose(chain.marginals(emissions, breaks), expected / expected.sum(axis=1, keepdims=True))


def test_marginals_do_not_underflow_on_a_long_document():
    emissions = np.random.default_rng(0).normal(size=(3000, 4)) * 40
    marginals = Chain(5 * np.eye(4), np.zeros(4), np.zeros(4)).marginals(emissions, np.zeros(3000))
    assert np.allclose(marginals.sum(axis=1), 1)
