"""A process that serves a private socket for as long as its parent lives, and is started again if it dies."""

import os
import pkgutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from unbinder.execution.worker import leave_with_parent
from unbinder.writing import scratch_folder

RESTART_SECONDS = 1


@contextmanager
def private_socket() -> Iterator[socket.socket]:
    """A listening socket that no other user can reach."""
    with (
        scratch_folder(Path(tempfile.gettempdir()), "unbinder-socket-") as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        listener.bind(str(folder / "socket"))
        listener.listen(socket.SOMAXCONN)
        yield listener


class SupervisedProcess:
    """Runs a module-level function on `listener`. Callers queue there while the process starts or restarts."""

    def __init__(
        self, serve: Callable[[socket.socket], None], listener: socket.socket, environment: Mapping[str, str]
    ) -> None:
        self._descriptor, self._environment = listener.fileno(), os.environ | environment
        self._serve = f"{serve.__module__}:{serve.__name__}"
        self._closed, self._changing = threading.Event(), threading.Lock()
        self.process = self._start()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def close(self) -> None:
        with self._changing:
            self._closed.set()
            self.process.kill()
        self.process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._serve, str(self._descriptor)],
            pass_fds=[self._descriptor],
            stdin=subprocess.PIPE,
            stdout=2,
            env=self._environment,
            start_new_session=True,  # Ctrl+C is for the parent, which may have requests to finish
        )

    def _keep_alive(self) -> None:
        while True:
            self.process.wait()
            self._closed.wait(RESTART_SECONDS)
            with self._changing:
                if self._closed.is_set():
                    return
                self.process = self._start()


if __name__ == "__main__":
    threading.Thread(target=leave_with_parent, daemon=True).start()
    pkgutil.resolve_name(sys.argv[1])(socket.socket(fileno=int(sys.argv[2])))
