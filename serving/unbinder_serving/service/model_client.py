"""The way to the models' service, for the API's threads and for the workers that read pages.

The client that `bentoml.depends` gives would pickle each call, and cannot be sent to a worker.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote, urlsplit

import httpx

from unbinder.errors import UnbinderError
from unbinder.execution.calls import Answer, Call
from unbinder.execution.clock import clock_stopped
from unbinder.execution.model_processes import ANSWER_SECONDS, ATTEMPTS
from unbinder_serving.service.messages import AnswerMessage, CallMessage

RUN_ROUTE = "/v1/run"
PROBE_SECONDS = 1


class ModelsDown(UnbinderError):
    """The models' process keeps dying."""


@dataclass(frozen=True, slots=True)
class ServiceRoute:
    """Sends a network's call to the models' service, and tries again while that restarts."""

    url: str
    """With the scheme `file` for a Unix socket."""
    token: str = field(repr=False)

    def __call__(self, call: Call) -> Answer:
        body = {"calls": [CallMessage.of(call).model_dump()]}
        for _ in range(ATTEMPTS):
            with clock_stopped(), suppress(httpx.HTTPError):
                (answer,) = _client(self).post(RUN_ROUTE, json=body).raise_for_status().json()
                return AnswerMessage(**answer).to_answer()
        return ModelsDown("the models' process keeps dying; the server's log may say why")

    def is_ready(self) -> bool:
        with suppress(httpx.HTTPError):
            return _client(self).get("/readyz", timeout=PROBE_SECONDS).is_success
        return False


@cache
def _client(route: ServiceRoute) -> httpx.Client:
    parts = urlsplit(route.url)
    socket = unquote(parts.path) if parts.scheme == "file" else None
    # On a connection that is kept open, the timer of BentoML's time limit holds on to the call before it.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.Client(
        base_url="http://localhost" if socket else route.url,
        transport=httpx.HTTPTransport(uds=socket, limits=limits),
        headers={"authorization": f"Bearer {route.token}"},
        timeout=ANSWER_SECONDS,
        trust_env=False,
    )
