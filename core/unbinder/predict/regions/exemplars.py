"""Finding the labelled lines of a recurring form again, however few a label has and however they are misread."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from unbinder.predict.regions.chain import Scores

RUN = 3
DOUBTFUL_RUNS = 4
"""Added to the length of every line, since a few letters match by chance."""


class Exemplars:
    """The labelled lines of each tag, indexed by their runs of letters."""

    def __init__(self, lines: Sequence[Sequence[str]]) -> None:
        """`lines` has, for each tag, the bare letters of at least one line."""
        self.lines = lines
        runs = [_runs(line) for group in lines for line in group]
        holders = defaultdict(list)
        for number, group in enumerate(runs):
            for run in group:
                holders[run].append(number)
        self._holders = {run: np.array(numbers) for run, numbers in holders.items()}
        self._lengths = np.array([len(group) + DOUBTFUL_RUNS for group in runs])
        self._firsts = np.cumsum([0, *map(len, lines[:-1])])

    def likeness(self, letters: str) -> Scores:
        """For each tag, from 0 to 1: the squared cosine between the line's runs of letters and its closest line's."""
        runs, shared = _runs(letters), np.zeros(len(self._lengths))
        for run in runs & self._holders.keys():
            shared[self._holders[run]] += 1
        return np.maximum.reduceat(shared**2 / self._lengths, self._firsts) / (len(runs) + DOUBTFUL_RUNS)


def _runs(letters: str) -> set[str]:
    return {letters[start : start + RUN] for start in range(len(letters) - RUN + 1)}
