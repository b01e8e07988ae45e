"""Running a stage over the documents that have changed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from unbinder.execution.scheduling import Steps
from unbinder.payload import encode
from unbinder.pipeline.inputs import DocumentInputs, TaskInputs, caught
from unbinder.pipeline.stage import Scope
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Keys, Work, record_failures
from unbinder.records.documents import Document, Failure
from unbinder.workspace.results import COLLECTION

DOCUMENTS_AT_ONCE = {"cpu": 1, "cuda": 32}
"""The GPU's process joins the calls of documents that are worked on side by side into batches."""


class DocumentOutcome(NamedTuple):
    payloads: list[bytes]
    failures: list[Failure]


def document_inputs(keys: Keys, documents: Iterable[Document]) -> Iterator[DocumentInputs]:
    """What the stage is given for each document, with results fetched from the workspace as they are asked for."""
    ws, stage = keys.ws, keys.stage
    model = ws.models.latest(stage.model) if stage.model else None
    fitted = (need for need in keys.needs if need.scope is Scope.COLLECTION)
    shared = {need.result: payload for need in fitted if (payload := ws.results.payload(need, COLLECTION))}
    for document in documents:
        yield DocumentInputs(
            stage.name,
            document,
            ws.settings,
            keys.payload,
            shared=shared,
            labels=[label for page in document.pages for label in keys.labels(page)],
            model=model,
            depends_on=keys.depends_on,
            upstream_failures=[failure for page in document.pages for failure in keys.failures(page)],
        )


def update_documents(work: Work, fileids: Iterable[str]) -> Steps:
    """Compute and store the stage for each document of these files whose inputs have changed."""
    tasks = (_task(work, inputs) for inputs in document_inputs(work, _changed(work, fileids)))
    if not work.stage.model:
        return run_tasks(work, tasks)
    return run_tasks(work, tasks, networks=True, threads=DOCUMENTS_AT_ONCE[work.runtime.backend.device])


def _changed(work: Work, fileids: Iterable[str]) -> Iterator[Document]:
    for document in (document for fileid in fileids for document in work.ws.pages.documents(fileid)):
        if work.is_current(document):
            work.progress.advance(len(document.pages))
        else:
            yield document


def _task(work: Work, inputs: DocumentInputs) -> Task[DocumentOutcome]:
    document, detached = inputs.document, replace(inputs, payload=_not_yet_given)
    # The key is taken now: a label that is given while the task is out must leave its result out of date.
    store = partial(_store, work, document, work.of_document(document))
    return Task(document.pages, partial(_compute, work.stage.compute, detached), store)


def _not_yet_given(_: object) -> None:
    """Stands in for the workspace while a task is on its way."""


def _compute(compute: Callable[[DocumentInputs], Any], detached: DocumentInputs, given: TaskInputs) -> DocumentOutcome:
    inputs = replace(detached, payload=given.payload, backend=given.backend, failures=[])
    payloads = []
    with caught(inputs.stage, inputs.document.pages[0], inputs.failures):
        result = compute(inputs)
        payloads = list(map(encode, result if isinstance(result, list) else [result]))
    return DocumentOutcome(payloads, inputs.failures)


def _store(work: Work, document: Document, key: str, outcome: DocumentOutcome) -> None:
    stage, results = work.stage, work.ws.results
    with work.ws.transaction():
        # What is stored under a page that no longer starts a document would never be renewed.
        results.delete(stage, document.pages)
        for page, payload in zip(document.pages, outcome.payloads or [encode(stage.result())], strict=False):
            results.put_payload(stage.name, page, key, payload)
        record_failures(work.ws, stage.name, document.pages, outcome.failures)
    work.progress.advance(len(document.pages))
