"""Records: a table's values in tidy form, each with the cell that it came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.layex.headers import HeaderCell, distinct_names
from unbinder.layex.matching import Capture
from unbinder.layex.tokens import TokenGrid

BATCH_CELLS = 1 << 17
NOWHERE = -1


@dataclass(frozen=True, eq=False)
class RecordColumn:
    name: str
    texts: np.ndarray
    origins: np.ndarray
    """The grid's origin of each text, or NOWHERE."""


Batch = tuple[np.ndarray, list[RecordColumn]]
"""Some records: the source line of each, and their fields."""


@dataclass(frozen=True, eq=False)
class Records:
    columns: list[str]
    tail: int
    """How many of the columns are `type`, `key` and `value`, which come after all others."""
    batches: Callable[[], Iterator[Batch]]
    """A pivot can hold many times the table's cells, so records are made a batch at a time."""


def plain_records(lines: np.ndarray, fields: Sequence[RecordColumn], tail: int = 0) -> Records:
    def batches() -> Iterator[Batch]:
        for rows in _slices(len(lines), len(fields)):
            yield lines[rows], [_taken(field, rows) for field in fields]

    return Records(distinct_names(field.name for field in fields), tail, batches)


def pivot_records(
    lines: np.ndarray, fields: Sequence[RecordColumn], keys: Mapping[int, tuple[HeaderCell, Sequence[HeaderCell]]]
) -> Records:
    """One record for each filled cell of the key fields. A key is a header cell, with the others above its column."""
    kept = [field for index, field in enumerate(fields) if index not in keys]
    measured = [fields[index] for index in keys]
    heads = [_header_field("key", [[key] for key, _ in keys.values()])]
    if any(others for _, others in keys.values()):
        heads.insert(0, _header_field("type", [others for _, others in keys.values()]))

    def batches() -> Iterator[Batch]:
        for rows in _slices(len(lines), len(measured) * (len(kept) + 3)):
            texts = np.stack([field.texts[rows] for field in measured], axis=1)
            origins = np.stack([field.origins[rows] for field in measured], axis=1)
            filled = np.nonzero(texts != "")
            record, key = filled[0] + rows.start, filled[1]
            values = RecordColumn("value", texts[filled], origins[filled])
            yield lines[record], [*(_taken(f, record) for f in kept), *(_taken(f, key) for f in heads), values]

    added = [field.name for field in heads] + ["value"]
    return Records(distinct_names((field.name for field in kept), added) + added, len(added), batches)


def key_value_records(grid: TokenGrid, captures: Mapping[int, Sequence[Capture]], repeat_merged: bool) -> Records:
    """A value answers the last key on its line, or else the key above it, or else the last key of all."""
    pairs: list[list] = []
    above: dict[int, list] = {}
    for line, found in captures.items():
        positions = np.flatnonzero(~grid.from_left[line] | repeat_merged)
        beside = None
        for capture in found:
            cells = positions[capture.cells]
            origins = dict(zip(grid.origins[line, cells].tolist(), grid.texts[grid.codes[line, cells]], strict=True))
            text, origin = " ".join(filter(None, origins.values())), next(iter(origins))
            if capture.name == "key":
                beside = above[cells[0]] = [line, text.removesuffix(":").rstrip(), origin, "", NOWHERE]
                pairs.append(beside)
                continue
            pair = beside or above.get(cells[0]) or (pairs[-1] if pairs else None)
            if pair is None or pair[4] != NOWHERE:
                pairs.append(pair := [line, *(pair[1:3] if pair else ("", NOWHERE)), "", NOWHERE])
            pair[0], pair[3], pair[4] = line, text, origin
    lines, keys, key_origins, values, value_origins = np.array(pairs, object).reshape(-1, 5).T
    fields = [
        RecordColumn("key", keys, key_origins.astype(int)),
        RecordColumn("value", values, value_origins.astype(int)),
    ]
    return plain_records(grid.lines[lines.astype(int)], fields, tail=2)


def _header_field(name: str, cells: Sequence[Sequence[HeaderCell]]) -> RecordColumn:
    texts = np.array([" ".join(cell.text for cell in each) for each in cells], object)
    return RecordColumn(name, texts, np.array([each[-1].origin if each else NOWHERE for each in cells]))


def _taken(field: RecordColumn, which: slice | np.ndarray) -> RecordColumn:
    return RecordColumn(field.name, field.texts[which], field.origins[which])


def _slices(count: int, width: int) -> Iterator[slice]:
    step = max(1, BATCH_CELLS // max(width, 1))
    return (slice(start, start + step) for start in range(0, count, step))
