"""The API's documentation, drawn by the copy of Swagger UI that BentoML ships. FastAPI's page loads one from a CDN."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, HTMLResponse

PAGE = """<!doctype html><html lang="en"><title>unbinder API</title>
<link rel="stylesheet" href="/docs/swagger-ui.css"><div id="api"></div>
<script src="/docs/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script></html>"""
START = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null});'

router = APIRouter(prefix="/docs", include_in_schema=False)


@router.get("")
def page() -> Response:
    return HTMLResponse(PAGE)


@router.get("/{name}")
def asset(name: Literal["start.js", "swagger-ui.css", "swagger-ui-bundle.js"]) -> Response:
    if name == "start.js":
        return Response(START, media_type="text/javascript")
    return FileResponse(Path(str(files("bentoml")), "_internal", "server", "static_content", name))
