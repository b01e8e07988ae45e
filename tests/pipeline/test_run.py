import pytest
from drawing import saved, typed
from in_process import Inline, run

from unbinder.errors import UnbinderError, WorkspaceBusy
from unbinder.execution.workers import WorkerFailure
from unbinder.pipeline.stages import LAYOUT
from unbinder.records.documents import PageId
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


@pytest.fixture
def three(tmp_path):
    return saved(typed("The first page", "The second page", ""), tmp_path / "three.pdf")


def losing(number, lost):
    return Inline(lambda job: lost if hasattr(job, "page") and job.page.number == number else None)


def test_the_ledger_accounts_for_every_page_and_a_second_run_does_nothing(ws, three):
    run(ws, three)
    ledger = ws.pages.ledger()
    assert (ledger.pages, ledger.ok, ledger.blank, ledger.clean) == (3, 2, 1, True)
    again = run(ws, three)
    assert (again.executor.jobs, again.progress.activities) == ([], ["Indexing files"])


def test_a_page_that_keeps_killing_its_worker_ends_as_failed_until_it_is_retried(ws, three):
    executor = run(ws, three, executor=losing(2, WorkerFailure("its worker died (Segmentation fault)"))).executor
    assert [job.page.number for job in executor.pages] == [1, 2, 3, 2, 2]
    assert [(row.id.number, row.reason) for row in ws.pages.with_status("failed")] == [
        (2, "its worker died (Segmentation fault)")
    ]
    assert not run(ws).executor.jobs
    assert [job.page.number for job in run(ws, retry_failed=True).executor.pages] == [2]
    assert ws.pages.ledger().clean


def test_the_page_that_a_dead_run_left_open_is_read_last_and_not_failed(ws, three):
    def die(job):
        if hasattr(job, "page"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(ws, three, executor=Inline(die))
    assert ws.pages.ledger().pending == 3
    assert [job.page.number for job in run(ws).executor.pages] == [2, 3, 1]
    assert ws.pages.ledger().clean


def test_a_new_layout_version_reuses_the_stored_reading(ws, three, monkeypatch):
    run(ws, three)
    monkeypatch.setitem(vars(LAYOUT), "version", -1)
    assert ["read" in job.stored for job in run(ws).executor.pages] == [True] * 3
    assert ["read" in job.stored for job in run(ws, ocr="never").executor.pages] == [False] * 3
    assert not run(ws).executor.jobs


def test_pages_of_a_missing_original_wait_for_it_rather_than_fail(ws, three):
    run(ws, three)
    three.rename(moved := three.with_name("moved.pdf"))
    assert "found again by hash" in run(ws, ocr="never").progress.notes[0]
    assert ws.pages.ledger().ok == 2
    assert len(run(ws, moved, ocr="never").executor.pages) == 3


def test_pages_are_read_and_split_when_the_encoders_cannot_be_had(ws, three):
    def offline(_):
        raise UnbinderError("no network")

    assert "not yet embedded: no network" in run(ws, three, encoders=offline).progress.notes[-1]
    assert sum(len(document.pages) for document in ws.documents()) == 3


def test_a_second_run_on_one_workspace_is_told_to_wait(ws):
    with ws.running(), Workspace(ws.root) as other, pytest.raises(WorkspaceBusy, match="another run"):
        run(other)


@pytest.mark.parametrize("declared_by", ["settings", "label", None])
def test_a_document_crosses_into_a_file_only_when_that_is_declared(tmp_path, declared_by):
    saved(typed("Case summary\nPage 1 of 2"), tmp_path / "in" / "part 1.pdf")
    saved(typed("and so it ended\nPage 2 of 2"), tmp_path / "in" / "part 2.pdf")
    Workspace(tmp_path / "ws").close()
    if declared_by == "settings":
        (tmp_path / "ws" / "unbinder.yaml").write_text("index: {continuations: ['part [2-9]']}")
    with Workspace(tmp_path / "ws") as ws:
        run(ws, tmp_path / "in")
        if declared_by == "label":
            ws.labels.add([PageLabel(PageId(list(ws.files)[1].fileid, 1), None, False)], "test")
            run(ws)
        documents = [(len(document.pages), document.has_front_page) for document in ws.documents()]
    assert documents == ([(2, True)] if declared_by else [(1, True), (1, False)])
