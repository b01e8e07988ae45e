"""Adding files through the browser, listing them, and taking them out."""

import os
from itertools import count, islice
from pathlib import Path
from typing import Annotated

from anyio import to_thread
from fastapi import Body, Request
from fastapi import Path as PathPart

from unbinder.config import Settings
from unbinder.pipeline.intake import FORGOTTEN
from unbinder.records.documents import IndexedFile
from unbinder.writing import needing_room, scratch_folder
from unbinder_serving.review import UPLOADS
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Offset, Reply, State, Who, Ws, screen_router
from unbinder_serving.uploads import receive_file

FILES_LISTED = 25

Batch = Annotated[str, PathPart(pattern=r"^[0-9][0-9a-z-]{0,40}$")]

router = screen_router()


@router.get("/files")
def files(ws: Ws, offset: Offset = 0) -> Reply:
    listed = islice(ws.files, offset, offset + FILES_LISTED)
    return {
        "total": sum(1 for _ in ws.files),
        "step": FILES_LISTED,
        "pending": ws.pages.ledger().pending,
        "files": [_summary(file) for file in listed],
    }


@router.post("/uploads/{batch}")
async def upload(request: Request, state: State, who: Who, batch: Batch) -> Reply:
    """Store one file of those that were dropped together, and have them read. No upload takes another's place."""
    (folder := state.root / UPLOADS).mkdir(mode=0o700, exist_ok=True)
    with needing_room(folder), scratch_folder(folder, ".upload-") as scratch:
        path = await receive_file(request, scratch, Settings.of(state.root).serve.job_megabytes, None)
        await to_thread.run_sync(_store_upload, path, folder / batch)
    return await to_thread.run_sync(lambda: {"job": state.jobs.submit(who, Step("read", batch)).id})


@router.post("/files/read")
def read_the_rest(state: State, who: Who) -> Reply:
    return {"job": state.jobs.submit(who, Step("read")).id}


@router.post("/files/forget")
def forget(state: State, who: Who, name: Annotated[str, Body(embed=True)]) -> Reply:
    state.jobs.delete_downloads()
    return {"job": state.jobs.submit(who, Step("forget", name)).id}


@router.post("/files/unforget")
def unforget(state: State, who: Who, name: Annotated[str, Body(embed=True)]) -> Reply:
    return {"job": state.jobs.submit(who, Step("unforget", name)).id}


def _summary(file: IndexedFile) -> Reply:
    forgotten = file.reason == FORGOTTEN
    reason = "it was removed earlier" if forgotten else file.reason
    return {"name": file.name, "pages": file.pages, "status": file.status, "reason": reason, "forgotten": forgotten}


def _store_upload(path: Path, folder: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
    folder.mkdir(mode=0o700, exist_ok=True)
    names = (path.name if number == 1 else f"{path.stem} ({number}){path.suffix}" for number in count(1))
    path.rename(next(folder / name for name in names if not (folder / name).exists()))
