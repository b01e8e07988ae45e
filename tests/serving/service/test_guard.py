"""The guard in front of a one-line app. Requests are made in this process, so no address here is ever contacted."""

import socket

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from unbinder.errors import UnbinderError
from unbinder_serving.service import launch
from unbinder_serving.service.guard import Guard
from unbinder_serving.service.token import server_token

TOKEN = "a token for these tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}


def client(headers=BEARER, hosts=()):
    guarded = Guard(PlainTextResponse("inside"), TOKEN, hosts)
    return TestClient(guarded, base_url="http://127.0.0.1:3000", headers=headers, follow_redirects=False)


@pytest.mark.parametrize("host", ["localhost:3000", "LOCALHOST", "127.0.0.1:8080", "[::1]:3000", "records.test"])
def test_this_machines_names_and_listed_ones_are_answered(host):
    assert client(hosts=["Records.test:443"]).get("/", headers={"host": host}).text == "inside"


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test:3000", "127.0.0.1.other.test", ""])
def test_another_sites_name_for_this_machine_is_refused(host):
    assert client().get("/", headers={"host": host}).status_code == 403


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


def test_everything_but_the_probes_needs_the_token():
    guarded = client(headers={})
    for wrong in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}):
        assert guarded.get("/metrics", headers=wrong).status_code == 401
    assert guarded.get("/readyz").is_success


def test_a_browser_signs_in_once_and_keeps_a_strict_cookie():
    browser = client(headers={})
    assert 'action="/login"' in browser.get("/", headers={"accept": "text/html"}).text
    assert browser.post("/login", data={"token": "wrong"}).status_code == 401
    cookie = browser.post("/login", data={"token": TOKEN}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert browser.get("/").text == "inside"


def test_a_body_that_is_not_an_upload_is_limited_before_it_is_read():
    assert client(headers={}).post("/login", content=bytes(5000)).status_code == 413
    assert client().post("/review/labels", content=iter([b"{}"])).status_code == 411


def test_a_link_with_the_token_signs_the_browser_in_and_leaves_the_address_bar():
    browser = client(headers={})
    assert browser.get("/", params={"token": "wrong"}).status_code == browser.get("/").status_code == 401
    assert browser.get("/", params={"token": TOKEN}).headers["location"] == "/"
    assert browser.get("/").text == "inside"


def test_a_token_is_made_once_for_the_owner_alone_unless_one_is_given(tmp_path, monkeypatch):
    monkeypatch.delenv("UNBINDER_TOKEN", raising=False)
    made = server_token(tmp_path)
    assert server_token(tmp_path) == made == (tmp_path / "token").read_text() != server_token(tmp_path / "other")
    assert (tmp_path / "token").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("UNBINDER_TOKEN", TOKEN)
    assert server_token(tmp_path) == TOKEN
    monkeypatch.setenv("UNBINDER_TOKEN", "short")
    with pytest.raises(UnbinderError, match="16 or more"):
        server_token(tmp_path)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UnbinderError, match="already in use"):
        launch.listen("127.0.0.1", taken.getsockname()[1])
