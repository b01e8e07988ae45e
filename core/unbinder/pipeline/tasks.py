"""Computing from stored results in the workers: a stage's tasks are packed into jobs, and stored in order."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Generic, TypeVar

from unbinder.execution.backend import OnnxBackend
from unbinder.execution.scheduling import Request, Steps, Submission
from unbinder.execution.workers import WorkerFailure
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.work import Work
from unbinder.records.documents import PageId

R = TypeVar("R")

PAGES_IN_A_JOB = 32
MOST_PAGES_SENT = 2000
"""A longer task is done here, where its pages can be fetched a few at a time."""
JOBS_DONE_HERE = 4
"""So few are over before a worker could start."""
MOST_JOBS_OUT = 256
"""A cluster draws thousands of jobs ahead if it is let, and these carry their pages."""

NOT_COMPUTED = WorkerFailure("no worker has computed it")


@dataclass(frozen=True, slots=True)
class Task(Generic[R]):
    pages: Sequence[PageId]
    """Those whose results `compute` may ask for."""
    compute: Callable[[TaskInputs], R]
    """A module-level function or a partial of one, so that it can be sent. It may be a generator."""
    store: Callable[[R], object]
    guarded: bool = False
    """Whether a fault is recorded against the first page, and the stage goes on. Otherwise it is raised."""


@dataclass(frozen=True, slots=True)
class TaskJob:
    computations: Sequence[Callable[[TaskInputs], Any]]
    inputs: TaskInputs
    threads: int = 1


@dataclass
class _Batch:
    """The tasks of one job."""

    tasks: list[Task[Any]] = field(default_factory=list)
    pages: int = 0
    results: Sequence[Any] | None = None

    def receive(self, results: Sequence[Any] | WorkerFailure) -> None:
        self.results = [results] * len(self.tasks) if isinstance(results, WorkerFailure) else results


def run_tasks(
    work: Work,
    tasks: Iterable[Task[Any]],
    *,
    networks: bool = False,
    pages_in_a_job: int | None = None,
    threads: int = 1,
) -> Steps:
    """Compute the tasks and store them in order. Whatever a worker fails to compute is computed here.

    `networks` says that they need a back end, and `threads` how many of a job's tasks are computed side by side.
    """
    runtime, size = work.runtime, pages_in_a_job or PAGES_IN_A_JOB
    pages, tasks = _counted(iter(tasks), size * max(runtime.cores, JOBS_DONE_HERE))
    worth_sending = work.workers_ready or (runtime.cores > 1 and pages > size * JOBS_DONE_HERE)
    in_workers = worth_sending and bool(runtime.worker_backend or not networks)
    here = TaskInputs(work.payload, runtime.backend)
    out: deque[_Batch] = deque()
    for batch in _batches(tasks, min(size, math.ceil(pages / runtime.cores)), threads):
        out.append(batch)
        if in_workers and batch.pages <= MOST_PAGES_SENT:
            yield Submission(Request(compute_tasks, _job(batch, _packed(work, batch), threads)), batch.receive)
        else:
            batch.receive(compute_tasks(_job(batch, here, threads)) if threads > 1 else NOT_COMPUTED)
        yield from _store_in_order(work, out, here, leaving=MOST_JOBS_OUT)
    yield from _store_in_order(work, out, here, leaving=0)


def compute_tasks(job: TaskJob) -> list[Any]:
    """Each task's result, or `NOT_COMPUTED` for one that raises, which the main process will meet for itself."""

    def attempt(compute: Callable[[TaskInputs], Any]) -> Any:
        try:
            result = compute(job.inputs)
            return list(result) if isinstance(result, Iterator) else result
        except Exception:
            return NOT_COMPUTED

    if job.threads == 1:
        return list(map(attempt, job.computations))
    with ThreadPoolExecutor(job.threads) as threads:
        return list(threads.map(attempt, job.computations))


def _counted(tasks: Iterator[Task[Any]], most: int) -> tuple[int, Iterator[Task[Any]]]:
    """How many pages the tasks have, counted until that is past `most`, and the same tasks."""
    seen, pages = [], 0
    for task in tasks:
        seen.append(task)
        pages += len(task.pages)
        if pages > most:
            break
    return pages, chain(seen, tasks)


def _batches(tasks: Iterable[Task[Any]], pages: int, least_tasks: int) -> Iterator[_Batch]:
    batch = _Batch()
    for task in tasks:
        if batch.tasks and batch.pages + len(task.pages) > MOST_PAGES_SENT:
            yield batch
            batch = _Batch()
        batch.tasks.append(task)
        batch.pages += len(task.pages)
        if batch.pages >= pages and len(batch.tasks) >= least_tasks:
            yield batch
            batch = _Batch()
    if batch.tasks:
        yield batch


def _job(batch: _Batch, inputs: TaskInputs, threads: int) -> TaskJob:
    return TaskJob([task.compute for task in batch.tasks], inputs, threads)


def _packed(work: Work, batch: _Batch) -> TaskInputs:
    """Inputs that carry the results of the stage's needs, since a worker cannot reach the workspace."""
    wanted = {(need.result, page) for task in batch.tasks for page in task.pages for need in work.needs}
    payloads = {each: payload for each in wanted if (payload := work.payload(each))}
    return TaskInputs(payloads.get, work.runtime.worker_backend or OnnxBackend())


def _store_in_order(work: Work, out: deque[_Batch], here: TaskInputs, leaving: int) -> Steps:
    """Store the batches that have come back, and wait until no more than `leaving` are out."""
    while True:
        while out and (results := out[0].results) is not None:
            for task, result in zip(out.popleft().tasks, results, strict=True):
                with work.guard(task.pages[0]) if task.guarded else nullcontext():
                    task.store(task.compute(here) if isinstance(result, WorkerFailure) else result)
        if len(out) <= leaving:
            return
        yield None
