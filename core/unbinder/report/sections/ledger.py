"""The page ledger, with the cause of each failure."""

from unbinder.report.collection import Collection
from unbinder.workspace import Workspace


def values(collection: Collection) -> dict[str, object]:
    ws = collection.ws
    embedded = sum(len(file.attachments) for file in ws.files)
    return {"ledger": ws.pages.ledger(), "embedded": embedded, "failures": _failures(ws)}


def _failures(ws: Workspace) -> list[tuple[str, int | None, str]]:
    names = ws.files.names()
    files = [(file.name, None, file.reason) for file in ws.files if file.status == "failed"]
    pages = [(names[row.id.fileid], row.id.number, row.reason) for row in ws.pages.with_status("failed")]
    return [*files, *sorted(pages)]
