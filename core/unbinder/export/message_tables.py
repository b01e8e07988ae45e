"""The `messages`, `recipients` and `people` tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby

from unbinder.export.dataset_columns import (
    typed_columns,
)
from unbinder.export.table import (
    BOX_COLUMNS,
    DOCUMENT_PLACE_COLUMNS,
    Columns,
    ExportTable,
    columns_of,
)
from unbinder.extract.emails.messages import message_anchor
from unbinder.queries.added_values import AddedValues
from unbinder.queries.correspondence import Correspondence, LinkedMessage
from unbinder.records.messages import MESSAGE_COLUMNS, Party
from unbinder.records.values import Value
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

MESSAGE_TABLE_COLUMNS: Columns = {
    **{"message": str, **DOCUMENT_PLACE_COLUMNS, "depth": int},
    **columns_of(str, *(name for column in MESSAGE_COLUMNS for name in (column, f"{column}_state"))),
    **columns_of(str, "from_raw", "from_person", "date_raw", "date_flag", "duplicate_of", "thread", "quoted_by"),
    **{"stamp": str, **BOX_COLUMNS, "corrected_columns": str},
}
RECIPIENT_TABLE_COLUMNS: Columns = {
    "message": str,
    **DOCUMENT_PLACE_COLUMNS,
    **columns_of(str, "role", "name", "address", "state", "person", "duplicate_of"),
}
PEOPLE_TABLE_COLUMNS: Columns = {
    **columns_of(str, "person", "spelling", "name", "address"),
    **{"sent": int, "received": int, "labelled": bool},
}


def email_tables(ws: Workspace) -> list[ExportTable]:
    """The three tables, made together so that people and threads are worked out once."""
    correspondence = Correspondence(ws)
    return [_messages_table(correspondence), _recipients_table(correspondence), people_table(correspondence)]


def _messages_table(correspondence: Correspondence) -> ExportTable:
    ws = correspondence.ws
    added = AddedValues(ws, "messages")
    columns = MESSAGE_TABLE_COLUMNS | typed_columns(added.columns)

    def rows() -> Iterator[list[object]]:
        for page, group in groupby(correspondence, key=lambda each: each.message.page):
            linked = list(group)
            anchors = [message_anchor(each.message, "") for each in linked]
            taught = added.of_rows(page, anchors, added.labels(page)) if added.columns else [{}] * len(linked)
            place = {"file": ws.files.name(page.fileid), "stamp": page_stamps(ws, page).text}
            for message, anchor, found in zip(linked, anchors, taught, strict=True):
                values = {name: found.get(name, Value(anchor, "", "missing")) for name in added.columns}
                cells = place | _message_cells(message, values)
                yield [cells.get(column) for column in columns]

    return ExportTable("messages", columns, rows())


def _message_cells(linked: LinkedMessage, taught: Mapping[str, Value]) -> dict[str, object]:
    message, sender, date = linked.message, linked.sender, linked.message.date
    cells: dict[str, object] = dict(zip(BOX_COLUMNS, message.box, strict=True))
    for column in MESSAGE_COLUMNS:
        cells |= {column: message[column].text, f"{column}_state": message[column].state}
    corrected = [column for column in MESSAGE_COLUMNS if message[column].corrected]
    corrected += (name for name, value in taught.items() if value.corrected)
    cells |= {
        "message": linked.id,
        "docid": linked.docid,
        "page": message.page.number,
        "depth": message.depth,
        "from": str(sender.mended) or message["from"].text,
        "from_raw": message["from"].text,
        "from_person": sender.person,
        "date": date.iso,
        "date_raw": message["date"].text,
        "date_flag": date.flag or ("inferred" if date.inferred else ""),
        "duplicate_of": linked.duplicate_of,
        "thread": linked.thread,
        "quoted_by": linked.quoted_by,
        "corrected_columns": ";".join(corrected),
    }
    for name, value in taught.items():
        cells |= {
            name: value.typed,
            f"{name}_raw": value.text,
            f"{name}_state": value.state,
            f"{name}_flag": value.flag,
        }
    return cells


def _recipients_table(correspondence: Correspondence) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        for each in correspondence:
            page = each.message.page
            place = (each.id, each.docid, correspondence.ws.files.name(page.fileid), page.number)
            yield from ((*place, r.role, *r.mended, r.state, r.person, each.duplicate_of) for r in each.recipients)

    return ExportTable("recipients", RECIPIENT_TABLE_COLUMNS, rows())


def people_table(correspondence: Correspondence) -> ExportTable:
    """A row for each spelling. A message counts once, under the spellings of its first copy."""

    def rows() -> Iterator[tuple[object, ...]]:
        sent, received = Counter[Party](), Counter[Party]()
        for each in correspondence.originals():
            sent[each.sender.printed] += 1
            received.update({recipient.printed for recipient in each.recipients})
        for person in correspondence.people:
            for spelling in person.spellings:
                party = spelling.party
                yield (person.name, str(party), *spelling.mended, sent[party], received[party], spelling.labelled)

    return ExportTable("people", PEOPLE_TABLE_COLUMNS, rows())
