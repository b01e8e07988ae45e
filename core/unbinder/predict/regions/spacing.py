"""How the space above a line bears on whether a new section starts there, whichever section that is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.predict.regions.chain import Scores
from unbinder.predict.regions.units import CutPage


@dataclass(frozen=True, slots=True)
class Spacing:
    weights: Scores
    offset: Scores

    def breaks(self, pages: Sequence[CutPage]) -> Scores:
        """For each unit, how much likelier than usual it is that the label changes there, as log-odds."""
        return gaps_above(pages) @ self.weights + self.offset


def gaps_above(pages: Sequence[CutPage]) -> Scores:
    """For each unit: whether it opens its page, its distance below all before it, and below the last."""
    rows = []
    for page in pages:
        _, tops, _, bottoms = np.array([unit.box for unit in page.units]).T / page.text_height
        gaps = np.arcsinh([tops[1:] - np.maximum.accumulate(bottoms)[:-1], tops[1:] - bottoms[:-1]])
        rows += [(1.0, 0.0, 0.0), *((0.0, *gap) for gap in gaps.T)]
    return np.array(rows)
