"""Progress bars, notes and tables on the terminal. Users' text is never read as markup or control codes."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Self

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from unbinder.progress import Progress
from unbinder.workspace import Workspace

LOG_EVERY_SECONDS = 30
PIPED_WIDTH = 200
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _console(stderr: bool) -> Console:
    console = Console(stderr=stderr, highlight=False)
    return console if console.is_terminal else Console(stderr=stderr, highlight=False, width=PIPED_WIDTH)


def _plain(value: object) -> Text:
    """The value as text that holds no markup or control code."""
    return Text(_CONTROL.sub("\ufffd", f"{value:,}" if type(value) is int else str(value)))


def say(message: str, stderr: bool = False) -> None:
    """Print a line."""
    _console(stderr).print(_plain(message), soft_wrap=True)


def _cell(value: object) -> Text:
    if isinstance(value, float):
        return _plain(f"{value:.3f}")
    return _plain("" if value is None else value)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table. Floats are shown to three places, and numbers to the right."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, name in enumerate(columns):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        table.add_column(_plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    if title:
        say(title)
    _console(stderr=False).print(table)


class TerminalProgress(Progress):
    """A bar with the time remaining; in a log file, a line every half minute."""

    def __init__(self) -> None:
        console = _console(stderr=True)
        self.bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            speed_estimate_period=600,
            refresh_per_second=4,
        )
        self.task = self.bar.add_task("Starting", total=None)
        self.logged = time.monotonic()
        self.noted: set[str] = set()

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if not self.bar.disable:
            self.bar.stop()
        if raised is KeyboardInterrupt:
            say("Stopped. Finished work is kept; run the command again to do the rest.", stderr=True)

    def start(self, activity: str, total: int) -> None:
        self.bar.reset(self.task, total=total, description=activity)

    def advance(self, steps: int = 1) -> None:
        self.bar.advance(self.task, steps)
        if self.bar.disable and time.monotonic() - self.logged > LOG_EVERY_SECONDS:
            self.logged = time.monotonic()
            task = self.bar.tasks[0]
            left = f", {timedelta(seconds=task.time_remaining)} left" if task.time_remaining else ""
            say(f"{task.description}: {task.completed:,.0f} of {task.total:,.0f}{left}", stderr=True)

    def note(self, message: str) -> None:
        """Print a message once, though a command may go through the same stage several times."""
        if message not in self.noted:
            self.noted.add(message)
            self.bar.console.print(_plain(message), soft_wrap=True)


@contextmanager
def working_in(folder: Path) -> Iterator[tuple[Workspace, Progress]]:
    """Open a workspace, with a progress bar for the work done in it."""
    with Workspace(folder) as ws, TerminalProgress() as shown:
        yield ws, shown
