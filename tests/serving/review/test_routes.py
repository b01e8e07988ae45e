"""What the review app's routes refuse, and what they keep out of a reply."""

import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from drawing import picture, saved, typed
from fastapi.testclient import TestClient
from PIL import Image
from server import wait_for

from unbinder.geometry import Frame
from unbinder.pipeline import stages
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.records.reading import Reading
from unbinder_serving import api
from unbinder_serving.service.app import make_app


@pytest.fixture
def client(read_ws):
    return TestClient(make_app(read_ws.root), headers={"labeller": "First%20coder"})


@pytest.fixture
def page(read_ws):
    return next(read_ws.page_ids())


def route(page, what=""):
    return f"/review/pages/{page.fileid}/{page.number}{what}"


def test_covered_text_is_in_no_picture_and_no_reply(read_ws, client, tmp_path):
    pdf = typed("The informant is called Wombat by everyone.")
    (secret,) = pdf[0].search_for("Wombat")
    pdf[0].add_redact_annot(secret)
    api.run(read_ws, [original := saved(pdf, tmp_path / "marked.pdf")], workers=1)
    page = PageId(read_ws.files.at(original)[0].fileid, 1)

    def contrast(image):
        inner = (secret + (2, 2, -2, -2)) * (image.width / 612)  # noqa: RUF005
        return np.ptp(np.array(image.convert("L").crop(tuple(inner))))

    assert contrast(picture(pdf[0])) > 200
    assert contrast(Image.open(io.BytesIO(client.get(route(page, "/picture")).content))) < 30
    original.unlink()
    replies = [client.get(route(page, what)).text for what in ("/picture", "/regions", "/overlays", "/coding")]
    assert "marked.pdf is no longer at" in replies[0]
    assert "informant" in replies[0]
    assert not any("Wombat" in reply for reply in replies)


@pytest.mark.parametrize("status", ["failed", "pending"])
def test_a_page_that_is_not_read_is_neither_pictured_nor_labelled(read_ws, client, page, status):
    read_ws.db.execute("DELETE FROM pages WHERE fileid = ? AND number = ?", page)
    read_ws.db.execute("DELETE FROM results WHERE fileid = ? AND number = ? AND stage = 'read'", page)
    if status == "failed":
        read_ws.results.put(stages.READ, page, "", Reading("failed", Frame(612, 792), reason="torn"))
        read_ws.pages.record(page, "failed", "torn", False, "")
        assert client.get("/review/failures").json()["failures"] == [
            {"file": "pile.pdf", "page": 1, "status": "failed", "reason": "torn"}
        ]
    assert client.get(route(page)).json()["this"]["status"] == status
    assert client.get(route(page, "/picture")).status_code == 404
    assert not client.get(route(page, "/thumbnail")).content
    assert client.post("/review/labels/pages", json=[{"page": page, "page_type": "memo"}]).status_code == 409


def test_one_bad_answer_stores_none(read_ws, client, page):
    good = {"page": page, "page_type": "memo"}
    for bad in (
        {"page": [page.fileid, 10**30]},
        {"page": ["nowhere", 1]},
        {"page_type": "Unknown"},
        {"page_type": " "},
    ):
        assert client.post("/review/labels/pages", json=[good, good | bad]).is_client_error
    assert client.post("/review/labels/pages", json=[good], headers={"labeller": ""}).is_client_error
    assert read_ws.labels.pages() == {}


def test_a_type_or_a_name_in_another_spelling_is_the_same_one(read_ws, client, page):
    read_ws.labels.add([PageLabel(page, "Arrest report", True)], "First Coder")
    answer = {"page": [page.fileid, 2], "page_type": "arrest_REPORT", "suggested_type": "memo"}
    client.post("/review/labels/pages", json=[answer])
    assert {label.page_type for label in read_ws.labels.pages().values()} == {"Arrest report"}
    assert "memo" in read_ws.labels.db.execute("SELECT suggested FROM labels WHERE page = 2").fetchone()[0]
    assert client.get("/review/session").json()["who"] == "First Coder"


def test_a_box_around_no_words_is_refused(read_ws, client, page):
    reply = client.post(route(page, "/regions"), json={"regions": [{"boxes": [[1, 1, 9, 9]], "label": "title"}]})
    assert "holds no words" in reply.json()["detail"]
    assert read_ws.labels.regions() == []


def test_people_are_handed_different_documents(client):
    def handed(who):
        items = client.post("/review/queues/pages", json={}, headers={"labeller": who}).json()["items"]
        return {tuple(page) for item in items for page in item["pages"]}

    first, second = handed("first"), handed("second")
    assert first
    assert second
    assert not first & second
    assert not handed("first") & second


def ended(client, reply):
    """The job that a reply names, once it is over."""

    def job():
        return next(job for job in client.get("/review/news").json()["jobs"] if job["id"] == reply.json()["job"])

    return wait_for(lambda: job()["expires"] and job())


def test_applying_while_a_run_works_is_not_shown_as_done(read_ws, client):
    with read_ws.running():
        job = ended(client, client.post("/review/apply"))
    assert job["state"] == "failed"
    assert "another run is working" in job["steps"][0]["notes"][-1]


def test_work_that_a_server_left_unfinished_is_finished_by_the_next(read_ws, client, page):
    read_ws.labels.add([PageLabel(page, "memo", True)], "earlier")
    assert client.get("/review/news").json()["waiting"]
    client.app.state.review.jobs.close()
    reply = client.post("/review/apply")
    restarted = TestClient(make_app(read_ws.root), headers=client.headers)
    assert ended(restarted, reply)["state"] == "done"
    assert read_ws.pages.get(page).verdict.page_type == "memo"
    assert not restarted.get("/review/news").json()["waiting"]


def test_an_undo_spares_the_label_of_someone_who_agreed(read_ws, client, page):
    answer, other = [{"page": page, "page_type": "memo"}], {"labeller": "second"}
    first = client.post("/review/labels/pages", json=answer).json()["id"]
    client.post("/review/labels/pages", json=answer, headers=other)
    assert client.post(f"/review/undo/{first}").json()["stored"] == 0
    assert read_ws.labels.pages()[page].page_type == "memo"


def test_a_write_that_is_sent_again_before_its_reply_is_made_once(read_ws, client, page):
    def send(_):
        answer = [{"page": page, "page_type": "memo"}]
        return client.post("/review/labels/pages", json=answer, headers={"request-id": "one"}).json()

    with client, ThreadPoolExecutor(4) as browsers:
        first, *repeats = browsers.map(send, range(4))
    assert first["stored"] == 1 and repeats == [first] * 3


def test_a_settlement_that_was_not_seen_is_not_replaced(read_ws, client, page):
    seen = {"seen": str(client.get(route(page, "/coding")).json()["this"]["seen"])}
    client.post(route(page, "/coding"), json={"codes": ["force"], "settles": True}, headers={"labeller": "second"})
    refused = client.post(route(page, "/coding"), json={"codes": ["theft"], "settles": True}, headers=seen)
    assert (refused.status_code, refused.json()["detail"][:6], refused.json()["detail"][-5:]) == (
        412,
        "second",
        "force",
    )
    assert [label.codes for label in read_ws.labels.codes()] == [("force",)]


@pytest.mark.parametrize(
    ("count", "sentence"),
    [(0, "must be 1 or more."), (10**6, "must be 2,000 or less."), (1.5, "must be a whole number.")],
)
def test_a_wrong_number_is_refused_in_a_plain_sentence(client, count, sentence):
    assert client.post("/review/audits", json={"count": count}).json()["detail"] == f"the number to draw {sentence}"


def test_only_the_apps_own_files_are_served_and_none_is_in_the_api(client):
    assert client.get("/review/static/main.js").is_success
    assert client.get("/review/static/%2e%2e/state.py").status_code == 404
    assert not [path for path in client.get("/openapi.json").json()["paths"] if path.startswith("/review")]


def test_the_routes_do_not_import_torch():
    script = "import sys, unbinder_serving.review.routes; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
