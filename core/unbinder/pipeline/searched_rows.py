"""The rows of a document in which a taught value is looked for: itself, its records and its messages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from unbinder.payload import key_of
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import DocumentFields, Field
from unbinder.records.printouts import PrintoutPage, Record
from unbinder.records.values import Anchor, TableName

if TYPE_CHECKING:
    from unbinder.predict.values.tokens import DocumentText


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


def _records(inputs: DocumentInputs) -> Iterator[SearchedRow]:
    places, parts = {page: at for at, page in enumerate(inputs.document.pages)}, defaultdict[str, list[Record]](list)
    for record in (record for page in inputs.document.pages for record in inputs.get(PrintoutPage, page).records):
        if record.anchor.page in places:
            parts[record.id].append(record)
    for first, *rest in parts.values():
        fields, words = [value for part in (first, *rest) for value in part.values], defaultdict[PageId, set[int]](set)
        for field in fields:
            words[field.page].update(field.words)
        anchor, pages = (
            Anchor("records", first.anchor.page, "", first.anchor.box),
            [inputs.pages[places[p]] for p in words],
        )
        yield SearchedRow(anchor, pages, fields, words, key_of(first.kind), [field.name for field in fields])
