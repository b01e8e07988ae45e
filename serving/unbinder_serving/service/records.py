"""The log and the metrics. Both name a request by its route alone, so neither holds a name, an id or any text."""

import logging
import time
import traceback

from prometheus_client import Counter, Gauge, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbinder_serving.service.guard import refusal

log = logging.getLogger("unbinder.service")

SECONDS = Histogram(
    "unbinder_request_seconds",
    "Requests answered, and how long each took",
    ["route", "status"],
    buckets=(0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300),
)
UNDER_WAY = Gauge("unbinder_uploads_under_way", "Uploads arriving, waiting or being read", multiprocess_mode="livesum")
JOBS_UNFINISHED = Gauge("unbinder_jobs_unfinished", "Jobs queued or running", multiprocess_mode="livesum")
PAGES = Counter("unbinder_pages_accepted", "Pages in the uploads that were accepted")


def log_fault(error: BaseException) -> None:
    """Where it happened, without its message, which may quote a document."""
    log.error("%s, raised at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


class Recorded:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.monotonic(), 0

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        except Exception as error:
            log_fault(error)
            if not status:
                await refusal(500, "the server failed; its log says where")(scope, receive, send_and_note)
        route, seconds = getattr(scope.get("route"), "path", "unknown"), time.monotonic() - began
        SECONDS.labels(route, status).observe(seconds)
        if route.startswith("/v1/"):
            log.info("%s %s %d %.2f s", scope["method"], route, status, seconds)
