"""The web application: the API, its documentation and the review app, with errors turned into statuses."""

import importlib.util
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from unbinder.errors import LimitExceeded, UnbinderError, UnreadableFile
from unbinder_serving.service import routes
from unbinder_serving.service.guard import refusal
from unbinder_serving.service.records import Recorded
from unbinder_serving.service.sharing import Abandoned

CLIENT_LEFT = 499
STATUSES = {
    UnreadableFile: 422,
    LimitExceeded: 413,
    UnbinderError: 409,
    Abandoned: CLIENT_LEFT,
    ClientDisconnect: CLIENT_LEFT,
}


def make_app(root: Path) -> FastAPI:
    app = FastAPI(
        title="unbinder",
        version=version("unbinder"),
        description="Read, type, split and tag scanned records with one workspace's models.",
        # FastAPI's own pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.include_router(routes.router)
    if importlib.util.find_spec("unbinder_serving.review"):
        from unbinder_serving.review import review_routes

        app.include_router(review_routes(root), include_in_schema=False)
    for error, status in STATUSES.items():
        app.add_exception_handler(error, _refusing(status))
    app.add_middleware(Recorded)
    return app


def _refusing(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _, error: refusal(status, str(error))
