"""The program that runs a job's remaining steps. It reports on its standard output, a line at a time."""

import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from unbinder.config.run import RunSettings
from unbinder.errors import UnbinderError
from unbinder.execution.worker import leave_with_parent
from unbinder.payload import to_json
from unbinder.progress import Progress
from unbinder.workspace import Workspace
from unbinder.workspace.outputs import record_collection_output
from unbinder.writing import needing_room, scratch_folder
from unbinder_serving import api
from unbinder_serving.jobs import RECORD
from unbinder_serving.review import UPLOADS
from unbinder_serving.review.jobs import AppJob, Step, StepReport, Task

SECONDS_BETWEEN_REPORTS = 0.2


class Reporter(Progress):
    """Writes a step's state and progress as lines of JSON."""

    def __init__(self, index: int, step: Step, out: BinaryIO) -> None:
        self.report, self.out = StepReport(index, step), out
        self.write(state="running", notes=())

    def write(self, **changes: Any) -> None:
        """Write the report, after these changes to its step."""
        self.report = replace(self.report, step=replace(self.report.step, **changes))
        self.written_at = time.monotonic()
        self.out.write(to_json(self.report) + b"\n")
        self.out.flush()

    def start(self, activity: str, total: int) -> None:
        self.report = replace(self.report, activity=activity, done=0, total=total)
        self.write()

    def advance(self, steps: int = 1) -> None:
        self.report = replace(self.report, done=self.report.done + steps)
        if time.monotonic() - self.written_at > SECONDS_BETWEEN_REPORTS:
            self.write()

    def note(self, message: str) -> None:
        self.write(notes=(*self.report.step.notes, message))


def perform(ws: Workspace, job: AppJob, step: Step, folder: Path, progress: Progress) -> None:
    """Do one step of a job, whose downloads go in `folder`."""
    subject = step.subject
    tasks: dict[Task, Callable[[], object]] = {
        "read": lambda: api.run(ws, [ws.root / UPLOADS / subject] if subject else [], progress=progress),
        "forget": lambda: _forget(ws, subject, progress),
        "unforget": lambda: _unforget(ws, subject, progress),
        "discover": lambda: api.discover(ws, progress=progress),
        "train": lambda: api.TRAINERS[subject](ws, progress=progress),
        "revert": lambda: api.withdraw_model(ws, subject),
        "restore": lambda: _take_back_models(ws, job, progress),
        "apply": lambda: api.apply(ws, progress=progress),
        "export": lambda: _export(ws, step, folder, progress),
        "report": lambda: api.report(ws, folder / "report.html", progress=progress),
    }
    tasks[step.task]()


def _forget(ws: Workspace, name: str, progress: Progress) -> None:
    """Forget a file, and delete the workspace's copy if it came through the browser."""
    paths = [Path(file.path) for file in ws.files if file.name == name]
    api.forget(ws, [name], progress=progress)
    for path in paths:
        if path.is_relative_to(ws.root / UPLOADS):
            path.unlink(missing_ok=True)


def _unforget(ws: Workspace, name: str, progress: Progress) -> None:
    """Read a forgotten file that has been given again, and was left out."""
    if file := ws.files.named(name):
        api.restore_forgotten(ws, [file.fileid], paths=[file.path], progress=progress)


def _take_back_models(ws: Workspace, job: AppJob, progress: Progress) -> None:
    """Take back the models that a stopped job has made."""
    for kind in (step.subject for step in job.steps if step.task == "train"):
        before = int((job.models_before or {}).get(kind, 0))
        while (bundle := ws.models.latest(kind)) and int(bundle.name) > before:
            api.withdraw_model(ws, kind)
    api.apply(ws, progress=progress)


def _export(ws: Workspace, step: Step, folder: Path, progress: Progress) -> None:
    with scratch_folder(folder, ".export-") as scratch:
        kind = cast(Any, step.subject)
        held = api.export(ws, kind, scratch / kind, types=step.types, unconfirmed=step.unconfirmed, progress=progress)
        shutil.make_archive(str(folder / "export"), "zip", scratch / kind)
    record_collection_output(ws, folder / "export.zip")
    progress.note(f"It holds {held}.")
    if pending := ws.pages.ledger().pending:
        progress.note(f"Pages not yet read, and marked pending: {pending:,}.")


def main(root: Path, folder: Path, run: RunSettings) -> None:
    """Run the unfinished steps of the job in `folder`. One that fails does not stop the rest."""
    threading.Thread(target=leave_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    job = AppJob.model_validate_json((folder / RECORD).read_bytes())
    with os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)  # libraries print, too
        for index, step in enumerate(job.steps):
            if step.ended:
                continue
            reporter = Reporter(index, step, out)
            try:
                with needing_room(root), Workspace(root) as ws:
                    ws.settings = ws.settings.model_copy(update={"run": run})
                    perform(ws, job, step, folder, reporter)
            except UnbinderError as error:
                reporter.write(state="failed", notes=(*reporter.report.step.notes, str(error)))
            else:
                reporter.write(state="done")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), RunSettings.model_validate_json(sys.argv[3]))
