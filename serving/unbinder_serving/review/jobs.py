"""Long work, one job at a time, in a process of its own: the server neither imports torch nor waits for it."""

import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from unbinder.errors import UnbinderError
from unbinder.payload import from_json

Task = Literal["discover", "pages", "regions", "codes", "apply"]


@dataclass(frozen=True, slots=True)
class Step:
    task: Task
    state: Literal["waiting", "running", "done", "failed", "stopped"] = "waiting"
    activity: str = ""
    done: int = 0
    total: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Job:
    who: str = ""
    running: bool = False
    steps: tuple[Step, ...] = ()


class Jobs:
    def __init__(self) -> None:
        self.latest = Job()
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def start(self, root: Path, tasks: Sequence[Task], who: str) -> Job:
        with self._starting:
            if self.latest.running:
                raise UnbinderError(f"work that {self.latest.who} started is still going on; wait for it, or stop it")
            command = [sys.executable, "-P", "-m", "unbinder_serving.review.tasks", str(root), *tasks]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.latest = Job(who, True, (Step(tasks[0], "running"), *map(Step, tasks[1:])))
            threading.Thread(target=self._follow, args=(self._process,), daemon=True).start()
            return self.latest

    def stop(self) -> None:
        if self._process:
            self._process.terminate()

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        with process:
            for line in process.stdout or ():
                if line.endswith(b"\n"):  # a process that is killed can leave half a line
                    told = from_json(Step, line)
                    steps = tuple(told if step.task == told.task else step for step in self.latest.steps)
                    self.latest = replace(self.latest, steps=steps)
            status = process.wait()
        self.latest = Job(self.latest.who, False, tuple(_ended(step, status) for step in self.latest.steps))


def _ended(step: Step, status: int) -> Step:
    if step.state in ("done", "failed"):
        return step
    if status in (-signal.SIGTERM, 128 + signal.SIGTERM):
        return replace(step, state="stopped")
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return replace(step, state="failed", notes=(f"The work ended early ({cause}); the server's log may say why.",))
