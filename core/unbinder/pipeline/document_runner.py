"""Running a stage over the documents that have changed, in the workers when there are many."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from typing import Any

from unbinder.execution.workers import WorkerFailure
from unbinder.payload import encode
from unbinder.pipeline.inputs import DocumentInputs, caught
from unbinder.pipeline.stage import Scope
from unbinder.pipeline.work import Keys, Work, record_failures
from unbinder.records.documents import Document, Failure
from unbinder.workspace.results import COLLECTION

PAGES_IN_A_JOB = 32
MOST_PAGES_SENT = 2000
"""A longer document is worked on here, where its pages can be fetched a few at a time."""
JOBS_DONE_HERE = 4
"""So few are over before a worker could start."""
JOBS_IN_A_ROUND = 256
"""A cluster draws thousands of jobs ahead if it is let, and these carry their pages."""
DOCUMENTS_AT_ONCE = {"cpu": 1, "cuda": 32}
"""The GPU's process joins the calls of documents that are worked on side by side into batches."""

Outcome = tuple[list[bytes], list[Failure]]


@dataclass(frozen=True, slots=True)
class DocumentJob:
    compute: Callable[[DocumentInputs], Any]
    documents: Sequence[DocumentInputs]
    threads: int = 1


def document_inputs(keys: Keys, documents: Iterable[Document]) -> Iterator[DocumentInputs]:
    ws, stage = keys.ws, keys.stage
    needs, model = {need.result: need for need in keys.needs}, ws.models.latest(stage.model) if stage.model else None
    fitted = (need for need in keys.needs if need.scope is Scope.COLLECTION)
    shared = {need.result: payload for need in fitted if (payload := ws.results.payload(need, COLLECTION))}

    def payload_of(wanted: tuple[type, Any]) -> bytes | None:
        return ws.results.payload(needs[wanted[0]], wanted[1]) if wanted[0] in needs else None

    for document in documents:
        labels = [label for page in document.pages for label in keys.labels(page)]
        inputs = DocumentInputs(stage.name, document, ws.settings, payload_of, shared, labels, model, keys.depends_on)
        yield replace(inputs, upstream_failures=[each for page in document.pages for each in keys.failures(page)])


def update_documents(work: Work, fileids: Iterable[str]) -> None:
    to_compute, to_store = tee(_jobs(work, _changed(work, fileids)))
    for outcomes, job in zip(_outcomes(work, to_compute), to_store, strict=True):
        with work.ws.transaction():
            for inputs, outcome in zip(job.documents, outcomes, strict=True):
                _store(work, inputs.document, *outcome)


def run_job(job: DocumentJob) -> list[Outcome]:
    def run(inputs: DocumentInputs) -> Outcome:
        payloads, inputs = [], replace(inputs, failures=[])
        with caught(inputs.stage, inputs.document.pages[0], inputs.failures):
            result = job.compute(inputs)
            payloads = list(map(encode, result if isinstance(result, list) else [result]))
        return payloads, inputs.failures

    if job.threads == 1:
        return list(map(run, job.documents))
    with ThreadPoolExecutor(job.threads) as threads:
        return list(threads.map(run, job.documents))


def _changed(work: Work, fileids: Iterable[str]) -> Iterator[Document]:
    for document in (document for fileid in fileids for document in work.ws.pages.documents(fileid)):
        if work.is_current(document):
            work.progress.advance(len(document.pages))
        else:
            yield document


def _jobs(work: Work, documents: Iterator[Document]) -> Iterator[DocumentJob]:
    backend = work.runtime.backend if work.stage.model else None
    threads = DOCUMENTS_AT_ONCE[backend.device] if backend else 1
    batch, pages = [], 0
    for inputs in document_inputs(work, documents):
        batch.append(replace(inputs, backend=backend))
        pages += len(inputs.document.pages)
        if pages >= PAGES_IN_A_JOB and len(batch) >= threads:
            yield DocumentJob(work.stage.compute, batch, threads)
            batch, pages = [], 0
    if batch:
        yield DocumentJob(work.stage.compute, batch, threads)


def _outcomes(work: Work, jobs: Iterator[DocumentJob]) -> Iterator[list[Outcome]]:
    """In the order of the jobs."""
    in_workers = work.runtime.cores > 1 and (work.runtime.worker_backend or not work.stage.model)
    yield from map(run_job, islice(jobs, JOBS_DONE_HERE if in_workers else None))
    for first in jobs:
        here, away = tee(chain([first], islice(jobs, JOBS_IN_A_ROUND)))
        results = work.runtime.engine.map(run_job, (_packed(work, job) for job in away), ordered=True)
        for (_, found), job in zip(results, here, strict=True):
            yield run_job(job) if isinstance(found, WorkerFailure) or not found else found


def _packed(work: Work, job: DocumentJob) -> DocumentJob:
    """The job with the results that it needs inside it, or with no documents if those are too many."""
    pages = [page for inputs in job.documents for page in inputs.document.pages]
    if len(pages) > MOST_PAGES_SENT:
        return replace(job, documents=())
    payloads = {(need.result, page): work.ws.results.payload(need, page) for need in work.needs for page in pages}
    backend = work.runtime.worker_backend if work.stage.model else None
    return DocumentJob(job.compute, [replace(each, payload=payloads.get, backend=backend) for each in job.documents])


def _store(work: Work, document: Document, payloads: Sequence[bytes], failures: Sequence[Failure]) -> None:
    stage, key = work.stage, work.of_document(document)
    # What is stored under a page that no longer starts a document would never be renewed.
    work.ws.results.delete(stage, document.pages)
    for page, payload in zip(document.pages, payloads or [encode(stage.result())], strict=False):
        work.ws.results.put_payload(stage.name, page, key, payload)
    record_failures(work.ws, stage.name, document.pages, failures)
    work.progress.advance(len(document.pages))
