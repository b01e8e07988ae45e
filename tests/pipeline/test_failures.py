"""One page stops nothing."""

import csv

import pytest
from drawing import saved, typed
from in_process import offline, run

from unbinder.pipeline import document_stages, page_stages
from unbinder.pipeline.stages import FIELDS, SPLIT
from unbinder.workspace import Workspace
from unbinder.workspace.search import search
from unbinder_serving import api


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


@pytest.fixture
def pdf(tmp_path):
    pages = (f"Reference: {name}\n\nPage {number} of 3" for number, name in enumerate(("alder", "birch", "cedar"), 1))
    return saved(typed(*pages), tmp_path / "three.pdf")


def break_on_birch(patch, module, name, words):
    real = getattr(module, name)

    def fragile(first, *rest):
        if any(word.text == "birch" for word in words(first)):
            raise ZeroDivisionError("no room")
        return real(first, *rest)

    patch.setattr(module, name, fragile)


def table(ws, name):
    api.export(ws, "csv", ws.root.parent / "out")
    with (ws.root.parent / f"out/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_fault_in_one_pages_fields_is_recorded_and_the_rest_are_exported(ws, pdf, monkeypatch):
    with monkeypatch.context() as patch:
        break_on_birch(patch, document_stages, "page_fields", lambda page: page.reading.words)
        run(ws, pdf, encoders=offline)
    assert [row["value"] for row in table(ws, "fields")] == ["alder", "cedar"]
    assert [row["reason"] for row in table(ws, "pages")] == [
        "",
        "the fields stage failed: ZeroDivisionError: no room",
        "",
    ]
    assert not ws.pages.ledger().clean
    assert "Traceback" in (ws.root / "unbinder.log").read_text()

    run(ws, retry_failed=True, encoders=offline)
    assert [row["value"] for row in table(ws, "fields")] == ["alder", "birch", "cedar"]
    assert ws.pages.ledger().clean


def test_a_fault_in_layout_keeps_the_pages_words(ws, pdf, monkeypatch):
    with monkeypatch.context() as patch:
        break_on_birch(patch, page_stages, "find_layout", lambda reading: reading.words)
        run(ws, pdf, encoders=offline)
    assert ws.pages.ledger().ok == 3 and search(ws, "birch").total == 1
    assert [problem.page for problem in ws.pages.problems(0, 9)[1]] == [2]

    (job,) = run(ws, retry_failed=True, encoders=offline).executor.pages
    assert "read" in job.stored and "layout" not in job.stored
    assert ws.pages.ledger().clean


def test_the_runner_stops_at_a_named_stage_and_needs_no_folder(tmp_path, ws, pdf):
    with Workspace.in_memory(tmp_path, ws.settings, ws.models) as scratch:
        run(scratch, pdf, until=SPLIT)
        (document,) = scratch.documents()
        assert scratch.results.get(FIELDS, document.pages[0]) is None
    assert not list(tmp_path.glob("*.sqlite")) and not list(ws.files)
