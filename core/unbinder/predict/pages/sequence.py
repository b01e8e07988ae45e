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


def decode(own: Scores, attached: Scores, front_odds: Scores, choices: int, attaching: float) -> Decoded:
    """The best path, and each page's probabilities over all paths.

    `own` holds each page's log-likelihood as one of each type's own pages, and `attached` as an attachment to a
    document of that type. `front_odds` are the log-odds that it starts a document. A new document picks among
    `choices` types and opens with a page of its own. A run of attachments has the log-probability `attaching`, however
    long it is. The first page starts a document whatever the odds.
    """
    count, kinds = own.shape
    pages = np.stack([own, attached], axis=1)
    opening = np.array([[0], [-np.inf]])
    after_own = np.array([[0], [attaching]])
    carry = -np.logaddexp(0, front_odds)
    start = -np.logaddexp(0, -front_odds) - np.log(choices)
    total = np.logaddexp.reduce
    best, forward, backward = pages.copy(), pages.copy(), np.zeros_like(pages)
    best[0] = forward[0] = pages[0] + opening
    for at in range(1, count):
        for paths, either in ((best, np.maximum), (forward, np.logaddexp)):
            before = paths[at - 1]
            carried = either(before[0] + after_own, before[1]) + carry[at]
            paths[at] += either(carried, either.reduce(before, axis=None) + start[at] + opening)
    for at in range(count - 1, 0, -1):
        onward = backward[at] + pages[at]
        carried = np.logaddexp(onward[0], onward[1] + after_own[::-1]) + carry[at]
        backward[at - 1] = np.logaddexp(carried, total(onward[0]) + start[at])
    so_far = total(forward.reshape(count, -1), axis=1)
    starting = so_far[:-1] + start[1:] + total(backward[1:, 0] + own[1:], axis=1) - so_far[-1]

    path, starts = np.empty(count, np.intp), np.ones(count, np.bool_)
    is_attached, path[-1] = divmod(best[-1].argmax(), kinds)
    for at in range(count - 1, 0, -1):
        ways = best[at - 1, :, path[at]] + carry[at] + (attaching * is_attached, 0)
        starts[at] = not is_attached and best[at - 1].max() + start[at] > ways.max()
        is_attached, path[at - 1] = divmod(best[at - 1].argmax(), kinds) if starts[at] else (ways.argmax(), path[at])
    chances = np.exp(forward + backward - so_far[-1]).sum(1)
    return Decoded(path, starts, chances, np.exp(np.minimum(np.append(0, starting), 0)))
