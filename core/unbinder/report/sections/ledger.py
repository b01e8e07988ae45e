"""The page ledger, with the cause of each failure."""

from unbinder.report.inputs import ReportInputs


def context(inputs: ReportInputs) -> dict[str, object]:
    ws = inputs.ws
    _, problems = ws.pages.problems(offset=0, limit=-1)
    failures = [problem for problem in problems if problem.status == "failed"]
    return {"ledger": ws.pages.ledger(), "embedded": ws.files.attachments(), "failures": failures}
