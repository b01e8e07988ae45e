"""Finding the columns that only sum others.

A name is not enough: an invoice's `Total` is a product, and `Total population` may be the only figure there is.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from unbinder.layex.checks import PRECISION, TotalChecks, agrees, check_totals
from unbinder.layex.headers import Heading
from unbinder.layex.value_columns import NumberColumns

SAMPLE_RECORDS = 500
SHORT_RUN = 24
NAMED_SHARE = 0.5
# A column that is not called a total must follow a run of periods and prove itself on several records.
UNNAMED_SHARE = 0.75
UNNAMED_RECORDS = 2


def total_columns(figures: NumberColumns, headings: Sequence[Heading], records: np.ndarray) -> list[TotalChecks]:
    measures = figures.measures
    if len(measures) < 3 or not len(records):
        return []
    sample = records[np.unique(np.linspace(0, len(records) - 1, SAMPLE_RECORDS).astype(int))]
    values = np.nan_to_num(np.stack([figures.amounts(column)[sample] for column in measures], axis=1))
    known = ~np.stack([figures.withheld(column)[sample] for column in measures], axis=1)
    own = [headings[column] for column in measures]
    periods = [heading.says_period and not heading.says_total for heading in own]
    found: dict[int, list[int]] = {}
    for index, heading in enumerate(own):
        best = (0.0, 0)
        for parts in _possible_parts(index, own, periods, set(found)):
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
        _check(figures, measures[index], [measures[part] for part in parts], records) for index, parts in found.items()
    ]


def _possible_parts(
    index: int, own: Sequence[Heading], periods: Sequence[bool], totals: set[int]
) -> Iterator[list[int]]:
    heading = own[index]
    if not heading.says_total:
        if not periods[index] and index >= 2 and periods[index - 1] and periods[index - 2]:
            yield [part for part in range(index) if periods[part]]
        return
    before = [part for part in range(index) if part not in totals]
    after = [part for part in range(index + 1, len(own)) if not own[part].says_total]
    # `Total / Men` sums `2023 / Men` and `2024 / Men`.
    alike = [part for part in before + after if own[part].cells and own[part].cells[-1].text == heading.cells[-1].text]
    runs = [before[-length:] for length in range(2, min(len(before), SHORT_RUN) + 1)]
    runs += [after[:length] for length in range(2, min(len(after), SHORT_RUN) + 1)]
    # A longer run reaches the previous total, the next, or the table's edge.
    named = [part for part, each in enumerate(own) if each.says_total]
    start = max((part for part in named if part < index), default=-1)
    stop = min((part for part in named if part > index), default=len(own))
    runs += [list(range(start + 1, index)), list(range(index + 1, stop)), before, after]
    yield from (parts for parts in [*runs, alike] if len(parts) > 1)


def _noise(parts: np.ndarray) -> np.ndarray:
    return PRECISION * abs(parts).sum(axis=1)


def _check(figures: NumberColumns, column: int, parts: list[int], records: np.ndarray) -> TotalChecks:
    values = np.nan_to_num(np.stack([figures.amounts(part)[records] for part in parts], axis=1))
    sums = values.sum(axis=1)
    gaps = np.any([figures.withheld(part)[records] for part in parts], axis=0)
    labels = np.full(len(records), max(figures.measures[0] - 1, 0))
    return check_totals(figures, column, records, labels, sums, _noise(values), gaps)
