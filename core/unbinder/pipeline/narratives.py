"""What the coding stage stores, and reading a document's narrative back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from unbinder.errors import UnbinderError
from unbinder.extract.narratives import VERSION, Narrative, narrative_regions
from unbinder.payload import Stage, from_json, key_of
from unbinder.records.documents import Document
from unbinder.records.fields import DocumentFields, FormText
from unbinder.workspace import Workspace, stages

KIND = "codes"
MANIFEST = "codes.json"


@dataclass(frozen=True, slots=True)
class ModelCodes:
    """The codes of a model, in the order of its scores: the learned ones, then the scarce."""

    learned: tuple[str, ...] = ()
    scarce: tuple[str, ...] = ()
    """Those with too few examples to be given."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The model's word on one narrative. It is empty when there is no model, or nothing that the model can read."""

    probabilities: Mapping[str, float] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """Those that the model gives."""
    leads: Mapping[str, float] = field(default_factory=dict)
    """Scores for the scarce codes. They serve only to find more examples."""
    legible: bool = True
    """False for a document with no narrative, or with one that is wholly redacted."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """The ids of the documents that have a legible narrative."""

    shuffled: tuple[str, ...] = ()
    likeliest: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each code that the model knows, its likeliest documents first."""


NARRATIVE = Stage("narrative", Narrative)
SUGGESTION = Stage("codes", Suggestion)
"""Both are stored under the document's first page."""
RANKING = Stage("code ranking", Ranking)
"""Stored for the collection."""


def model_codes(folder: Path | None) -> ModelCodes:
    return from_json(ModelCodes, (folder / MANIFEST).read_bytes()) if folder else ModelCodes()


def find_document(ws: Workspace, docid: str) -> Document:
    if document := ws.pages.document(docid):
        return document
    raise UnbinderError(f"no document has the id {docid!r}; its pages may have been split anew")


def narrative_key(ws: Workspace, document: Document) -> str:
    sources = [
        (page, *(ws.results.key(stage, page) for stage in (stages.READ, stages.LAYOUT, stages.TAGS)))
        for page in document.pages
    ]
    return key_of(VERSION, ws.settings.codes.narrative_labels, sources, _form_text(ws, document))


def _form_text(ws: Workspace, document: Document) -> tuple[FormText, ...]:
    """It can change while the key of the fields does not, when a later addition shows a page to be a form."""
    return (ws.results.get(stages.FIELDS, document.pages[0]) or DocumentFields()).form_text


def document_narrative(ws: Workspace, docid: str) -> Narrative:
    return narrative_of(ws, find_document(ws, docid))


def narrative_of(ws: Workspace, document: Document) -> Narrative:
    """As the pages now stand, whether or not the coding stage has caught up with them."""
    if ws.results.key(NARRATIVE, document.pages[0]) == narrative_key(ws, document):
        return ws.results.get(NARRATIVE, document.pages[0]) or Narrative()
    read = [page for page in document.pages if ws.results.key(stages.READ, page) is not None]
    tags = (ws.results.get(stages.TAGS, page) for page in read)
    return Narrative(tuple(narrative_regions(ws.parsed_pages(read), tags, ws.settings.codes, _form_text(ws, document))))


def suggested_codes(ws: Workspace, docid: str) -> Suggestion:
    return ws.results.get(SUGGESTION, find_document(ws, docid).pages[0]) or Suggestion()
