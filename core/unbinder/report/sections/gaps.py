"""The pages that the release's own numbering says are missing."""

from unbinder.export.gaps import find_gaps
from unbinder.report.collection import Collection


def values(collection: Collection) -> dict[str, object]:
    return {"gaps": sorted(find_gaps(collection.ws), key=lambda gap: -gap.missing)}
