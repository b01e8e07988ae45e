"""The pages that the release's own numbering says are missing."""

from unbinder.export.gaps import find_gaps
from unbinder.report.inputs import ReportInputs


def context(inputs: ReportInputs) -> dict[str, object]:
    return {"gaps": sorted(find_gaps(inputs.ws), key=lambda gap: -gap.missing)}
