"""Originals that are moved, replaced or cut short before a run, in the middle of one, and after it."""

import pytest
from drawing import saved, typed
from in_process import Inline, offline, run

from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.pipeline import parse_file
from unbinder.workspace import Workspace
from unbinder_serving import api

TEXTS = [f"Sheet number {number}" for number in range(1, 7)]


def move(path):
    path.rename(path.parent.with_name("elsewhere.pdf"))


def replace(path):
    saved(typed(*["An impostor"] * 9), path.with_name("new")).replace(path)


def overwrite(path):
    path.write_bytes(typed(*["An impostor"] * 9).tobytes())


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


MISHAPS = pytest.mark.parametrize("mishap", [move, replace, overwrite, truncate])


@pytest.fixture
def original(tmp_path):
    return saved(typed(*TEXTS), tmp_path / "in" / "six.pdf")


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def read(ws, *paths, executor=None):
    return " ".join(run(ws, *paths, executor=executor, encoders=offline).progress.notes)


def assert_whole(ws):
    assert [ws.pages.text(page) for page in ws.page_ids()] == TEXTS
    assert [(file.status, file.reason) for file in ws.files] == [("ok", "")]


@MISHAPS
@pytest.mark.parametrize("number", [1, 4])
def test_pages_wait_for_an_original_that_is_disturbed_in_mid_run(ws, original, mishap, number):
    content = original.read_bytes()
    executor = Inline(lambda job: mishap(original) if hasattr(job, "page") and job.page.number == number else None)
    assert "six.pdf is unfinished: it was moved or changed" in read(ws, original, executor=executor)
    assert (ws.pages.ledger().ok, ws.pages.ledger().pending) == (number - 1, 7 - number)
    assert "give `unbinder run` its new place" in read(ws)
    (found := original.with_name("found.pdf")).write_bytes(content)
    read(ws, found)
    assert_whole(ws)


@MISHAPS
def test_pages_are_not_counted_in_other_content_than_was_hashed(ws, original, mishap):
    content = original.read_bytes()
    read(ws, original, executor=Inline(lambda job: mishap(original)))
    assert [(file.pages, "run again" in file.reason) for file in ws.files] == [(0, True)]
    original.unlink(missing_ok=True)
    (found := ws.root.with_name("six.pdf")).write_bytes(content)
    read(ws, found)
    assert_whole(ws)


def test_a_backup_that_touches_the_original_in_mid_run_does_not_stop_it(ws, original):
    read(ws, original, executor=Inline(lambda job: original.chmod(0o600)))
    assert_whole(ws)


def test_a_file_is_not_blamed_for_one_death_of_the_worker_that_opened_it(ws, original):
    deaths = [WorkerFailure("its worker died (Killed)")]
    read(ws, original, executor=Inline(lambda job: deaths and deaths.pop()))
    assert_whole(ws)


def test_what_is_left_of_an_original_cut_short_is_not_counted_twice(ws, original):
    content = original.read_bytes()
    read(ws, original)
    truncate(original)
    read(ws, original)
    assert (ws.pages.ledger().pages, ws.pages.ledger().failed_files) == (6, 1)
    assert any("The pages of six.pdf, which was whole here, are kept" in file.reason for file in ws.files)
    original.write_bytes(content)
    read(ws, original)
    assert_whole(ws)


def test_an_original_that_is_put_back_is_no_longer_said_to_have_changed(ws, original):
    content = original.read_bytes()
    read(ws, original)
    overwrite(original)
    assert "six.pdf has been replaced" in read(ws, original)
    original.write_bytes(content)
    read(ws, original)
    assert {file.pages: "has changed" in file.reason for file in ws.files} == {6: False, 9: True}


@MISHAPS
def test_only_what_shows_pages_needs_the_original(ws, original, mishap, tmp_path):
    from unbinder_serving.cli import app

    read(ws, original)
    mishap(original)
    for kind in ("csv", "json", "markdown", "hocr"):
        api.export(ws, kind, tmp_path / kind)
        assert any(TEXTS[-1].split()[-1] in path.read_text() for path in (tmp_path / kind).glob("*.*"))
    for command in (["export", "--format", "pdf"], ["sample", "--strategy", "uniform"]):
        with pytest.raises(UnbinderError, match=r"six\.pdf.*give `unbinder run` its new place"):
            app([*command, "-w", str(ws.root), "--to", str(tmp_path / "pages")], standalone_mode=False)
    assert not list(tmp_path.glob("pages/*"))


@MISHAPS
def test_a_file_that_changes_while_it_is_parsed_gives_no_mixture(original, mishap):
    pages = parse_file(original)
    next(pages)
    mishap(original)
    with pytest.raises(UnbinderError, match="moved or changed"):
        next(pages)
