"""Finding the columns that only sum others.

A name is not enough: an invoice's `Total` is a product, and `Total population` may be the only number there is.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from unbinder.layex.checks import PRECISION, TotalChecks, agrees, check_totals
from unbinder.layex.headers import Heading
from unbinder.layex.value_columns import NumberColumns

SAMPLE_RECORDS = 500
SHORT_RUN = 24
"""Every run of up to so many neighbouring columns is tried as a total's parts."""
NAMED_SHARE = 0.5
"""Of the records, on which a column that is called a total must add up."""
# A column that is not called a total must follow a run of periods and prove itself on several records.
UNNAMED_SHARE = 0.75
UNNAMED_RECORDS = 2


def total_columns(numbers: NumberColumns, headings: Sequence[Heading], records: np.ndarray) -> list[TotalChecks]:
    """The checks of each column that sums others."""
    measures = numbers.measures
    if len(measures) < 3 or not len(records):
        return []
    sample = records[np.unique(np.linspace(0, len(records) - 1, SAMPLE_RECORDS).astype(int))]
    values = np.nan_to_num(np.stack([numbers.amounts(column)[sample] for column in measures], axis=1))
    known = ~np.stack([numbers.withheld(column)[sample] for column in measures], axis=1)
    measure_headings = [headings[column] for column in measures]
    periods = [heading.says_period and not heading.says_total for heading in measure_headings]
    found: dict[int, list[int]] = {}
    for index, heading in enumerate(measure_headings):
        best = (0.0, 0)
        for parts in _possible_parts(index, measure_headings, periods, set(found)):
            sums = values[:, parts].sum(axis=1)
            telling = ((values[:, index] != 0) | (sums != 0)) & known[:, [index, *parts]].all(axis=1)
            hits = int((agrees(values[:, index], sums, _noise(values[:, parts])) & telling).sum())
            share = hits / max(telling.sum(), 1)
            if heading.says_total:
                plain = len(heading.name.split()) == 1 and all(periods[part] for part in parts)
                enough = share >= NAMED_SHARE or plain
            else:
                enough = share >= UNNAMED_SHARE and hits >= UNNAMED_RECORDS
            if enough and (share, len(parts)) > best:
                best, found[index] = (share, len(parts)), parts
    return [
        _check(numbers, measures[index], [measures[part] for part in parts], records) for index, parts in found.items()
    ]


def _possible_parts(
    index: int, headings: Sequence[Heading], periods: Sequence[bool], totals: set[int]
) -> Iterator[list[int]]:
    """Each set of columns that the one at `index` might sum. `totals` are those already known to be sums."""
    heading = headings[index]
    if not heading.says_total:
        if not periods[index] and index >= 2 and periods[index - 1] and periods[index - 2]:
            yield [part for part in range(index) if periods[part]]
        return
    before = [part for part in range(index) if part not in totals]
    after = [part for part in range(index + 1, len(headings)) if not headings[part].says_total]
    # `Total / Men` sums `2023 / Men` and `2024 / Men`.
    lowest = {part: each.cells[-1].text for part, each in enumerate(headings) if each.cells}
    alike = [part for part in before + after if lowest.get(part) == lowest[index]]
    runs = [before[-length:] for length in range(2, min(len(before), SHORT_RUN) + 1)]
    runs += [after[:length] for length in range(2, min(len(after), SHORT_RUN) + 1)]
    # A longer run reaches the previous total, the next, or the table's edge.
    named = [part for part, each in enumerate(headings) if each.says_total]
    start = max((part for part in named if part < index), default=-1)
    stop = min((part for part in named if part > index), default=len(headings))
    runs += [list(range(start + 1, index)), list(range(index + 1, stop)), before, after]
    yield from (parts for parts in [*runs, alike] if len(parts) > 1)


def _noise(parts: np.ndarray) -> np.ndarray:
    return PRECISION * abs(parts).sum(axis=1)


def _check(numbers: NumberColumns, column: int, parts: list[int], records: np.ndarray) -> TotalChecks:
    values = np.nan_to_num(np.stack([numbers.amounts(part)[records] for part in parts], axis=1))
    sums = values.sum(axis=1)
    gaps = np.any([numbers.withheld(part)[records] for part in parts], axis=0)
    labels = np.full(len(records), max(numbers.measures[0] - 1, 0))
    return check_totals(numbers, column, records, labels, sums, _noise(values), gaps)
