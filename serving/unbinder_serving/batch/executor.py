"""Ray Data as the place where pages are read."""

import math
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from threading import Thread
from typing import Any

import ray.data

from unbinder.errors import UnbinderError
from unbinder.execution.calls import Route
from unbinder.execution.model_processes import SocketRoute, relay, with_ocr_route
from unbinder.execution.supervised import private_socket
from unbinder.execution.workers import Job, Result, WorkerFailure, Workers

PAGES_PER_RANGE = 8
"""Few enough that a killed worker wastes little, and that the last ranges of a round end together."""
RANGES_PER_CORE = 32
"""Ray Data takes its input all at once, so jobs are drawn in rounds of this size and memory stays flat."""


@dataclass(frozen=True, slots=True)
class RayExecutor:
    cores: int
    seconds: float
    ocr: Route | None = None
    """Where OCR's networks run, if not in the workers."""

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], ordered: bool = False
    ) -> Iterator[tuple[Job, Result | WorkerFailure]]:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.execution_options.preserve_order = ordered
        jobs = iter(jobs)
        while drawn := list(islice(jobs, self.cores * RANGES_PER_CORE * PAGES_PER_RANGE)):
            ranges = min(len(drawn), max(4 * self.cores, math.ceil(len(drawn) / PAGES_PER_RANGE)))
            rows = [{"at": at, "job": pickle.dumps(job)} for at, job in enumerate(drawn)]
            dataset = ray.data.from_items(rows, override_num_blocks=ranges).map_batches(
                _run_range, batch_size=None, fn_args=(self, function), num_cpus=1
            )
            for row in dataset.iter_rows():
                result, error = pickle.loads(row["outcome"])
                if error:
                    raise error
                yield drawn[row["at"]], result


def _run_range(rows: dict[str, Any], executor: RayExecutor, function: Callable[[Any], Any]) -> dict[str, Any]:
    """Ray runs this again if its worker is killed. A page that crashes or hangs takes down only a child process."""
    outcomes = []
    with _reaching(executor.ocr, function) as function:
        for job in rows["job"]:
            try:
                outcome: tuple[Any, Exception | None] = (
                    _child(executor.seconds).call(function, pickle.loads(job)),
                    None,
                )
            except (UnbinderError, RuntimeError) as error:
                outcome = (None, error)
            outcomes.append(pickle.dumps(outcome))
    return {"at": rows["at"], "outcome": outcomes}


@cache
def _child(seconds: float) -> Workers:
    return Workers(1, seconds)


@contextmanager
def _reaching(ocr: Route | None, function: Callable[[Job], Result]) -> Iterator[Callable[[Job], Result]]:
    """The child is no member of the cluster, so its calls to the actors pass through this worker."""
    if not ocr:
        yield function
        return
    with private_socket() as listener:
        Thread(target=relay, args=(listener, ocr), daemon=True).start()
        yield partial(with_ocr_route, SocketRoute((listener.getsockname(),)), function)
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
