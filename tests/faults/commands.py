"""Real commands in real processes, which can be killed or paused at a chosen step of their work.

A step is an SQL statement, a change to the file system or a move of the progress bar, so a moment is the same on a
busy machine as on an idle one. The processes are forked from one that has done the imports.
"""

import atexit
import ctypes
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from faults.released import ENCODERS, unpack_release
from server import PATIENCE, wait_for

from unbinder.config.pages import EncoderSettings
from unbinder.predict.pages.encoder import stock_identity
from unbinder_training.demo.pile import generate_pile

FORKS = multiprocessing.get_context("forkserver")
IMPORTS = """httpx psutil torch._dynamo unbinder.export.archive unbinder.pipeline.run unbinder.export.formats
unbinder_serving.cli.terminal unbinder_serving.runtime unbinder_training.demo.pile unbinder_training.pages.trainer"""
FORKS.set_forkserver_preload(IMPORTS.split())
KILLS = int(os.environ.get("UNBINDER_KILLS", 1))
"""The full trial sets 20: `run`, a worker and the server then each die at least that often."""
CAPPED = ("sh", "-c", 'ulimit -d 2000000; ulimit -t 300; exec "$@"', "sh")
"""Runs a program with 2 GB for each process. The time is the processor's, so a busy machine does not use it up."""
CHANGES = {"os.rename", "os.link", "os.mkdir", "os.remove", "shutil.copyfile"}
WRITING = os.O_WRONLY | os.O_RDWR


@dataclass(frozen=True)
class Moment:
    stage: str
    step: int
    fate: str = "kill"
    """`kill` or `pause` the command, or kill a `worker` of it."""


class Steps:
    """Runs inside the command."""

    def __init__(self, moments):
        self.due, self.stage, self.counts, self.workers_killed = list(moments), "Opening", Counter(), 0

    def take(self, *_, between_writes=False):
        self.counts[self.stage] += 1
        for moment in [m for m in self.due if m.stage == self.stage and m.step <= self.counts[self.stage]][:1]:
            if moment.fate == "pause" and not between_writes:
                continue  # a command that is at work holds the right to write for moments only
            if moment.fate != "worker":
                self.due.remove(moment)
                os.kill(os.getpid(), signal.SIGKILL if moment.fate == "kill" else signal.SIGSTOP)
            elif worker := next(filter(lives, psutil.Process().children()), None):
                self.due.remove(moment)
                worker.kill()
                wait_for(lambda: not lives(worker))
                self.workers_killed += 1

    def follow(self):
        from unbinder_serving.cli.terminal import TerminalProgress

        connect = sqlite3.connect

        def traced(*arguments, **options):
            (db := connect(*arguments, **options)).set_trace_callback(self.take)
            return db

        def heard(event, about):
            if event in CHANGES or (event == "open" and about[2] & WRITING):
                if ".draft-" in str(about[0]):
                    self.stage = "Publishing"
                elif event == "os.mkdir" and "exports" in Path(about[0]).parts:
                    self.stage = "Writing"
                self.take()

        sqlite3.connect = traced
        TerminalProgress.start = lambda _, activity, total: setattr(self, "stage", activity)
        TerminalProgress.advance = lambda *_: self.take(between_writes=True)
        sys.addaudithook(heard)


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def _command(arguments, moments, report, cache, namespaces_of):
    from unbinder_serving.cli import main

    os.setsid()
    for kind in ("user", "mnt") if namespaces_of else ():
        assert ctypes.CDLL(None).setns(os.open(f"/proc/{namespaces_of}/ns/{kind}", os.O_RDONLY), 0) == 0
    for descriptor in (1, 2):
        os.dup2(os.open(report / "said", os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    os.environ["XDG_CACHE_HOME"], sys.argv[1:] = str(cache), map(str, arguments)
    (steps := Steps(moments)).follow()
    try:
        main()
    finally:
        (report / "steps").write_text(json.dumps([steps.counts, steps.workers_killed]))


class Command:
    def __init__(self, job, arguments, moments, namespaces_of):
        self.report = Path(tempfile.mkdtemp(dir=job.folder))
        self.process = FORKS.Process(target=_command, args=(arguments, moments, self.report, job.cache, namespaces_of))
        self.process.start()

    def paused(self):
        wait_for(lambda: psutil.Process(self.process.pid).status() == psutil.STATUS_STOPPED)
        atexit.register(self.process.kill)  # left stopped by a test that failed, it would be waited for without end
        return self

    def resume(self):
        os.kill(self.process.pid, signal.SIGCONT)
        return self.ended()

    def ended(self):
        """Waits for every process that the command started, too."""
        self.process.join(PATIENCE)
        wait_for(lambda: not any(map(self._started, psutil.process_iter())))
        self.status, self.said = self.process.exitcode, (self.report / "said").read_text()
        assert "Traceback" not in self.said, self.said
        if self.status >= 0:
            self.steps, self.workers_killed = json.loads((self.report / "steps").read_text())
        return self

    def _started(self, process):
        with suppress(ProcessLookupError):
            return process.pid and os.getsid(process.pid) == self.process.pid and lives(process)


class MainJob:
    """From a pile to its exports, and what that gives when nothing goes wrong."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        tiny = unpack_release(folder / "release") / ENCODERS
        shutil.copytree(tiny, self.cache / "unbinder/encoders" / stock_identity(EncoderSettings()))
        self.pile = generate_pile(folder / "in", documents=9, labelled=6, scanned=0)
        self.pile.labels.rename(folder / "labels.csv")
        generate_pile(folder / "more", documents=5, labelled=0, scanned=0, seed=1).pdf.rename(folder / "in/more.pdf")
        self.calm = folder / "calm"
        self.steps = [self.complete(arguments).steps for arguments in self.commands(self.calm)]
        self.exports = files_in(self.calm / "exports")

    def commands(self, place):
        ws = ("-w", place / "ws")
        return [
            ("run", self.folder / "in", "--workers", 1, *ws),
            ("labels", "import", self.folder / "labels.csv", *ws),
            ("train", "pages", *ws),
            ("run", *ws),
            ("export", "--to", place / "exports/tables", *ws),
            ("export", "--format", "pdf", "--to", place / "exports/documents", *ws),
        ]

    def start(self, arguments, *moments, namespaces_of=None):
        return Command(self, arguments, moments, namespaces_of)

    def complete(self, arguments, *moments, namespaces_of=None):
        done = self.start(arguments, *moments, namespaces_of=namespaces_of).ended()
        assert done.status == 0, done.said
        return done


def files_in(folder):
    """Hidden ones too."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_tidy(root):
    """Nothing is in the workspace but what belongs there."""
    assert not list(root.rglob(".*"))
    for name in ("labels", "results"):
        with closing(sqlite3.connect(root / f"{name}.sqlite")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
