"""The app's static files, and every screen's routes."""

from pathlib import Path

from fastapi import APIRouter, FastAPI, HTTPException
from fastapi.responses import FileResponse

from unbinder.config.run import RunSettings
from unbinder_serving.review.jobs import AppJobs
from unbinder_serving.review.screens import (
    clusters,
    coding,
    dataset,
    documents,
    duplicates,
    exports,
    files,
    names,
    overview,
    page_views,
    pages,
    people,
    queues,
    redactions,
    regions,
    search,
    session,
    training,
)
from unbinder_serving.review.state import ReviewState

STATIC = Path(__file__).with_name("static")
SCREENS = (
    session,
    page_views,
    overview,
    files,
    exports,
    clusters,
    documents,
    search,
    duplicates,
    people,
    queues,
    pages,
    regions,
    coding,
    names,
    training,
    dataset,
    redactions,
)


def add_review_app(app: FastAPI, root: Path, run: RunSettings | None = None) -> None:
    """Add the page at `/`, and its files and JSON under `/review/`. The caller guards them and reports errors."""
    app.state.review = ReviewState(root, AppJobs(root, run or RunSettings()))
    static_files = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*.*")}
    router = APIRouter()

    @router.get("/")
    async def home() -> FileResponse:
        return FileResponse(static_files["index.html"])

    @router.get("/review/static/{name:path}")
    async def static(name: str) -> FileResponse:
        if name not in static_files:
            raise HTTPException(404)
        return FileResponse(static_files[name])

    for screen in SCREENS:
        router.include_router(screen.router, prefix="/review")
    app.include_router(router, include_in_schema=False)
