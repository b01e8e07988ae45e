"""A table of rows, and writing one as CSV, Parquet or JSON without holding it in memory."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.writing import whole_or_absent

ROWS_CONVERTED_TOGETHER = 1000
ROW_GROUP_BYTES = 8_000_000
"""Rows range from a word to a page of text, so their number does not bound memory."""

Columns = dict[str, type]


def columns_of(kind: type, *names: str) -> Columns:
    return dict.fromkeys(names, kind)


PLACE_COLUMNS: Columns = {"file": str, "page": int}
DOCUMENT_PLACE_COLUMNS: Columns = {"docid": str, **PLACE_COLUMNS}
BOX_COLUMNS = columns_of(float, "x0", "y0", "x1", "y1")
NO_BOX = (None,) * len(BOX_COLUMNS)


@dataclass(frozen=True, slots=True)
class ExportTable:
    """A table whose rows are made as they are read, and so can be read only once."""

    name: str
    columns: Mapping[str, type]
    """Each is str, int, float or bool. A value may be None."""
    rows: Iterable[Sequence[object]]


def write_table_csv(table: ExportTable, folder: Path, note: Callable[[Path], None] | None = None) -> None:
    write_csv(folder / f"{table.name}.csv", list(table.columns), table.rows, note)


def write_table_parquet(table: ExportTable, folder: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in table.columns.items()])
    rows = iter(table.rows)
    with whole_or_absent(folder / f"{table.name}.parquet") as path, pq.ParquetWriter(path, schema) as writer:
        group, size = [], 0
        while part := list(islice(rows, ROWS_CONVERTED_TOGETHER)):
            group.append(pa.record_batch(list(zip(*part, strict=True)), schema=schema))
            size += group[-1].nbytes
            if size > ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))


def write_table_json(table: ExportTable, folder: Path) -> None:
    with whole_or_absent(folder / f"{table.name}.json") as path, path.open("w", encoding="utf-8") as file:
        file.write("[")
        for index, row in enumerate(table.rows):
            file.write(",\n" if index else "\n")
            file.write(json.dumps(dict(zip(table.columns, row, strict=True)), ensure_ascii=False))
        file.write("\n]\n")
