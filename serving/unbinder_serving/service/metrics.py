"""Logging and measuring requests, by their route alone: never by a name, an id or any text."""

import time

from prometheus_client import Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbinder_serving.log import SERVER_FAILED, log, log_fault
from unbinder_serving.service.guard import refusal

SECONDS = Histogram(
    "unbinder_request_seconds",
    "Requests answered, and how long each took",
    ["route", "status"],
    buckets=(0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300),
)
UNDER_WAY = Gauge("unbinder_uploads_under_way", "Uploads arriving, waiting or being read", multiprocess_mode="livesum")
JOBS_UNFINISHED = Gauge("unbinder_jobs_unfinished", "Jobs queued or running", multiprocess_mode="livesum")
PAGES = Counter("unbinder_pages_accepted", "Pages in the uploads that were accepted")


class MetricsMiddleware:
    """Times and logs each request, and turns an unexpected error into a 500 that quotes nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()
        status = 0

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        except Exception as error:
            log_fault(error)
            if not status:
                await refusal(500, SERVER_FAILED)(scope, receive, send_and_note)
        route = getattr(scope.get("route"), "path", "unknown")
        seconds = time.monotonic() - began
        SECONDS.labels(route, status).observe(seconds)
        if route.startswith("/v1/"):
            log.info("%s %s %d %.2f s", scope["method"], route, status, seconds)
