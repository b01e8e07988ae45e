"""Decoding types and document starts together: a page that carries on has the type of the page before."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
RULED_OUT = -1e4
"""The log-probability of whatever contradicts a label. Finite, so that labels that contradict each other decode."""
OWN, ATTACHED = 0, 1
"""A page's state is a type, and one of these: it is a page of that type, or is attached to a document of it."""
_FRONT = np.array([[0], [-np.inf]])
"""No document opens with an attachment."""
_total = np.logaddexp.reduce


@dataclass(frozen=True, slots=True)
class Decoded:
    """The best path, and each page's probabilities over all paths."""

    types: NDArray[np.intp]
    starts: NDArray[np.bool_]
    type_probabilities: Scores
    start_probabilities: Scores
    attachment_probabilities: Scores


@dataclass(frozen=True, slots=True)
class _Lattice:
    """Log-probabilities of the states, and of the moves between them."""

    pages: Scores
    """(pages, OWN or ATTACHED, types)"""
    start: Scores
    carry_on: Scores
    attaching: float

    def forward(self, either: np.ufunc) -> Scores:
        """The score of reaching each state: by the best path with `np.maximum`, by any with `np.logaddexp`."""
        paths = self.pages.copy()
        paths[0] += _FRONT
        from_own = np.array([[0], [self.attaching]])
        for at in range(1, len(paths)):
            before = paths[at - 1]
            carried = either(before[OWN] + from_own, before[ATTACHED]) + self.carry_on[at]
            paths[at] += either(carried, either.reduce(before, axis=None) + self.start[at] + _FRONT)
        return paths

    def backward(self) -> Scores:
        """The score of the pages after each state."""
        paths = np.zeros_like(self.pages)
        to_attached = np.array([[self.attaching], [0]])
        for at in range(len(paths) - 1, 0, -1):
            onward = paths[at] + self.pages[at]
            carried = np.logaddexp(onward[OWN], onward[ATTACHED] + to_attached) + self.carry_on[at]
            paths[at - 1] = np.logaddexp(carried, _total(onward[OWN]) + self.start[at])
        return paths

    def best_path(self) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Each page's type, and whether it starts a document."""
        best = self.forward(np.maximum)
        count, _, kinds = best.shape
        types, starts = np.empty(count, np.intp), np.ones(count, np.bool_)
        is_attached, types[-1] = divmod(best[-1].argmax(), kinds)
        for at in range(count - 1, 0, -1):
            ways = best[at - 1, :, types[at]] + self.carry_on[at] + (self.attaching * is_attached, 0)
            starts[at] = not is_attached and best[at - 1].max() + self.start[at] > ways.max()
            if starts[at]:
                is_attached, types[at - 1] = divmod(best[at - 1].argmax(), kinds)
            else:
                is_attached, types[at - 1] = ways.argmax(), types[at]
        return types, starts


def decode(own: Scores, attached: Scores, front_odds: Scores, choices: int, attaching: float) -> Decoded:
    """Decodes a run of pages, of which the first starts a document whatever the odds.

    `own` holds each page's log-likelihood as one of each type's own pages, and `attached` as an attachment to a
    document of that type. `front_odds` are the log-odds that it starts a document. A new document picks among
    `choices` types and opens with a page of its own. A run of attachments has the log-probability `attaching`, however
    long it is.
    """
    start = -np.logaddexp(0, -front_odds) - np.log(choices)
    lattice = _Lattice(np.stack([own, attached], axis=1), start, -np.logaddexp(0, front_odds), attaching)
    forward, backward = lattice.forward(np.logaddexp), lattice.backward()
    so_far = _total(forward.reshape(len(own), -1), axis=1)
    starting = so_far[:-1] + start[1:] + _total(backward[1:, OWN] + own[1:], axis=1) - so_far[-1]
    chances = np.exp(forward + backward - so_far[-1])
    return Decoded(
        *lattice.best_path(),
        type_probabilities=chances.sum(1),
        start_probabilities=np.exp(np.minimum(np.append(0, starting), 0)),
        attachment_probabilities=chances[:, ATTACHED].sum(1),
    )
