"""Subtotals with no word for them, which only their figures and their place give away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unbinder.layex.figures import Figures

MOST_MEASURES = 8
"""So many columns settle it, and more would only take memory."""
ADDING_UP = 0.75
"""The share of like lines that must add up for all of them to be subtotals."""
PROOF = 4
"""How many digits must come out right, in sums of two records or more, for chance to be ruled out."""


@dataclass(frozen=True, eq=False)
class Groups:
    """Lines, each with the run of lines that it would sum. A run holds its own line if that comes first."""

    lines: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def only(self, chosen: np.ndarray) -> "Groups":
        return Groups(self.lines[chosen], self.starts[chosen], self.stops[chosen])


NONE = Groups(*np.zeros((3, 0), int))


def unnamed_totals(figures: Figures, is_record: np.ndarray) -> tuple[Groups, np.ndarray]:
    """The subtotals among the records, and the lines that add up like subtotals but may do so by chance."""
    if not figures.measures:
        return NONE, NONE.lines
    sums, doubtful = _Running(figures, is_record), NONE.lines
    for groups in _set_apart(figures, is_record):
        groups = groups.only(sums.counts(groups) > 0)
        agreeing, digits = sums.test(groups)
        if digits and agreeing.mean() >= ADDING_UP:
            if digits >= PROOF:
                return groups, NONE.lines
            doubtful = groups.lines[agreeing]
    for groups in sums.partitions():
        agreeing, digits = sums.test(groups)
        if agreeing.all() and digits >= 2 * PROOF and (sums.counts(groups) > 1).sum() > 1:
            return groups, NONE.lines
    return NONE, doubtful


def _set_apart(figures: Figures, is_record: np.ndarray) -> Iterator[Groups]:
    """The lines that leave one column of text blank, taken to close their groups, then to open them."""
    grid = figures.grid
    for column in sorted(set(range(grid.width)) - set(figures.measures)):
        apart = is_record & (grid.codes[:, column] == 0)
        if not 0 < 2 * apart.sum() <= is_record.sum():
            continue
        lines = np.flatnonzero(apart)
        ends = np.concatenate([[-1], np.flatnonzero(apart | ~is_record), [grid.height]])
        at = ends.searchsorted(lines)
        yield Groups(lines, ends[at - 1] + 1, lines)
        yield Groups(lines, lines, ends[at + 1])


class _Running:
    """Running sums of the records' figures."""

    def __init__(self, figures: Figures, is_record: np.ndarray) -> None:
        amounts = np.stack([figures.amounts(column) for column in figures.measures[-MOST_MEASURES:]], axis=1)
        self.records = np.flatnonzero(is_record)
        self.amounts = np.where(is_record[:, None], np.nan_to_num(amounts, posinf=0, neginf=0), 0)
        self.running = np.vstack([np.zeros(amounts.shape[1]), self.amounts.cumsum(axis=0)])
        self.noise = 1e-12 * abs(self.amounts).sum(axis=0)

    def counts(self, groups: Groups) -> np.ndarray:
        """How many records each line would sum."""
        within = self.records.searchsorted(groups.stops) - self.records.searchsorted(groups.starts)
        return within - (groups.starts == groups.lines)

    def test(self, groups: Groups) -> tuple[np.ndarray, int]:
        """Which lines add up, and how many digits came out right. Rates stand beside sums, so half a line will do."""
        stated = self.amounts[groups.lines]
        own = np.where((groups.starts == groups.lines)[:, None], stated, 0)
        sums = self.running[groups.stops] - self.running[groups.starts] - own
        right = (abs(sums - stated) <= self.noise) & (stated != 0)
        agreeing = 2 * right.sum(axis=1) >= (stated != 0).sum(axis=1)
        telling = stated[right & (agreeing & (self.counts(groups) > 1))[:, None]]
        return agreeing, int((np.log10(np.maximum(abs(telling), 1)).astype(int) + 1).sum())

    def partitions(self) -> Iterator[Groups]:
        """Where nothing but an indent sets subtotals apart, they divide all the records into groups."""
        for column, noise in zip(self.amounts[self.records].T, self.noise, strict=True):
            if (column < 0).any():
                continue
            if len(cuts := _cuts(column, noise)) > 2:
                yield Groups(self.records[cuts[:-1]], self.records[cuts[:-1]], self.records[cuts[1:] - 1] + 1)
            if len(cuts := len(column) - _cuts(column[::-1], noise)[::-1]) > 2:
                yield Groups(self.records[cuts[1:] - 1], self.records[cuts[:-1]], self.records[cuts[1:] - 1])


def _cuts(values: np.ndarray, noise: float) -> np.ndarray:
    """Where each group starts, and the end, if the values are groups that each open with their sum; else nothing."""
    running, cuts = values.cumsum(), [0]
    while (start := cuts[-1]) < len(values):
        wanted = running[start] + values[start]
        stop = int(running.searchsorted(wanted + noise, "right"))
        if stop < start + 2 or running[stop - 1] < wanted - noise:
            return np.zeros(0, int)
        cuts.append(stop)
    return np.array(cuts)
