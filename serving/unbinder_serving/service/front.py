"""The BentoML service that faces clients."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import bentoml
from anyio import to_thread
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from unbinder.config import Settings
from unbinder.config.run import RunSettings
from unbinder.pipeline.workers import Workers
from unbinder.workspace import Workspace
from unbinder_serving.runtime import open_runtime
from unbinder_serving.service import RUN_VARIABLE, WORKSPACE_VARIABLE
from unbinder_serving.service.app import make_app
from unbinder_serving.service.guard import PROBES, Guard, configured_token
from unbinder_serving.service.served import Served, sole_server
from unbinder_serving.service.sharing import FairWorkers

DOOR_WORKERS, DOOR_SECONDS = 2, 60


@cache
def _site() -> tuple[Path, Settings, FastAPI]:
    with Workspace(os.environ[WORKSPACE_VARIABLE]) as ws:
        given = RunSettings.model_validate_json(os.environ.get(RUN_VARIABLE, "{}")).model_dump(exclude_unset=True)
        settings = ws.settings.model_copy(update={"run": ws.settings.run.model_copy(update=given)})
    return ws.root, settings, make_app(ws.root)


class GuardedService(bentoml.Service):
    """BentoML answers the probes and the metrics, and nothing else.

    Its own pages load a tracker, its file fields fetch URLs, and its middleware makes a metric of every path it sees.
    """

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        _, settings, ours = _site()
        theirs = super().to_asgi(is_main)

        async def either(scope: Scope, receive: Receive, send: Send) -> None:
            probing = scope["type"] == "lifespan" or scope["path"] in (*PROBES, "/metrics")
            await (theirs if probing else ours)(scope, receive, send)

        return Guard(either, configured_token(), settings.serve.hosts)


@bentoml.service(
    name="unbinder",
    service_class=GuardedService,
    http={"host": "127.0.0.1"},
    logging={"access": {"enabled": False}},
)
class Front:
    """Read, type, split and tag scanned records with one workspace's models."""

    @bentoml.on_startup
    def open(self) -> None:
        root, settings, app = _site()
        self.stack = stack = ExitStack()
        stack.enter_context(sole_server(root))
        runtime = stack.enter_context(open_runtime(settings))
        workers = stack.enter_context(FairWorkers(settings.run.workers, settings.run.page_seconds))
        door = stack.enter_context(Workers(DOOR_WORKERS, DOOR_SECONDS))
        app.state.served = Served(root, settings, replace(runtime, engine=workers), door)

    @bentoml.on_shutdown
    async def shut(self) -> Any:
        await to_thread.run_sync(self.stack.close)
