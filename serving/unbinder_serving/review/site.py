"""The app's own files, and every screen's routes."""

from pathlib import Path

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import FileResponse

from unbinder_serving.review.screens import (
    clusters,
    coding,
    documents,
    overview,
    pages,
    queues,
    regions,
    search,
    session,
    sheets,
    training,
)
from unbinder_serving.review.state import ReviewState

STATIC = Path(__file__).with_name("static")
SCREENS = (session, sheets, overview, clusters, queues, pages, regions, documents, search, coding, training)


def site_routes(root: Path) -> APIRouter:
    desk = ReviewState(root)
    files = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*.*")}

    async def seat(request: Request) -> None:
        request.state.desk = desk

    router = APIRouter(include_in_schema=False, dependencies=[Depends(seat)])

    @router.get("/")
    async def home() -> FileResponse:
        return FileResponse(files["index.html"])

    @router.get("/review/static/{name:path}")
    async def static(name: str) -> FileResponse:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name])

    for screen in SCREENS:
        router.include_router(screen.router, prefix="/review")
    return router
