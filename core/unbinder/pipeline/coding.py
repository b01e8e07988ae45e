"""Finding each document's narrative, and coding it with the newest model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from unbinder.extract import narratives
from unbinder.extract.narratives import Narrative
from unbinder.payload import Stage, key_of
from unbinder.pipeline import splitting
from unbinder.pipeline.runtime import Runtime
from unbinder.pipeline.narratives import (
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
from unbinder.workspace.database import transaction
from unbinder.workspace.results import COLLECTION

LEVEL = "codes"
RANKED_LEVEL = "code ranking"
RANKED_FOR_EACH_CODE = 2000


@dataclass(frozen=True, slots=True)
class Leaders:
    """The scores behind the ranking, with which new documents can be ranked without a look at the others."""

    scored: Mapping[str, tuple[tuple[float, str], ...]] = field(default_factory=dict)


LEADERS = Stage("code leaders", Leaders)
"""Stored for the collection, with the identity of the model in its key."""


def update_codes(ws: Workspace, runtime: Runtime) -> None:
    inputs = (narratives.VERSION, ws.settings.codes.narrative_labels, ws.models.identity("regions"))
    for document in splitting.outdated_documents(ws, LEVEL, inputs, runtime.progress, "Finding narratives"):
        if ws.results.key(NARRATIVE, document.pages[0]) != (source := narrative_key(ws, document)):
            ws.results.reopen(RANKED_LEVEL, [document.pages[0].fileid])
            ws.results.put(NARRATIVE, document.pages[0], source, narrative_of(ws, document))
    model = key_of(ws.models.identity(KIND))
    due = ws.results.behind(RANKED_LEVEL, LEVEL, model)
    key = key_of(model, *ws.db.execute("SELECT count(*) FROM documents"))
    if not due and ws.results.key(RANKING, COLLECTION) == key:
        return
    ws.results.reopen(RANKED_LEVEL, due)
    firsts = [document.pages[0] for fileid in due for document in ws.pages.documents(fileid)]
    _update_suggestions(ws, firsts, runtime)
    ranked = set((ws.results.get(RANKING, COLLECTION) or Ranking()).shuffled)
    kept = ranked.intersection(docid for (docid,) in ws.db.execute("SELECT docid FROM documents"))
    kept.difference_update(first.docid for first in firsts)
    known = ws.results.get(LEADERS, COLLECTION) if ws.results.key(LEADERS, COLLECTION) == model else None
    # Any document may be the one to move up when a leader has changed or gone.
    if not known or any(docid not in kept for own in known.scored.values() for _, docid in own):
        known, kept = Leaders(), set()
        firsts = [PageId(*row) for row in ws.db.execute("SELECT fileid, number FROM documents")]
    ranking, leaders = _rank(ws, kept, known, firsts)
    with transaction(ws.db):
        ws.results.put(RANKING, COLLECTION, key, ranking)
        ws.results.put(LEADERS, COLLECTION, model, leaders)
        for fileid, finished in due.items():
            ws.results.finish(RANKED_LEVEL, fileid, finished)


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


def _rank(ws: Workspace, ranked: Iterable[str], known: Leaders, new: Iterable[PageId]) -> tuple[Ranking, Leaders]:
    docids = list(ranked)
    scored = defaultdict(list, {code: list(own) for code, own in known.scored.items()})
    for first in new:
        if (suggestion := ws.results.get(SUGGESTION, first)) and suggestion.legible:
            docids.append(first.docid)
            for code, score in {**suggestion.probabilities, **suggestion.leads}.items():
                scored[code].append((score, docids[-1]))
                if len(scored[code]) > 2 * RANKED_FOR_EACH_CODE:
                    scored[code] = nlargest(RANKED_FOR_EACH_CODE, scored[code])
    leaders = {code: tuple(nlargest(RANKED_FOR_EACH_CODE, own)) for code, own in scored.items()}
    # Ids are hashes. Their first half picks the documents for a second coder, so the order comes from the other.
    shuffled = tuple(sorted(docids, key=lambda docid: docid[8:] + docid))
    return Ranking(shuffled, {code: tuple(docid for _, docid in own) for code, own in leaders.items()}), Leaders(
        leaders
    )
