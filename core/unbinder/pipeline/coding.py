"""Coding each document's narrative with the newest model, and ranking the documents for coders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from heapq import nlargest
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from unbinder.execution.backend import Backend
from unbinder.execution.scheduling import Steps
from unbinder.extract.narratives import Narrative, has_legible_text
from unbinder.payload import key_of
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.records.codes import Ranking, Suggestion
from unbinder.records.documents import IndexedFile, PageId
from unbinder.workspace import Workspace

if TYPE_CHECKING:
    from unbinder.predict.codes.model import CodeModel

CODED_TOGETHER = 32
RANKED_FOR_EACH_CODE = 2000


class Coded(NamedTuple):
    suggestions: list[Suggestion]
    new_vectors: Mapping[str, bytes]


def suggest_codes(
    ws: Workspace, bundle: Path, texts: Iterable[str], backend: Backend, cores: int
) -> Iterator[Suggestion]:
    """A suggestion for each text, made in this process."""
    from unbinder.predict.codes.embeddings import ENCODER, embedder

    return _code_model(bundle, bundle.stat().st_mtime_ns).suggest(
        texts, embedder(ws.vectors, bundle / ENCODER, backend, cores)
    )


def code_files(work: Work, chains: Sequence[Sequence[IndexedFile]]) -> Steps:
    """Suggest codes for the documents of these files whose narratives have changed."""
    ws = work.ws
    firsts = (document.pages[0] for (file,) in chains for document in ws.pages.documents(file.fileid))
    due = {first: key for first in firsts if ws.results.key(work.stage, first) != (key := work.of_page(first))}
    work.progress.start("Coding narratives", len(due))
    return run_tasks(work, _tasks(work, due), networks=True)


def _tasks(work: Work, due: Mapping[PageId, str]) -> Iterator[Task[Coded]]:
    bundle, remaining = work.ws.models.latest("codes"), iter(due)
    while firsts := list(islice(remaining, CODED_TOGETHER)):
        texts = [(work.get(Narrative, first) or Narrative()).text for first in firsts]
        store = partial(_store, work, {first: due[first] for first in firsts})
        if bundle:
            yield Task(firsts, partial(_code, bundle, texts, _remembered(work.ws, bundle, texts)), store)
        else:
            store(Coded([Suggestion(legible=has_legible_text(text)) for text in texts], {}))


def _remembered(ws: Workspace, bundle: Path, texts: Sequence[str]) -> dict[str, bytes]:
    from unbinder.predict.codes.embeddings import ENCODER, vector_keys

    keys = vector_keys(bundle / ENCODER, texts).values() if (bundle / ENCODER).exists() else ()
    return {key: vector for key in keys if (vector := ws.vectors.get(key))}


def _code(bundle: Path, texts: Sequence[str], remembered: Mapping[str, bytes], inputs: TaskInputs) -> Coded:
    from unbinder.predict.codes.embeddings import ENCODER, embedder

    model, vectors = _code_model(bundle, bundle.stat().st_mtime_ns), dict(remembered)
    suggestions = list(model.suggest(texts, embedder(vectors, bundle / ENCODER, inputs.backend, cores=1)))
    return Coded(suggestions, {key: vectors[key] for key in vectors.keys() - remembered})


@lru_cache(maxsize=1)
def _code_model(bundle: Path, published: int) -> "CodeModel":
    from unbinder.predict.codes.model import CodeModel

    return CodeModel.load(bundle)


def _store(work: Work, keys: Mapping[PageId, str], coded: Coded) -> None:
    with work.ws.transaction():
        work.ws.vectors.update(coded.new_vectors)
        for (first, key), suggestion in zip(keys.items(), coded.suggestions, strict=True):
            work.ws.results.put(work.stage, first, key, suggestion)
    work.progress.advance(len(keys))


def rank_documents(work: Work) -> None:
    """Bring up to date the lists of the documents likeliest to have each code."""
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
