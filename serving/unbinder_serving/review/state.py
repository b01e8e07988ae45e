"""What the people at one server share, and what a route may ask for."""

import asyncio
import sqlite3
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, cast
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi import Path as PathPart
from fastapi.routing import APIRoute
from pydantic import StringConstraints

from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.search import RegexSearch
from unbinder.workspace.shared_labels import SharedLabels
from unbinder_serving.api import RegionFaults
from unbinder_serving.review.claims import Claims
from unbinder_serving.review.grid import Grids
from unbinder_serving.review.jobs import AppJobs

RENDERERS = 2
RENDER_SECONDS = 60
LONGEST_NAME = 200
LARGEST_NUMBER = 10**12
LARGEST_AUDIT = 2000
REPLIES_CACHED = 256

Reply = dict[str, Any]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
Number = Annotated[int, PathPart(ge=1, le=LARGEST_NUMBER)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]


@dataclass
class _Write:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    reply: Response | None = None


@dataclass(frozen=True)
class ReviewState:
    root: Path
    jobs: AppJobs
    renderers: Workers = field(default_factory=lambda: Workers(RENDERERS, RENDER_SECONDS))
    claims: Claims = field(default_factory=Claims)
    grids: Grids = field(default_factory=Grids)
    region_faults: RegionFaults = field(default_factory=RegionFaults)
    writes: dict[str, _Write] = field(default_factory=dict)
    """The latest writes, by their `request-id`."""
    searches: dict[tuple[str, str, str], RegexSearch] = field(default_factory=dict)
    """The searches that have yet to reach the last page, by ticket, pattern and page type."""


class RepeatableRoute(APIRoute):
    """A route that answers a repeated `request-id` from its cache, since a browser that loses a reply asks again."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def once(request: Request) -> Response:
            writes = request.app.state.review.writes
            key = request.headers.get("request-id")
            if not key:
                return await handle(request)
            write = writes.setdefault(key, _Write())
            for old in list(writes)[:-REPLIES_CACHED]:
                del writes[old]
            async with write.lock:  # the repeat may come while the first is still at work
                if write.reply is None:
                    write.reply = await handle(request)
                return write.reply

        return once


def screen_router() -> APIRouter:
    """A router for one screen's routes."""
    return APIRouter(route_class=RepeatableRoute)


async def _state(request: Request) -> ReviewState:
    return request.app.state.review


State = Annotated[ReviewState, Depends(_state)]


def _workspace(
    state: State, seen: Annotated[int | None, Header(ge=0, le=LARGEST_NUMBER)] = None
) -> Iterator[Workspace]:
    """Open the workspace. `seen` is the newest change to the labels when the person was shown what they now answer."""
    try:
        with Workspace(state.root) as ws:
            ws.labels = SharedLabels(ws.labels.db, seen)
            yield ws
    except sqlite3.DatabaseError as error:
        raise UnbinderError(
            f"the workspace at {state.root} could not be read or written ({error}); check its disk and try again"
        ) from error


Ws = Annotated[Workspace, Depends(_workspace)]


async def _shared(ws: Ws) -> SharedLabels:
    return cast(SharedLabels, ws.labels)


Shared = Annotated[SharedLabels, Depends(_shared)]


async def _who(labeller: Annotated[str, Header()] = "") -> str:
    """The person's name. The header is percent-encoded, since names are not all ASCII."""
    name = unquote(labeller).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UnbinderError(f"give your name first, in up to {LONGEST_NAME} characters")
    return name


Who = Annotated[str, Depends(_who)]


def check_page(ws: Workspace, page: PageId) -> PageId:
    """The page, if its file has it."""
    file = ws.files.get(page.fileid)
    if not 1 <= page.number <= file.pages:
        raise UnbinderError(f"{file.name} has no page {page.number}; its pages are 1 to {file.pages}")
    return page


def _page(ws: Ws, fileid: str, number: int) -> PageId:
    return check_page(ws, PageId(fileid, number))


Page = Annotated[PageId, Depends(_page)]
