"""The BentoML service that faces clients."""

import os
from contextlib import ExitStack, closing
from functools import cache

import bentoml
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from unbinder.config import Settings
from unbinder.execution.workers import Workers
from unbinder_models.placement import local_runtime, place
from unbinder_serving.service import MODELS_URL_VARIABLE, environment
from unbinder_serving.service.app import make_app
from unbinder_serving.service.docs_page import SWAGGER_FILES
from unbinder_serving.service.executors import FairWorkers
from unbinder_serving.service.file_jobs import FileJobs
from unbinder_serving.service.guard import PROBES, Guard
from unbinder_serving.service.methods import FileMethods
from unbinder_serving.service.model_client import ServiceRoute
from unbinder_serving.service.model_service import ModelService
from unbinder_serving.service.state import ServerState, server_lock

PAGE_COUNTERS = 2
COUNTING_SECONDS = 60
LEFT_TO_BENTOML = frozenset({*PROBES, *SWAGGER_FILES, "/metrics", "/schema.json"})


@cache
def _settings_and_app() -> tuple[Settings, FastAPI]:
    settings = environment.served_settings()
    return settings, make_app(environment.reviewed_root(), settings.run)


class GuardedService(bentoml.Service):
    """A service behind the guard, in which BentoML answers a few fixed paths and nothing else.

    Its pages load a tracker, its file fields fetch URLs, and its middleware makes a metric of every path it sees.
    """

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        settings, app = _settings_and_app()
        bentoml_app = super().to_asgi(is_main=True)

        async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
            for_bentoml = scope["type"] == "lifespan" or scope["path"] in LEFT_TO_BENTOML
            await (bentoml_app if for_bentoml else app)(scope, receive, send)

        return Guard(dispatch, environment.served_token(), settings.serve.hosts)


@bentoml.service(
    name="unbinder",
    service_class=GuardedService,
    runner_probe={"enabled": False},  # it fails with an exception while the models' process is starting
    http={"host": "127.0.0.1"},  # BENTOML_HOST outranks this, and a Bento's image sets it
    logging={"access": {"enabled": False}},
)
class ApiService(FileMethods):
    """Read, type, split and tag scanned records with one workspace's models."""

    networks = bentoml.depends(ModelService)

    @bentoml.on_startup
    async def open(self) -> None:
        settings, app = _settings_and_app()
        self.stack = stack = ExitStack()
        stack.enter_context(server_lock(environment.state_folder()))
        workers = stack.enter_context(FairWorkers(settings.run.workers, settings.run.page_seconds))
        placement = place(settings.run.device, workers.count)
        url = ModelService.url or os.environ[MODELS_URL_VARIABLE]  # type: ignore[attr-defined]
        self.route = ServiceRoute(url, environment.served_token())
        runtime = stack.enter_context(local_runtime(workers, placement, route=self.route))
        page_counters = stack.enter_context(Workers(PAGE_COUNTERS, COUNTING_SECONDS))
        self.server = ServerState(
            environment.state_folder(), environment.served_models(), settings, runtime, placement.reason, page_counters
        )
        app.state.service, app.state.server = self, self.server
        if environment.reviewed_root():
            stack.callback(app.state.review.jobs.close)
        app.state.jobs = stack.enter_context(closing(FileJobs(self.server)))

    def __is_ready__(self) -> bool:
        return self.route.is_ready()

    @bentoml.on_shutdown
    def close(self) -> None:
        self.stack.close()
