"""The rows of a document in which a taught value is looked for: itself, its records and its messages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING

from unbinder.payload import key_of
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import DocumentFields, Field
from unbinder.records.messages import MESSAGE_COLUMNS, DocumentMessages
from unbinder.records.printouts import PrintoutPage, Record
from unbinder.records.values import Anchor, TableName

if TYPE_CHECKING:
    from unbinder.predict.values.tokens import DocumentText

MOST_PAGES = 30
"""Of a message. The last one in a document runs on through whatever is attached."""


@dataclass(frozen=True, slots=True)
class SearchedRow:
    anchor: Anchor
    """With no column."""
    pages: Sequence[ParsedPage]
    fields: Sequence[Field] = ()
    words: Mapping[PageId, set[int]] | None = None
    """None for all the words of its pages."""
    kind: str = ""
    """A digest, since a record's kind is named by words of the page."""
    read: Sequence[str] = ()
    """The columns that it has without being taught."""

    def text(self) -> "DocumentText":
        from unbinder.predict.values.tokens import document_text

        return document_text(self.pages, self.fields, self.words)


def searched_rows(inputs: DocumentInputs, table: TableName) -> Iterator[SearchedRow]:
    if table == "documents":
        yield SearchedRow(Anchor(table, inputs.document.pages[0], ""), inputs.pages, inputs.get(DocumentFields).fields)
    elif table == "records":
        yield from _records(inputs)
    elif table == "messages":
        yield from _messages(inputs)


def _records(inputs: DocumentInputs) -> Iterator[SearchedRow]:
    places = {page: at for at, page in enumerate(inputs.document.pages)}
    parts = defaultdict[str, list[Record]](list)
    for record in (record for page in inputs.document.pages for record in inputs.get(PrintoutPage, page).records):
        if record.anchor.page in places:
            parts[record.id].append(record)
    for first, *rest in parts.values():
        fields = [value for part in (first, *rest) for value in part.values]
        words = defaultdict[PageId, set[int]](set)
        for field in fields:
            words[field.page].update(field.words)
        anchor = Anchor("records", first.anchor.page, "", first.anchor.box)
        pages = [inputs.pages[places[page]] for page in words]
        yield SearchedRow(anchor, pages, fields, words, key_of(first.kind), [field.name for field in fields])


def _messages(inputs: DocumentInputs) -> Iterator[SearchedRow]:
    """A row for each message, with the words from its header down to the next one."""
    messages, pages = inputs.get(DocumentMessages).messages, inputs.pages
    places = {page: at for at, page in enumerate(inputs.document.pages)}
    starts = [(at := places[each.page], pages[at].reading.frame.to_upright(each.box).y0) for each in messages]
    for message, (start, end) in zip(messages, pairwise([*starts, (len(pages) - 1, inf)]), strict=True):
        own = range(start[0], min(end[0] + 1, start[0] + MOST_PAGES))
        words = {
            pages[at].id: {n for n, word in enumerate(pages[at].reading.words) if start <= (at, word.box.cy) < end}
            for at in own
        }
        anchor = Anchor("messages", message.page, "", message.box)
        yield SearchedRow(anchor, [pages[at] for at in own], words=words, read=MESSAGE_COLUMNS)
