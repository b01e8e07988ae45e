"""Stated totals beside the sums that they should equal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.layex.value_columns import NumberColumns

VERDICTS = ("adds up", "does not add up", "cannot be checked")
ADDS_UP, DIFFERS, UNCHECKED = range(len(VERDICTS))
# Spreadsheets keep fifteen digits.
PRECISION = 1e-14


@dataclass(frozen=True, eq=False)
class TotalChecks:
    """The totals in one column of a table's body."""

    column: int
    lines: np.ndarray
    labels: np.ndarray
    """For each, the column of the cell that names it."""
    sums: np.ndarray
    verdicts: np.ndarray


def agrees(stated: np.ndarray, sums: np.ndarray, noise: np.ndarray) -> np.ndarray:
    return abs(stated - sums) <= noise + PRECISION * abs(stated)


def check_totals(
    figures: NumberColumns,
    column: int,
    lines: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    noise: np.ndarray,
    open_: np.ndarray,
) -> TotalChecks:
    """Verdicts on the column's cells on those lines. `open_` marks sums with a part missing, which prove nothing."""
    grid = figures.grid
    amounts = figures.amounts(column)[lines]
    unchecked = open_ | ~(np.isfinite(amounts) | figures.garbled(column)[lines])
    verdicts = np.select([agrees(amounts, sums, noise), unchecked], [ADDS_UP, UNCHECKED], DIFFERS)
    scale = 10.0 ** np.clip(-np.ceil(np.log10(noise + 1e-15)), 0, 12)
    sums = np.round(sums * scale) / scale + 0.0  # only the digits that rounding errors cannot have touched
    stated = grid.written[lines, column] & (labels != column)
    return TotalChecks(column, lines[stated], labels[stated], sums[stated], verdicts[stated])


def count_of(checks: Sequence[TotalChecks], verdict: int) -> int:
    return sum(int((each.verdicts == verdict).sum()) for each in checks)


def in_reading_order(checks: Sequence[TotalChecks], batch: int) -> Iterator[list[np.ndarray]]:
    """Batches of lines, columns, label columns, sums and verdicts."""
    if checks:
        parts = [(c.lines, np.full(len(c.lines), c.column), c.labels, c.sums, c.verdicts) for c in checks]
        fields = [np.concatenate(field) for field in zip(*parts, strict=True)]
        order = np.lexsort((fields[1], fields[0]))
        for start in range(0, len(order), batch):
            yield [field[order[start : start + batch]] for field in fields]
