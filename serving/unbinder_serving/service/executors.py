"""Sharing one runtime among requests and jobs: in turn, and only for as long as someone wants the answer."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

from unbinder.execution.workers import Executor, Job, Result, WorkerFailure, Workers
from unbinder_serving.jobs import Abandoned


class FairWorkers(Workers):
    """Workers that take calls in the order of their arrival.

    Otherwise a thread that frees a worker would take it again, and a long file would starve the rest.
    """

    def __init__(self, count: int | None, seconds: float) -> None:
        super().__init__(count, seconds)
        self._turns = ThreadPoolExecutor(self.count)

    def call(self, function: Callable[[Job], Result], job: Job) -> Result | WorkerFailure:
        return self._turns.submit(super().call, function, job).result()


@dataclass(frozen=True, slots=True)
class CancellableExecutor:
    """An executor whose results are dropped once `stop` is set, such as those of workers killed by a shutdown."""

    executor: Executor
    stop: Event

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], ordered: bool = False
    ) -> Iterator[tuple[Job, Result | WorkerFailure]]:
        for outcome in self.executor.map(function, jobs, ordered):
            if self.stop.is_set():
                raise Abandoned
            yield outcome
