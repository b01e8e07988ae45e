"""What the routes share while a workspace is being served."""

import asyncio
import fcntl
import shutil
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from anyio import CapacityLimiter, WouldBlock, to_thread
from fastapi import HTTPException, Request

from unbinder.config import Settings
from unbinder.errors import UnbinderError, UnreadableFile
from unbinder.execution.workers import WorkerFailure, Workers
from unbinder.pipeline.runtime import Runtime
from unbinder.reading.input_files import FileProbe, probe_file
from unbinder.reading.source import SUFFIXES
from unbinder.workspace.models import Models
from unbinder.writing import needing_room, scratch_folder
from unbinder_serving.jobs import Interruptible, TooBusy
from unbinder_serving.service.executors import CancellableExecutor
from unbinder_serving.service.metrics import PAGES, UNDER_WAY
from unbinder_serving.service.replies import FileReply
from unbinder_serving.uploads import Form, receive_form

Reply = TypeVar("Reply", bound=FileReply)

_request_progress: ContextVar[Interruptible] = ContextVar("request_progress")


@dataclass(frozen=True, slots=True)
class Upload:
    """One request's file, alone in a private folder, and the means to read it."""

    path: Path
    models: Models
    settings: Settings
    runtime: Runtime


@dataclass
class ServerState:
    """The models, settings and workers that answer requests, and the limit on how many do so at once."""

    folder: Path
    """The folder for uploads and jobs."""
    models: Models
    settings: Settings
    runtime: Runtime
    placement: str
    """Where the networks run, and why."""
    page_counters: Workers
    """Workers that only count an upload's pages, so that a refusal never waits behind other people's pages."""
    upload_slots: CapacityLimiter = field(init=False)
    threads: CapacityLimiter = field(init=False)

    def __post_init__(self) -> None:
        self.upload_slots = CapacityLimiter(self.settings.serve.requests)
        self.threads = CapacityLimiter(self.settings.serve.requests)

    @contextmanager
    def upload_slot(self) -> Iterator[Path]:
        """Take one of the slots for uploads, and a private folder. Raises TooBusy if none is free."""
        try:
            self.upload_slots.acquire_nowait()
        except WouldBlock:
            raise TooBusy(
                f"{self.upload_slots.total_tokens} uploads are already under way; try again shortly"
            ) from None
        try:
            with (
                UNDER_WAY.track_inprogress(),
                scratch_folder(self.folder / "requests", "upload-") as folder,
                needing_room(self.folder),
            ):
                yield folder
        finally:
            self.upload_slots.release()

    async def probe(self, path: Path, limit: int, remedy: str) -> FileProbe:
        """What an upload holds. One that cannot be opened, or has more than `limit` pages, is refused."""
        try:
            contents = await to_thread.run_sync(self.page_counters.call, probe_file, path, limiter=self.threads)
        except RuntimeError as error:
            contents = WorkerFailure(type(error).__name__)
        if isinstance(contents, WorkerFailure):
            raise UnreadableFile(f"{path.name}: opening it failed or took too long; get another copy")
        if not contents.pages:
            raise UnreadableFile(f"{path.name}: {contents.fault or 'it has no pages'}")
        if contents.pages > limit:
            raise HTTPException(413, f"{path.name} has {contents.pages:,} pages and the limit is {limit:,}; {remedy}")
        PAGES.inc(contents.pages)
        return contents

    @asynccontextmanager
    async def received(self, request: Request, suffixes: Collection[str] = SUFFIXES) -> AsyncIterator[Form]:
        """The request's form. Work on it stops if the client leaves, and its file is deleted afterwards."""
        with self.upload_slot() as folder:
            form = await receive_form(request, folder, self.settings.serve.request_megabytes, suffixes)
            progress = Interruptible()
            _request_progress.set(progress)
            # After the body, the only message that a request can bring is that its client has gone.
            leaving = asyncio.ensure_future(request.receive())
            leaving.add_done_callback(lambda _: progress.stop.set())
            try:
                yield form
            finally:
                leaving.cancel()

    async def answer(self, path: Path, work: Callable[[Upload], Reply]) -> Reply:
        """Do the work on a file that has been received."""
        contents = FileProbe()
        if path.suffix.lower() in SUFFIXES:
            contents = await self.probe(path, self.settings.serve.request_pages, "send it to /v1/jobs")
        progress = _request_progress.get()
        executor = CancellableExecutor(self.runtime.executor, progress.stop)
        upload = Upload(path, self.models, self.settings, replace(self.runtime, executor=executor, progress=progress))
        reply = await to_thread.run_sync(work, upload, limiter=self.threads)
        reply.attachments = list(contents.attachments)
        return reply


@contextmanager
def server_lock(state: Path) -> Iterator[None]:
    """Lock the folder of uploads and jobs against other servers, and clear what an earlier one left half done."""
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (state / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UnbinderError(f"another server is using {state}; use that server, or stop it") from None
        shutil.rmtree(state / "requests", ignore_errors=True)
        (state / "requests").mkdir(mode=0o700)
        yield
