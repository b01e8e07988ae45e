"""A recogniser's answer for a line: the likeliest few characters at each step across it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

CHOICES = 4
"""How many characters a network gives for each step."""
LEAST_ODDS = 1e-4
"""Against the likeliest spelling. Those with less are not followed."""
BEAM = 12


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    codes: NDArray[np.int16]
    odds: NDArray[np.float32]
    """Both are (step, choice), with the likeliest choice first."""
    characters: Sequence[str]
    """For each code. The code that stands for no character has an empty one."""

    def __getitem__(self, span: slice) -> "Steps":
        return Steps(self.codes[span], self.odds[span], self.characters)

    def odds_of(self, codes: int | NDArray[np.int16]) -> NDArray[np.float32]:
        """At each step, the odds of one code, or of that step's code."""
        return (self.odds * (self.codes == np.reshape(codes, (-1, 1)))).sum(axis=1)

    def around(self, spans: Sequence[tuple[int, int]], reach: int) -> list["Steps"]:
        """For each word's first and last step, those steps and up to `reach` more that are no neighbour's."""
        ends = [0, *(last + 2 for _, last in spans[:-1])]
        starts = [*(first - 1 for first, _ in spans[1:]), len(self.codes)]
        return [
            self[min(first, max(end, first - reach)) : max(last + 1, min(start, last + 1 + reach))]
            for (first, last), end, start in zip(spans, ends, starts, strict=True)
        ]

    def spellings(self, may_begin: Callable[[str], bool]) -> dict[str, float]:
        """The likeliest ways to read the steps as one word, each with its odds against the single likeliest path.

        This is a beam search over CTC prefixes, which follows only those that `may_begin` accepts.
        """
        # The odds of each prefix, by whether its last character is still being spoken.
        beam = {("", False): 1.0}
        for codes, odds in zip(self.codes.tolist(), (self.odds / self.odds[:, :1]).tolist(), strict=True):
            choices = [(self.characters[c].strip(), o) for c, o in zip(codes, odds, strict=True) if o >= LEAST_ODDS]
            following: dict[tuple[str, bool], float] = defaultdict(float)
            for (prefix, speaking), before in beam.items():
                for character, chance in choices:
                    if before * chance < LEAST_ODDS:
                        break
                    if not character or (speaking and prefix.endswith(character)):
                        following[prefix, bool(character)] += before * chance
                    elif may_begin(prefix + character):
                        following[prefix + character, True] += before * chance
            beam = following if len(following) <= BEAM else dict(nlargest(BEAM, following.items(), lambda e: e[1]))
        found: dict[str, float] = defaultdict(float)
        for (spelling, _), chance in beam.items():
            found[spelling] += chance
        return found


def spoken_steps(best: NDArray[np.int16], blank: int) -> NDArray[np.intp]:
    """The steps at which a character begins, given the code that stands at each."""
    spoken = best != blank
    spoken[1:] &= best[1:] != best[:-1]
    return spoken.nonzero()[0]
