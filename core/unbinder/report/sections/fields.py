"""Field coverage: how often each field has a value."""

from collections import Counter
from collections.abc import Mapping

from unbinder.report.inputs import ReportInputs
from unbinder.report.tallies import STATES, count_fields


def context(inputs: ReportInputs) -> dict[str, object]:
    counts = count_fields(inputs.ws, inputs.documents)
    fields = {kind: _repeated(names) for kind, names in counts.items()}
    return {"types": inputs.types, "states": STATES, "fields": fields}


def _repeated(fields: Mapping[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    """The fields of several documents, commonest first. What looks like a name in only one may be a person's."""
    return sorted((item for item in fields.items() if item[1].total() > 1), key=lambda item: -item[1].total())
