"""Records: a table's values in tidy form, each with the cell that it came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbinder.layex.headers import HeaderCell, distinct_names
from unbinder.layex.matching import Capture
from unbinder.layex.tokens import TokenGrid

BATCH_CELLS = 1 << 17
NOWHERE = -1


@dataclass(frozen=True, eq=False)
class RecordColumn:
    """One column of some records."""

    name: str
    texts: np.ndarray
    origins: np.ndarray
    """The grid's origin of each text, or NOWHERE."""


Batch = tuple[np.ndarray, list[RecordColumn]]
"""Some records: the source line of each, and their columns."""


@dataclass(frozen=True, eq=False)
class Records:
    """A table's records, and the names of their columns."""

    columns: list[str]
    tail: int
    """How many of the columns are `type`, `key` and `value`, which come after all others."""
    batches: Callable[[], Iterator[Batch]]
    """A pivot can hold many times the table's cells, so records are made a batch at a time."""


def plain_records(lines: np.ndarray, columns: Sequence[RecordColumn], tail: int = 0) -> Records:
    """One record for each of the lines."""

    def batches() -> Iterator[Batch]:
        for rows in _slices(len(lines), len(columns)):
            yield lines[rows], [_taken(column, rows) for column in columns]

    return Records(distinct_names(column.name for column in columns), tail, batches)


def pivot_records(
    lines: np.ndarray, columns: Sequence[RecordColumn], keys: Mapping[int, tuple[HeaderCell, Sequence[HeaderCell]]]
) -> Records:
    """One record for each filled cell of the key columns. A key is a header cell, with the others above its column."""
    fixed = [column for index, column in enumerate(columns) if index not in keys]
    measured = [columns[index] for index in keys]
    heads = [_header_column("key", [[key] for key, _ in keys.values()])]
    if any(others for _, others in keys.values()):
        heads.insert(0, _header_column("type", [others for _, others in keys.values()]))

    def batches() -> Iterator[Batch]:
        for rows in _slices(len(lines), len(measured) * (len(fixed) + 3)):
            texts = np.stack([column.texts[rows] for column in measured], axis=1)
            origins = np.stack([column.origins[rows] for column in measured], axis=1)
            filled = np.nonzero(texts != "")
            record, key = filled[0] + rows.start, filled[1]
            values = RecordColumn("value", texts[filled], origins[filled])
            yield lines[record], [*(_taken(f, record) for f in fixed), *(_taken(f, key) for f in heads), values]

    added = [column.name for column in heads] + ["value"]
    return Records(distinct_names((column.name for column in fixed), added) + added, len(added), batches)


@dataclass(slots=True)
class _Pair:
    line: int
    key: str = ""
    key_origin: int = NOWHERE
    value: str = ""
    value_origin: int = NOWHERE


def key_value_records(grid: TokenGrid, captures: Mapping[int, Sequence[Capture]], repeat_merged: bool) -> Records:
    """A record for each captured value, and for each key that has none."""
    pairs = _pairs(grid, captures, repeat_merged)
    keys = _column("key", [(pair.key, pair.key_origin) for pair in pairs])
    values = _column("value", [(pair.value, pair.value_origin) for pair in pairs])
    return plain_records(grid.lines[[pair.line for pair in pairs]], [keys, values], tail=2)


def _pairs(grid: TokenGrid, captures: Mapping[int, Sequence[Capture]], repeat_merged: bool) -> list[_Pair]:
    """The keys with their values. A value answers the last key on its line, else the key above it, else the last."""
    pairs: list[_Pair] = []
    above: dict[int, _Pair] = {}
    for line, found in captures.items():
        positions = np.flatnonzero(~grid.from_left[line] | repeat_merged)
        beside = None
        for capture in found:
            cells = positions[capture.cells]
            origins = dict(zip(grid.origins[line, cells].tolist(), grid.texts[grid.codes[line, cells]], strict=True))
            text, origin = " ".join(filter(None, origins.values())), next(iter(origins))
            if capture.name == "key":
                beside = above[cells[0]] = _Pair(line, text.removesuffix(":").rstrip(), origin)
                pairs.append(beside)
                continue
            pair = beside or above.get(cells[0]) or (pairs[-1] if pairs else None)
            if pair is None or pair.value_origin != NOWHERE:
                pair = replace(pair) if pair else _Pair(line)
                pairs.append(pair)
            pair.line, pair.value, pair.value_origin = line, text, origin
    return pairs


def _column(name: str, cells: Sequence[tuple[str, int]]) -> RecordColumn:
    """The column of these texts, each given with its origin."""
    texts = np.array([text for text, _ in cells], object)
    return RecordColumn(name, texts, np.array([origin for _, origin in cells], int))


def _header_column(name: str, cells: Sequence[Sequence[HeaderCell]]) -> RecordColumn:
    return _column(name, [(" ".join(c.text for c in each), each[-1].origin if each else NOWHERE) for each in cells])


def _taken(column: RecordColumn, which: slice | np.ndarray) -> RecordColumn:
    return RecordColumn(column.name, column.texts[which], column.origins[which])


def _slices(count: int, width: int) -> Iterator[slice]:
    step = max(1, BATCH_CELLS // max(width, 1))
    return (slice(start, start + step) for start in range(0, count, step))
