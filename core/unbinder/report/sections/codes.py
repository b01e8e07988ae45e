"""Narrative codes: counts by people and by the model, agreement, and the estimates."""

from unbinder.queries.coders import coder_agreement
from unbinder.report.audits import AuditedCounts
from unbinder.report.inputs import ReportInputs
from unbinder.report.tallies import count_codes


def context(inputs: ReportInputs) -> dict[str, object]:
    counts = count_codes(inputs.ws, inputs.documents)
    names = [code.name for code in counts.codes]
    return {
        "documents": len(inputs.documents),
        "codes": counts,
        "code_correction": inputs.audits.of_codes(names) if names else AuditedCounts(),
        "agreement": {row.code: row for row in coder_agreement(inputs.ws)},
    }
