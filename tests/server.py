"""A real `unbinder serve` on a free loopback port, for fixtures: `with serving(ws.root) as server: yield server`."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

PATIENCE = 300


@dataclass
class Server:
    url: str
    token: str
    client: httpx.Client
    process: subprocess.Popen
    log: Path

    def upload(self, route, path, **params):
        return self.client.post(route, files={"file": (path.name, path.read_bytes())}, params=params)


def wait_for(condition, seconds=PATIENCE):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


@contextmanager
def serving(root, token="", env=None, workers=1, under=()):
    """`under` is a command that runs the server in its own place, such as a tracer."""
    with tempfile.NamedTemporaryFile(suffix=".log") as output:
        log = Path(output.name)
        process = subprocess.Popen(
            [
                *under,
                sys.executable,
                "-m",
                "unbinder_serving",
                "serve",
                "-w",
                root,
                "--port",
                "0",
                "--workers",
                str(workers),
            ],
            env=os.environ | {"UNBINDER_TOKEN": token} | (env or {}),
            stdout=output,
            stderr=output,
        )

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"http://127\.0\.0\.1:\d+", log.read_text())

        try:
            url = wait_for(address)[0]
            token = token or Path(root, "token").read_text()
            headers = {"authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False) as client:
                wait_for(lambda: client.get("/readyz").is_success)
                yield Server(url, token, client, process, log)
        finally:
            process.terminate()
            process.wait(PATIENCE)
