"""Jobs that run every stage on one upload, in a private workspace, on the workers that also answer requests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.export import formats
from unbinder.workspace import Workspace
from unbinder.writing import needing_room, scratch_folder
from unbinder_serving import api
from unbinder_serving.jobs import Changes, Interruptible, JobQueue
from unbinder_serving.service.executors import CancellableExecutor
from unbinder_serving.service.metrics import JOBS_UNFINISHED
from unbinder_serving.service.replies import FileJob
from unbinder_serving.service.state import ServerState


class FileJobs(JobQueue[FileJob]):
    def __init__(self, server: ServerState) -> None:
        self.server = server
        limits = server.settings.serve
        super().__init__(server.folder / "jobs", FileJob, limits.jobs, limits.job_hours)

    def submit(self, upload: Path, pages: int) -> FileJob:
        """Queue a job for an upload, once the upload is safely on disk."""
        with upload.open("rb") as file:
            os.fsync(file.fileno())
        return self.add(FileJob(file=upload.name, pages=pages), upload)

    def run(self, job: FileJob, folder: Path, progress: Interruptible) -> Changes:
        executor = CancellableExecutor(self.server.runtime.executor, progress.stop)
        runtime = replace(self.server.runtime, executor=executor, progress=progress, stock_encoders=_no_stock_encoders)
        with needing_room(self.root), self._workspace(folder) as ws:
            self._link_models(ws)
            api.add_files(ws, [folder / job.file], runtime, batch=job.id)
            self._count_attached_pages(job, ws.pages.ledger().pages)
            api.run(ws, runtime=runtime)
            reason = _unread_parts(ws, job.file)
            ledger = ws.pages.ledger()
        if ledger.pending:
            raise UnbinderError(f"{job.file} could not be opened again; send it once more")
        counts = {"ok": ledger.ok, "blank": ledger.blank, "failed": ledger.failed}
        return {"state": "done", "reason": reason, "ledger": counts}

    def count_unfinished(self, count: int) -> None:
        JOBS_UNFINISHED.set(count)

    @contextmanager
    def results(self, id: str) -> Iterator[Workspace]:
        """The workspace of a job that is done."""
        if (state := self.get(id).state) != "done":
            raise UnbinderError(f"the job is {state}, and only one that is done has results")
        with self.folder(id) as folder, self._workspace(folder) as ws:
            yield ws

    def archive(self, id: str, kind: formats.Format) -> Path:
        """What `unbinder export` writes, as a zip file."""
        with self.results(id) as ws:
            archive = ws.root / f"{kind}.zip"
            if not archive.exists():
                with scratch_folder(ws.root, ".export-") as scratch, needing_room(self.root):
                    formats.export(ws, kind, scratch / kind)
                    Path(shutil.make_archive(f"{scratch}/{kind}", "zip", scratch / kind)).rename(archive)
            return archive

    def _count_attached_pages(self, job: FileJob, pages: int) -> None:
        """Record the upload's pages together with those of the files inside it, and hold them to the limit."""
        limit = self.server.settings.serve.job_pages
        if pages > limit:
            raise LimitExceeded(
                f"{job.file} has {pages:,} pages with its attachments, and the limit is {limit:,}; use `unbinder run`"
            )
        self.change(job.id, lambda _: {"pages": pages})

    def _workspace(self, folder: Path) -> Workspace:
        ws = Workspace(folder / "workspace")
        ws.settings = self.server.settings
        return ws

    def _link_models(self, ws: Workspace) -> None:
        """Link the newest models, so that one published during the job cannot answer for half the pages."""
        shutil.rmtree(ws.models.root, ignore_errors=True)
        for kind, bundle in self.server.models.newest().items():
            (ws.models.root / kind).mkdir(parents=True)
            (ws.models.root / kind / bundle.name).symlink_to(bundle)


def _unread_parts(ws: Workspace, upload: str) -> str:
    """What is missing from the upload, and which of the files inside it were not read."""
    reasons = [file.reason for file in ws.files if file.name == upload and file.reason]
    unread = [file for file in ws.files if file.name != upload and file.status in ("failed", "skipped")]
    if unread:
        reasons.append(f"attachments not read: {len(unread):,}, such as {unread[0].name} ({unread[0].reason})")
    return "; ".join(reasons)


def _no_stock_encoders(_: object) -> NoReturn:
    raise UnbinderError("nobody trains on a job's pages, so they are embedded only for a model")
