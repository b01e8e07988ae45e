"""BentoML finds its store once in a process, so all that touches the store runs in others."""

import re
import socket
import subprocess
import sys
from contextlib import suppress

import bentoml
import httpx
import psutil
import pymupdf
import pytest
import yaml
from server import PATIENCE, wait_for

from unbinder.errors import UnbinderError
from unbinder.pipeline.withdrawal import remove_marked_models
from unbinder.progress import SILENT
from unbinder.workspace import Workspace
from unbinder_serving import api

BENTOML = [sys.executable, "-m", "bentoml"]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("BENTOML_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("BENTOML_DO_NOT_TRACK", "True")
    monkeypatch.setenv("UNBINDER_STATE", str(tmp_path / "state"))
    return tmp_path / "store"


def make_bento(ws, *options):
    command = [sys.executable, "-m", "unbinder_serving", "bento", "-w", ws.root, *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return " ".join((done.stdout + done.stderr).split())


def description(store):
    (path,) = store.glob("bentos/unbinder/*/bento.yaml")
    return yaml.safe_load(path.read_text())


def test_a_bento_serves_models_from_the_store_and_holds_no_records(trained_ws, pile, store, tmp_path):
    advice = re.findall(r"bentoml (\w+) (\S+) (\S+)", make_bento(trained_ws))
    tag = f"unbinder:{description(store)['version']}"
    assert advice == [("serve", "--do-not-track", tag), ("containerize", "--do-not-track", tag)]
    assert [path.relative_to(store).parts[:2] for path in store.rglob("head.onnx")] == [("models", "unbinder-pages")]
    assert not list(store.rglob("*.sqlite"))
    about = description(store)
    assert [model["tag"].partition(":")[0] for model in about["models"]] == ["unbinder-pages"]
    assert {each["name"]: each["config"].get("resources") for each in about["services"]}["Models"] == {"gpu": 1}
    assert "classify" in [route["name"] for route in about["schema"]["routes"]]
    (dockerfile,) = store.glob("bentos/unbinder/*/env/docker/Dockerfile")
    assert "BENTOML_HOST=0.0.0.0" in dockerfile.read_text()
    assert "UNBINDER_TOKEN" in (dockerfile.parents[2] / "README.md").read_text()

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([*BENTOML, *advice[0], "--port", str(port)], cwd=tmp_path)
    plain = httpx.Client(base_url=(url := f"http://127.0.0.1:{port}"), timeout=PATIENCE, trust_env=False)

    def ready():
        assert server.poll() is None
        with suppress(httpx.ConnectError):
            return plain.get("/readyz").is_success

    try:
        wait_for(ready)
        sockets = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        assert plain.get("/v1/models").status_code == 401
        with pymupdf.open(pile.pdf) as first:
            first.select([0])
            first.save(tmp_path / "first.pdf")
        with bentoml.SyncHTTPClient(url, token=(tmp_path / "state/token").read_text(), timeout=PATIENCE) as client:
            assert client.classify(file=tmp_path / "first.pdf")["documents"][0]["type"] == pile.documents[0].type
            assert client.request("GET", "/v1/models").json()["models"]["pages"]["version"] == "0001"
            assert client.request("GET", "/").status_code == 404
    finally:
        server.terminate()
        server.wait(PATIENCE)


def test_a_withdrawn_model_is_refused_and_leaves_the_store_when_forgotten(store, tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        with ws.models.publish("codes") as folder:
            (folder / "terms.json").write_text('["quillon"]')
        assert "`bentoml build --do-not-track`" in make_bento(ws, "--to", tmp_path / "folder")
        assert [path.relative_to(tmp_path).parts[0] for path in sorted(tmp_path.rglob("terms.json"))] == ["store", "ws"]

        ws.models.mark(ws.models.latest("codes"))
        with pytest.raises(UnbinderError, match="withdrawn"):
            api.bento(ws, tmp_path / "again")
        remove_marked_models(ws, SILENT)
    assert not list(tmp_path.rglob("terms.json"))
    built = subprocess.run([*BENTOML, "build"], cwd=tmp_path / "folder", capture_output=True, text=True)
    assert built.returncode and "`unbinder forget` has emptied it" in " ".join(built.stderr.split())
