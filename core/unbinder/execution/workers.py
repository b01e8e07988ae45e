"""Worker processes that can crash or hang on a bad page without taking the run with them."""

import math
import os
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from queue import LifoQueue
from typing import Protocol, Self, TypeVar

from unbinder.errors import UnbinderError
from unbinder.execution.clock import receive_within

Job = TypeVar("Job")
Result = TypeVar("Result")

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
START_SECONDS = 300
CONTROL_GROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


@dataclass(frozen=True, slots=True)
class WorkerFailure:
    """A job whose worker died or ran out of time."""

    reason: str
    timed_out: bool = False


class Executor(Protocol):
    """Somewhere that jobs run."""

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], ordered: bool = False
    ) -> Iterator[tuple[Job, Result | WorkerFailure]]:
        """Each job with its result. Jobs are drawn only as they are needed, and a job's error is raised here.

        While jobs are out, an iterator that has run dry may be asked again.
        """


def usable_cores() -> int:
    """How many cores this process may run on, or fewer where a container's quota allows less."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for names in QUOTA_FILES:
        # With no quota, version 2 of control groups says "max", and version 1 says -1.
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((CONTROL_GROUP / name).read_text() for name in names).split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


class _Worker:
    """One worker process. It is a fresh interpreter, since multiprocessing's spawn would rerun the user's script."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", "unbinder.execution.worker", str(theirs.fileno())]
            self.process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.PIPE, stdout=2, env=os.environ | ONE_THREAD
            )
        self.connection = Connection(ours.detach())

    def call(self, function: Callable[[Job], Result], job: Job, seconds: float) -> Result | WorkerFailure:
        try:
            self.connection.send((function, job))
            # The worker first answers when its imports are done, so that they do not count against the page.
            receive_within(self.connection, START_SECONDS)
            result, error = receive_within(self.connection, seconds)
        except TimeoutError:
            self.stop()
            return WorkerFailure(f"took more than {seconds:g} seconds; raise run.page_seconds", timed_out=True)
        except (EOFError, OSError):
            code = self.stop()
            return WorkerFailure(f"its worker died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'})")
        if error:
            raise error
        return result

    def stop(self) -> int:
        self.process.kill()
        return self.process.wait()


class Workers:
    """A pool that starts processes as they are needed and replaces those it loses. Threads may share it."""

    def __init__(self, count: int | None, seconds: float) -> None:
        self.count = count or usable_cores()
        self.seconds = seconds
        self._idle: LifoQueue[_Worker | None] = LifoQueue()
        self._started: set[_Worker] = set()
        self._closed = False
        for _ in range(self.count):
            self._idle.put(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        for worker in list(self._started):
            worker.stop()

    def call(self, function: Callable[[Job], Result], job: Job) -> Result | WorkerFailure:
        """Run a module-level function on one job, waiting for a free worker."""
        worker = self._idle.get()
        try:
            if self._closed:
                raise UnbinderError("the workers have been stopped")
            if worker is None or worker.process.poll() is not None:
                self._started.discard(worker)
                self._started.add(worker := _Worker())
            return worker.call(function, job, self.seconds)
        finally:
            self._idle.put(worker)

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], ordered: bool = False
    ) -> Iterator[tuple[Job, Result | WorkerFailure]]:
        jobs = iter(jobs)
        threads = ThreadPoolExecutor(self.count)
        running: deque[Future[tuple[Job, Result | WorkerFailure]]] = deque()
        # A job waits ready for each worker, so that none idles while results are stored. Order needs more slack.
        window = self.count * (4 if ordered else 2)
        try:
            while True:
                for job in islice(jobs, window - len(running)):
                    running.append(threads.submit(lambda job: (job, self.call(function, job)), job))
                if not running:
                    return
                done = running[0] if ordered else wait(running, return_when=FIRST_COMPLETED).done.pop()
                running.remove(done)
                yield done.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
