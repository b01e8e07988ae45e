"""The routes that answer while the client waits."""

from typing import Any

from fastapi import APIRouter, Request

from unbinder_serving.service import answers, replies
from unbinder_serving.service.served import Served
from unbinder_serving.service.uploads import UPLOAD_SPEC


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": replies.Refusal} for status in (401, 403, *statuses)}


def served(request: Request) -> Served:
    return request.app.state.served


TAKES_A_FILE: dict[str, Any] = {"openapi_extra": UPLOAD_SPEC, "responses": refusals(409, 413, 422, 429)}

router = APIRouter(prefix="/v1")


@router.post("/parse", **TAKES_A_FILE)
async def parse(request: Request) -> replies.Parsed:
    """Every page's text, and its regions in reading order with their words and cells."""
    return await served(request).answer(request, answers.parse)
