"""The routes that answer while the client waits."""

from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from unbinder.reading.page import describe_engines
from unbinder.reading.source import SUFFIXES
from unbinder.spreadsheets.suffixes import TABLE_FILE_SUFFIXES
from unbinder_serving.service import replies
from unbinder_serving.service.methods import METHODS, Method
from unbinder_serving.service.state import ServerState
from unbinder_serving.uploads import UPLOAD_SPEC


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries for these error statuses and the guard's."""
    return {status: {"model": replies.Refusal} for status in (401, 403, *statuses)}


def server_state(request: Request) -> ServerState:
    return request.app.state.server


TAKES_A_FILE: dict[str, Any] = {"openapi_extra": UPLOAD_SPEC, "responses": refusals(408, 409, 413, 422, 429, 507)}

router = APIRouter(prefix="/v1", tags=["files"])


class TableOptions(BaseModel):
    pivot: bool = Field(default=False, description="One record for each cell under a year or date.")
    layex: str = Field(default="", max_length=2000, description="A pattern to use in place of the defaults.")


def _add_route(name: str, endpoint: Callable[..., Any]) -> None:
    method = METHODS[name]
    reply = get_type_hints(method)["return"]
    router.post(f"/{name}", name=name, description=method.__doc__, response_model=reply, **TAKES_A_FILE)(endpoint)


def _taking_a_file(method: Method) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Any:
        async with server_state(request).received(request) as form:
            return await method(request.app.state.service, form.file)

    return endpoint


async def _tables(request: Request, query: Annotated[TableOptions, Query()]) -> Any:
    async with server_state(request).received(request, {*SUFFIXES, *TABLE_FILE_SUFFIXES}) as form:
        try:
            options = TableOptions(
                **query.model_dump() | {name: _field_value(text) for name, text in form.fields.items()}
            )
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return await METHODS["tables"](request.app.state.service, form.file, **options.model_dump())


def _field_value(text: str) -> Any:
    """A form field's value. BentoML's client sends each argument as JSON, and curl sends it bare."""
    try:
        return from_json(text)
    except ValueError:
        return text


for _name, _method in METHODS.items():
    _add_route(_name, _tables if _name == "tables" else _taking_a_file(_method))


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
