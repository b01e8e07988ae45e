"""Finding each document's narrative, and coding it with the newest model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

from unbinder.extract import narratives
from unbinder.extract.narratives import Narrative
from unbinder.payload import key_of
from unbinder.pipeline import splitting
from unbinder.pipeline.runtime import Runtime
from unbinder.predict.codes.stored import (
    KIND,
    NARRATIVE,
    RANKING,
    SUGGESTION,
    Ranking,
    Suggestion,
    narrative_key,
    narrative_of,
)
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

LEVEL = "codes"
RANKED_FOR_EACH_CODE = 2000


def update_codes(ws: Workspace, runtime: Runtime) -> None:
    inputs = (narratives.VERSION, ws.settings.codes.narrative_labels, ws.models.identity("regions"))
    for document in splitting.outdated_documents(ws, LEVEL, inputs, runtime.progress, "Finding narratives"):
        if ws.results.key(NARRATIVE, document.pages[0]) != (source := narrative_key(ws, document)):
            ws.results.put(NARRATIVE, document.pages[0], source, narrative_of(ws, document))
    key = key_of(ws.results.finished(LEVEL), ws.models.identity(KIND))
    if ws.results.key(RANKING, COLLECTION) != key:
        # Ids are hashes. Their first half picks the documents for a second coder, so the order comes from the other.
        rows = ws.db.execute("SELECT fileid, number FROM documents ORDER BY substr(docid, 9)")
        firsts = [PageId(*row) for row in rows]
        _update_suggestions(ws, firsts, runtime)
        ws.results.put(RANKING, COLLECTION, key, _ranking(ws, firsts))


def _update_suggestions(ws: Workspace, firsts: Sequence[PageId], runtime: Runtime) -> None:
    def text(first: PageId) -> str:
        return (ws.results.get(NARRATIVE, first) or Narrative()).text

    bundle, identity = ws.models.latest(KIND), ws.models.identity(KIND)
    keys = {first: f"{ws.results.key(NARRATIVE, first)} {identity}" for first in firsts}
    due = [first for first in firsts if ws.results.key(SUGGESTION, first) != keys[first]]
    suggestions: Iterable[Suggestion] = (Suggestion(legible=narratives.legible(text(first))) for first in due)
    if bundle and due:
        from unbinder.predict.codes.model import suggest_codes

        suggestions = suggest_codes(ws, bundle, map(text, due), runtime.backend, runtime.cores)
    runtime.progress.start("Coding narratives", len(due))
    for first, suggestion in zip(due, suggestions, strict=True):
        ws.results.put(SUGGESTION, first, keys[first], suggestion)
        runtime.progress.advance()


def _ranking(ws: Workspace, firsts: Sequence[PageId]) -> Ranking:
    docids: list[str] = []
    scored: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for first in firsts:
        if (suggestion := ws.results.get(SUGGESTION, first)) and suggestion.legible:
            docids.append(first.docid)
            for code, score in {**suggestion.probabilities, **suggestion.leads}.items():
                scored[code].append((score, docids[-1]))
    likeliest = {code: tuple(docid for _, docid in nlargest(RANKED_FOR_EACH_CODE, own)) for code, own in scored.items()}
    return Ranking(tuple(docids), likeliest)
