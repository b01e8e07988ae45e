"""Finding each document's narrative, and coding it with the newest model."""

from collections import defaultdict
from heapq import nlargest

from unbinder.extract import narratives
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
    document_narrative,
    narrative_key,
)
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction
from unbinder.workspace.results import COLLECTION

LEVEL = "codes"
RANKED_FOR_EACH_CODE = 2000


def update_codes(ws: Workspace, runtime: Runtime) -> None:
    identity = ws.models.identity(KIND)
    inputs = (narratives.VERSION, ws.settings.codes.narrative_labels, ws.models.identity("regions"), identity)
    for document in splitting.outdated_documents(ws, LEVEL, inputs, runtime.progress, "Coding narratives"):
        first, source = document.pages[0], narrative_key(ws, document)
        if ws.results.key(NARRATIVE, first) == source and ws.results.key(SUGGESTION, first) == identity:
            continue
        narrative = document_narrative(ws, document.docid)
        with transaction(ws.db):
            ws.results.put(NARRATIVE, first, source, narrative)
            ws.results.put(SUGGESTION, first, identity, Suggestion(legible=narratives.legible(narrative.text)))
    key = key_of(sorted(ws.results.finished(LEVEL).items()))
    if ws.results.key(RANKING, COLLECTION) != key:
        ws.results.put(RANKING, COLLECTION, key, _ranking(ws))


def _ranking(ws: Workspace) -> Ranking:
    docids: list[str] = []
    scored: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    # Ids are hashes. Their first half picks the documents for a second coder, so the order comes from the other.
    for docid, *first in ws.db.execute("SELECT docid, fileid, number FROM documents ORDER BY substr(docid, 9)"):
        if (suggestion := ws.results.get(SUGGESTION, PageId(*first))) and suggestion.legible:
            docids.append(docid)
            for code, score in {**suggestion.probabilities, **suggestion.leads}.items():
                scored[code].append((score, docid))
    likeliest = {code: tuple(docid for _, docid in nlargest(RANKED_FOR_EACH_CODE, own)) for code, own in scored.items()}
    return Ranking(tuple(docids), likeliest)
