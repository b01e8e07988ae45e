"""Every table's values in one form, for people to see, correct and audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from itertools import groupby

from unbinder.extract.corrections import PERSON, cell_anchor, corrected_cells, corrected_fields, field_anchor
from unbinder.extract.emails.messages import message_anchor
from unbinder.pipeline.stages import DATASET, PRINTOUTS
from unbinder.pipeline.work import Keys
from unbinder.queries.added_values import AddedValues, record_anchor
from unbinder.queries.correspondence import document_messages
from unbinder.queries.stored import current_row, stored_fields
from unbinder.queries.stored_records import as_printed
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import ColumnState, ColumnValue, DatasetRow, Field, Verdict
from unbinder.records.labels import ValueLabel
from unbinder.records.messages import MESSAGE_COLUMNS, Message
from unbinder.records.printouts import PrintoutPage
from unbinder.records.values import Anchor, Row, TableName, Value
from unbinder.workspace import Workspace

REDACTION = "redaction"
"""The one column of the redactions table. Each page has a last row with no box, for those that were not found."""


def value_rows(ws: Workspace, table: TableName, documents: Iterable[Document] | None = None) -> Iterator[Row]:
    """The rows of some documents, or of all, as they stand."""
    reader = RowReader(ws)
    return (row for each in (ws.documents() if documents is None else documents) for row in reader.of(table, each))


class RowReader:
    """Reads any table's rows from a workspace."""

    def __init__(self, ws: Workspace) -> None:
        self.ws, self._added = ws, cache(partial(AddedValues, ws))
        self._fields_by_page = lru_cache(maxsize=1)(self._group_fields)

    def of(self, table: TableName, document: Document, pages: Sequence[PageId] = ()) -> Iterator[Row]:
        """A document's rows, or those on some of its pages."""
        readers = {
            "documents": self._documents,
            "fields": self._fields,
            "cells": self._cells,
            "records": self._records,
            "messages": self._messages,
            "redactions": self._redactions,
        }
        return readers[table](document, pages or document.pages)

    def at(self, table: TableName, page: PageId) -> list[Row]:
        document = self.ws.pages.document_at(page)
        return list(self.of(table, document, [page])) if document else []

    @cached_property
    def _dataset(self) -> Keys | None:
        return Keys(self.ws, DATASET) if DATASET.active(self.ws) else None

    def _documents(self, document: Document, _: Sequence[PageId]) -> Iterator[Row]:
        first, row = document.pages[0], current_row(self._dataset, document) if self._dataset else DatasetRow()
        columns = (_column(Anchor("documents", first, name), each) for name, each in row.columns.items())
        calculated = (_verdict(Anchor("documents", first, name), each) for name, each in row.calculated.items())
        yield Row(document.docid, first, (*columns, *calculated))

    def _group_fields(self, document: Document) -> dict[PageId, list[Field]]:
        by_page = defaultdict[PageId, list[Field]](list)
        for field in stored_fields(self.ws, document).fields:
            by_page[field.page].append(field)
        return by_page

    def _fields(self, document: Document, pages: Sequence[PageId]) -> Iterator[Row]:
        by_page = self._fields_by_page(document)
        for page in pages:
            for field in corrected_fields(by_page[page], self._added("fields").labels(page)):
                yield Row(document.docid, page, (_field(field_anchor(field), field),))

    def _cells(self, document: Document, pages: Sequence[PageId]) -> Iterator[Row]:
        for parsed in filter(None, map(self.ws.parsed, pages)):
            page = corrected_cells(as_printed(self.ws, parsed), self.ws.labels.of_kind(ValueLabel, *parsed.id))
            for cell in (cell for table in page.layout.tables for cell in table.cells):
                anchor = cell_anchor(page, cell)
                value = Value(anchor, cell.text, cell.state, page.id, anchor.box, corrected=cell.corrected)
                yield Row(document.docid, page.id, (value,))

    def _records(self, document: Document, pages: Sequence[PageId]) -> Iterator[Row]:
        """A row for each record, whose values go by their printed names."""
        rows: dict[str, Row] = {}
        for page in pages:
            printout = self.ws.results.get(PRINTOUTS, page) or PrintoutPage()
            for record, others in self._added("records").of_records(page, printout):
                row = rows.get(record.id) or Row(document.docid, record.anchor.page, (), record.anchor.box)
                printed = (_field(record_anchor(value), value) for value in record.values)
                rows[record.id] = replace(row, values=(*row.values, *printed, *others))
        yield from rows.values()

    def _messages(self, document: Document, pages: Sequence[PageId]) -> Iterator[Row]:
        wanted, added = set(pages), self._added("messages")
        messages = (each for _, found in document_messages(self.ws, [document]) for each in found)
        for page, on_page in groupby(messages, key=lambda message: message.page):
            own = list(on_page)
            others = added.of_rows(page, [message_anchor(message, "") for message in own], added.labels(page))
            for message, more in zip(own, others, strict=True):
                values = [_message_value(message, column) for column in MESSAGE_COLUMNS]
                values += (value for column, value in more.items() if column not in MESSAGE_COLUMNS)
                if not wanted.isdisjoint((page, *(value.page for value in values))):
                    yield Row(document.docid, page, tuple(values), message.box)

    def _redactions(self, document: Document, pages: Sequence[PageId]) -> Iterator[Row]:
        for page in filter(None, map(self.ws.parsed, pages)):
            for each in page.reading.redactions:
                anchor = Anchor("redactions", page.id, REDACTION, each.shown(page.reading.frame))
                value = Value(anchor, each.code or REDACTION, "present", page.id, anchor.box, corrected=each.labelled)
                yield Row(document.docid, page.id, (value,))
            if page.reading.status != "failed":
                value = Value(Anchor("redactions", page.id, REDACTION), "", "missing", page.id)
                yield Row(document.docid, page.id, (value,))


def _column(anchor: Anchor, column: ColumnValue) -> Value:
    placed = next((each for each in column.evidence if each.page), None)
    scored = next((each for each in column.evidence if each.confidence is not None), None)
    return Value(
        anchor,
        column.raw,
        column.state,
        placed.page if placed else None,
        placed.box if placed else None,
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
    return Value(anchor, verdict.value if known else "", state, page, box, typed=verdict.value, corrected=corrected)


def _message_value(message: Message, column: str) -> Value:
    read = message[column]
    value = Value(message_anchor(message, column), read.text, read.state, read.page, read.box, corrected=read.corrected)
    if column != "date":
        return value
    candidate = read.text if read.state == "doubtful" else ""
    return replace(value, typed=message.date.iso or None, flag=message.date.flag, candidate=candidate)


def _field(anchor: Anchor, field: Field) -> Value:
    known = field.source == PERSON
    return Value(anchor, field.value, field.state, field.page, anchor.box, confidence=field.confidence, corrected=known)
