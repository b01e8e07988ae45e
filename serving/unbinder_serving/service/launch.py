"""Starting the service for `unbinder serve`.

BentoML's own supervisor is left out, because it takes commands from any local user on a port of its own.
"""

import logging
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import uvicorn

from unbinder.config.run import RunSettings
from unbinder.errors import UnbinderError
from unbinder.execution.cuda import VISIBLE
from unbinder.execution.supervised import SupervisedProcess, private_socket
from unbinder.execution.workers import ONE_THREAD
from unbinder.workspace import Workspace
from unbinder_models.placement import place
from unbinder_serving.service import MODELS_URL_VARIABLE, RUN_VARIABLE, TOKEN_VARIABLE, WORKSPACE_VARIABLE
from unbinder_serving.service.token import TOKEN_FILE, given_token, server_token

GRACE_SECONDS = 20


def serve(workspace: Path, host: str, port: int, run: RunSettings, say: Callable[[str], None]) -> None:
    """Serve until interrupted. What is set in `run` outranks the workspace's settings."""
    with Workspace(workspace) as ws:
        chosen = ws.settings.run.model_copy(update=run.model_dump(exclude_unset=True))
        placement = place(chosen.device, chosen.workers or 0)
    token = server_token(ws.root)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("unbinder").setLevel(logging.INFO)
    with listen(host, port) as listener, private_socket() as models_socket:
        # BentoML and Prometheus read these as they are imported.
        private = str(Path(models_socket.getsockname()).parent)
        os.environ.update(BENTOML_HOME=private, PROMETHEUS_MULTIPROC_DIR=private)
        tempfile.tempdir = os.environ["TMPDIR"] = private  # BentoML's client leaves folders behind
        os.environ.update({WORKSPACE_VARIABLE: str(ws.root), RUN_VARIABLE: run.model_dump_json(exclude_unset=True)})
        os.environ[MODELS_URL_VARIABLE] = Path(models_socket.getsockname()).as_uri()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        # A token that was given is not printed, since the output may go to a shared log.
        signing_in = (
            f"Sign in with the token in {TOKEN_VARIABLE}."
            if given_token()
            else f"Open this link to sign in: {address}/?token={token}\nThe token is in {ws.root / TOKEN_FILE}."
        )
        greeting = f"Serving {ws.root} at {address} with the API at /docs. Ctrl+C stops it."
        _run(listener, models_socket, placement.gpus, lambda: say(f"{greeting}\n{signing_in}\n{placement.reason}"))


def _run(
    listener: socket.socket, models_socket: socket.socket, gpus: Sequence[str], announce: Callable[[], None]
) -> None:
    from unbinder_serving.service.api_service import ApiService
    from unbinder_serving.service.environment import state_folder
    from unbinder_serving.service.model_service import serve_models
    from unbinder_serving.service.state import server_lock

    with server_lock(state_folder()):
        pass  # like the device, this is tried here to get a message and not a failed start-up's traceback
    config = uvicorn.Config(
        ApiService.to_asgi(),  # type: ignore[attr-defined]
        log_config=None,
        access_log=False,
        lifespan="on",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    with ExitStack() as processes:
        # They share one socket, and each call goes to whichever accepts it.
        for visible in [{VISIBLE: gpu} for gpu in gpus] or [{}]:
            processes.enter_context(closing(SupervisedProcess(serve_models, models_socket, ONE_THREAD | visible)))
        announce()
        server.run([listener])
    if not server.started:
        raise UnbinderError("the service could not start; the lines above say why")


def listen(host: str, port: int) -> socket.socket:
    """A socket that listens on the address."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UnbinderError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port"
        ) from error
