"""A workspace's value labels, each with the words among which its value should be."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from unbinder.pipeline.stored import stored_fields
from unbinder.predict.values.features import Describer
from unbinder.predict.values.tokens import document_text
from unbinder.records.documents import Document, PageId
from unbinder.records.labels import ValueLabel
from unbinder.records.values import TableName
from unbinder.spelling import plain
from unbinder.workspace import Workspace

Column = tuple[TableName, str]


@dataclass(frozen=True, slots=True)
class Example:
    label: ValueLabel
    document: Document
    pages: tuple[PageId, ...]


class Examples:
    def __init__(self, ws: Workspace, most: int) -> None:
        self.ws = ws
        self.describer = cache(self._describer)
        given: defaultdict[tuple[Column, Document], list[ValueLabel]] = defaultdict(list)
        for label in ws.labels.of_kind(ValueLabel):
            if label.anchor.table == "documents" and (document := ws.pages.document_at(label.page)):
                given[(label.anchor.table, label.anchor.column), document].append(label)
        self._labelled = {document.docid for _, document in given}
        columns: defaultdict[Column, list[Example]] = defaultdict(list)
        for (column, document), labels in given.items():
            columns[column] += (each for each in _divided(document, labels) if each.label.state in ("present", "blank"))
        self.columns = {column: examples[-most:] for column, examples in columns.items()}

    def neighbours(self, example: Example) -> list[Document]:
        """The documents before and after it in its file that have no values of their own: they may be parts of it."""
        first, last = example.document.pages[0], example.document.pages[-1]
        beside = (PageId(first.fileid, first.number - 1), PageId(last.fileid, last.number + 1))
        return [d for page in beside if (d := self.ws.pages.document_at(page)) and d.docid not in self._labelled]

    def _describer(self, document: Document, pages: tuple[PageId, ...]) -> Describer:
        return Describer(document_text(self.ws.parsed_pages(pages), stored_fields(self.ws, document).fields))


def _divided(document: Document, labels: Sequence[ValueLabel]) -> list[Example]:
    """Different values of one column show that several documents were taken for one. Each starts at its label."""
    if len({(plain(label.value), label.state) for label in labels}) == 1:
        return [Example(labels[-1], document, document.pages)]
    labels = sorted(labels, key=lambda label: document.pages.index(label.page))
    starts = [0, *(document.pages.index(label.page) for label in labels[1:]), len(document.pages)]
    return [Example(label, document, document.pages[starts[at] : starts[at + 1]]) for at, label in enumerate(labels)]
