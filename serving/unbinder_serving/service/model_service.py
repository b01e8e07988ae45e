"""The BentoML service that runs the networks in adaptive batches. It knows nothing of pages or files.

Each call names its own model folder, and a folder never changes. So a new model is simply loaded beside the old one.
"""

import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import bentoml
import uvicorn
from bentoml.validators import ContentType
from starlette.types import ASGIApp

from unbinder.execution.calls import answer_alone, answer_in_time
from unbinder.execution.model_processes import ANSWER_SECONDS
from unbinder.execution.workers import usable_cores
from unbinder_serving.service.environment import served_token
from unbinder_serving.service.guard import Guard
from unbinder_serving.service.messages import AnswerMessage, CallMessage
from unbinder_serving.service.model_client import RUN_ROUTE

LARGEST_BATCH = 32

# Without a stated type, BentoML works one out from the schema for every reply.
Answers = Annotated[list[AnswerMessage], ContentType("application/json")]


class PrivateService(bentoml.Service):
    """A service that asks for the token: on WSL, BentoML gives it a port that any local user can reach."""

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        # BentoML unpickles requests to any service but a main one.
        return Guard(super().to_asgi(is_main=True), served_token(), hosts=())


@bentoml.service(
    name="Models",
    service_class=PrivateService,
    resources={"gpu": 1},
    traffic={"timeout": ANSWER_SECONDS},
    logging={"access": {"enabled": False}},
)
class ModelService:
    """Runs the networks for the service that faces clients."""

    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(usable_cores())

    # The latency is when BentoML starts to drop calls, not how long it waits for a batch to fill.
    @bentoml.api(route=RUN_ROUTE, batchable=True, max_batch_size=LARGEST_BATCH, max_latency_ms=ANSWER_SECONDS * 1000)
    def run(self, calls: list[CallMessage]) -> Answers:
        """Answer a batch of calls. A fault is an answer like any other, because an exception would fail them all."""
        batch = [call.to_call() for call in calls]
        if batch[0].network.backend.device == "cuda":
            answers = answer_in_time(batch)
        else:
            # Joining gains a CPU nothing, and an 8-bit network's answer would depend on the rest of its batch.
            answers = list(self.threads.map(answer_alone, batch))
        return [AnswerMessage.of(answer) for answer in answers]


def serve_models(listener: socket.socket) -> None:
    """Serve the networks on a socket, until the process is ended."""
    app = ModelService.to_asgi()  # type: ignore[attr-defined]
    config = uvicorn.Config(app, log_config=None, access_log=False)
    uvicorn.Server(config).run([listener])
