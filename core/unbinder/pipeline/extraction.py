"""Extracting each document's fields, and its row of the dataset."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee

from unbinder.extract import fields, narratives
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.dataset.rules import Dataset
from unbinder.extract.forms.templates import Templates
from unbinder.payload import Stage, key_of
from unbinder.pipeline import coding
from unbinder.pipeline.field_jobs import fields_of_pages
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.splitting import outdated_documents, outdated_files
from unbinder.pipeline.templates import DATASET_LEVEL, FIELDS_LEVEL, update_templates
from unbinder.progress import Progress
from unbinder.records.documents import Document
from unbinder.records.fields import DatasetRow, DocumentFields
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction

DATASET_VERSION = 1
DATASET = Stage("dataset", DatasetRow)
"""Stored under the document's first page."""


def update_fields(ws: Workspace, runtime: Runtime) -> None:
    dataset = Dataset(ws.settings.dataset)
    learned = update_templates(ws, runtime.progress)
    inputs = key_of(fields.VERSION, learned.identity, ws.settings.fields.legible_from)
    _update_pairs(ws, learned.templates, inputs, runtime)
    if dataset.settings.columns or dataset.settings.calculated:
        _update_dataset(ws, dataset, inputs, runtime.progress)


def stored_fields(ws: Workspace, document: Document) -> DocumentFields:
    return ws.results.get(stages.FIELDS, document.pages[0]) or DocumentFields()


def document_facts(ws: Workspace, document: Document) -> Facts:
    read = [page for page in document.pages if ws.results.key(stages.READ, page) is not None]
    tags = [ws.results.get(stages.TAGS, page) for page in read]
    return Facts(ws.parsed_pages(read), tags, stored_fields(ws, document), ws.settings)


def stored_rows(ws: Workspace, documents: Iterable[Document]) -> Iterator[tuple[Document, DatasetRow]]:
    """A row is empty unless it was made under today's settings, as it may not be while a run is still at work."""
    inputs = _dataset_inputs(ws)
    for document in documents:
        key = ws.results.key(DATASET, first := document.pages[0])
        row = ws.results.get(DATASET, first) if key and key == _row_key(ws, document, inputs) else None
        yield document, row or DatasetRow()


def _update_pairs(ws: Workspace, templates: Templates, inputs: str, runtime: Runtime) -> None:
    due = outdated_files(ws, FIELDS_LEVEL, (inputs, ws.models.identity("regions")), runtime.progress, "Reading fields")
    ws.results.reopen(coding.LEVEL, due)  # a narrative leaves out what is printed on its form
    to_read, to_store = tee(_changed_documents(ws, due, inputs, runtime.progress))
    read = fields_of_pages(ws, (page for document, _ in to_read for page in document.pages), templates, runtime)
    for document, key in to_store:
        found = list(islice(read, len(document.pages)))
        joined = DocumentFields(
            tuple(field for page in found for field in page.fields),
            tuple(text for page in found for text in page.form_text),
        )
        with transaction(ws.db):
            # What is stored under a page that no longer starts a document would never be renewed.
            query = "DELETE FROM results WHERE fileid = ? AND number = ? AND stage IN (?, ?)"
            ws.db.executemany(query, ((*page, stages.FIELDS.name, DATASET.name) for page in document.pages))
            ws.results.put(stages.FIELDS, document.pages[0], key, joined)
        runtime.progress.advance(len(document.pages))
    with transaction(ws.db):
        for fileid, key in due.items():
            ws.results.finish(FIELDS_LEVEL, fileid, key)


def _changed_documents(
    ws: Workspace, fileids: Iterable[str], inputs: str, progress: Progress
) -> Iterator[tuple[Document, str]]:
    made_from = (stages.READ, stages.LAYOUT, stages.TAGS)
    for document in (document for fileid in fileids for document in ws.pages.documents(fileid)):
        key = key_of(inputs, [(page, *(ws.results.key(stage, page) for stage in made_from)) for page in document.pages])
        if ws.results.key(stages.FIELDS, document.pages[0]) == key:
            progress.advance(len(document.pages))
        else:
            yield document, key


def _dataset_inputs(ws: Workspace) -> str:
    settings = ws.settings
    read_by = (settings.fields.parsers, settings.layex, settings.codes.narrative_labels, narratives.VERSION)
    return key_of(DATASET_VERSION, settings.dataset, *read_by)


def _row_key(ws: Workspace, document: Document, inputs: str) -> str:
    return key_of(inputs, document.type, ws.results.key(stages.FIELDS, document.pages[0]))


def _update_dataset(ws: Workspace, dataset: Dataset, field_inputs: str, progress: Progress) -> None:
    inputs = _dataset_inputs(ws)
    everything = (inputs, field_inputs, ws.models.identity("regions"))
    for document in outdated_documents(ws, DATASET_LEVEL, everything, progress, "Calculating columns"):
        if ws.results.key(DATASET, document.pages[0]) != (key := _row_key(ws, document, inputs)):
            ws.results.put(DATASET, document.pages[0], key, dataset.row(document.type, document_facts(ws, document)))
