"""What the coding stage stores, and reading a document's narrative back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from unbinder.errors import UnbinderError
from unbinder.extract.narratives import VERSION, Narrative, narrative_regions
from unbinder.payload import Stage, key_of
from unbinder.records.documents import Document
from unbinder.workspace import Workspace, stages

KIND = "codes"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The model's word on one narrative. It is empty when there is no model, or nothing that the model can read."""

    probabilities: Mapping[str, float] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """Those whose probability passes their threshold."""
    leads: Mapping[str, float] = field(default_factory=dict)
    """Scores for codes with too few examples to be given. They serve to find more examples."""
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


def find_document(ws: Workspace, docid: str) -> Document:
    if document := ws.pages.document(docid):
        return document
    raise UnbinderError(f"no document has the id {docid!r}; its pages may have been split anew")


def narrative_key(ws: Workspace, document: Document) -> str:
    sources = [
        (page, *(ws.results.key(stage, page) for stage in (stages.READ, stages.LAYOUT, stages.TAGS)))
        for page in document.pages
    ]
    return key_of(VERSION, ws.settings.codes.narrative_labels, sources)


def document_narrative(ws: Workspace, docid: str) -> Narrative:
    """As the pages now stand, whether or not the coding stage has caught up with them."""
    document = find_document(ws, docid)
    if ws.results.key(NARRATIVE, document.pages[0]) == narrative_key(ws, document):
        return ws.results.get(NARRATIVE, document.pages[0]) or Narrative()
    read = [page for page in document.pages if ws.results.key(stages.READ, page) is not None]
    tags = (ws.results.get(stages.TAGS, page) for page in read)
    return Narrative(tuple(narrative_regions(ws.parsed_pages(read), tags, ws.settings.codes)))


def suggested_codes(ws: Workspace, docid: str) -> Suggestion:
    return ws.results.get(SUGGESTION, find_document(ws, docid).pages[0]) or Suggestion()
