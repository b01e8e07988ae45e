"""Redactions by document type and by exemption, and the pages where one may have been missed."""

from unbinder.report.collection import Collection
from unbinder.workspace.withholding import unexplained, withholding_pages


def values(collection: Collection) -> dict[str, object]:
    withheld = collection.withheld
    return {
        "types": collection.types,
        "withheld": withheld,
        "cited": sorted(withheld.by_code.items(), key=lambda item: (-item[1].boxes, item[0])),
        "unexplained": unexplained(list(withholding_pages(collection.ws))),
    }
