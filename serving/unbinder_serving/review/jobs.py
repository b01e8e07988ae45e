"""The app's long work. Its steps run in a process of their own: the server neither imports torch nor waits for it."""

import signal
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread
from typing import Literal

from unbinder.config.run import RunSettings
from unbinder.errors import UnbinderError
from unbinder.payload import from_json
from unbinder.workspace.models import Models
from unbinder_serving.jobs import Abandoned, Changes, Interruptible, Job, JobQueue

MOST_WAITING = 32
EXPIRY_HOURS = 1
STOP_POLL_SECONDS = 0.1

Task = Literal["read", "forget", "unforget", "discover", "train", "revert", "restore", "apply", "export", "report"]
UNSTOPPABLE: set[Task] = {"forget", "revert", "restore", "apply"}
"""A job of these alone is left to finish, because half of it would be neither the old results nor the new."""


@dataclass(frozen=True, slots=True)
class Step:
    task: Task
    subject: str = ""
    """The batch to read, the file to forget, the kind of model or the format."""
    types: tuple[str, ...] = ()
    unconfirmed: bool = False
    state: Literal["waiting", "running", "done", "failed", "stopped"] = "waiting"
    notes: tuple[str, ...] = ()

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "running")


@dataclass(frozen=True, slots=True)
class StepReport:
    """A line of the process's output."""

    index: int
    step: Step
    activity: str = ""
    done: int = 0
    total: int = 0


class AppJob(Job):
    who: str
    steps: tuple[Step, ...]
    models_before: dict[str, str] | None = None
    """The version of each kind of model when the job began, which stopping it goes back to."""

    @property
    def stoppable(self) -> bool:
        tasks = {step.task for step in self.steps}
        return not (tasks <= UNSTOPPABLE or "restore" in tasks)


class AppJobs(JobQueue[AppJob]):
    def __init__(self, workspace: Path, run: RunSettings) -> None:
        """Resume the workspace's jobs. `run` holds the server's device and number of workers."""
        self.workspace, self.run_settings = workspace, run
        super().__init__(workspace / "served" / "app-jobs", AppJob, MOST_WAITING, EXPIRY_HOURS)

    def submit(self, who: str, *steps: Step) -> AppJob:
        """Queue a job, or return the one that already waits to do the same."""
        waiting = (job for job in self.all() if job.state == "queued" and job.steps == steps)
        return next(waiting, None) or self.add(AppJob(who=who, steps=steps))

    def delete_downloads(self) -> None:
        """Delete the exports and reports that wait to be downloaded, since they may hold words now taken out."""
        for job in self.all():
            if job.steps[0].task in ("export", "report"):
                self.delete(job.id)

    def stop(self, id: str) -> None:
        """Leave out the remaining steps, and take back any model that the job has made."""

        def stopped(job: AppJob) -> Changes:
            if not job.stoppable:
                raise UnbinderError("this work cannot be stopped half way; it will end shortly")
            steps = [step if step.ended else replace(step, state="stopped") for step in job.steps]
            trained = job.models_before is not None and any(step.task == "train" for step in steps)
            self.interrupt(id)
            return {"steps": (*steps, Step("restore")) if trained else tuple(steps)}

        self.change(id, stopped)

    def run(self, job: AppJob, folder: Path, progress: Interruptible) -> Changes:
        if not all(step.ended for step in job.steps):
            if job.models_before is None:
                versions = {kind: bundle.name for kind, bundle in Models(self.workspace / "models").newest().items()}
                self.change(job.id, lambda _: {"models_before": versions})
            status = self._run_steps(job, folder, progress)
            if progress.stop.is_set():
                raise Abandoned
            self.change(job.id, lambda now: {"steps": tuple(_failed_unless_ended(step, status) for step in now.steps)})
        states = {step.state for step in self.get(job.id).steps}
        if "stopped" in states:
            return {"state": "cancelled"}
        return {"state": "failed" if "failed" in states else "done"}

    def _run_steps(self, job: AppJob, folder: Path, progress: Interruptible) -> int:
        """Run the remaining steps in a process, and return its exit status."""
        command = [sys.executable, "-P", "-m", "unbinder_serving.review.tasks"]
        command += [str(self.workspace), str(folder), self.run_settings.model_dump_json(exclude_unset=True)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            reader = Thread(target=self._read_reports, args=(job.id, process, progress), daemon=True)
            reader.start()
            while reader.is_alive():
                reader.join(STOP_POLL_SECONDS)
                if progress.stop.is_set():
                    process.terminate()
                    reader.join()
            return process.wait()

    def _read_reports(self, id: str, process: "subprocess.Popen[bytes]", progress: Interruptible) -> None:
        for line in process.stdout or ():
            if line.endswith(b"\n"):  # a process that is killed can leave half a line
                report = from_json(StepReport, line)
                progress.activity, progress.done, progress.total = report.activity, report.done, report.total
                self._record(id, report)

    def _record(self, id: str, report: StepReport) -> None:
        def with_step(job: AppJob) -> Changes:
            steps = list(job.steps)
            if not steps[report.index].ended:  # it may have been stopped meanwhile
                steps[report.index] = report.step
            return {"steps": tuple(steps)}

        if self.get(id).steps[report.index] != report.step:
            self.change(id, with_step)


def _failed_unless_ended(step: Step, status: int) -> Step:
    if step.ended:
        return step
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return replace(step, state="failed", notes=(f"The work ended early ({cause}); the server's log may say why.",))
