"""Keeping one executor busy with the jobs of several lines of work, some of which wait for others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from unbinder.execution.workers import Executor


@dataclass(frozen=True, slots=True, eq=False)
class Request:
    """A module-level function, and the job for a worker to call it on."""

    function: Callable[[Any], Any]
    job: Any


@dataclass(frozen=True, slots=True)
class Submission:
    request: Request
    done: Callable[[Any], None]
    """Called in this process, with the result or a `WorkerFailure`."""


Steps = Iterator[Submission | None]
"""A line of work. It yields each job when that is ready, and None while it waits for results or for another line."""


def run_steps(executor: Executor, steps: Steps) -> None:
    """Run the jobs of a line of work until it ends."""
    ready = _ReadyRequests(steps)
    while not ready.ended:
        for request, result in executor.map(_answer, ready):
            ready.callbacks.pop(request)(result)


def side_by_side(*lines: Steps) -> Steps:
    """Several lines of work as one. The next job comes from the first of them that has one ready."""
    running = list(lines)
    while running:
        yield _next_submission(running)


def _next_submission(running: list[Steps]) -> Submission | None:
    """Removes the lines that have ended."""
    for steps in list(running):
        try:
            if submission := next(steps):
                return submission
        except StopIteration:
            running.remove(steps)
    return None


def _answer(request: Request) -> Any:
    return request.function(request.job)


class _ReadyRequests:
    """Runs dry whenever the work waits, and has more to give once results have come in."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.ended = False
        self.callbacks: dict[Request, Callable[[Any], None]] = {}

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Request:
        try:
            submission = next(self.steps)
        except StopIteration:
            self.ended = True
            raise
        if submission is None:
            raise StopIteration
        self.callbacks[submission.request] = submission.done
        return submission.request
