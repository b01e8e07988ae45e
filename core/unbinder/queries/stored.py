"""Reading stages' results back out of a workspace."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TypeVar

from unbinder.errors import UnbinderError
from unbinder.extract.dataset.facts import Facts
from unbinder.extract.narratives import Narrative
from unbinder.pipeline import document_stages
from unbinder.pipeline.clustering import Gallery
from unbinder.pipeline.document_runner import document_inputs
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.pipeline.stages import CODES, DATASET, FIELDS, GALLERY, NARRATIVE, STAGES, VALUES
from unbinder.pipeline.work import Keys
from unbinder.predict.pages.encoder import Vectors
from unbinder.predict.pages.fetching import cues_of, embeddings_of
from unbinder.predict.regions.anchoring import misfits
from unbinder.records.codes import Suggestion
from unbinder.records.cues import PageCues
from unbinder.records.documents import Document, PageId
from unbinder.records.fields import DatasetRow, DocumentFields
from unbinder.records.labels import RegionLabel
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

T = TypeVar("T")
BY_RESULT = {stage.result: stage for stage in STAGES}


def stored(ws: Workspace, kind: type[T], page: PageId = COLLECTION) -> T | None:
    """The result of that type, for a page or else for the collection."""
    return ws.results.get(BY_RESULT[kind], page)


def stored_cues(ws: Workspace, pages: Sequence[PageId]) -> list[PageCues]:
    return cues_of(partial(stored, ws), pages)


def stored_embeddings(ws: Workspace, pages: Sequence[PageId]) -> Vectors:
    return embeddings_of(partial(stored, ws), pages)


def stored_gallery(ws: Workspace) -> Gallery:
    """The descriptions of the clusters; empty before discovery, and while pages are being moved to new ones."""
    gallery = ws.results.get(GALLERY, COLLECTION)
    return gallery if gallery and gallery.model == ws.models.identity(GALLERY.model) else Gallery()


def stored_fields(ws: Workspace, document: Document) -> DocumentFields:
    return ws.results.get(FIELDS, document.pages[0]) or DocumentFields()


def stored_rows(ws: Workspace, documents: Iterable[Document]) -> Iterator[tuple[Document, DatasetRow]]:
    """Each document with its row. That is empty unless made under today's settings, as during a run it may not be."""
    keys, active = Keys(ws, DATASET), DATASET.active(ws)
    for document in documents:
        row = ws.results.get(DATASET, document.pages[0]) if active and keys.is_current(document) else None
        yield document, row or DatasetRow()


def current_row(keys: Keys, document: Document) -> DatasetRow:
    """The document's row under the newest labels and settings, whether or not the stage has caught up with them."""
    row = keys.ws.results.get(DATASET, document.pages[0]) if keys.is_current(document) else None
    return row or document_stages.dataset_row(_inputs(keys, document))


def value_inputs(ws: Workspace, document: Document) -> DocumentInputs:
    return _inputs(Keys(ws, VALUES), document)


def find_document(ws: Workspace, docid: str) -> Document:
    if document := ws.pages.document(docid):
        return document
    raise UnbinderError(f"no document has the id {docid!r}; its pages may have been split anew")


def document_facts(ws: Workspace, document: Document) -> Facts:
    return document_stages.facts(_inputs(Keys(ws, DATASET), document))


def narratives_of(ws: Workspace, documents: Iterable[Document]) -> Iterator[Narrative]:
    """The documents' narratives as the pages now stand, whether or not the stage has caught up with them."""
    keys = Keys(ws, NARRATIVE)
    for document in documents:
        found = ws.results.get(NARRATIVE, document.pages[0]) if keys.is_current(document) else None
        yield found or document_stages.narrative(_inputs(keys, document))


def narrative_of(ws: Workspace, document: Document) -> Narrative:
    return next(narratives_of(ws, [document]))


def suggested_codes(ws: Workspace, docid: str) -> Suggestion:
    return ws.results.get(CODES, find_document(ws, docid).pages[0]) or Suggestion()


def misfit_labels(ws: Workspace) -> list[RegionLabel]:
    """The region labels that hold no word since their page was last read."""
    by_page = groupby(sorted(ws.labels.regions(), key=lambda label: label.page), key=lambda label: label.page)
    return [label for page, own in by_page if (parsed := ws.parsed(page)) for label in misfits(parsed, list(own))]


def _inputs(keys: Keys, document: Document) -> DocumentInputs:
    """What the stage is given for the document, less the pages that have yet to be read again."""
    read = tuple(page for page in document.pages if keys.ws.results.keys_at(page))
    return next(document_inputs(keys, [replace(document, pages=read or document.pages)]))
