import os
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import pymupdf
from server import PATIENCE, wait_for

from unbinder_serving.cli.serve import bento


def test_a_bento_serves_the_workspaces_models_and_holds_none_of_its_records(trained_ws, pile, tmp_path, monkeypatch):
    monkeypatch.setenv("BENTOML_HOME", str(store := tmp_path / "store"))
    monkeypatch.setenv("UNBINDER_STATE", str(tmp_path / "state"))
    bento(trained_ws.root)
    assert list(store.rglob("head.onnx")) and not list(store.rglob("*.sqlite"))

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "bentoml", "serve", "unbinder:latest", "--port", str(port)]
    server = subprocess.Popen(command, env=os.environ | {"BENTOML_DO_NOT_TRACK": "True"}, cwd=tmp_path)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False)

    def ready():
        assert server.poll() is None
        with suppress(httpx.ConnectError):
            return client.get("/readyz").is_success

    try:
        wait_for(ready)
        assert client.get("/v1/models").status_code == 401
        client.headers["authorization"] = f"Bearer {(tmp_path / 'state/token').read_text()}"
        with pymupdf.open(pile.pdf) as first:
            first.select([0])
            reply = client.post("/v1/classify", files={"file": ("first.pdf", first.tobytes())})
        assert reply.json()["documents"][0]["type"] == pile.documents[0].type
        assert client.get("/").status_code == 404
    finally:
        server.terminate()
        server.wait(PATIENCE)
