"""Coding each document's narrative with the newest model, and ranking the documents for coders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from pathlib import Path

from unbinder.execution.backend import Backend
from unbinder.extract.narratives import Narrative, has_legible_text
from unbinder.payload import key_of
from unbinder.pipeline.work import Work
from unbinder.records.codes import Ranking, Suggestion
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace

RANKED_FOR_EACH_CODE = 2000


def suggest_codes(
    ws: Workspace, bundle: Path, texts: Iterable[str], backend: Backend, cores: int
) -> Iterator[Suggestion]:
    from unbinder.predict.codes.embeddings import ENCODER, embedder
    from unbinder.predict.codes.model import CodeModel

    return CodeModel.load(bundle).suggest(texts, embedder(ws.vectors, bundle / ENCODER, backend, cores))


def code_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> None:
    ws, runtime = work.ws, work.runtime
    firsts = (document.pages[0] for (file,) in chains for document in ws.pages.documents(file.fileid))
    due = {first: key for first in firsts if ws.results.key(work.stage, first) != (key := work.of_page(first))}
    texts = ((work.get(Narrative, first) or Narrative()).text for first in due)
    if due and (bundle := ws.models.latest("codes")):
        suggestions = suggest_codes(ws, bundle, texts, runtime.backend, runtime.cores)
    else:
        suggestions = (Suggestion(legible=has_legible_text(text)) for text in texts)
    runtime.progress.start("Coding narratives", len(due))
    for (first, key), suggestion in zip(due.items(), suggestions, strict=True):
        ws.results.put(work.stage, first, key, suggestion)
        runtime.progress.advance()


def rank_documents(work: Work) -> None:
    ws, due = work.ws, work.stale_files()
    known: Ranking | None = work.previous()
    count = sum(ws.pages.documents_by_type().values())
    if known and not due and known.documents == count:
        return
    every = ws.pages.first_pages()
    firsts = [first for first in every.values() if first.fileid in due]
    kept = {docid for docid in (known.shuffled if known else ()) if docid in every and every[docid].fileid not in due}
    # Any document may be the one to move up when a leader has changed or gone.
    if not known or any(docid not in kept for own in known.likeliest.values() for docid in own):
        known, kept, firsts = Ranking(), set(), list(every.values())
    suggestions = ((first, work.get(Suggestion, first)) for first in firsts)
    work.store(_rank(kept, known, suggestions, count), key_of(count), due.items())


def _rank(
    ranked: Iterable[str], known: Ranking, new: Iterable[tuple[PageId, Suggestion | None]], count: int
) -> Ranking:
    docids = list(ranked)
    scored = defaultdict(list, {c: list(zip(known.scores[c], own, strict=True)) for c, own in known.likeliest.items()})
    for first, suggestion in new:
        if suggestion and suggestion.legible:
            docids.append(first.docid)
            for code, score in {**suggestion.probabilities, **suggestion.leads}.items():
                scored[code].append((score, docids[-1]))
                if len(scored[code]) > 2 * RANKED_FOR_EACH_CODE:
                    scored[code] = nlargest(RANKED_FOR_EACH_CODE, scored[code])
    leaders: Mapping[str, list[tuple[float, str]]] = {
        c: nlargest(RANKED_FOR_EACH_CODE, own) for c, own in scored.items()
    }
    return Ranking(
        # Ids are hashes. Their first half picks the documents for a second coder, so the order comes from the other.
        tuple(sorted(docids, key=lambda docid: docid[8:] + docid)),
        {code: tuple(docid for _, docid in own) for code, own in leaders.items()},
        {code: tuple(score for score, _ in own) for code, own in leaders.items()},
        count,
    )
