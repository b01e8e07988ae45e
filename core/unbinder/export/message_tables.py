"""The `messages`, `recipients` and `people` tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from unbinder.export.table import BOX_COLUMNS, ExportTable
from unbinder.pipeline.correspondence import Correspondence, LinkedMessage
from unbinder.pipeline.stored import find_document
from unbinder.pipeline.value_rows import RowReader
from unbinder.records.messages import MESSAGE_COLUMNS, Party
from unbinder.records.values import Row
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
    ws = correspondence.ws
    added = [name for name in ws.labels.value_columns("messages") if name not in MESSAGE_COLUMNS]
    headers = [f"{name}_added" if {name, f"{name}_state"} & MESSAGE_TABLE_COLUMNS.keys() else name for name in added]

    def rows() -> Iterator[list[object]]:
        names, reader = ws.files.names(), RowReader(ws)
        for docid, messages in groupby(correspondence, key=lambda each: each.docid):
            others = {(r.page, r.box): r for r in reader.of("messages", find_document(ws, docid))} if added else {}
            for each in messages:
                page = each.message.page
                values = {"file": names[page.fileid], "stamp": page_stamps(ws, page).text, **_values(each)}
                row = others.get((page, each.message.box))
                yield [*map(values.get, MESSAGE_TABLE_COLUMNS), *(_added_cells(row, added) if row else ())]

    columns = dict.fromkeys((header for name in headers for header in (name, f"{name}_state")), str)
    return ExportTable("messages", MESSAGE_TABLE_COLUMNS | columns, rows())


def _added_cells(row: Row, columns: Sequence[str]) -> Iterator[str]:
    """The text and state of each column that people have added."""
    values = {value.anchor.column: (value.text, value.state) for value in row.values}
    return (cell for column in columns for cell in values.get(column, ("", "missing")))


def _values(linked: LinkedMessage) -> dict[str, object]:
    message, sender, date = linked.message, linked.sender, linked.message.date
    return {
        **{"message": linked.id, "docid": linked.docid, "page": message.page.number, "depth": message.depth},
        **{column: message[column].text for column in MESSAGE_COLUMNS},
        **{f"{column}_state": message[column].state for column in MESSAGE_COLUMNS},
        **{"from": str(sender.mended) or message["from"].text, "from_raw": message["from"].text},
        **{"date": date.iso, "date_raw": message["date"].text, "date_flag": date.flag or "inferred" * date.inferred},
        **{"from_person": sender.person, "duplicate_of": linked.duplicate_of, "thread": linked.thread},
        **{"quoted_by": linked.quoted_by, **dict(zip(BOX_COLUMNS, message.box, strict=True))},
        "corrected_columns": ";".join(column for column in MESSAGE_COLUMNS if message[column].corrected),
    }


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
