"""Starting the service for `unbinder serve`.

BentoML's own supervisor is left out, because it takes commands from any local user on a port of its own.
"""

import logging
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import uvicorn

from unbinder.config.run import RunSettings
from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder_serving.service import RUN_VARIABLE, TOKEN_VARIABLE, WORKSPACE_VARIABLE
from unbinder_serving.service.guard import configured_token, is_loopback

GRACE_SECONDS = 20


def serve(workspace: Path, host: str, port: int, run: RunSettings, say: Callable[[str], None]) -> None:
    """Serve until interrupted. What is set in `run` outranks the workspace's settings."""
    if not configured_token() and not is_loopback(host):
        raise UnbinderError(
            f"other machines could reach {host}, so it needs a token; "
            f"set {TOKEN_VARIABLE}, for example to the output of `openssl rand -hex 24`"
        )
    with Workspace(workspace) as ws:
        root = ws.root
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port) as listener, tempfile.TemporaryDirectory(prefix="unbinder-") as private:
        # BentoML and Prometheus read these as they are imported.
        os.environ.update(BENTOML_HOME=private, PROMETHEUS_MULTIPROC_DIR=private)
        os.environ.update({WORKSPACE_VARIABLE: str(root), RUN_VARIABLE: run.model_dump_json(exclude_unset=True)})
        from unbinder_serving.service.front import Front
        from unbinder_serving.service.served import sole_server

        with sole_server(root):  # here, a refusal is a message and not a failed start-up's traceback
            pass
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("unbinder").setLevel(logging.INFO)
        config = uvicorn.Config(
            Front.to_asgi(),
            log_config=None,
            access_log=False,
            lifespan="on",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"Serving {root} at {address}, with the API described at {address}/docs. Ctrl+C stops it.")
        server = uvicorn.Server(config)
        server.run([listener])
        if not server.started:
            raise UnbinderError("the service could not start; the lines above say why")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UnbinderError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port"
        ) from error
