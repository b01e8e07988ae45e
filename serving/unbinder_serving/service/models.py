"""The BentoML service that runs the networks in adaptive batches. It knows nothing of workspaces or files.

Each call names its own model folder, and a folder never changes. So a new model is simply loaded beside the old one.
"""

import asyncio
import pickle
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
import bentoml
import uvicorn
from bentoml._internal.server.http.traffic import TimeoutMiddleware

from unbinder.errors import UnbinderError
from unbinder.execution.calls import Answer, Call, answer_alone, answer_together
from unbinder.execution.workers import usable_cores
from unbinder_serving.jobs import Abandoned

LARGEST_BATCH = 32
PATIENCE_SECONDS = 3600
ATTEMPTS = 3
NEVER = 2**31


class ModelsDown(UnbinderError):
    """The models' process keeps dying."""


class UntimedService(bentoml.Service):
    """Leaves the time limit to the client. BentoML's own keeps each request in memory until its limit has passed."""

    def to_asgi(self, is_main: bool = True) -> Any:
        app = super().to_asgi(is_main)
        app.user_middleware = [each for each in app.user_middleware if each.cls is not TimeoutMiddleware]
        return app


@bentoml.service(
    service_class=UntimedService,
    traffic={"timeout": PATIENCE_SECONDS},
    logging={"access": {"enabled": False}},
    # By default BentoML's client closes its session every 100 calls or 5 minutes, with the calls that are in flight.
    runner_connection={"max_requests": NEVER, "max_age": float(NEVER)},
)
class Models:
    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(usable_cores())

    # The latency is when BentoML starts to drop calls, not how long it waits for a batch to fill.
    @bentoml.api(batchable=True, max_batch_size=LARGEST_BATCH, max_latency_ms=PATIENCE_SECONDS * 1000)
    def run(self, calls: list[bytes]) -> list[bytes]:
        """A fault is an answer like any other, because an exception would fail the whole batch."""
        batch: list[Call] = [pickle.loads(call) for call in calls]
        if batch[0].network.backend.device == "cuda":
            answers = answer_together(batch)
        else:
            # Joining gains a CPU nothing, and an 8-bit network's answer would depend on the rest of its batch.
            answers = list(self.threads.map(answer_alone, batch))
        return [pickle.dumps(answer) for answer in answers]


@dataclass(frozen=True, slots=True, eq=False)
class ServiceRoute:
    """The way to `Models` from any thread but the event loop's."""

    client: Any
    loop: asyncio.AbstractEventLoop

    def __call__(self, call: Call) -> Answer:
        for _ in range(ATTEMPTS):
            with suppress(aiohttp.ClientError):
                asked = asyncio.run_coroutine_threadsafe(self.client.run([pickle.dumps(call)]), self.loop)
                while not wait([asked], timeout=1).done:
                    if self.loop.is_closed():
                        raise Abandoned
                return pickle.loads(asked.result()[0])
        return ModelsDown("the models' process keeps dying; the server's log may say why")


def serve_models(listener: socket.socket) -> None:
    app = Models.to_asgi(is_main=False)  # type: ignore[attr-defined]
    config = uvicorn.Config(app, log_config=None, access_log=False)
    uvicorn.Server(config).run([listener])
