"""Background work that outlives the server. A job is a folder with a record, and is resumed after a restart."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Condition, Event, Lock, Thread
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from unbinder.errors import DiskFull, UnbinderError
from unbinder.progress import Progress
from unbinder.writing import scratch_folder, whole_or_absent
from unbinder_serving.log import SERVER_FAILED, log_fault

RECORD = "job.json"
EXPIRY_CHECK_SECONDS = 60

Changes = Mapping[str, Any]


class JobProgress(BaseModel):
    activity: str
    done: int
    total: int


class Job(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(16))
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    reason: str = Field(default="", description="Why it failed, or what could not be read of a job that is done.")
    progress: JobProgress | None = None
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    expires: datetime | None = Field(default=None, description="Set when the job ends.")


J = TypeVar("J", bound=Job)


class NoSuchJob(UnbinderError):
    def __str__(self) -> str:
        return "no job has this id; it may have expired or been deleted"


class TooBusy(UnbinderError):
    """A queue is full, and the same request may succeed shortly."""


class Abandoned(Exception):
    """Nobody wants the answer any more."""


class Interruptible(Progress):
    """Counts the steps of the present activity, and ends the work at the next one once `stop` is set."""

    def __init__(self) -> None:
        self.stop = Event()
        self.activity = ""
        self.done = self.total = 0

    def start(self, activity: str, total: int) -> None:
        self.activity, self.done, self.total = activity, 0, total
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self.stop.is_set():
            raise Abandoned


class JobQueue(Generic[J]):
    """Runs one job at a time, the oldest first. A subclass says what a job does."""

    def __init__(self, root: Path, job_type: type[J], limit: int, hours: float) -> None:
        """Resume the jobs in `root`. At most `limit` are unfinished, and each is deleted `hours` after it ends."""
        self.root, self.limit, self.hours = root, limit, hours
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        jobs = [job_type.model_validate_json(record.read_bytes()) for record in root.glob(f"[!.]*/{RECORD}")]
        self._jobs = {job.id: job for job in sorted(jobs, key=lambda job: job.created)}
        self._in_use = {job.id: Lock() for job in jobs}
        self._running: dict[str, Interruptible] = {}
        self._changed = Condition()
        self._closed = False
        for folder in root.iterdir():
            if folder.name not in self._jobs:  # the server died while it was being made or deleted
                shutil.rmtree(folder, ignore_errors=True)
        self.on_unfinished_count(len(self.unfinished()))
        for task in (self._work, self._delete_expired):
            Thread(target=task, daemon=True).start()

    def run(self, job: J, folder: Path, progress: Interruptible) -> Changes:
        """Do the job, or what is left of it, and return what its record should then say."""
        raise NotImplementedError

    def on_unfinished_count(self, count: int) -> None:
        """Called after every change, so that a subclass can keep a metric."""

    def close(self) -> None:
        """Stop working. What is unfinished stays on disk as it is, for the next server."""
        with self._changed:
            self._closed = True
            for id in self._running:
                self.interrupt(id)
            self._changed.notify_all()

    def check_room(self) -> None:
        """Raise TooBusy if no more jobs may be queued."""
        if len(self.unfinished()) >= self.limit:
            raise TooBusy(f"{self.limit} jobs are already waiting; try again when one has ended")

    def add(self, job: J, *files: Path) -> J:
        """Queue a job, and move the files into its folder."""
        with self._changed:
            self.check_room()
            with scratch_folder(self.root, ".new-") as draft:
                for file in files:
                    file.rename(draft / file.name)
                _write_record(job, draft)
                draft.rename(self.root / job.id)
            self._in_use[job.id] = Lock()
            self._set_job(job)
            return job

    def all(self) -> list[J]:
        """Every job, the oldest first."""
        with self._changed:
            return [self.get(id) for id in self._jobs]

    def unfinished(self) -> list[J]:
        """The jobs that wait or run. The record of a running job still says `queued`, so that a restart resumes it."""
        with self._changed:
            return [job for job in self._jobs.values() if job.state == "queued"]

    def get(self, id: str) -> J:
        """A job, with its progress if it is running."""
        with self._changed:
            job, running = self._jobs.get(id), self._running.get(id)
        if not job:
            raise NoSuchJob
        if not running or job.state != "queued":
            return job
        progress = JobProgress(activity=running.activity, done=running.done, total=running.total)
        return job.model_copy(update={"state": "running", "progress": progress})

    def change(self, id: str, changes: Callable[[J], Changes]) -> None:
        """Alter the record of a job that has not ended."""
        with self._changed:
            if (job := self._jobs.get(id)) and job.state == "queued" and not self._closed:
                changed = job.model_copy(update=changes(job))
                try:
                    _write_record(changed, self.root / id)
                except (OSError, DiskFull) as error:  # a full disk must not stop the queue, or a job from being deleted
                    log_fault(error)
                self._set_job(changed)

    def interrupt(self, id: str) -> None:
        """Break off a job if it is running. Unless it has ended, it starts again from its record."""
        if running := self._running.get(id):
            running.stop.set()

    def cancel(self, id: str) -> J:
        """End a job that has not ended."""
        with self._changed:
            self._end(id, {"state": "cancelled"})
            self.interrupt(id)
            return self.get(id)

    def delete(self, id: str) -> None:
        """Cancel a job and delete its folder."""
        self.cancel(id)
        with self.folder(id) as folder:
            with self._changed:
                del self._jobs[id], self._in_use[id]
            (folder / RECORD).unlink()
            shutil.rmtree(folder)

    @contextmanager
    def folder(self, id: str) -> Iterator[Path]:
        """A job's folder, which nobody else may use or delete in the meantime."""
        with self._in_use.get(id) or Lock():
            yield self.root / self.get(id).id

    def _set_job(self, job: J) -> None:
        self._jobs[job.id] = job
        self.on_unfinished_count(len(self.unfinished()))
        self._changed.notify_all()

    def _end(self, id: str, outcome: Changes) -> None:
        self.change(id, lambda _: {**outcome, "expires": datetime.now(UTC) + timedelta(hours=self.hours)})

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self.unfinished())
                if self._closed:
                    return
                job = self.unfinished()[0]
                progress = Interruptible()
                self._running = {job.id: progress}
            try:
                with self.folder(job.id) as folder:
                    outcome = self.run(job, folder, progress)
                with self._changed:
                    if not progress.stop.is_set():
                        self._end(job.id, outcome)
            except (Abandoned, NoSuchJob):
                continue
            except UnbinderError as error:
                self._end(job.id, {"state": "failed", "reason": str(error)})
            except Exception as error:
                log_fault(error)
                self._end(job.id, {"state": "failed", "reason": SERVER_FAILED})

    def _delete_expired(self) -> None:
        while not self._closed:
            for job in self.all():
                if job.expires and job.expires <= datetime.now(UTC):
                    with suppress(NoSuchJob):
                        self.delete(job.id)
            time.sleep(min(EXPIRY_CHECK_SECONDS, self.hours * 3600))


def _write_record(job: Job, folder: Path) -> None:
    with whole_or_absent(folder / RECORD) as path, path.open("w", encoding="utf-8") as file:
        file.write(job.model_dump_json())
        file.flush()
        os.fsync(file.fileno())
