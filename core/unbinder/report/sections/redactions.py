"""Redactions by document type, and the exemption codes cited."""

from unbinder.report.collection import Collection


def values(collection: Collection) -> dict[str, object]:
    return {"types": collection.types, "withheld": collection.withheld}
