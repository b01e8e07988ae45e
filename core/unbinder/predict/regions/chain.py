"""Decoding a linear-chain CRF: the best path of tags, and how likely each tag is at each step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Chain:
    """A linear-chain CRF's scores for starting with, moving between and ending with tags."""

    transitions: Scores
    """The score of going from the row's tag to the column's."""
    starts: Scores
    ends: Scores

    def best_path(self, emissions: Scores, breaks: Scores) -> list[int]:
        """The likeliest tags, by Viterbi over emissions of shape (steps, tags).

        `breaks` adds to the score of changing tag at each step.
        """
        score, changes = self.starts + emissions[0], 1 - np.eye(len(self.starts))
        came_from = []
        for emission, bonus in zip(emissions[1:], breaks[1:], strict=True):
            options = score[:, None] + self.transitions + bonus * changes
            came_from.append(options.argmax(axis=0))
            score = options.max(axis=0) + emission
        path = [int((score + self.ends).argmax())]
        for step in reversed(came_from):
            path.append(int(step[path[-1]]))
        return path[::-1]

    def marginals(self, emissions: Scores, breaks: Scores) -> Scores:
        """Each tag's probability at each step, by forward-backward, rescaled so that long chains do not underflow."""
        weights = _exp(emissions)
        moves = _exp(self.transitions.ravel()).reshape(self.transitions.shape)
        stays, boosts = moves.diagonal(), np.exp(np.append(breaks, 0))
        changes = moves - np.diag(stays)
        forward, backward = np.empty_like(weights), np.empty_like(weights)
        arriving, leaving = _exp(self.starts), _exp(self.ends)
        for step in range(len(weights)):
            forward[step] = _normalised(arriving * weights[step])
            arriving = forward[step] * stays + boosts[step + 1] * (forward[step] @ changes)
        for step in reversed(range(len(weights))):
            backward[step] = _normalised(leaving)
            onward = backward[step] * weights[step]
            leaving = onward * stays + boosts[step] * (changes @ onward)
        return _normalised(forward * backward)


def _exp(scores: Scores) -> Scores:
    return np.exp(scores.astype(np.float64) - scores.max(axis=-1, keepdims=True))


def _normalised(weights: Scores) -> Scores:
    return weights / weights.sum(axis=-1, keepdims=True)
