"""A server that is killed while labels are saved and a job runs, and what the next one then has to bear."""

import shutil
import sys
import threading
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import httpx
import psutil
import pytest
from faults.commands import CAPPED, KILLS, Moment, assert_tidy, lives
from server import serving, wait_for

from unbinder.workspace import Workspace

JOB_STAGES = (
    "Indexing files",
    "Reading pages",
    "Embedding pages",
    "Finding documents",
    "Learning forms",
    "Reading fields",
)
LINUX = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")


def label(client, page, kind):
    return client.post("/review/labels/pages", json=[{"page": page, "page_type": kind}], headers={"labeller": "Ada"})


def label_until_gone(server, page, saved):
    client = httpx.Client(base_url=server.url, headers=server.client.headers, timeout=None, trust_env=False)
    with suppress(httpx.TransportError), client:
        while True:
            label(client, page, kind := f"kind {len(saved)}").raise_for_status()
            saved.append(kind)


def reached(server, url, stage, share):
    job = server.client.get(url).json()
    if (progress := job["progress"]) and progress["activity"] in JOB_STAGES:
        return (JOB_STAGES.index(progress["activity"]), progress["done"]) >= (stage, share * progress["total"])
    return job["expires"]


def pages_of(server, url):
    assert wait_for(lambda: (job := server.client.get(url).json())["expires"] and job)["state"] == "done"
    return server.client.get(f"{url}/pages").json()["pages"]


def types_ever_given(root):
    with Workspace(root) as ws:
        return {kind for (kind,) in ws.labels.db.execute("SELECT json_extract(value, '$.page_type') FROM labels")}


def kill_at_work(server, upload, page, saved, random):
    """Returns the address of the job that was under way."""
    before, stage, share = len(saved), random.choice([0, 1, 1, 1, 2, 3, 4, 5]), random.random()
    (labeller := threading.Thread(target=label_until_gone, args=(server, page, saved))).start()
    url = server.upload("/v1/jobs", upload).headers["location"]
    wait_for(lambda: len(saved) > before and reached(server, url, stage, share))
    children = psutil.Process(server.process.pid).children(recursive=True)
    server.process.kill()
    labeller.join()
    wait_for(lambda: not any(map(lives, children)))
    return url


@pytest.fixture(scope="module")
def site(job, tmp_path_factory):
    root, temporary = tmp_path_factory.mktemp("served") / "ws", tmp_path_factory.mktemp("t")
    with Workspace(shutil.copytree(job.calm / "ws", root)) as ws:
        page = next(ws.page_ids())
    random, saved, urls, env = Random(0), [], [], {"TMPDIR": str(temporary)}
    for _ in range(KILLS):
        with serving(root, env=env) as server:
            urls.append(kill_at_work(server, job.pile.pdf, page, saved, random))
    print(f"Servers killed: {KILLS}, with {len(saved)} labels saved")
    with serving(root, env=env, under=CAPPED) as server:
        calm = pages_of(server, server.upload("/v1/jobs", job.pile.pdf).headers["location"])
        yield SimpleNamespace(**locals())


def test_every_label_that_was_said_to_be_saved_is_there(site):
    assert site.saved
    assert set(site.saved) <= types_ever_given(site.root)


def test_every_job_ends_as_an_undisturbed_one_does(site):
    assert [pages_of(site.server, url) for url in site.urls] == [site.calm] * KILLS


def test_only_the_living_servers_files_are_left(site):
    assert len(list(site.temporary.iterdir())) == 1
    assert not list(site.root.glob("served/requests/*"))
    assert_tidy(site.root)


def test_labels_are_saved_beside_a_run_that_adds_files(site, job, huge):
    run = job.start(("run", huge / "strip.pdf", "-w", site.root), Moment("Reading pages", 8, "pause")).paused()
    assert label(site.server.client, site.page, "beside a run").is_success
    assert run.resume().status == 0
    with Workspace(site.root) as ws:
        assert (ws.pages.ledger().clean, ws.pages.get(site.page).verdict.page_type) == (True, "beside a run")


@LINUX
def test_with_no_room_a_label_and_an_upload_are_refused_until_there_is_some(site, job):
    process, server = psutil.Process(site.server.process.pid), site.server
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1000, before[1]))
    try:
        replies = label(server.client, site.page, "no room"), server.upload("/v1/jobs", job.pile.pdf)
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)
    assert [(reply.is_success, "space" in reply.text) for reply in replies] == [(False, True)] * 2
    assert label(server.client, site.page, "room again").is_success
    assert {"no room", "room again"} & types_ever_given(site.root) == {"room again"}


@LINUX
def test_bombs_are_refused_and_the_server_goes_on(site, huge):
    for name in ("spaces.pdf", "patterns.pdf", "image-mask.pdf"):
        pages = site.server.upload("/v1/parse", huge / name).json()["pages"]
        assert [page["status"] for page in pages] == ["failed", "ok"]
    for name in ("pixels.png", "tile.tif", "words.hocr"):
        assert site.server.upload("/v1/parse", huge / name).status_code == 422
    for name in ("stray.xlsx", "cells.xlsx"):
        assert site.server.upload("/v1/tables", huge / name).status_code == 413
    assert site.server.upload("/v1/parse", huge / "user-unit.pdf").json()["pages"][0]["status"] == "ok"


def test_a_page_whose_original_has_changed_is_shown_by_its_words(site, job, tmp_path):
    original = shutil.copy(job.pile.pdf, tmp_path / "copy.pdf")
    original.write_bytes(original.read_bytes() + b"\n")
    job.complete(("run", original, "-w", site.root))
    with Workspace(site.root) as ws:
        picture = f"/review/pages/{ws.files.at(original)[0].fileid}/1/picture"
    assert site.server.client.get(picture).headers["content-type"] == "image/jpeg"
    shutil.copy(job.folder / "in/more.pdf", original)
    shown = site.server.client.get(picture).json()
    assert "put it back" in shown["why"]
    assert shown["words"]
