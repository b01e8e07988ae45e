"""Narrative codes: counts by people and by the model, agreement, and the estimates."""

from unbinder.pipeline.coders import coder_agreement
from unbinder.report.audits import Correction
from unbinder.report.collection import Collection
from unbinder.report.tallies import count_codes


def values(collection: Collection) -> dict[str, object]:
    counts = count_codes(collection.ws, collection.documents)
    names = [code.name for code in counts.codes]
    return {
        "documents": len(collection.documents),
        "codes": counts,
        "code_correction": collection.audits.of_codes(names) if names else Correction(),
        "agreement": {row.code: row for row in coder_agreement(collection.ws)},
    }
