"""The program that a job runs. It writes each step's state to its standard output, a line at a time."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from unbinder.errors import UnbinderError
from unbinder.execution.worker import leave_with_parent
from unbinder.payload import to_json
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder.writing import needing_room
from unbinder_serving import api
from unbinder_serving.review.jobs import Step, Task

SECONDS_BETWEEN_REPORTS = 0.2


class Reporter(Progress):
    def __init__(self, task: Task, out: BinaryIO) -> None:
        self.step, self.out = Step(task), out
        self.tell(state="running")

    def tell(self, **changes: Any) -> None:
        self.step, self.told = replace(self.step, **changes), time.monotonic()
        self.out.write(to_json(self.step) + b"\n")
        self.out.flush()

    def start(self, activity: str, total: int) -> None:
        self.tell(activity=activity, done=0, total=total)

    def advance(self, steps: int = 1) -> None:
        self.step = replace(self.step, done=self.step.done + steps)
        if time.monotonic() - self.told > SECONDS_BETWEEN_REPORTS:
            self.tell()

    def note(self, message: str) -> None:
        self.tell(notes=(*self.step.notes, message))


TASKS: dict[Task, Callable[..., object]] = {
    "discover": api.discover,
    "pages": api.train_pages,
    "regions": api.train_regions,
    "codes": api.train_codes,
    "apply": api.apply,
}


def main(root: str, *tasks: str) -> None:
    threading.Thread(target=leave_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)  # libraries print, too
        for task in cast(tuple[Task, ...], tasks):
            reporter = Reporter(task, out)
            try:
                with needing_room(Path(root)), Workspace(root) as ws:
                    TASKS[task](ws, progress=reporter)
            except UnbinderError as error:
                reporter.tell(state="failed", notes=(*reporter.step.notes, str(error)))
            else:
                reporter.tell(state="done")


if __name__ == "__main__":
    main(*sys.argv[1:])
