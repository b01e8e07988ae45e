"""The `messages`, `recipients` and `people` tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby

from unbinder.config.dataset import COMPANIONS
from unbinder.export.table import BOX_COLUMNS, ExportTable
from unbinder.extract.emails.messages import message_anchor
from unbinder.pipeline.added_values import AddedValues
from unbinder.pipeline.correspondence import Correspondence, LinkedMessage
from unbinder.records.messages import MESSAGE_COLUMNS, Party
from unbinder.records.values import Value
from unbinder.workspace import Workspace
from unbinder.workspace.stamps import page_stamps

MESSAGE_TABLE_COLUMNS: dict[str, type] = {
    **{"message": str, "docid": str, "file": str, "page": int, "depth": int},
    **dict.fromkeys((name for column in MESSAGE_COLUMNS for name in (column, f"{column}_state")), str),
    **dict.fromkeys(("from_raw", "from_person", "date_raw", "date_flag", "duplicate_of", "thread", "quoted_by"), str),
    **{"stamp": str, **BOX_COLUMNS, "corrected_columns": str},
}
RECIPIENT_TABLE_COLUMNS: dict[str, type] = {
    **{"message": str, "docid": str, "file": str, "page": int},
    **dict.fromkeys(("role", "name", "address", "state", "person", "duplicate_of"), str),
}
PEOPLE_TABLE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("person", "spelling", "name", "address"), str),
    **{"sent": int, "received": int, "labelled": bool},
}


def email_tables(ws: Workspace) -> list[ExportTable]:
    """They are made together, so that people and threads are worked out once."""
    correspondence = Correspondence(ws)
    return [_messages_table(correspondence), _recipients_table(correspondence), people_table(correspondence)]


def _messages_table(correspondence: Correspondence) -> ExportTable:
    ws, added = correspondence.ws, AddedValues(correspondence.ws, "messages")
    columns = dict(MESSAGE_TABLE_COLUMNS)
    for name, column in added.columns.items():
        columns[name] = float if column.type in ("number", "money") else str
        columns |= {f"{name}_{suffix}": str for suffix in COMPANIONS}

    def rows() -> Iterator[list[object]]:
        names = ws.files.names()
        for page, group in groupby(correspondence, key=lambda each: each.message.page):
            linked = list(group)
            anchors = [message_anchor(each.message, "") for each in linked]
            taught = added.of_rows(page, anchors, added.labels(page)) if added.columns else [{}] * len(linked)
            for each, more in zip(linked, taught, strict=True):
                missing = Value(message_anchor(each.message, ""), "", "missing")
                own = {name: more.get(name, missing) for name in added.columns}
                values = {"file": names[page.fileid], "stamp": page_stamps(ws, page).text, **_values(each, own)}
                yield [values.get(column) for column in columns]

    return ExportTable("messages", columns, rows())


def _values(linked: LinkedMessage, taught: Mapping[str, Value]) -> dict[str, object]:
    message, sender, date = linked.message, linked.sender, linked.message.date
    corrected = (column for column in MESSAGE_COLUMNS if message[column].corrected)
    return {
        **{"message": linked.id, "docid": linked.docid, "page": message.page.number, "depth": message.depth},
        **{column: message[column].text for column in MESSAGE_COLUMNS},
        **{f"{column}_state": message[column].state for column in MESSAGE_COLUMNS},
        **{"from": str(sender.mended) or message["from"].text, "from_raw": message["from"].text},
        **{"date": date.iso, "date_raw": message["date"].text, "date_flag": date.flag or "inferred" * date.inferred},
        **{"from_person": sender.person, "duplicate_of": linked.duplicate_of, "thread": linked.thread},
        **{"quoted_by": linked.quoted_by, **dict(zip(BOX_COLUMNS, message.box, strict=True))},
        "corrected_columns": ";".join((*corrected, *(name for name, value in taught.items() if value.corrected))),
        **{header: part for name, value in taught.items() for header, part in _parts(name, value)},
    }


def _parts(name: str, value: Value) -> Iterator[tuple[str, object]]:
    headers = (name, *(f"{name}_{suffix}" for suffix in COMPANIONS))
    return zip(headers, (value.typed, value.text, value.state, value.flag), strict=True)


def _recipients_table(correspondence: Correspondence) -> ExportTable:
    def rows() -> Iterator[tuple[object, ...]]:
        names = correspondence.ws.files.names()
        for each in correspondence:
            page = each.message.page
            place = (each.id, each.docid, names[page.fileid], page.number)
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
            for s in person.spellings:
                yield (person.name, str(s.party), *s.mended, sent[s.party], received[s.party], s.labelled)

    return ExportTable("people", PEOPLE_TABLE_COLUMNS, rows())
