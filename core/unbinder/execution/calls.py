"""Calls to a network that lives in another process, and answering many of them as one batch."""

import faulthandler
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbinder.config.run import Device
from unbinder.errors import UnbinderError
from unbinder.execution.backend import Backend, Inputs, Network, Outputs, rows_of

NETWORKS_HELD = 12
BATCH_SECONDS = 150
"""A batch that takes longer has hung, which only a new process cures. Loading its networks counts."""
MASK = "mask"
"""A network with this input takes sequences along its second axis, and ignores places where the mask is 0."""


@dataclass(frozen=True, slots=True)
class NetworkId:
    backend: Backend
    folder: Path
    name: str
    threads: int | None = None
    made: int = 0
    """Tells a folder from an earlier one at the same path."""


@dataclass(frozen=True, slots=True)
class Call:
    network: NetworkId
    inputs: Inputs


Answer = Outputs | UnbinderError
Route = Callable[[Call], Answer]
"""A way to the process that holds the networks."""


def ask(route: Route, network: NetworkId, inputs: Inputs) -> Outputs:
    """Call a network along the route. An error that comes back is raised."""
    answer = route(Call(network, inputs))
    if isinstance(answer, UnbinderError):
        raise answer
    return answer


@dataclass(frozen=True, slots=True)
class RemoteBackend:
    """A back end whose networks are loaded and run at the end of a route."""

    backend: Backend
    route: Route

    @property
    def device(self) -> Device:
        return self.backend.device

    def load(self, folder: Path, name: str, threads: int | None = None) -> Network:
        network = NetworkId(self.backend, folder.resolve(), name, threads, folder.stat().st_mtime_ns)
        return lambda inputs: ask(self.route, network, inputs)


_loading = Lock()


@lru_cache(maxsize=NETWORKS_HELD)
def _load(network: NetworkId) -> Network:
    return network.backend.load(network.folder, network.name, network.threads)


def run_here(call: Call) -> Outputs:
    """The route that ends in this process, which loads each network once."""
    with _loading:
        network = _load(call.network)
    return network(call.inputs)


ocr_route: ContextVar[Route] = ContextVar("ocr_route", default=run_here)
"""Where the page that this worker is reading has its OCR networks run."""


def along_workers_route(call: Call) -> Answer:
    """Send the call wherever the job that this worker is doing has its OCR run."""
    return ocr_route.get()(call)


def answer_alone(call: Call) -> Answer:
    """Run one call here. An error is returned, not raised."""
    try:
        return run_here(call)
    except UnbinderError as error:
        return error
    except Exception as error:  # a library's own exception may not survive the way back
        network = call.network
        return UnbinderError(f"the network {network.name} in {network.folder} failed: {error}")


def answer_together(calls: Sequence[Call]) -> list[Answer]:
    """Run the calls that fit together as one batch. If it fails, each runs alone, so that only the faulty one fails."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for at, call in enumerate(calls):
        fixed = 2 if MASK in call.inputs else 1
        groups[call.network, *((name, a.dtype, a.shape[fixed:]) for name, a in call.inputs.items())].append(at)
    answers: dict[int, Answer] = {}
    for places in groups.values():
        group = [calls[at] for at in places]
        joint = answer_alone(_joined(group)) if len(group) > 1 else None
        answers.update(
            zip(places, _parted(joint, group) if isinstance(joint, list) else map(answer_alone, group), strict=True)
        )
    return [answers[at] for at in range(len(calls))]


def answer_in_time(calls: Sequence[Call]) -> list[Answer]:
    """Answer a batch without raising, or end this process if it hangs."""
    # This watchdog needs no Python to run. Whoever started the process starts another, and callers try again.
    faulthandler.dump_traceback_later(BATCH_SECONDS, exit=True, file=2)
    try:
        return answer_together(calls)
    except Exception:  # no room to join them
        return [answer_alone(call) for call in calls]
    finally:
        faulthandler.cancel_dump_traceback_later()


def _joined(calls: Sequence[Call]) -> Call:
    length = max(_length(call) or 0 for call in calls)

    def padded(array: NDArray[Any]) -> NDArray[Any]:
        return np.pad(array, [(0, 0), (0, length - array.shape[1]), *[(0, 0)] * (array.ndim - 2)]) if length else array

    inputs = {name: np.concatenate([padded(call.inputs[name]) for call in calls]) for name in calls[0].inputs}
    return Call(calls[0].network, inputs)


def _parted(outputs: Outputs, calls: Sequence[Call]) -> list[Answer]:
    edges = np.cumsum([rows_of(call.inputs) for call in calls])[:-1]
    parts = zip(*(np.split(output, edges) for output in outputs), strict=True)
    return [
        [output[:, : _length(call)] if output.ndim > 2 else output for output in part]
        for call, part in zip(calls, parts, strict=True)
    ]


def _length(call: Call) -> int | None:
    return call.inputs[MASK].shape[1] if MASK in call.inputs else None


class Batcher:
    """A route for many threads. Whatever arrives while one batch runs makes up the next, so no call waits idle."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Call, Future[Answer]]] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    def __call__(self, call: Call) -> Answer:
        future: Future[Answer] = Future()
        self._waiting.put((call, future))
        return future.result()

    def _work(self) -> None:
        while True:
            batch = [self._waiting.get()]
            batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
            calls, futures = zip(*batch, strict=True)
            for future, answer in zip(futures, answer_in_time(calls), strict=True):
                future.set_result(answer)
