"""One process for each GPU, which holds the networks and runs the calls of every worker in batches."""

import random
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Client, Connection
from threading import Thread

from unbinder.errors import UnbinderError
from unbinder.execution.calls import Answer, Batcher, Call, Route, ocr_route
from unbinder.execution.clock import clock_stopped
from unbinder.execution.cuda import VISIBLE
from unbinder.execution.supervised import SupervisedProcess, private_socket
from unbinder.execution.workers import Executor, Job, Result, WorkerFailure

ATTEMPTS = 3
ANSWER_SECONDS = 600


@dataclass(frozen=True, slots=True)
class SocketRoute:
    """A route to one of the processes that listen at these paths. A call is made again if its process dies."""

    paths: tuple[str, ...]

    def __call__(self, call: Call) -> Answer:
        for _ in range(ATTEMPTS):
            with clock_stopped(), suppress(EOFError, OSError), Client(random.choice(self.paths)) as connection:
                connection.send(call)
                if not connection.poll(ANSWER_SECONDS):
                    break
                return connection.recv()
        return UnbinderError("the GPU's process keeps dying or does not answer; try `unbinder doctor` or --device cpu")


@contextmanager
def model_processes(gpus: Sequence[str]) -> Iterator[SocketRoute]:
    """Start a process for each GPU, and give the route to them."""
    with ExitStack() as stack:
        listeners = [stack.enter_context(private_socket()) for _ in gpus]
        for gpu, listener in zip(gpus, listeners, strict=True):
            stack.enter_context(closing(SupervisedProcess(host_networks, listener, {VISIBLE: gpu})))
        yield SocketRoute(tuple(listener.getsockname() for listener in listeners))


def host_networks(listener: socket.socket) -> None:
    relay(listener, Batcher())


def relay(listener: socket.socket, route: Route) -> None:
    """Pass the call on each connection along `route`, and its answer back, until the listener is shut down."""

    def attend(connection: Connection) -> None:
        with connection, suppress(EOFError, OSError):
            connection.send(route(connection.recv()))

    with suppress(OSError):
        while True:
            Thread(target=attend, args=[Connection(listener.accept()[0].detach())], daemon=True).start()


def with_ocr_route(route: Route, function: Callable[[Job], Result], job: Job) -> Result:
    """Call the function on the job, with its OCR networks run at the end of the route."""
    token = ocr_route.set(route)
    try:
        return function(job)
    finally:
        ocr_route.reset(token)


@dataclass(frozen=True, slots=True)
class RemoteOcr:
    """An executor whose workers prepare pages, and have their OCR networks run at the end of a route."""

    executor: Executor
    route: Route

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], ordered: bool = False
    ) -> Iterator[tuple[Job, Result | WorkerFailure]]:
        return self.executor.map(partial(with_ocr_route, self.route, function), jobs, ordered)
