"""A second command on a workspace, while the first is held still in the middle of its work."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults.commands import Moment, files_in

from unbinder import writing
from unbinder.errors import UnbinderError
from unbinder.workspace import Workspace
from unbinder.workspace.models import Models


def test_a_second_run_and_forget_are_told_to_wait_while_labels_and_exports_go_on(job, tmp_path):
    run, labels, _, _, tables, _ = job.commands(tmp_path)
    first = job.start(run, Moment("Reading pages", job.steps[0]["Reading pages"] // 2, "pause")).paused()
    for arguments in (run, ("forget", "pile.pdf", "-w", tmp_path / "ws")):
        second = job.start(arguments).ended()
        assert (second.status, "wait for it to end" in second.said) == (2, True)
    job.complete(labels)
    early = job.start(tables).ended()
    assert (early.status, "marked pending" in early.said) == (3, True), early.said
    assert first.resume().status == 0
    shutil.copytree(job.calm / "ws/models", tmp_path / "ws/models")
    job.complete(tables)
    assert files_in(tmp_path / "exports/tables") == files_in(job.calm / "exports/tables")


def test_commands_that_start_together_all_get_the_one_new_workspace(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        for number in range(10):
            for ws in list(threads.map(Workspace, [tmp_path / str(number)] * 4)):
                with ws:
                    assert ws.pages.ledger().pages == 0


def test_a_model_in_the_making_is_not_swept_away_by_another(tmp_path):
    with Models(tmp_path).publish("pages") as slow:
        (slow / "weights").write_text("slow")
        with Models(tmp_path).publish("pages") as quick:
            (quick / "weights").write_text("quick")
    assert [path.read_text() for path in sorted(tmp_path.glob("pages/*/weights"))] == ["quick", "slow"]


def test_two_writers_of_one_file_do_not_mix_it(tmp_path, monkeypatch):
    def write_twice():
        with writing.whole_or_absent(tmp_path / "table") as first, first.open("w", buffering=1) as file:
            file.write("one\n")
            with writing.whole_or_absent(tmp_path / "table") as second:
                second.write_text("a longer other\n")
            file.write("two\n")

    if hasattr(os, "O_TMPFILE"):
        write_twice()
        assert files_in(tmp_path) == {"table": b"one\ntwo\n"}
        monkeypatch.delattr(os, "O_TMPFILE")
    with pytest.raises(UnbinderError, match="another command is writing"):
        write_twice()
    with writing.whole_or_absent(tmp_path / "table") as path:
        path.write_text("three")
    assert files_in(tmp_path) == {"table": b"three"}
