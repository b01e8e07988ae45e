"""Jobs that outlive the server. Each is a folder with an upload and a workspace, which the pipeline resumes."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Condition, Lock, Thread
from typing import Any, NoReturn

from fastapi import HTTPException

from unbinder.errors import DiskFull, UnbinderError
from unbinder.export import formats
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.intake import Inputs
from unbinder.workspace import Workspace
from unbinder.writing import needing_room, scratch_folder, whole_or_absent
from unbinder_serving.service.mirror import newest_models, open_mirror
from unbinder_serving.service.records import JOBS_UNFINISHED, log_fault
from unbinder_serving.service.replies import Job, JobProgress
from unbinder_serving.service.served import RETRY_SOON, ServerState
from unbinder_serving.service.sharing import Abandoned, CancellableExecutor, Interruptible

RECORD = "job.json"
SWEEP_SECONDS = 60


class Jobs:
    """Runs one job at a time, the oldest first, on the workers that also answer requests."""

    def __init__(self, served: ServerState) -> None:
        self.served, self.root = served, served.state / "jobs"
        self.root.mkdir(mode=0o700, exist_ok=True)
        jobs = [Job.model_validate_json(record.read_bytes()) for record in self.root.glob(f"[!.]*/{RECORD}")]
        self._jobs = {job.id: job for job in sorted(jobs, key=lambda job: job.created)}
        self._in_use = {job.id: Lock() for job in jobs}
        self._running: dict[str, Interruptible] = {}
        self._changed, self._closed = Condition(), False
        for folder in self.root.iterdir():
            if folder.name not in self._jobs:  # the server died while it was being made or deleted
                shutil.rmtree(folder, ignore_errors=True)
        JOBS_UNFINISHED.set(len(self._unfinished()))
        for task in (self._work, self._sweep):
            Thread(target=task, daemon=True).start()

    def close(self) -> None:
        """What is unfinished stays on disk as it is, for the next server."""
        with self._changed:
            self._closed = True
            for progress in self._running.values():
                progress.stop.set()
            self._changed.notify_all()

    def check_room(self) -> None:
        if len(self._unfinished()) >= (limit := self.served.settings.serve.jobs):
            raise HTTPException(429, f"{limit} jobs are already waiting; try again when one has ended", RETRY_SOON)

    def add(self, upload: Path, pages: int) -> Job:
        with upload.open("rb") as file:
            os.fsync(file.fileno())
        with self._changed:
            self.check_room()
            job = Job(id=secrets.token_hex(16), file=upload.name, pages=pages, created=datetime.now(UTC))
            with scratch_folder(self.root, ".new-") as draft:
                upload.rename(draft / job.file)
                _write_record(job, draft)
                draft.rename(self.root / job.id)
            self._in_use[job.id] = Lock()
            self._note(job)
            return job

    def all(self) -> list[Job]:
        with self._changed:
            return [self.get(id) for id in self._jobs]

    def get(self, id: str) -> Job:
        with self._changed:
            job, running = self._jobs.get(id) or _unknown(), self._running.get(id)
        if not running or job.state != "queued":
            return job
        progress = JobProgress(activity=running.activity, done=running.done, total=running.total)
        return job.model_copy(update={"state": "running", "progress": progress})

    def cancel(self, id: str) -> Job:
        with self._changed:
            self._end(id, state="cancelled")
            if id in self._running:
                self._running[id].stop.set()
            return self.get(id)

    def delete(self, id: str) -> None:
        self.cancel(id)
        with self._folder(id) as folder:
            with self._changed:
                del self._jobs[id], self._in_use[id]
            (folder / RECORD).unlink()
            shutil.rmtree(folder)

    @contextmanager
    def results(self, id: str) -> Iterator[Workspace]:
        if (state := self.get(id).state) != "done":
            raise HTTPException(409, f"the job is {state}, and only one that is done has results")
        with self._folder(id) as folder, self._workspace(folder) as ws:
            yield ws

    def archive(self, id: str, kind: formats.Format) -> Path:
        """What `unbinder export` writes, as a zip file."""
        with self.results(id) as ws:
            if not (archive := ws.root / f"{kind}.zip").exists():
                with scratch_folder(ws.root, ".export-") as scratch, needing_room(self.root):
                    formats.export(ws, kind, scratch / kind)
                    Path(shutil.make_archive(f"{scratch}/{kind}", "zip", scratch / kind)).rename(archive)
            return archive

    @contextmanager
    def _folder(self, id: str) -> Iterator[Path]:
        """A job's folder, which nobody else may use or delete in the meantime."""
        with self._in_use.get(id) or _unknown():
            yield self.root / self.get(id).id

    def _workspace(self, folder: Path) -> Workspace:
        ws = Workspace(folder / "workspace")
        ws.settings = self.served.settings
        return ws

    def _unfinished(self) -> list[Job]:
        with self._changed:
            return [job for job in self._jobs.values() if job.state == "queued"]

    def _note(self, job: Job) -> None:
        self._jobs[job.id] = job
        JOBS_UNFINISHED.set(len(self._unfinished()))
        self._changed.notify_all()

    def _end(self, id: str, **outcome: Any) -> None:
        with self._changed:
            if (job := self._jobs.get(id)) and job.state == "queued" and not self._closed:
                expires = datetime.now(UTC) + timedelta(hours=self.served.settings.serve.job_hours)
                ended = job.model_copy(update={**outcome, "expires": expires})
                try:
                    _write_record(ended, self.root / id)
                except (OSError, DiskFull) as error:  # a full disk must not stop the queue, or a job from being deleted
                    log_fault(error)
                self._note(ended)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._unfinished())
                if self._closed:
                    return
                job, progress = self._unfinished()[0], Interruptible()
                self._running = {job.id: progress}
            try:
                self._end(job.id, **self._run(job, progress))
            except (Abandoned, HTTPException):
                continue
            except UnbinderError as error:
                self._end(job.id, state="failed", reason=str(error))
            except Exception as error:
                log_fault(error)
                self._end(job.id, state="failed", reason="the server failed; its log says where")

    def _run(self, job: Job, progress: Interruptible) -> dict[str, Any]:
        served = self.served
        engine = CancellableExecutor(served.runtime.engine, progress.stop)
        runtime = replace(served.runtime, engine=engine, progress=progress, stock_encoders=_not_wanted)
        with (
            self._folder(job.id) as folder,
            needing_room(self.root),
            open_mirror(folder / "workspace", served.settings, newest_models(served.models).values()) as ws,
        ):
            if not pipeline.run(ws, Inputs([folder / job.file], batch=job.id), runtime):
                raise UnbinderError(f"{job.file} could not be opened again; send it once more")
            (file,), ledger = ws.files, ws.pages.ledger()
        counts = {"ok": ledger.ok, "blank": ledger.blank, "failed": ledger.failed}
        return {"state": "done", "reason": file.reason, "ledger": counts}

    def _sweep(self) -> None:
        while not self._closed:
            for job in self.all():
                if job.expires and job.expires <= datetime.now(UTC):
                    with suppress(HTTPException):
                        self.delete(job.id)
            time.sleep(min(SWEEP_SECONDS, self.served.settings.serve.job_hours * 3600))


def _write_record(job: Job, folder: Path) -> None:
    with whole_or_absent(folder / RECORD) as path, path.open("w", encoding="utf-8") as file:
        file.write(job.model_dump_json())
        file.flush()
        os.fsync(file.fileno())


def _unknown() -> NoReturn:
    raise HTTPException(404, "no job has this id; it may have expired or been deleted")


def _not_wanted(_: object) -> NoReturn:
    raise UnbinderError("nobody trains on a job's pages, so they are embedded only for a model")
