"""Decoding a linear-chain CRF: the best path of tags, and how likely each tag is at each step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Chain:
    transitions: Scores
    """The score of going from the row's tag to the column's."""
    starts: Scores
    ends: Scores

    def best_path(self, emissions: Scores) -> list[int]:
        """Viterbi over emissions of shape (steps, tags)."""
        score = self.starts + emissions[0]
        came_from = []
        for emission in emissions[1:]:
            options = score[:, None] + self.transitions
            came_from.append(options.argmax(axis=0))
            score = options.max(axis=0) + emission
        path = [int((score + self.ends).argmax())]
        for step in reversed(came_from):
            path.append(int(step[path[-1]]))
        return path[::-1]

    def marginals(self, emissions: Scores) -> Scores:
        """Forward-backward, rescaled at every step so that long documents do not underflow."""
        weights, moves = _exp(emissions), _exp(self.transitions.ravel()).reshape(self.transitions.shape)
        forward, backward = np.empty_like(weights), np.empty_like(weights)
        arriving, leaving = _exp(self.starts), _exp(self.ends)
        for step in range(len(weights)):
            forward[step] = _normalised(arriving * weights[step])
            arriving = forward[step] @ moves
            backward[-1 - step] = _normalised(leaving)
            leaving = moves @ (backward[-1 - step] * weights[-1 - step])
        return _normalised(forward * backward)


def _exp(scores: Scores) -> Scores:
    return np.exp(scores.astype(np.float64) - scores.max(axis=-1, keepdims=True))


def _normalised(weights: Scores) -> Scores:
    return weights / weights.sum(axis=-1, keepdims=True)
