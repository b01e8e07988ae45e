"""The count of documents with and without their copies, and the copies that withhold different things."""

from collections import Counter

from unbinder.export.copies import copy_groups, count_copy_groups
from unbinder.report.inputs import ReportInputs
from unbinder.workspace.duplicates import stored_duplicates

GROUPS_LISTED = 25


def context(inputs: ReportInputs) -> dict[str, object]:
    ws = inputs.ws
    later = stored_duplicates(ws).first_copies
    return {
        "received": Counter(document.type for document in inputs.documents),
        "distinct": Counter(document.type for document in inputs.documents if document.docid not in later),
        "differing": count_copy_groups(ws, differing=True),
        "groups": copy_groups(ws, differing=True, limit=GROUPS_LISTED),
    }
