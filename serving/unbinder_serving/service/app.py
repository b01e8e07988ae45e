"""The web application: the API, its documentation and the review app, with errors turned into statuses."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from unbinder.config.run import RunSettings
from unbinder.errors import DiskFull, LimitExceeded, UnbinderError, UnreadableFile
from unbinder.workspace.shared_labels import Conflict
from unbinder_serving.jobs import Abandoned, NoSuchJob, TooBusy
from unbinder_serving.review.refusals import plain_refusal
from unbinder_serving.review.routes import add_review_app
from unbinder_serving.service import docs_page, job_routes, routes
from unbinder_serving.service.guard import refusal
from unbinder_serving.service.metrics import MetricsMiddleware
from unbinder_serving.service.model_client import ModelsDown

CLIENT_LEFT = 499
RETRY_SECONDS = 5
STATUSES = {
    NoSuchJob: 404,
    Conflict: 412,
    TooBusy: 429,
    UnreadableFile: 422,
    LimitExceeded: 413,
    ModelsDown: 503,
    DiskFull: 507,
    UnbinderError: 409,
    Abandoned: CLIENT_LEFT,
    ClientDisconnect: CLIENT_LEFT,
}


def make_app(workspace: Path | None, run: RunSettings | None = None) -> FastAPI:
    """Build the application. Without a workspace to review, as in a Bento, there is only the API."""
    app = FastAPI(
        title="unbinder",
        version="1",
        description="Read, type, split and tag scanned records with one workspace's models.",
        # FastAPI's own pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in (routes, job_routes, docs_page):
        app.include_router(module.router)
    if workspace:
        add_review_app(app, workspace, run)
    for error, status in STATUSES.items():
        app.add_exception_handler(error, _refusing(status))
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_middleware(MetricsMiddleware)
    spec = app.openapi()
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    spec["security"] = [{"token": []}]
    return app


def _invalid(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    if request.url.path.startswith("/review/"):
        return refusal(422, plain_refusal(error.errors()[0]))
    return refusal(422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()))


def _refusing(status: int) -> Callable[[Request, Exception], Response]:
    headers = {"retry-after": str(RETRY_SECONDS)} if status == STATUSES[TooBusy] else None
    return lambda _, error: refusal(status, str(error), headers)
