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
"""The pages in one task: few enough that a killed worker wastes little, and that a round's last tasks end together."""
RANGES_PER_CORE = 32
"""The size of a round. Ray Data takes its input all at once, so jobs are drawn in rounds to keep memory flat."""
FEWEST_RANGES_PER_CORE = 4
"""A short round is cut finer, so that every core has work."""


@dataclass(frozen=True, slots=True)
class RayExecutor:
    """Runs jobs as Ray Data tasks, a range of them in each."""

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
            ranges = min(len(drawn), max(FEWEST_RANGES_PER_CORE * self.cores, math.ceil(len(drawn) / PAGES_PER_RANGE)))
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
    """Run a range of jobs in a child process, so that a page that crashes or hangs takes down only the child.

    Ray runs this again if its own worker is killed.
    """
    outcomes = []
    with _with_relay(executor.ocr, function) as function:
        for job in rows["job"]:
            try:
                result = _child(executor.seconds).call(function, pickle.loads(job))
            except (UnbinderError, RuntimeError) as error:
                outcomes.append(pickle.dumps((None, error)))
            else:
                outcomes.append(pickle.dumps((result, None)))
    return {"at": rows["at"], "outcome": outcomes}


@cache
def _child(seconds: float) -> Workers:
    return Workers(1, seconds)


@contextmanager
def _with_relay(ocr: Route | None, function: Callable[[Job], Result]) -> Iterator[Callable[[Job], Result]]:
    """The function, with its OCR calls relayed by this worker, since the child is no member of the cluster."""
    if not ocr:
        yield function
        return
    with private_socket() as listener:
        Thread(target=relay, args=(listener, ocr), daemon=True).start()
        yield partial(with_ocr_route, SocketRoute((listener.getsockname(),)), function)
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
