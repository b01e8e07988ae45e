"""An audit as people mark it away from the app: a page of crops, and a sheet to fill in."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from unbinder.export.crops import page_crop
from unbinder.labelling.blank_sheets import refuse_to_replace_answers
from unbinder.labelling.label_rows import LabelRow
from unbinder.labelling.values.auditing import get_audit, items_to_mark, mark_item
from unbinder.labelling.values.correcting import Corrector
from unbinder.queries.value_rows import RowReader
from unbinder.records.documents import PageId
from unbinder.records.labels import Label
from unbinder.records.value_audits import ValueAudit
from unbinder.records.values import Value
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_output
from unbinder.writing import whole_or_absent

AUDIT_COLUMNS = ("audit", "item", "right", "true_value")
PAGES_SHOWN = 4
"""Of a document in which no value was found."""


@dataclass(frozen=True, slots=True)
class AuditFiles:
    audit: ValueAudit
    page: Path
    sheet: Path


def write_audit(ws: Workspace, audit: ValueAudit, folder: Path) -> AuditFiles:
    """Write an audit's page of crops and its sheet."""
    sheet, page = folder / f"audit-{audit.id}.csv", folder / f"audit-{audit.id}.html"
    refuse_to_replace_answers(sheet, AUDIT_COLUMNS, ("right", "true_value"))
    names = ws.files.names()
    items = [each for each in items_to_mark(ws, audit) if each.value]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (sheet, page):
        ws.history.note_copy(path, {each.item.anchor.page.fileid for each in items})
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    html = templates.get_template("audit.html").generate(
        audit=audit, items=items, names=names, sheet=sheet.name, pictures=partial(_pictures, ws)
    )
    with whole_or_absent(page) as draft, draft.open("w", encoding="utf-8", errors="replace") as out:
        out.writelines(html)
    rows = (
        (audit.id, each.number, names[place.fileid], place.number, value.anchor.column, value.summary, "", "")
        for each in items
        if (value := each.value) and (place := value.page or value.anchor.page)
    )
    write_csv(sheet, ("audit", "item", "file", "page", "column", "shown", "right", "true_value"), rows)
    for path in (sheet, page):
        record_output(ws, path)
    return AuditFiles(audit, page, sheet)


def _pictures(ws: Workspace, value: Value) -> Iterator[str]:
    """A value in its surroundings, or the pages on which none was found, as base64 JPEG."""
    if value.page and value.box and value.state != "doubtful":
        pictures: Iterable[bytes] = [page_crop(ws, value.page, [value.box], around=value.box)]
    elif value.anchor.table == "redactions":
        page = value.anchor.page
        found = (each for row in RowReader(ws).at("redactions", page) for each in row.values)
        pictures = [page_crop(ws, page, [each.box for each in found if each.box])]
    else:
        pictures = (page_crop(ws, page, []) for page in _searched(ws, value.anchor.table, value.anchor.page))
    return (b64encode(picture).decode() for picture in pictures if picture)


def _searched(ws: Workspace, table: str, page: PageId) -> Sequence[PageId]:
    document = ws.pages.document_at(page)
    return document.pages[:PAGES_SHOWN] if document and table == "documents" else [page]


def audit_labels(ws: Workspace, rows: Iterable[LabelRow]) -> list[Label]:
    """The marks in an audit's sheet, and the corrections that come with them."""
    corrector = Corrector(ws)
    audits = cache(partial(get_audit, ws))
    marked: dict[tuple[int, int], tuple[int, Sequence[Label]]] = {}
    for row in rows:
        right = row.flag("right")
        if right is None and not row["true_value"]:
            continue
        row.refuse_failed_formula(row["true_value"])
        audit, item = int(row.numeric("audit")), int(row.numeric("item"))
        with row.naming_faults():
            labels = mark_item(corrector, audits(audit), item, right, row["true_value"])
        first, earlier = marked.setdefault((audit, item), (row.number, labels))
        if earlier != labels:
            raise row.fault(f"row {first} marks the same item differently")
    return [label for _, labels in marked.values() for label in labels]
