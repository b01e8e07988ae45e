"""The API's documentation, drawn by the copy of Swagger UI that BentoML serves. FastAPI's page loads one from a CDN."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

STYLE, SCRIPT = SWAGGER_FILES = ("/static_content/swagger-ui.css", "/static_content/swagger-ui-bundle.js")
PAGE = f"""<!doctype html><html lang="en"><title>unbinder API</title>
<link rel="stylesheet" href="{STYLE}"><div id="api"></div>
<script src="{SCRIPT}"></script><script src="/docs/start.js"></script></html>"""
START = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", validatorUrl: null});'

router = APIRouter(prefix="/docs", include_in_schema=False)


@router.get("")
def page() -> Response:
    return HTMLResponse(PAGE)


@router.get("/start.js")
def start() -> Response:
    return Response(START, media_type="text/javascript")
