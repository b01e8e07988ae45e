"""Subtotals with no word for them, which only their numbers and their place give away."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unbinder.layex.value_columns import NumberColumns

MOST_MEASURES = 8
"""So many columns settle it, and more would only take memory."""
ADDING_UP = 0.75
"""The share of like lines that must add up for all of them to be subtotals."""
PROVING_DIGITS = 4
"""How many digits must come out right, in sums of two records or more, for chance to be ruled out."""
LONGEST_GROUP = 1000
"""After so many records with no sum, the search for groups of groups is given up."""
ROUNDING = 1e-12
"""The error of a running sum, as a share of its size."""
DECIMALS = 6
"""To which sums are compared where they are looked up."""


@dataclass(frozen=True, eq=False)
class SumRanges:
    """Lines, each with the run of lines that it would sum. A run holds its own line if that comes first."""

    lines: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def only(self, chosen: np.ndarray) -> "SumRanges":
        return SumRanges(self.lines[chosen], self.starts[chosen], self.stops[chosen])

    def joined(self, other: "SumRanges") -> "SumRanges":
        both = np.hstack([(each.lines, each.starts, each.stops) for each in (self, other)])
        return SumRanges(*both[:, both[0].argsort()])

    def innermost(self) -> "SumRanges":
        """Those whose runs hold no other of the lines."""
        held = self.lines.searchsorted(self.stops) - self.lines.searchsorted(self.starts)
        return self.only(held == (self.starts == self.lines))


NO_RANGES = SumRanges(*np.zeros((3, 0), int))


def unnamed_totals(numbers: NumberColumns, is_record: np.ndarray) -> tuple[SumRanges, np.ndarray]:
    """The subtotals among the records, and the lines that add up like subtotals but may do so by chance."""
    if not numbers.measures:
        return NO_RANGES, NO_RANGES.lines
    found = NO_RANGES
    while True:
        outer, doubtful = _next_level(numbers, is_record, found.lines)
        if not len(outer.lines):
            return found, doubtful
        found = found.joined(outer)


def _next_level(numbers: NumberColumns, is_record: np.ndarray, inner: np.ndarray) -> tuple[SumRanges, np.ndarray]:
    """The subtotals around the `inner` ones, or the innermost if none is known yet; and the lines in doubt."""
    stops_runs, is_record = ~is_record, is_record.copy()
    is_record[inner] = False
    sums, doubtful = _RunningSums(numbers, is_record), NO_RANGES.lines
    for groups in _set_apart(numbers, is_record, stops_runs):
        nests = inner.searchsorted(groups.stops) > inner.searchsorted(groups.starts)
        groups = groups.only((sums.counts(groups) > 0) & (nests | (not len(inner))))
        agreeing, digits = sums.test(groups)
        if digits and agreeing.mean() >= ADDING_UP:
            if digits >= PROVING_DIGITS:
                return groups, NO_RANGES.lines
            doubtful = groups.lines[agreeing]
    if len(inner):
        return NO_RANGES, doubtful
    for groups in sums.partitions():
        agreeing, digits = sums.test(groups)
        if agreeing.all() and digits >= 2 * PROVING_DIGITS and (sums.counts(groups) > 1).sum() > 1:
            return groups, NO_RANGES.lines
    return NO_RANGES, np.union1d(doubtful, sums.nested())


def _set_apart(numbers: NumberColumns, is_record: np.ndarray, stops_runs: np.ndarray) -> Iterator[SumRanges]:
    """The lines that leave one column of text blank, taken to close their groups, then to open them."""
    grid = numbers.grid
    for column in sorted(set(range(grid.width)) - set(numbers.measures)):
        apart = is_record & (grid.codes[:, column] == 0)
        if not 0 < 2 * apart.sum() <= is_record.sum():
            continue
        lines = np.flatnonzero(apart)
        ends = np.concatenate([[-1], np.flatnonzero(apart | stops_runs), [grid.height]])
        at = ends.searchsorted(lines)
        yield SumRanges(lines, ends[at - 1] + 1, lines)
        yield SumRanges(lines, lines, ends[at + 1])


class _RunningSums:
    """Running sums of the records' numbers."""

    def __init__(self, numbers: NumberColumns, is_record: np.ndarray) -> None:
        amounts = np.stack([numbers.amounts(column) for column in numbers.measures[-MOST_MEASURES:]], axis=1)
        self.records = np.flatnonzero(is_record)
        self.amounts = np.where(is_record[:, None], np.nan_to_num(amounts, posinf=0, neginf=0), 0)
        self.running = np.vstack([np.zeros(amounts.shape[1]), self.amounts.cumsum(axis=0)])
        self.noise = ROUNDING * abs(self.amounts).sum(axis=0)

    def counts(self, groups: SumRanges) -> np.ndarray:
        """How many records each line would sum."""
        within = self.records.searchsorted(groups.stops) - self.records.searchsorted(groups.starts)
        return within - (groups.starts == groups.lines)

    def test(self, groups: SumRanges) -> tuple[np.ndarray, int]:
        """Which lines add up, and how many digits came out right. Rates stand beside sums, so half a line will do."""
        stated = self.amounts[groups.lines]
        itself = np.where((groups.starts == groups.lines)[:, None], stated, 0)
        sums = self.running[groups.stops] - self.running[groups.starts] - itself
        right = (abs(sums - stated) <= self.noise) & (stated != 0)
        agreeing = 2 * right.sum(axis=1) >= (stated != 0).sum(axis=1)
        telling = stated[right & (agreeing & (self.counts(groups) > 1))[:, None]]
        return agreeing, int((np.log10(np.maximum(abs(telling), 1)).astype(int) + 1).sum())

    def partitions(self) -> Iterator[SumRanges]:
        """Ways to divide all the records into groups with sums, for subtotals that only an indent sets apart."""
        for column, noise in zip(self.amounts[self.records].T, self.noise, strict=True):
            if (column < 0).any():
                continue
            if len(cuts := _cuts(column, noise)) > 2:
                yield SumRanges(self.records[cuts[:-1]], self.records[cuts[:-1]], self.records[cuts[1:] - 1] + 1)
            if len(cuts := len(column) - _cuts(column[::-1], noise)[::-1]) > 2:
                yield SumRanges(self.records[cuts[1:] - 1], self.records[cuts[:-1]], self.records[cuts[1:] - 1])

    def nested(self) -> np.ndarray:
        """The lines that would be subtotals if all the records were in groups of groups."""
        for column in self.amounts[self.records].T:
            for step in (1, -1):
                closing = _nested_sums(column[::step])
                digits = np.log10(np.maximum(column[::step][closing], 1)).astype(int) + 1
                if digits.sum() >= 2 * PROVING_DIGITS:
                    return self.records[::step][closing]
        return NO_RANGES.lines


def _nested_sums(values: np.ndarray) -> list[int]:
    """The values that sum the two or more before them, each sum standing for its parts; none if any is left over."""
    closing: list[int] = []
    before: list[float] = []  # for each value or sum still standing, the sum of those before it
    places: dict[float, int] = {}
    standing: list[bool] = []
    total = 0.0
    for at, value in enumerate(map(float, values)):
        if at - (closing[-1] if closing else 0) > LONGEST_GROUP:
            return []
        start = places.get(key := round(total - value, DECIMALS), len(before))
        is_sum = value > 0 and start < len(before) - 1 and before[start] == key
        if is_sum:
            closing.append(at)
            del before[start + 1 :], standing[start:]
        else:
            places[round(total, DECIMALS)] = len(before)
            before.append(round(total, DECIMALS))
            total += value
        standing.append(is_sum)
    return closing if all(standing) else []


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
