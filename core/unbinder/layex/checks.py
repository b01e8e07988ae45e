"""Stated totals beside the sums that they should equal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.layex.value_columns import NumberColumns

VERDICTS = ("adds up", "does not add up", "cannot be checked")
ADDS_UP, DIFFERS, UNCHECKED = range(len(VERDICTS))
PRECISION = 1e-14
"""Spreadsheets keep fifteen digits."""
MOST_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class TotalChecks:
    """The totals in one column of a table's body."""

    column: int
    lines: np.ndarray
    labels: np.ndarray
    """For each, the column of the cell that names it."""
    sums: np.ndarray
    verdicts: np.ndarray

    def only(self, chosen: np.ndarray) -> "TotalChecks":
        return TotalChecks(
            self.column, self.lines[chosen], self.labels[chosen], self.sums[chosen], self.verdicts[chosen]
        )


def agrees(stated: np.ndarray, sums: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Where stated totals equal their sums, given the rounding `noise` of each sum."""
    return abs(stated - sums) <= noise + PRECISION * abs(stated)


def check_totals(
    numbers: NumberColumns,
    column: int,
    lines: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    noise: np.ndarray,
    incomplete: np.ndarray,
) -> TotalChecks:
    """Verdicts on the column's cells on those lines. `incomplete` marks sums that lack a part and prove nothing."""
    grid = numbers.grid
    amounts = numbers.amounts(column)[lines]
    unchecked = incomplete | ~(np.isfinite(amounts) | numbers.garbled(column)[lines])
    verdicts = np.select([agrees(amounts, sums, noise), unchecked], [ADDS_UP, UNCHECKED], DIFFERS)
    scale = 10.0 ** np.clip(-np.ceil(np.log10(noise + 1e-15)), 0, MOST_DECIMALS)
    sums = np.round(sums * scale) / scale + 0.0  # only the digits that rounding errors cannot have touched
    stated = grid.written[lines, column] & (labels != column)
    return TotalChecks(column, lines, labels, sums, verdicts).only(stated)


def count_of(checks: Sequence[TotalChecks], verdict: int) -> int:
    """How many of the totals have this verdict."""
    return sum(int((each.verdicts == verdict).sum()) for each in checks)


def in_reading_order(checks: Sequence[TotalChecks], batch: int) -> Iterator[list[np.ndarray]]:
    """Batches of lines, columns, label columns, sums and verdicts."""
    if checks:
        parts = [(c.lines, np.full(len(c.lines), c.column), c.labels, c.sums, c.verdicts) for c in checks]
        arrays = [np.concatenate(array) for array in zip(*parts, strict=True)]
        order = np.lexsort((arrays[1], arrays[0]))
        for start in range(0, len(order), batch):
            yield [array[order[start : start + batch]] for array in arrays]
