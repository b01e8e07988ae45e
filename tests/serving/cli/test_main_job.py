import json
import os
import signal
import subprocess
import sys
import time

from coded_texts import complaints
from drawing import saved, typed

from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder_serving import api

COMMAND = [sys.executable, "-m", "unbinder_serving"]


def unbinder(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)


def test_a_bad_file_is_named_with_its_cause_and_the_exit_status_is_3(tmp_path):
    saved(typed("A good page"), tmp_path / "in" / "good.pdf")
    (tmp_path / "in" / "[bold]\x1b.pdf").write_bytes(b"")
    result = unbinder("run", tmp_path / "in", "-w", tmp_path / "ws")
    assert result.returncode == 3
    assert "Pages: 1 in = 1 ok + 0 blank + 0 failed" in result.stdout
    assert "[bold]\ufffd.pdf" in result.stdout
    assert "empty" in result.stdout


def test_a_command_that_cannot_run_says_why_and_exits_with_2(tmp_path):
    result = unbinder("run", tmp_path / "absent.pdf", "-w", tmp_path / "ws")
    assert (result.returncode, result.stderr.strip()) == (2, f"unbinder: {tmp_path}/absent.pdf does not exist")


def test_parse_prints_json_without_a_workspace(tmp_path):
    result = unbinder("parse", saved(typed("First page", "Second page"), tmp_path / "a.pdf"))
    assert [page["text"] for page in json.loads(result.stdout)["pages"]] == ["First page", "Second page"]


def test_evaluate_shows_a_confusion_matrix(trained_ws):
    assert "Labelled \\ predicted" in unbinder("evaluate", "-w", trained_ws.root).stdout


def test_a_killed_run_resumes_to_the_same_export(pile, read_ws, tmp_path):
    with Workspace(tmp_path / "killed") as ws:
        for enough in (3, 15):
            run = subprocess.Popen([*COMMAND, "run", pile.pdf, "-w", ws.root], start_new_session=True)
            while ws.pages.ledger().ok < enough and run.poll() is None:
                time.sleep(0.01)
            os.killpg(run.pid, signal.SIGKILL)
            assert run.wait() == -signal.SIGKILL
        assert api.run(ws)
        for name, workspace in (("resumed", ws), ("whole", read_ws)):
            api.export(workspace, "csv", tmp_path / name)
    for table in (tmp_path / "whole").iterdir():
        assert table.read_text() == (tmp_path / "resumed" / table.name).read_text()


def test_codes_are_learned_from_a_sheet_into_a_workspace_that_does_not_exist_yet(tmp_path):
    rows = [(text, ";".join(codes) or "none") for text, codes in complaints(40, shares=(0.4,))]
    write_csv(sheet := tmp_path / "coded.csv", ("text", "codes"), rows)
    (recipe := tmp_path / "recipe.yaml").write_text("embeddings: false")
    assert unbinder("train", "codes", "--from", sheet, "--config", recipe, "-w", tmp_path / "new").returncode == 0
    assert "is not a workspace" in unbinder("train", "codes", "-w", tmp_path / "mistyped").stderr
