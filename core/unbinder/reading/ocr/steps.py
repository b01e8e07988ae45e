"""A recogniser's answer for a line: the likeliest few characters at each step across it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

CHOICES = 4
"""How many characters a network gives for each step."""
LEAST_SHARE = 1e-4
"""Of the likeliest spelling's probability. Spellings with less are not followed."""
BEAM = 12


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    """The output of a CTC recogniser for a line or a word."""

    codes: NDArray[np.int16]
    scores: NDArray[np.float32]
    """Both are (step, choice), with the likeliest choice first."""
    characters: Sequence[str]
    """For each code. The code that stands for no character has an empty one."""

    def __getitem__(self, span: slice) -> "Steps":
        return Steps(self.codes[span], self.scores[span], self.characters)

    def scores_of(self, codes: int | NDArray[np.int16]) -> NDArray[np.float32]:
        """At each step, the score of one code, or of that step's code."""
        return (self.scores * (self.codes == np.reshape(codes, (-1, 1)))).sum(axis=1)

    def around(self, spans: Sequence[tuple[int, int]], reach: int) -> list["Steps"]:
        """For each word's first and last step, those steps and up to `reach` more that are no neighbour's."""
        ends = [0, *(last + 2 for _, last in spans[:-1])]
        starts = [*(first - 1 for first, _ in spans[1:]), len(self.codes)]
        return [
            self[min(first, max(end, first - reach)) : max(last + 1, min(start, last + 1 + reach))]
            for (first, last), end, start in zip(spans, ends, starts, strict=True)
        ]

    def spellings(self, may_begin: Callable[[str], bool]) -> dict[str, float]:
        """The likeliest ways to read the steps as one word, each with its probability against the likeliest path.

        This is a beam search over CTC prefixes, which follows only those that `may_begin` accepts.
        """
        # The probability of each prefix, by whether its last character's steps have not yet ended.
        beam = {("", False): 1.0}
        for codes, shares in zip(self.codes.tolist(), (self.scores / self.scores[:, :1]).tolist(), strict=True):
            choices = [
                (self.characters[code].strip(), share)
                for code, share in zip(codes, shares, strict=True)
                if share >= LEAST_SHARE
            ]
            following: dict[tuple[str, bool], float] = defaultdict(float)
            for (prefix, in_character), before in beam.items():
                for character, chance in choices:
                    if before * chance < LEAST_SHARE:
                        break
                    if not character or (in_character and prefix.endswith(character)):
                        following[prefix, bool(character)] += before * chance
                    elif may_begin(prefix + character):
                        following[prefix + character, True] += before * chance
            beam = following if len(following) <= BEAM else dict(nlargest(BEAM, following.items(), itemgetter(1)))
        found: dict[str, float] = defaultdict(float)
        for (spelling, _), chance in beam.items():
            found[spelling] += chance
        return found


def character_steps(best: NDArray[np.int16], blank: int) -> NDArray[np.intp]:
    """The steps at which a character begins, given the code that stands at each."""
    begins = best != blank
    begins[1:] &= best[1:] != best[:-1]
    return begins.nonzero()[0]
