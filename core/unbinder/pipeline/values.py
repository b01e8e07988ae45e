"""The stage that finds the values of taught columns, and the columns that the dataset has because of it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from unbinder.config.dataset import ColumnSettings, DatasetSettings
from unbinder.extract.corrections import withhold_redacted
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.pipeline.searched_rows import searched_rows
from unbinder.pipeline.work import Work
from unbinder.predict.values.manifest import KIND, WEIGHTS, TaughtColumn, taught_columns
from unbinder.records.documents import PageId
from unbinder.records.labels import ValueLabel
from unbinder.records.values import FoundValue, FoundValues, TableName
from unbinder.workspace import Workspace

if TYPE_CHECKING:
    from unbinder.predict.values.model import ValueModel


class PackedModel(bytes):
    """The model as a result, which reaches workers that cannot see the workspace."""


def has_model(ws: Workspace) -> bool:
    return bool(ws.models.latest(KIND))


def share_model(work: Work) -> None:
    """Store the newest model's weights as a result, so that they travel with the jobs."""
    if not work.previous() and (bundle := work.ws.models.latest(KIND)):
        work.store(PackedModel((bundle / WEIGHTS).read_bytes()), "")


def find_values(inputs: DocumentInputs) -> list[FoundValues]:
    """The taught columns' values, listed under the page on which each row starts."""
    model, found = _model(inputs.get(PackedModel)), defaultdict[PageId, list[FoundValue]](list)
    for table in dict.fromkeys(column.table for column in model.columns):
        for row in searched_rows(inputs, table):
            if model.columns_for(table, row.kind):
                values = model.find(row.anchor, row.text(), row.kind)
                found[row.anchor.page] += (each for each in values if each.anchor.column not in row.read)
    return [FoundValues(tuple(found[page])) for page in inputs.document.pages]


@lru_cache(maxsize=1)
def _model(packed: PackedModel) -> "ValueModel":
    from unbinder.predict.values.model import ValueModel

    return ValueModel.unpack(packed)


def value_labels(inputs: DocumentInputs, table: TableName) -> Sequence[ValueLabel]:
    """The values that people gave in a table, less any that a redaction now covers."""
    labels = [each for each in inputs.labels if isinstance(each, ValueLabel) and each.anchor.table == table]
    return withhold_redacted(labels, inputs.pages)


def example_columns(ws: Workspace, table: TableName = "documents") -> dict[str, ColumnSettings]:
    """The columns that people have given values of. One that is not yet learned is text."""
    learned = {each.name: _settings(each) for each in taught_columns(ws.models.latest(KIND)) if each.table == table}
    return {name: ColumnSettings() for name in ws.labels.value_columns(table)} | learned


def dataset_settings(ws: Workspace) -> DatasetSettings:
    return ws.settings.dataset.with_columns(example_columns(ws))


def _settings(column: TaughtColumn) -> ColumnSettings:
    profile = column.profile
    return ColumnSettings.model_validate(
        {"type": profile.type, "dates": profile.dates, "earliest_year": column.earliest_year}
    )
