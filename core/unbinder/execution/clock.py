"""A job's time limit, which stands still while the job waits its turn at a network in another process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from threading import Lock
from typing import Any

_sending = Lock()
parents: list[Connection] = []
"""In a worker, its connection to the pool."""


@contextmanager
def clock_stopped() -> Iterator[None]:
    """Stop the job's clock for the block, since a busy GPU is no fault of the page. The wait needs its own limit."""
    _tell(1)
    try:
        yield
    finally:
        _tell(-1)


def _tell(waits: int) -> None:
    with _sending:
        for parent in parents:
            parent.send(waits)


def receive_within(connection: Connection, seconds: float) -> Any:
    """A worker's next answer. Raises TimeoutError once it has worked for that long."""
    waits = 0
    while True:
        began = time.monotonic()
        if not connection.poll(None if waits else max(0, seconds)):
            raise TimeoutError
        seconds -= 0 if waits else time.monotonic() - began
        if not isinstance(message := connection.recv(), int):
            return message
        waits += message
