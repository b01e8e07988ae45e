"""What the people at one server share, and what a route may ask for."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Header, Query, Request
from fastapi import Path as PathPart
from pydantic import StringConstraints

from unbinder.errors import UnbinderError
from unbinder.execution.workers import Workers
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.search import RegexSearch
from unbinder_serving.review.claims import Claims
from unbinder_serving.review.jobs import Jobs

PAINTERS, PAINTING_SECONDS = 2, 60
LONGEST_NAME = 200
LARGEST_NUMBER = 10**12
ORIGIN = "review"

Reply = dict[str, Any]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
Number = Annotated[int, PathPart(ge=1, le=LARGEST_NUMBER)]
Offset = Annotated[int, Query(ge=0, le=LARGEST_NUMBER)]


@dataclass(frozen=True)
class ReviewState:
    root: Path
    painters: Workers = field(default_factory=lambda: Workers(PAINTERS, PAINTING_SECONDS))
    claims: Claims = field(default_factory=Claims)
    jobs: Jobs = field(default_factory=Jobs)
    fitted: dict[PageId, tuple[str, bool]] = field(default_factory=dict)
    """Whether each page's region labels all fit its words, and the key of what that was found from."""
    searches: dict[tuple[str, str, str], RegexSearch] = field(default_factory=dict)
    """Those that have yet to reach the last page, by ticket, pattern and page type."""


async def _desk(request: Request) -> ReviewState:
    return request.state.desk


TheDesk = Annotated[ReviewState, Depends(_desk)]


def _workspace(desk: TheDesk) -> Iterator[Workspace]:
    try:
        with Workspace(desk.root) as ws:
            yield ws
    except sqlite3.DatabaseError as error:
        raise UnbinderError(
            f"the workspace at {desk.root} could not be read or written ({error}); check its disk and try again"
        ) from error


Ws = Annotated[Workspace, Depends(_workspace)]


async def _who(labeller: Annotated[str, Header()] = "") -> str:
    """The header is percent-encoded, since names are not all ASCII."""
    if not 0 < len(name := unquote(labeller).strip()) <= LONGEST_NAME:
        raise UnbinderError(f"give your name first, in up to {LONGEST_NAME} characters")
    return name


Who = Annotated[str, Depends(_who)]


def check_page(ws: Workspace, page: PageId) -> PageId:
    if not 1 <= page.number <= (file := ws.files.get(page.fileid)).pages:
        raise UnbinderError(f"{file.name} has no page {page.number}; its pages are 1 to {file.pages}")
    return page


def _page(ws: Ws, fileid: str, number: int) -> PageId:
    return check_page(ws, PageId(fileid, number))


Page = Annotated[PageId, Depends(_page)]
