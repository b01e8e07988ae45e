"""Field coverage: how often each field has a value."""

from collections import Counter
from collections.abc import Mapping

from unbinder.report.collection import Collection
from unbinder.report.tallies import STATES, count_fields


def values(collection: Collection) -> dict[str, object]:
    counts = count_fields(collection.ws, collection.documents)
    fields = {kind: _repeated(names) for kind, names in counts.items()}
    return {"types": collection.types, "states": STATES, "fields": fields}


def _repeated(fields: Mapping[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    """The commonest first. What looks like a field's name in one document alone may be a person's."""
    return sorted((item for item in fields.items() if item[1].total() > 1), key=lambda item: -item[1].total())
