"""Who may reach the service: a holder of the token, and never another site's page."""

import hashlib
import hmac
import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PROBES = frozenset({"/livez", "/healthz", "/readyz"})
"""The paths that need no token. They tell nothing of the workspace, and an orchestrator has none."""
UPLOADS = ("/v1/", "/review/uploads/")
"""Routes under these count their own bytes as they arrive."""
MAX_BODY_BYTES = 16_000_000
MAX_LOGIN_BYTES = 4096
HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
LOGIN_PAGE = """<!doctype html><html lang="en"><title>unbinder</title><form method="post" action="/login">
<label>This server's token <input name="token" type="password" autofocus required></label> <button>Sign in</button>
</form><p>Or open the link that <code>unbinder serve</code> printed when it started.</p></html>"""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _host_name(header: str) -> str:
    header = header.strip().lower()
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    """An error reply, in the shape that FastAPI gives its own."""
    return JSONResponse({"detail": detail}, status, headers)


class Guard:
    """Middleware that checks each request's host, origin, token and size, and adds the security headers."""

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self.app, self.token = app, token
        self.hosts = {_host_name(name) for name in (*hosts, "localhost", socket.gethostname())}
        # A browser sends a cookie to every port of a host, so each token has a cookie of its own name.
        digest = hashlib.sha256(token.encode()).hexdigest()
        self.cookie_name, self.cookie = f"unbinder-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        answer = None
        if scope["path"] not in PROBES:
            answer = self._refuse_other_sites(request) or await self._authenticate(request)
        responder = answer or _oversized(request, MAX_BODY_BYTES) or self.app
        return await responder(scope, receive, send_with_headers)

    def _refuse_other_sites(self, request: Request) -> Response | None:
        headers = request.headers
        # Another site can point its own name at this machine. It cannot do that with an address.
        name = _host_name(headers.get("host", ""))
        if not (name in self.hosts or _is_address(name)):
            return refusal(403, "the server does not answer to this host name; add it to `serve.hosts`")
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower().partition("://")[2] != headers["host"].lower()
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link):
            return refusal(403, "requests from other web pages are refused")
        return None

    async def _authenticate(self, request: Request) -> Response | None:
        """The reply to a sign-in or to a request without the token; None if the request may pass."""
        if (request.method, request.scope["path"]) == ("POST", "/login"):
            if refused := _oversized(request, MAX_LOGIN_BYTES):
                return refused
            return self._login(request, parse_qs((await request.body()).decode("latin-1")).get("token", [""])[0])
        if (request.method, request.scope["path"]) == ("GET", "/") and "token" in request.query_params:
            return self._login(request, request.query_params["token"])
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(self.cookie_name, "")
        if (scheme.lower() == "bearer" and _same(bearer, self.token)) or _same(cookie, self.cookie):
            return None
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(LOGIN_PAGE, 401)
        return refusal(401, "send the header `Authorization: Bearer TOKEN`", {"www-authenticate": "Bearer"})

    def _login(self, request: Request, given: str) -> Response:
        """Trade the token for a cookie, and take it out of the address bar."""
        if not _same(given, self.token):
            return HTMLResponse(LOGIN_PAGE.replace("This server's token", "That was not the token. Try again"), 401)
        response = RedirectResponse("/", 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(self.cookie_name, self.cookie, httponly=True, samesite="strict", secure=secure)
        return response


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.strip().encode(), wanted.encode())


def _oversized(request: Request, limit: int) -> Response | None:
    if request.scope["path"].startswith(UPLOADS):
        return None
    if "transfer-encoding" in request.headers:
        return refusal(411, "state the body's length")
    if int(request.headers.get("content-length", 0)) > limit:
        return refusal(413, f"the body is larger than {limit:,} bytes")
    return None
