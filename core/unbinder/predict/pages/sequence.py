"""Decoding types and document starts together: a page that carries on has the type of the page before."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
RULED_OUT = -1e4
"""The log-probability of whatever contradicts a label. Finite, so that labels that contradict each other decode."""


@dataclass(frozen=True, slots=True)
class Decoded:
    types: NDArray[np.intp]
    starts: NDArray[np.bool_]
    type_probabilities: Scores
    start_probabilities: Scores


def decode(types: Scores, front_odds: Scores, choices: int) -> Decoded:
    """The best path, and each page's probabilities over all paths.

    `types` holds each page's log-likelihood under each type, and `front_odds` the log-odds that it starts a
    document. A new document picks among `choices` types. The first page starts one whatever the odds.
    """
    count = len(types)
    carry = -np.logaddexp(0, front_odds)
    start = -np.logaddexp(0, -front_odds) - np.log(choices)
    total = np.logaddexp.reduce
    best, forward, backward = types.copy(), types.copy(), np.zeros_like(types)
    for at in range(1, count):
        best[at] += np.maximum(best[at - 1] + carry[at], best[at - 1].max() + start[at])
        forward[at] += np.logaddexp(forward[at - 1] + carry[at], total(forward[at - 1]) + start[at])
    for at in range(count - 1, 0, -1):
        onward = backward[at] + types[at]
        backward[at - 1] = np.logaddexp(onward + carry[at], total(onward) + start[at])
    evidence = total(forward[-1])
    starting = total(forward[:-1], axis=1) + start[1:] + total(backward[1:] + types[1:], axis=1) - evidence

    path, starts = np.empty(count, np.intp), np.ones(count, np.bool_)
    path[-1] = best[-1].argmax()
    for at in range(count - 1, 0, -1):
        starts[at] = best[at - 1].max() + start[at] > best[at - 1, path[at]] + carry[at]
        path[at - 1] = best[at - 1].argmax() if starts[at] else path[at]
    return Decoded(path, starts, np.exp(forward + backward - evidence), np.exp(np.minimum(np.append(0, starting), 0)))
