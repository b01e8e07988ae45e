"""Later stages run in the workers while pages are still being read, and give what they would give afterwards."""

import pytest
from drawing import saved, typed
from in_process import Inline, offline, run

from unbinder.execution.workers import Workers
from unbinder.pipeline import overlap, tasks
from unbinder.pipeline import run as pipeline
from unbinder.pipeline.page_jobs import PageJob
from unbinder.pipeline.stages import EMBEDDING, FIELDS, MESSAGES, SPLIT, STAGES
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

FILES = 12


@pytest.fixture
def letters(tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "LEAST_PAGES_IN_A_PASS", 3)
    text = "Reference: {0}\n\nThe officers searched the garage at number {0} before noon."
    return [saved(typed(text.format(number)), tmp_path / f"{number:02}.pdf") for number in range(FILES)]


def everything(ws):
    pages = [COLLECTION, *ws.page_ids()]
    results = {stage.name: [ws.results.get(stage, page) for page in pages] for stage in STAGES}
    return results, list(ws.documents())


def test_pages_are_embedded_and_files_split_before_the_last_page_is_read(tmp_path, letters):
    seen = {}

    def look(job):
        if isinstance(job, PageJob):
            seen["embedded"] = sum(bool(ws.results.key(EMBEDDING, page)) for page in ws.page_ids())
            seen.update({stage: len(ws.results.finished(stage.name)) for stage in (SPLIT, MESSAGES, FIELDS)})

    with Workspace(tmp_path / "ws") as ws:
        run(ws, *letters, executor=Inline(look))
    assert min(seen["embedded"], seen[SPLIT], seen[MESSAGES]) >= FILES / 2
    assert seen[FIELDS] == 0, "fields wait for the forms of the whole collection"


def test_overlapped_work_in_workers_gives_what_one_stage_after_another_gives_here(tmp_path, letters, monkeypatch):
    with Workspace(tmp_path / "overlapped") as overlapped, Workspace(tmp_path / "plain") as plain:
        with Workers(2, 60) as workers:
            run(overlapped, *letters, executor=workers)
        monkeypatch.setattr(pipeline, "FEW_PAGES", FILES)
        executor = run(plain, *letters).executor
        assert not [job for job in executor.jobs if isinstance(job, tasks.TaskJob)]
        assert everything(overlapped) == everything(plain)


def test_encoders_that_cannot_be_had_keep_no_page_from_being_read(tmp_path, letters):
    with Workspace(tmp_path / "ws") as ws:
        notes = run(ws, *letters, encoders=offline).progress.notes
        assert (ws.pages.ledger().ok, len(ws.results.finished(FIELDS.name))) == (FILES, FILES)
    assert sum("not yet embedded" in note for note in notes) == 1


def test_stages_that_run_side_by_side_are_shown_in_the_order_of_the_table(tmp_path, letters, monkeypatch):
    monkeypatch.setattr(overlap, "LEAST_PAGES_IN_A_PASS", 1000)
    with Workspace(tmp_path / "ws") as ws, Workers(2, 60) as workers:
        shown = run(ws, *letters, executor=workers, encoders=offline).progress.activities
    listed = [stage.activity for stage in STAGES if stage.activity in shown]
    assert len(listed) >= 5 and [activity for activity in shown if activity in listed] == listed
