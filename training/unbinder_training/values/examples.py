"""A workspace's value labels, each with the words among which its value should be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from unbinder.extract.corrections import matching_anchor, withhold_redacted
from unbinder.pipeline.searched_rows import SearchedRow, searched_rows
from unbinder.predict.values.features import Describer
from unbinder.queries.stored import value_inputs
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import ValueLabel
from unbinder.records.values import Anchor, TableName
from unbinder.spelling import plain
from unbinder.workspace import Workspace

Column = tuple[TableName, str]


@dataclass(frozen=True, slots=True)
class Example:
    label: ValueLabel
    document: Document
    row: Anchor
    """The document, record or message that it is a value of."""
    kind: str = ""


class Examples:
    """The newest examples of each column, up to `most`, and the words of their documents."""

    def __init__(self, ws: Workspace, most: int) -> None:
        self.ws = ws
        self._rows, self._describer = cache(self._rows_of), cache(self._describe)
        given: defaultdict[tuple[Column, Document], list[ValueLabel]] = defaultdict(list)
        for label in ws.labels.of_kind(ValueLabel):
            if document := ws.pages.document_at(label.page):
                given[(label.anchor.table, label.anchor.column), document].append(label)
        self._labelled = {document.docid for _, document in given}
        self.columns: dict[Column, list[Example]] = {}
        for (column, document), labels in reversed(given.items()):
            newer = self.columns.get(column, [])
            if len(newer) < most and (found := list(self._examples(column[0], document, labels))):
                self.columns[column] = (found + newer)[-most:]
        self.columns = {column: self.columns[column] for column, _ in given if column in self.columns}

    def describer(self, example: Example) -> Describer:
        return self._describer(example.document, example.row)

    def neighbours(self, example: Example) -> Iterator[Example]:
        """The same label in the documents next to its own that have no values, and so may be parts of it."""
        first, last = example.document.pages[0], example.document.pages[-1]
        for page in (PageId(first.fileid, first.number - 1), PageId(last.fileid, last.number + 1)):
            document = self.ws.pages.document_at(page) if example.row.table == "documents" else None
            if document and document.docid not in self._labelled:
                yield _of_document(example.label, document)

    def _examples(self, table: TableName, document: Document, labels: Sequence[ValueLabel]) -> Iterator[Example]:
        if table not in ("documents", "records", "messages"):
            return
        shown = withhold_redacted(labels, self.ws.parsed_pages(document.pages))
        if table == "documents":
            yield from (each for each in _divided(document, shown) if each.label.state in ("present", "blank"))
            return
        rows = self._rows(document, table)
        for label in (label for label in shown if label.state in ("present", "blank")):
            at = matching_anchor(replace(label.anchor, column=""), [row.anchor for row in rows])
            if at is not None and label.anchor.column not in rows[at].read:
                yield Example(label, document, rows[at].anchor, rows[at].kind)

    def _rows_of(self, document: Document, table: TableName) -> list[SearchedRow]:
        rows = list(searched_rows(value_inputs(self.ws, document), table))
        # Fields are stored under the first page of the whole document, of which this may be a part.
        whole = self.ws.pages.document_at(document.pages[0])
        if table == "documents" and whole and whole != document:
            return [replace(rows[0], fields=self._rows(whole, table)[0].fields)]
        return rows

    def _describe(self, document: Document, anchor: Anchor) -> Describer:
        return Describer(next(row for row in self._rows(document, anchor.table) if row.anchor == anchor).text())


def _of_document(label: ValueLabel, document: Document) -> Example:
    return Example(label, document, Anchor("documents", document.pages[0], ""))


def _divided(document: Document, labels: Sequence[ValueLabel]) -> list[Example]:
    """An example for each value. Different values of one column show several documents, each starting at its label."""
    if len({(plain(label.value), label.state) for label in labels}) == 1:
        return [_of_document(labels[-1], document)]
    labels = sorted(labels, key=lambda label: document.pages.index(label.page))
    starts = [0, *(document.pages.index(label.page) for label in labels[1:]), len(document.pages)]
    parts = (replace(document, pages=document.pages[start:end]) for start, end in pairwise(starts))
    return list(map(_of_document, labels, parts))
