"""Redactions by document type and by exemption, and the pages where one may have been missed."""

from unbinder.report.inputs import ReportInputs
from unbinder.workspace.withholding import unexplained, withholding_pages


def context(inputs: ReportInputs) -> dict[str, object]:
    withheld = inputs.withheld
    return {
        "types": inputs.types,
        "withheld": withheld,
        "cited": sorted(withheld.by_code.items(), key=lambda item: (-item[1].boxes, item[0])),
        "unexplained": unexplained(list(withholding_pages(inputs.ws))),
    }
