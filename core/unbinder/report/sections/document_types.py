"""Documents by type: those found, those checked, and the estimates."""

from collections import Counter

from unbinder.report.answers import ANY_TYPE
from unbinder.report.inputs import ReportInputs


def context(inputs: ReportInputs) -> dict[str, object]:
    labels = inputs.ws.labels.pages()
    documents = inputs.documents
    typed = {page for page, label in labels.items() if label.page_type}
    typed |= {row.id for row in inputs.ws.pages.with_status("blank")}
    return {
        "documents": len(documents),
        "types": inputs.types,
        "confirmed": Counter(d.type for d in documents if typed.issuperset(d.pages) and labels.keys() & {*d.pages}),
        "any_type": ANY_TYPE,
        "type_correction": inputs.audits.of_types(),
    }
