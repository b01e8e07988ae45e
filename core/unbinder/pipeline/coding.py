"""Finding each document's narrative, and coding it with the newest model."""

from collections import defaultdict
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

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
    narrative_key,
    narrative_of,
)
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.database import transaction
from unbinder.workspace.results import COLLECTION

if TYPE_CHECKING:
    from unbinder.predict.codes.model import CodeModel

LEVEL = "codes"
RANKED_FOR_EACH_CODE = 2000


def update_codes(ws: Workspace, runtime: Runtime) -> None:
    folder, identity = ws.models.latest(KIND), ws.models.identity(KIND)
    load = cache(_load_model)
    inputs = (narratives.VERSION, ws.settings.codes.narrative_labels, ws.models.identity("regions"), identity)
    for document in splitting.outdated_documents(ws, LEVEL, inputs, runtime.progress, "Coding narratives"):
        first, source = document.pages[0], narrative_key(ws, document)
        if (ws.results.key(NARRATIVE, first), ws.results.key(SUGGESTION, first)) == (source, identity):
            continue
        narrative = narrative_of(ws, document)
        suggestion = Suggestion(legible=narratives.legible(narrative.text))
        if folder and suggestion.legible:
            (suggestion,) = load(folder).suggest([narrative.text])
        with transaction(ws.db):
            ws.results.put(NARRATIVE, first, source, narrative)
            ws.results.put(SUGGESTION, first, identity, suggestion)
    key = key_of(ws.results.finished(LEVEL))
    if ws.results.key(RANKING, COLLECTION) != key:
        ws.results.put(RANKING, COLLECTION, key, _ranking(ws))


def _load_model(folder: Path) -> "CodeModel":
    from unbinder.predict.codes.model import CodeModel

    return CodeModel.load(folder)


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
