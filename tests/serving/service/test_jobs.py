"""A server with a token and no models, which is killed in the middle of a job and started again."""

import json
from types import SimpleNamespace

import httpx
import psutil
import pytest
from drawing import saved, typed
from server import serving, wait_for

from unbinder.errors import UnbinderError
from unbinder_serving.service.state import server_lock

TOKEN = "a-token-for-these-tests"
PAGES = 200


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    root, long = folder / "ws", saved(typed(*(f"Sheet number {n}" for n in range(1, PAGES + 1))), folder / "long.pdf")
    root.mkdir()
    (root / "unbinder.yaml").write_text("serve: {jobs: 2, job_pages: 200}")
    with serving(root, TOKEN) as first:
        old = first.upload("/v1/jobs", saved(typed("Old news"), folder / "old.pdf")).headers["location"]
        ended(first, old)
        killed, waiting, refused = (first.upload("/v1/jobs", long) for _ in range(3))
        killed, waiting = killed.headers["location"], waiting.headers["location"]
        first.client.post(f"{waiting}/cancel")
        before = wait_for(lambda: read_so_far(first, killed))
        children = psutil.Process(first.process.pid).children(recursive=True)
        first.process.kill()
    record = root / "served/jobs" / old.rpartition("/")[2] / "job.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"expires": "2001-01-01T00:00:00Z"}))
    with serving(root, TOKEN) as server:
        yield SimpleNamespace(**locals())


def read_so_far(server, url):
    progress = server.client.get(url).json()["progress"]
    return progress and progress["activity"] == "Reading pages" and progress["done"]


def ended(server, url):
    return wait_for(lambda: (job := server.client.get(url).json())["expires"] and job)


def test_a_job_survives_the_servers_death_and_loses_no_page(site):
    assert 0 < site.before < PAGES
    assert ended(site.server, site.killed)["ledger"] == {"ok": PAGES, "blank": 0, "failed": 0}
    pages = site.server.client.get(f"{site.killed}/pages").json()["pages"]
    assert [page["text"] for page in pages] == [f"Sheet number {n}" for n in range(1, PAGES + 1)]


def test_a_killed_server_leaves_no_process_behind(site):
    assert site.children
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in site.children))


def test_a_job_past_the_queues_length_is_refused(site):
    assert site.refused.status_code == 429


def test_a_cancelled_job_has_no_results_and_makes_way_for_the_next(site):
    server = site.server
    assert ended(server, site.waiting)["state"] == "cancelled"
    ended(server, site.killed)
    running = server.upload("/v1/jobs", site.long).headers["location"]
    wait_for(lambda: read_so_far(server, running))
    assert server.client.post(f"{running}/cancel").json()["state"] == "cancelled"
    assert server.client.get(f"{running}/results").status_code == 409
    assert ended(server, server.upload("/v1/jobs", site.folder / "old.pdf").headers["location"])["state"] == "done"


def with_attachments(path, **attached):
    pdf = typed("Covering letter")
    for name, content in attached.items():
        pdf.embfile_add(f"{name}.pdf", content)
    return saved(pdf, path)


def test_a_job_counts_and_names_the_pages_of_attachments_and_a_request_says_that_it_left_them(site, tmp_path):
    path = with_attachments(tmp_path / "letter.pdf", annex=typed("One", "Two").tobytes(), torn=b"not a PDF")
    ended(site.server, site.killed)
    url = site.server.upload("/v1/jobs", path).headers["location"]
    job = ended(site.server, url)
    assert (job["pages"], job["ledger"]) == (3, {"ok": 3, "blank": 0, "failed": 0})
    assert "letter.pdf#torn.pdf" in job["reason"]
    pages = [(page["file"], page["page"]) for page in site.server.client.get(f"{url}/pages").json()["pages"]]
    assert pages == [("letter.pdf", 1), ("letter.pdf#annex.pdf", 1), ("letter.pdf#annex.pdf", 2)]
    assert site.server.upload("/v1/parse", path).json()["attachments"] == ["annex.pdf", "torn.pdf"]


def test_attachments_count_toward_a_jobs_limit_on_pages(site, tmp_path):
    path = with_attachments(tmp_path / "letter.pdf", annex=site.long.read_bytes())
    ended(site.server, site.killed)
    job = ended(site.server, site.server.upload("/v1/jobs", path).headers["location"])
    assert job["state"] == "failed" and "201 pages" in job["reason"]


def test_an_expired_job_is_deleted_from_disk(site):
    wait_for(lambda: not site.record.parent.exists())
    assert site.server.client.get(site.old).status_code == 404


def test_the_api_and_the_review_app_ask_for_the_token(site):
    for path in ("/v1/jobs", "/"):
        assert httpx.get(site.server.url + path, trust_env=False).status_code == 401
        assert site.server.client.get(path).status_code == 200


def test_a_missing_model_is_named_with_the_command_that_makes_it(site):
    refused = site.server.upload("/v1/classify", site.long)
    assert (refused.status_code, "unbinder train pages" in refused.text) == (409, True)


def test_a_second_server_cannot_take_the_same_jobs(site):
    with pytest.raises(UnbinderError, match="another server"), server_lock(site.root / "served"):
        pass
