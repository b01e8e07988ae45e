"""The program that each worker process runs."""

import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from unbinder.errors import UnbinderError
from unbinder.execution import clock


def serve(connection: Connection) -> None:
    """Answer each job that arrives with its result or its error."""
    clock.parents.append(connection)
    while True:
        function, job = connection.recv()
        connection.send((None, None))
        try:
            reply: tuple[object, Exception | None] = (function(job), None)
        except UnbinderError as error:
            reply = (None, error)
        except Exception:  # a library's own exception may not survive pickling
            reply = (None, RuntimeError(traceback.format_exc()))
        connection.send(reply)


def leave_with_parent() -> None:
    """End this process when its standard input closes, which happens even if the parent is killed."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
