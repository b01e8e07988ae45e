"""Every table's values in one form, for people to see, correct and audit."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from unbinder.extract.corrections import PERSON, cell_anchor, corrected_cells, field_anchor
from unbinder.pipeline.stored import stored_fields, stored_rows
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import ColumnState, ColumnValue, Verdict
from unbinder.records.labels import ValueLabel
from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.workspace import Workspace

REDACTION = "redaction"
"""The one column of the redactions table. Each page has a last row with no box, for those that were not found."""


def value_rows(ws: Workspace, table: TableName, documents: Iterable[Document] | None = None) -> Iterator[Row]:
    """The rows of some documents, or of all, as the last run left them."""
    return _READERS[table](ws, ws.documents() if documents is None else documents)


def values_at(ws: Workspace, table: TableName, page: PageId) -> list[Value]:
    """Those of the document that a page is in."""
    document = ws.pages.document_at(page)
    return [value for row in value_rows(ws, table, [document] if document else []) for value in row.values]


def column_value(anchor: Anchor, column: ColumnValue) -> Value:
    placed = next((each for each in column.evidence if each.page), None)
    scored = next((each for each in column.evidence if each.confidence is not None), None)
    return Value(
        anchor,
        column.raw,
        column.state,
        *((placed.page, placed.box) if placed else (None, None)),
        typed=column.value,
        flag=column.flag,
        confidence=scored.confidence if scored else None,
        candidate=scored.text if scored and column.state == "doubtful" else "",
        corrected=column.corrected,
    )


def _verdict(anchor: Anchor, verdict: Verdict) -> Value:
    page, box = next(((each.page, each.box) for each in verdict.evidence if each.page), (None, None))
    known = verdict.value != "unknown"
    state: ColumnState = "present" if known else "missing"
    corrected = any(each.source == PERSON for each in verdict.evidence)
    return Value(anchor, verdict.value * known, state, page, box, typed=verdict.value, corrected=corrected)


def _documents(ws: Workspace, documents: Iterable[Document]) -> Iterator[Row]:
    for document, row in stored_rows(ws, documents):
        first = document.pages[0]
        columns = (column_value(Anchor("documents", first, name), each) for name, each in row.columns.items())
        calculated = (_verdict(Anchor("documents", first, name), each) for name, each in row.calculated.items())
        yield Row(document.docid, first, (*columns, *calculated))


def _fields(ws: Workspace, documents: Iterable[Document]) -> Iterator[Row]:
    for document in documents:
        for f in stored_fields(ws, document).fields:
            place = (f.page, f.box.rounded())
            value = Value(
                field_anchor(f), f.value, f.state, *place, confidence=f.confidence, corrected=f.source == PERSON
            )
            yield Row(document.docid, f.page, (value,))


def _cells(ws: Workspace, documents: Iterable[Document]) -> Iterator[Row]:
    for document in documents:
        for page in filter(None, map(ws.parsed, document.pages)):
            for table in corrected_cells(page, ws.labels.of_kind(ValueLabel, *page.id)).layout.tables:
                for cell in table.cells:
                    anchor = cell_anchor(page, cell)
                    value = Value(anchor, cell.text, cell.state, page.id, anchor.box, corrected=cell.corrected)
                    yield Row(document.docid, page.id, (value,))


def _redactions(ws: Workspace, documents: Iterable[Document]) -> Iterator[Row]:
    for document in documents:
        for page in filter(None, map(ws.parsed, document.pages)):
            for each in page.reading.redactions:
                anchor = Anchor("redactions", page.id, REDACTION, each.shown(page.reading.frame))
                value = Value(anchor, each.code or REDACTION, "present", page.id, anchor.box, corrected=each.labelled)
                yield Row(document.docid, page.id, (value,))
            if page.reading.status != "failed":
                value = Value(Anchor("redactions", page.id, REDACTION), "", "missing", page.id)
                yield Row(document.docid, page.id, (value,))


_READERS: Mapping[TableName, Callable[[Workspace, Iterable[Document]], Iterator[Row]]] = {
    "documents": _documents,
    "fields": _fields,
    "cells": _cells,
    "redactions": _redactions,
}
