"""One real server, on a workspace with a page model, a tagger and clusters."""

import csv
import io
import json
import re
import shutil
import socket
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from typing import get_type_hints

import bentoml
import numpy as np
import psutil
import pytest
from bentoml.exceptions import BentoMLException
from connections import needs_strace, outside_contacts, traced
from drawing import saved, scanned, typed
from labelled_pages import form, teach
from PIL import Image
from pydantic_core import to_jsonable_python
from server import PATIENCE, serving, wait_for

from unbinder.config.regions import CrfRecipe, RegionSettings
from unbinder.discovery import discover
from unbinder.export import formats
from unbinder.pipeline import stages
from unbinder.pipeline.run import refresh
from unbinder.queries.stored import stored_embeddings
from unbinder.records.page_view import view_page
from unbinder.workspace import Workspace
from unbinder_serving.runtime import open_runtime
from unbinder_serving.service.methods import METHODS
from unbinder_training.demo.pile import generate_pile
from unbinder_training.regions.trainer import train_regions

LIMITS = "serve: {request_megabytes: 1, request_pages: 12, requests: 8, job_pages: 40}"


@pytest.fixture(scope="module")
def site(_trained_pile, tmp_path_factory):
    """The served workspace, two new files, and what `unbinder run` makes of them with the same models."""
    folder = tmp_path_factory.mktemp("site")
    root = shutil.copytree(_trained_pile, folder / "served")
    with Workspace(root) as ws, open_runtime(ws.settings, workers=1) as runtime:
        discover(ws, runtime)
    with Workspace(folder / "forms") as ws:
        teach(ws, folder / "hocr", [form(seed) for seed in range(6)], [form(7)])
        train_regions(ws, RegionSettings(model="crf", crf=CrfRecipe(grid={})), runtime)
    shutil.copytree(ws.models.root / "regions", root / "models/regions")
    (root / "unbinder.yaml").write_text(LIMITS)

    pile = generate_pile(folder / "new", documents=4, labelled=3, scanned=0, seed=5).pdf
    shutil.copytree(root / "models", folder / "expected/models")
    command = [sys.executable, "-m", "unbinder_serving", "run", "--workers", "1"]
    inputs = [pile, folder / "hocr/06.hocr", saved(scanned(typed("Harbour dues are payable")), folder / "scan.pdf")]
    subprocess.run([*traced(folder / "run.trace"), *command, "-w", folder / "expected", *inputs], check=True)
    with Workspace(folder / "expected") as expected:
        with open_runtime(expected.settings) as runtime:
            refresh(expected, runtime)
        formats.export(expected, "json", folder / "export")
        yield SimpleNamespace(folder=folder, root=root, expected=expected, pile=pile, form=inputs[1], scan=inputs[2])


@pytest.fixture(scope="module")
def server(site):
    with serving(site.root, under=traced(site.folder / "serve.trace")) as server:
        yield server


@pytest.fixture
def note(tmp_path):
    return saved(typed("Memorandum about the Quillfeather matter"), tmp_path / "Quillfeather.pdf")


def exported(site, table, path):
    return [row for row in json.loads((site.folder / f"export/{table}.json").read_text()) if row["file"] == path.name]


def pages_of(site, path):
    return [page for file in site.expected.files if file.name == path.name for page in file.page_ids]


def assert_agree(replied, rows):
    assert len(replied) == len(rows) > 0
    for reply, row in zip(replied, rows, strict=True):
        shared = reply.keys() & row.keys()
        assert len(shared) > 3
        assert {name: reply[name] for name in shared} == {name: row[name] for name in shared}


def answer(server, route, path, **params):
    response = server.upload(route, path, **params)
    assert response.is_success, response.text
    return response.json()


@pytest.mark.parametrize("name", ["pile", "scan"])
def test_parsing_gives_the_command_lines_pages(server, site, name):
    path = getattr(site, name)
    wanted = [to_jsonable_python(view_page(site.expected.parsed(page))) for page in pages_of(site, path)]
    assert answer(server, "/v1/parse", path)["pages"] == wanted


def test_classifying_gives_the_command_lines_types_and_documents(server, site):
    reply = answer(server, "/v1/classify", site.pile)
    assert_agree(reply["pages"], exported(site, "pages", site.pile))
    assert_agree(reply["documents"], exported(site, "documents", site.pile))
    assert len({document["type"] for document in reply["documents"]}) == 3


def test_embedding_gives_the_command_lines_vectors(server, site):
    vectors = [page["image"] + page["text"] for page in answer(server, "/v1/embed", site.pile)["pages"]]
    assert np.array_equal(vectors, stored_embeddings(site.expected, pages_of(site, site.pile)))


def test_clustering_gives_the_command_lines_clusters(server, site):
    pages = answer(server, "/v1/cluster", site.pile)["pages"]
    assert_agree(pages, exported(site, "pages", site.pile))
    assert any(page["cluster"] > 0 for page in pages)


def test_tagging_gives_the_command_lines_regions_and_fields(server, site):
    reply, (page,) = answer(server, "/v1/tag", site.form), pages_of(site, site.form)
    stored = site.expected.results.get(stages.TAGS, page).regions
    assert [region["label"] for region in reply["pages"][0]["regions"]] == [region.label for region in stored]
    assert ("title", "HARBOUR RETURN") in [(region["label"], region["text"]) for region in reply["pages"][0]["regions"]]
    assert_agree(reply["fields"], exported(site, "fields", site.form))


def test_tables_come_back_as_tidy_records(server, tmp_path):
    (sheet := tmp_path / "dues.csv").write_text("Port,2021,2022\nLeith,4,5\nHull,6,7\n")
    (table,) = answer(server, "/v1/tables", sheet, pivot=True)["tables"]
    records = [dict(zip(table["rows"][0], row, strict=True)) for row in table["rows"][1:]]
    assert [(r["Port"], r["key"], r["value"]) for r in records][:2] == [("Leith", "2021", "4"), ("Leith", "2022", "5")]
    assert server.upload("/v1/tables", sheet, layex="((").status_code == 422


def test_bentomls_client_gets_the_same_answers_and_needs_the_token(server, site, note, tmp_path):
    (sheet := tmp_path / "dues.csv").write_text("Port,2021,2022\nLeith,4,5\nHull,6,7\n")
    with bentoml.SyncHTTPClient(server.url, token=server.token, timeout=PATIENCE) as client:
        for name in ("parse", "classify", "tag", "embed", "cluster"):
            assert client.call(name, file=site.form) == answer(server, f"/v1/{name}", site.form)
        assert client.tables(sheet, pivot=True) == answer(server, "/v1/tables", sheet, pivot=True)
        assert client.tables(sheet, pivot=True) != client.tables(sheet)
        with pytest.raises(BentoMLException, match="no columns yet"):
            client.values(note)
        with pytest.raises(BentoMLException, match="never opened"):
            client.parse(f"{server.url}/readyz")
        with pytest.raises(BentoMLException, match="layex"):
            client.tables(sheet, layex="x" * 2001)
    with pytest.raises(BentoMLException, match="schema"):
        bentoml.SyncHTTPClient(server.url, token="not the token")


@pytest.mark.parametrize("name", METHODS)
def test_no_reply_has_a_null_that_bentomls_client_would_take_for_a_list(name):
    """It decodes a value by the first choice of a union."""

    def first_choices(schema):
        if isinstance(schema, dict):
            yield from schema.get("anyOf", [])[:1]
            for part in schema.values():
                yield from first_choices(part)

    schema = get_type_hints(METHODS[name])["return"].model_json_schema()
    assert not [choice for choice in first_choices(schema) if "items" in choice]


def test_a_job_gives_the_command_lines_export_and_leaves_nothing_when_deleted(server, site):
    submitted = server.upload("/v1/jobs", site.pile)
    assert submitted.status_code == 202
    url, folder = submitted.headers["location"], site.root / "served/jobs" / submitted.json()["id"]
    assert stat.S_IMODE((folder / site.pile.name).stat().st_mode) == 0o600
    job = wait_for(lambda: (job := server.client.get(url).json())["expires"] and job)
    assert (job["state"], sum(job["ledger"].values())) == ("done", job["pages"])

    rows = exported(site, "pages", site.pile)
    assert_agree(server.client.get(f"{url}/pages", params={"first": 2, "count": 2}).json()["pages"], rows[1:3])
    with zipfile.ZipFile(io.BytesIO(server.client.get(f"{url}/results", params={"format": "csv"}).content)) as results:
        pages = list(csv.DictReader(io.StringIO(results.read("pages.csv").decode("utf-8-sig"))))
    assert [(page["docid"], page["page_type"]) for page in pages] == [(row["docid"], row["page_type"]) for row in rows]

    assert server.client.delete(url).status_code == 204
    assert (server.client.get(url).status_code, folder.exists()) == (404, False)
    assert (site.root / "models/pages/0001/head.onnx").exists()


def test_bad_files_are_named_and_fail_nobody_elses_request(server, note, tmp_path):
    (tmp_path / "web.pdf").write_text("<html>Not found</html>")
    (tmp_path / "empty.png").touch()
    (tmp_path / "slides.key").write_text("PK")
    Image.new("1", (10_000, 10_000)).save(tmp_path / "vast.png")
    bad = {"web.pdf": "web page", "empty.png": "empty", "slides.key": "must end in", "vast.png": "million pixels"}
    paths = [path for name in bad for path in (tmp_path / name, note)]
    with ThreadPoolExecutor(len(paths)) as clients:
        responses = list(clients.map(lambda path: server.upload("/v1/classify", path), paths))
    assert [response.status_code for response in responses] == [422, 200] * len(bad)
    assert all(cause in response.text for cause, response in zip(bad.values(), responses[::2], strict=True))


def test_too_many_bytes_or_pages_are_refused(server, tmp_path):
    (heavy := tmp_path / "heavy.pdf").write_bytes(bytes(1_010_000))
    assert server.upload("/v1/parse", heavy).status_code == 413
    opening = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
    form_type = {"content-type": "multipart/form-data; boundary=b"}
    unmeasured = server.client.post("/v1/parse", content=iter([opening, bytes(1_200_000)]), headers=form_type)
    assert unmeasured.status_code == 413
    assert server.client.post("/v1/parse", content=opening + b"%PDF", headers=form_type).status_code == 422

    long = server.upload("/v1/parse", saved(typed(*["page"] * 13), tmp_path / "long.pdf"))
    assert (long.status_code, "/v1/jobs" in long.text) == (413, True)
    assert server.upload("/v1/jobs", saved(typed(*["page"] * 41), tmp_path / "longer.pdf")).status_code == 413


def test_a_full_queue_refuses_at_once_and_empties_when_clients_leave(server, site, note):
    waiting = site.root / "served/requests"
    with ExitStack() as clients:
        for _ in range(8):
            client = clients.enter_context(
                closing(socket.create_connection(("127.0.0.1", server.client.base_url.port)))
            )
            client.sendall(
                b"POST /v1/parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n"
                b"Authorization: Bearer %s\r\n"
                b"Content-Type: multipart/form-data; boundary=b\r\n\r\n" % server.token.encode()
            )
        wait_for(lambda: len(list(waiting.iterdir())) == 8)
        refused = server.upload("/v1/parse", note)
        assert (refused.status_code, "retry-after" in refused.headers) == (429, True)
    wait_for(lambda: not any(waiting.iterdir()))
    assert server.upload("/v1/parse", note).is_success


def test_a_url_or_a_path_in_place_of_a_file_is_not_opened(server, site, note):
    for named in (f"{server.url}/readyz", str(note)):
        assert server.client.post("/v1/parse", files={"file": (None, named)}).status_code == 422
        assert server.client.post("/v1/parse", json={"file": named}).status_code == 422
    climbing = server.client.post("/v1/jobs", files={"file": ("../../moved.pdf", note.read_bytes())}).json()
    assert list(site.folder.rglob("moved.pdf")) == [site.root / "served/jobs" / climbing["id"] / "moved.pdf"]


def test_a_nameless_upload_is_read_by_its_media_type(server, note):
    assert server.client.post("/v1/parse", files={"file": ("blob", note.read_bytes(), "application/pdf")}).is_success


def test_a_new_model_takes_over_without_a_failed_request(server, site, note):
    with ThreadPoolExecutor(3) as clients, Workspace(site.root) as ws:
        replies = clients.map(lambda _: answer(server, "/v1/classify", note)["models"]["pages"], range(9))
        first, newest = next(replies), ws.models.latest("pages")
        with ws.models.publish("pages") as folder:
            shutil.copytree(newest, folder, dirs_exist_ok=True)
        assert first == "0001" and set(replies) <= {"0001", "0002"}
    assert answer(server, "/v1/classify", note)["models"]["pages"] == "0002"
    assert server.client.get("/v1/models").json()["models"]["pages"]["version"] == "0002"


def test_a_request_outlives_the_models_process(server, note):
    (models,) = (p for p in psutil.Process(server.process.pid).children() if "serve_models" in " ".join(p.cmdline()))
    models.suspend()
    assert (server.client.get("/readyz").status_code, server.client.get("/livez").status_code) == (503, 200)
    models.kill()
    assert server.upload("/v1/classify", note).is_success


def test_the_documentation_is_served_from_here_and_bentomls_own_paths_are_closed(server):
    page = server.client.get("/docs")
    assert "://" not in page.text and "default-src 'self'" in page.headers["content-security-policy"]
    assets = re.findall(r'(?:src|href)="(.+?)"', page.text)
    assert [server.client.get(asset).status_code for asset in assets] == [200] * 3
    assert all(path.startswith("/v1/") for path in server.client.get("/openapi.json").json()["paths"])
    for path in ("/docs.json", "/static_content/index.css", "/v1/run"):
        assert server.client.get(path).status_code == server.client.post(path).status_code == 404


def test_the_log_and_the_metrics_hold_no_text_name_or_id(server, note):
    answer(server, "/v1/classify", note)
    job = answer(server, "/v1/jobs", note)["id"]
    server.client.get(f"/v1/jobs/{job}")
    metrics = server.client.get("/metrics").text
    assert 'route="/v1/classify",status="200"' in metrics and "adaptive_batch_size_count" in metrics
    told = metrics + server.log.read_text()
    assert "POST /v1/classify 200" in told and "Quillfeather" not in told and job not in told


def test_schemathesis_finds_no_server_error(server, tmp_path):
    pytest.importorskip("schemathesis")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed=1"]
    command += ["--header", f"Authorization: Bearer {server.token}"]
    checks = "--checks=not_a_server_error,response_schema_conformance,content_type_conformance"
    done = subprocess.run([*command, checks, "--max-examples=10"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_server_listens_on_one_loopback_port_and_no_other(server):
    family = [process := psutil.Process(server.process.pid), *process.children(recursive=True)]
    listening = {c.laddr for member in family for c in member.net_connections() if c.status == "LISTEN"}
    assert listening == {("127.0.0.1", server.client.base_url.port)}


@needs_strace
def test_run_and_serve_open_no_outside_connection(server, site):
    for route in ("parse", "classify", "tag"):
        answer(server, f"/v1/{route}", site.scan)
    assert outside_contacts(site.folder / "run.trace") == outside_contacts(site.folder / "serve.trace") == set()
