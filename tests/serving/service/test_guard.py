"""The guard in front of a one-line app. Requests are made in this process, so no address here is ever contacted."""

import socket

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from unbinder.config.run import RunSettings
from unbinder.errors import UnbinderError
from unbinder_serving.service import launch
from unbinder_serving.service.guard import Guard

TOKEN = "a token for these tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}


def client(token="", at="http://127.0.0.1:3000", hosts=()):
    return TestClient(Guard(PlainTextResponse("inside"), token, hosts), base_url=at, follow_redirects=False)


@pytest.mark.parametrize("host", ["localhost:3000", "LOCALHOST", "127.0.0.1:8080", "[::1]:3000", "records.test"])
def test_this_machines_names_and_listed_ones_are_answered(host):
    assert client(hosts=["Records.test:443"]).get("/", headers={"host": host}).text == "inside"


@pytest.mark.parametrize("token", ["", TOKEN])
@pytest.mark.parametrize("host", ["other.test", "localhost.other.test:3000", "127.0.0.1.other.test", ""])
def test_another_sites_name_for_this_machine_is_refused(host, token):
    assert client(token).get("/", headers={"host": host} | BEARER).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.test"},
        {"origin": "http://127.0.0.1:8888"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ],
)
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_another_web_page_can_neither_read_nor_write(headers, method):
    assert client().request(method, "/review/labels", headers=headers).status_code == 403


def test_the_servers_own_page_and_a_followed_link_get_in():
    assert client().post("/", headers={"origin": "http://127.0.0.1:3000", "sec-fetch-site": "same-origin"}).is_success
    assert client().get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}).is_success


def test_without_a_token_only_loopback_is_served_wherever_the_server_was_bound():
    assert client(at="http://192.0.2.1").get("/", headers={"host": "localhost"}).status_code == 403
    assert client(TOKEN, at="http://192.0.2.1").get("/", headers=BEARER).is_success


def test_everything_but_the_probes_needs_the_token():
    guarded = client(TOKEN)
    for wrong in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}):
        assert guarded.get("/metrics", headers=wrong).status_code == 401
    assert guarded.get("/readyz").is_success


def test_a_browser_signs_in_once_and_keeps_a_strict_cookie():
    browser = client(TOKEN)
    assert 'action="/login"' in browser.get("/", headers={"accept": "text/html"}).text
    assert browser.post("/login", data={"token": "wrong"}).status_code == 401
    cookie = browser.post("/login", data={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert browser.get("/").text == "inside"


def test_a_body_that_is_not_an_upload_is_limited_before_it_is_read():
    assert client(TOKEN).post("/login", content=bytes(5000)).status_code == 413
    assert client().post("/review/labels", content=iter([b"{}"])).status_code == 411


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("short", "16 or more")])
def test_serving_beyond_loopback_needs_a_sound_token(tmp_path, monkeypatch, token, cause):
    monkeypatch.setenv("UNBINDER_TOKEN", token)
    with pytest.raises(UnbinderError, match=cause):
        launch.serve(tmp_path, "192.0.2.1", 0, RunSettings(), print)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UnbinderError, match="already in use"):
        launch.listen("127.0.0.1", taken.getsockname()[1])
