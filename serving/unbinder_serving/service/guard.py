"""Who may reach the service: this machine or a holder of the token, and never another site's page."""

import hashlib
import hmac
import ipaddress
import os
import socket
from collections.abc import Iterable
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbinder.errors import UnbinderError
from unbinder_serving.service import TOKEN_VARIABLE

PROBES = frozenset({"/livez", "/healthz", "/readyz"})
"""These tell nothing of the workspace, and an orchestrator has no token."""
UPLOADS = "/v1/"
"""Routes under this count their own bytes as they arrive."""
MAX_BODY_BYTES = 16_000_000
MAX_LOGIN_BYTES = 4096
MIN_TOKEN_LENGTH = 16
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
</form></html>"""


def configured_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and (len(token) < MIN_TOKEN_LENGTH or not token.isascii()):
        raise UnbinderError(
            f"{TOKEN_VARIABLE} needs {MIN_TOKEN_LENGTH} or more ASCII characters; `openssl rand -hex 24` makes one"
        )
    return token


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _host_name(header: str) -> str:
    header = header.strip().lower()
    return header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self.app, self.token = app, token
        self.hosts = {_host_name(name) for name in (*hosts, *([socket.gethostname()] if token else []))}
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
        answer = None if scope["path"] in PROBES else self._stranger(request) or await self._unproven(request)
        return await (answer or _oversized(request, MAX_BODY_BYTES) or self.app)(scope, receive, send_with_headers)

    def _stranger(self, request: Request) -> Response | None:
        headers = request.headers
        if not self.token and not is_loopback((request.scope.get("server") or [""])[0]):
            return refusal(403, f"only this machine is served until {TOKEN_VARIABLE} is set")
        # Another site can point its own name at this machine. It cannot do that with an address.
        name = _host_name(headers.get("host", ""))
        if not (is_loopback(name) or name in self.hosts or (self.token and _address(name))):
            return refusal(403, "the server does not answer to this host name; add it to `serve.hosts`")
        origin = headers.get("origin")
        foreign = origin is not None and origin.lower().partition("://")[2] != headers["host"].lower()
        followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link):
            return refusal(403, "requests from other web pages are refused")
        return None

    async def _unproven(self, request: Request) -> Response | None:
        if not self.token:
            return None
        if (request.method, request.scope["path"]) == ("POST", "/login"):
            return _oversized(request, MAX_LOGIN_BYTES) or await self._login(request)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        cookie = request.cookies.get(self.cookie_name, "")
        if (scheme.lower() == "bearer" and _same(bearer, self.token)) or _same(cookie, self.cookie):
            return None
        if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(LOGIN_PAGE, 401)
        return refusal(401, "send the header `Authorization: Bearer TOKEN`", {"www-authenticate": "Bearer"})

    async def _login(self, request: Request) -> Response:
        given = parse_qs((await request.body()).decode("latin-1")).get("token", [""])[0]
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
