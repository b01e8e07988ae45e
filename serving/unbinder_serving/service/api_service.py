"""The BentoML service that faces clients."""

import asyncio
import os
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import aiohttp
import bentoml
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from unbinder.config import Settings
from unbinder.config.run import RunSettings
from unbinder.execution.calls import RemoteBackend
from unbinder.execution.workers import Workers
from unbinder.workspace.models import Models
from unbinder_models.placement import local_runtime, place
from unbinder_serving.service import RUN_VARIABLE, STATE_VARIABLE, WORKSPACE_VARIABLE, models
from unbinder_serving.service.app import make_app
from unbinder_serving.service.file_jobs import FileJobs
from unbinder_serving.service.guard import PROBES, Guard
from unbinder_serving.service.sharing import FairWorkers
from unbinder_serving.service.state import ServerState, sole_server
from unbinder_serving.service.token import server_token

PAGE_COUNTERS, COUNTING_SECONDS = 2, 60
PROBE_SECONDS = 1


def state_folder() -> Path:
    return Path(os.environ.get(STATE_VARIABLE) or Path(os.environ[WORKSPACE_VARIABLE], "served")).absolute()


def _has_pages(root: Path) -> bool:
    """A Bento's workspace holds only settings and models."""
    return (root / "labels.sqlite").exists()


@cache
def _site() -> tuple[Path, Settings, FastAPI]:
    root = Path(os.environ[WORKSPACE_VARIABLE])
    settings = Settings.of(root)
    given = RunSettings.model_validate_json(os.environ.get(RUN_VARIABLE, "{}")).model_dump(exclude_unset=True)
    settings = settings.model_copy(update={"run": settings.run.model_copy(update=given)})
    return root, settings, make_app(root if _has_pages(root) else None, settings.run)


class GuardedService(models.UntimedService):
    """BentoML answers the probes and the metrics, and nothing else.

    Its own pages load a tracker, its file fields fetch URLs, and its middleware makes a metric of every path it sees.
    """

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        root, settings, ours = _site()
        theirs = super().to_asgi(is_main)

        async def either(scope: Scope, receive: Receive, send: Send) -> None:
            probing = scope["type"] == "lifespan" or scope["path"] in (*PROBES, "/metrics")
            await (theirs if probing else ours)(scope, receive, send)

        return Guard(either, server_token(root if _has_pages(root) else state_folder()), settings.serve.hosts)


@bentoml.service(
    name="unbinder",
    service_class=GuardedService,
    runner_probe={"enabled": False},  # it fails with an exception while the models' process is starting
    http={"host": "127.0.0.1"},
    logging={"access": {"enabled": False}},
)
class ApiService:
    """Read, type, split and tag scanned records with one workspace's models."""

    networks = bentoml.depends(models.Models)

    @bentoml.on_startup
    async def open(self) -> None:
        root, settings, app = _site()
        self.stack = stack = ExitStack()
        stack.enter_context(sole_server(state_folder()))
        workers = stack.enter_context(FairWorkers(settings.run.workers, settings.run.page_seconds))
        placement = place(settings.run.device, workers.count)
        runtime = stack.enter_context(local_runtime(workers, placement))
        await self.networks.__aenter__()  # BentoML does this only after the hooks, and a job may resume before then
        batched = RemoteBackend(
            runtime.backend, models.ServiceRoute(self.networks.to_async, asyncio.get_running_loop())
        )
        page_counters = stack.enter_context(Workers(PAGE_COUNTERS, COUNTING_SECONDS))
        runtime = replace(runtime, backend=batched)
        app.state.server = ServerState(
            state_folder(), Models(root / "models"), settings, runtime, placement.reason, page_counters
        )
        if _has_pages(root):
            stack.callback(app.state.review.jobs.close)
        app.state.jobs = stack.enter_context(closing(FileJobs(app.state.server)))

    async def __is_ready__(self) -> bool:
        with suppress(TimeoutError, aiohttp.ClientError):
            return await self.networks.is_ready(PROBE_SECONDS)
        return False

    @bentoml.on_shutdown
    def shut(self) -> None:
        self.stack.close()
