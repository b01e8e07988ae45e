"""Making an export or the report, and handing it to the browser."""

from fastapi.responses import FileResponse
from pydantic import BaseModel

from unbinder.errors import UnbinderError
from unbinder.export.formats import Format
from unbinder_serving.review.jobs import Step
from unbinder_serving.review.state import Name, Reply, State, Who, screen_router

REPORT_POLICY = "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
"""The report carries its own styles and pictures, and needs nothing from the server."""

router = screen_router()


class Export(BaseModel):
    format: Format
    types: tuple[Name, ...] = ()
    unconfirmed: bool = False


@router.post("/exports")
def export(state: State, who: Who, query: Export) -> Reply:
    return {"job": state.jobs.submit(who, Step("export", query.format, query.types, query.unconfirmed)).id}


@router.post("/reports")
def report(state: State, who: Who) -> Reply:
    return {"job": state.jobs.submit(who, Step("report")).id}


@router.get("/jobs/{id}/result")
def result(state: State, id: str, download: bool = False) -> FileResponse:
    job = state.jobs.get(id)
    step = job.steps[0]
    if job.state != "done" or step.task not in ("export", "report"):
        raise UnbinderError("that work has made no file")
    made = state.jobs.root / job.id / ("export.zip" if step.task == "export" else "report.html")
    if not made.is_file():
        raise UnbinderError("that file was deleted when pages or words were withdrawn; make it again")
    if step.task == "export":
        return FileResponse(made, filename=f"{state.root.name}-{step.subject}.zip")
    name = f"{state.root.name}-report.html" if download else None
    return FileResponse(made, filename=name, headers={"content-security-policy": REPORT_POLICY})
