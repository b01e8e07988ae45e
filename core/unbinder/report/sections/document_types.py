"""Documents by type: those found, those checked, and the estimates."""

from collections import Counter

from unbinder.report.answers import ANY_TYPE
from unbinder.report.collection import Collection


def values(collection: Collection) -> dict[str, object]:
    labels, documents = collection.ws.labels.pages(), collection.documents
    typed = {page for page, label in labels.items() if label.page_type}
    typed |= {row.id for row in collection.ws.pages.with_status("blank")}
    return {
        "documents": len(documents),
        "types": collection.types,
        "confirmed": Counter(d.type for d in documents if typed.issuperset(d.pages) and labels.keys() & {*d.pages}),
        "any_type": ANY_TYPE,
        "type_correction": collection.audits.of_types(),
    }
