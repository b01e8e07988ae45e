"""The routes that answer while the client waits."""

from functools import partial
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import ValidationError

from unbinder.errors import UnbinderError
from unbinder.layex.tidy import check_settings
from unbinder.reading.page import describe_engines
from unbinder.reading.source import SUFFIXES
from unbinder.spreadsheets.workbooks import SHEET_SUFFIXES
from unbinder_serving.service import answers, replies
from unbinder_serving.service.state import ServerState
from unbinder_serving.uploads import UPLOAD_SPEC


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": replies.Refusal} for status in (401, 403, *statuses)}


def server_state(request: Request) -> ServerState:
    return request.app.state.server


TAKES_A_FILE: dict[str, Any] = {"openapi_extra": UPLOAD_SPEC, "responses": refusals(408, 409, 413, 422, 429, 507)}

router = APIRouter(prefix="/v1", tags=["files"])


@router.post("/parse", **TAKES_A_FILE)
async def parse(request: Request) -> replies.Parsed:
    """Every page's text, and its regions in reading order with their words and cells."""
    return await server_state(request).answer(request, answers.parse)


@router.post("/classify", **TAKES_A_FILE)
async def classify(request: Request) -> replies.Classified:
    """Every page's type, and the documents that the pages make up."""
    return await server_state(request).answer(request, answers.classify)


@router.post("/tag", **TAKES_A_FILE)
async def tag(request: Request) -> replies.Tagged:
    """The regions that the workspace's tagger finds, and each document's fields."""
    return await server_state(request).answer(request, answers.tag)


@router.post("/values", **TAKES_A_FILE)
async def values(request: Request) -> replies.Values:
    """Each document's typed, taught and calculated columns, with the place of each value."""
    return await server_state(request).answer(request, answers.values)


@router.post("/tables", **TAKES_A_FILE)
async def tables(
    request: Request,
    pivot: Annotated[bool, Query(description="One record for each cell under a year or date.")] = False,
    layex: Annotated[str, Query(max_length=2000, description="A pattern to use in place of the defaults.")] = "",
) -> replies.Tables:
    """Each table of a PDF, a scan, a workbook or a CSV file, as tidy records."""
    settings = server_state(request).settings.layex
    given = {"patterns": [{"pattern": layex}], "default_patterns": False} if layex else {}
    try:
        settings = settings.model_validate(settings.model_dump() | given | {"pivot": pivot or settings.pivot})
        await to_thread.run_sync(check_settings, settings)
    except ValidationError as error:
        raise HTTPException(422, f"layex: {error.errors()[0]['msg']}") from None
    except UnbinderError as error:
        raise HTTPException(422, str(error)) from None
    return await server_state(request).answer(request, partial(answers.tables, settings), {*SUFFIXES, *SHEET_SUFFIXES})


@router.post("/embed", **TAKES_A_FILE)
async def embed(request: Request) -> replies.Embedded:
    """Every page's image vector and text vector, each of length 1."""
    return await server_state(request).answer(request, answers.embed)


@router.post("/cluster", **TAKES_A_FILE)
async def cluster(request: Request) -> replies.Clustered:
    """The nearest of the clusters that `unbinder discover` found, for every page."""
    return await server_state(request).answer(request, answers.cluster)


@router.get("/models", responses=refusals(409))
def models(request: Request) -> replies.About:
    """The newest models with their scores, where they run, and the limits."""
    state = server_state(request)
    return replies.About(
        models={
            kind: replies.Model(version=bundle.name, id=state.models.identity(kind), card=state.models.card(kind))
            for kind, bundle in state.models.newest().items()
        },
        device=state.placement,
        ocr=describe_engines(state.settings.reading, state.runtime.ocr_device),
        limits=state.settings.serve.model_dump(exclude={"hosts"}),
    )
