"""The `declined` table: what was weighed as a table or as a field's label, and left as text."""

from collections import defaultdict
from collections.abc import Iterator

from unbinder.export.table import (
    BOX_COLUMNS,
    PLACE_COLUMNS,
    ExportTable,
)
from unbinder.queries.stored import stored_fields
from unbinder.records.documents import PageId
from unbinder.records.layout import Declined
from unbinder.records.page_view import shown
from unbinder.workspace import Workspace


def declined_table(ws: Workspace) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for document in ws.documents():
            labels = defaultdict[PageId, list[Declined]](list)
            for page_id, label in stored_fields(ws, document).declined:
                labels[page_id].append(label)
            for page in filter(None, map(ws.parsed, document.pages)):
                place = (ws.files.name(page.id.fileid), page.id.number)
                for each in (*page.layout.declined, *labels[page.id]):
                    box = shown(page.reading.frame, each.box)
                    yield (*place, each.kind, each.text, *box, each.probability, each.reason)

    columns = {"kind": str, "text": str, **BOX_COLUMNS, "probability": float, "reason": str}
    return ExportTable("declined", PLACE_COLUMNS | columns, rows())
