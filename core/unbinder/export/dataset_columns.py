"""How typed columns, calculated fields and their evidence appear in a table of documents, records or messages."""

from collections.abc import Iterator, Mapping

from unbinder.config.dataset import COMPANIONS, ColumnSettings, DatasetSettings
from unbinder.export.table import Columns, columns_of
from unbinder.records.fields import ColumnValue, DatasetRow, Evidence, Verdict

EVIDENCE_COLUMNS = columns_of(str, "column", "value", "test", "result", "source", "name", "text", "state")


def typed_columns(columns: Mapping[str, ColumnSettings]) -> Columns:
    """Each column, followed by its `_raw`, `_state` and `_flag`."""
    typed: Columns = {}
    for name, column in columns.items():
        typed[name] = float if column.type in ("number", "money") else str
        typed |= {f"{name}_{suffix}": str for suffix in COMPANIONS}
    return typed


def dataset_columns(settings: DatasetSettings) -> Columns:
    return typed_columns(settings.columns) | columns_of(str, *settings.calculated)


def dataset_cells(settings: DatasetSettings, row: DatasetRow) -> Iterator[object]:
    """The row's cells under `dataset_columns`. Those of a column that does not apply to it are None."""
    for column in map(row.columns.get, settings.columns):
        yield from (getattr(column, part, None) for part in ("value", *COMPANIONS))
    yield from (verdict and verdict.value for verdict in map(row.calculated.get, settings.calculated))


def evidence_cells(row: DatasetRow) -> Iterator[tuple[Evidence, tuple[object, ...]]]:
    """Each piece of a row's evidence, with its cells under `EVIDENCE_COLUMNS`."""
    values: dict[str, ColumnValue | Verdict] = {**row.columns, **row.calculated}
    for column, value in values.items():
        text = None if value.value is None else str(value.value)
        for each in value.evidence:
            yield each, (column, text, each.test, each.result, each.source, each.name, each.text, each.state)
