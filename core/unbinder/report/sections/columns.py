"""The dataset's columns: how many values each has, and how often an audit found them wrong or missed."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from unbinder.labelling.values.auditing import column_values, has_categories
from unbinder.pipeline.values import dataset_settings
from unbinder.queries.value_rows import value_rows
from unbinder.records.value_audits import ValueAudit
from unbinder.records.values import TableName, Value
from unbinder.report.inputs import ReportInputs
from unbinder.report.value_audits import ErrorRates, best_rates
from unbinder.workspace.samples import value_audits


@dataclass(frozen=True, slots=True)
class ColumnReport:
    table: TableName
    name: str
    states: Counter[str]
    corrected: int
    categories: dict[str, int]
    rates: ErrorRates | None
    why_not: str
    """Why its audits are not used."""


def context(inputs: ReportInputs) -> dict[str, object]:
    ws = inputs.ws
    settings = dataset_settings(inputs.ws)
    columns = defaultdict[tuple[TableName, str], list[Value]](list)
    for value in (value for row in value_rows(ws, "documents", inputs.documents) for value in row.values):
        columns["documents", value.anchor.column].append(value)
    audits = defaultdict[tuple[TableName, str], list[ValueAudit]](list)
    for audit in value_audits(ws):
        audits[audit.table, audit.column].append(audit)
        if audit.table != "documents" and (audit.table, audit.column) not in columns:
            columns[audit.table, audit.column] = list(column_values(ws, audit.table, audit.column))

    def report(table: TableName, name: str) -> ColumnReport:
        values = columns[table, name]
        categories: list[str] = []
        if has_categories(settings, table, name):
            categories = ["true", "false"] if name in settings.calculated else list(settings.columns[name].categories)
        found = Counter(each.typed for each in values)
        rates = best_rates(ws, audits[table, name], values, categories)
        return ColumnReport(
            table=table,
            name=name,
            states=Counter(each.state for each in values),
            corrected=sum(each.corrected for each in values),
            categories={category: found[category] for category in categories},
            rates=None if isinstance(rates, str) else rates,
            why_not=rates if isinstance(rates, str) else "",
        )

    reports = [report(*column) for column in columns]
    return {
        "columns": [each for each in reports if each.table != "redactions"],
        "redactions": next((each for each in reports if each.table == "redactions"), None),
    }
