"""The routes for files too long to wait for."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from unbinder.export.formats import Format
from unbinder.reading.source import SUFFIXES
from unbinder_serving.service import replies
from unbinder_serving.service.answers import typed_page
from unbinder_serving.service.file_jobs import FileJobs
from unbinder_serving.service.routes import TAKES_A_FILE, refusals, server_state
from unbinder_serving.uploads import receive_file

MOST_PAGES = 1000

router = APIRouter(prefix="/v1/jobs", tags=["jobs"], responses=refusals(404, 422))


def jobs(request: Request) -> FileJobs:
    return request.app.state.jobs


@router.post("", status_code=202, **TAKES_A_FILE)
async def submit_job(request: Request, response: Response) -> replies.FileJob:
    """Run every stage on a file in the background, as `unbinder run` would."""
    state = server_state(request)
    limits = state.settings.serve
    jobs(request).check_room()
    with state.upload_slot() as folder:
        path = await receive_file(request, folder, limits.job_megabytes, SUFFIXES)
        contents = await state.probe(path, limits.job_pages, "split it, or use `unbinder run`")
        job = await to_thread.run_sync(jobs(request).submit, path, contents.pages)
    response.headers["location"] = f"{router.prefix}/{job.id}"
    return job


@router.get("")
def list_jobs(request: Request) -> list[replies.FileJob]:
    """Every job that has not expired, the oldest first."""
    return jobs(request).all()


@router.get("/{id}")
def get_job(request: Request, id: str) -> replies.FileJob:
    """A job's state and progress."""
    return jobs(request).get(id)


@router.post("/{id}/cancel")
def cancel_job(request: Request, id: str) -> replies.FileJob:
    """Stop a job that has not ended."""
    return jobs(request).cancel(id)


@router.delete("/{id}", status_code=204)
def delete_job(request: Request, id: str) -> None:
    """Stop a job, and delete its upload and results now."""
    jobs(request).delete(id)


@router.get("/{id}/pages", responses=refusals(409))
def get_job_pages(
    request: Request,
    id: str,
    first: Annotated[int, Query(ge=1)] = 1,
    count: Annotated[int, Query(ge=1, le=MOST_PAGES)] = MOST_PAGES,
) -> replies.JobPages:
    """Some pages' text, types and documents."""
    with jobs(request).results(id) as ws:
        names = ws.files.names()
        wanted = list(ws.page_ids())[first - 1 :][:count]
        pages = [replies.JobPage(file=names[page.fileid], **dict(typed_page(ws, page))) for page in wanted]
    return replies.JobPages(pages=pages)


@router.get(
    "/{id}/results",
    response_class=FileResponse,
    responses={200: {"content": {"application/zip": {}}}, **refusals(409)},
)
def get_job_results(request: Request, id: str, format: Format = "json") -> FileResponse:
    """What `unbinder export` writes, as a zip file."""
    return FileResponse(jobs(request).archive(id, format), media_type="application/zip", filename=f"{id}-{format}.zip")
