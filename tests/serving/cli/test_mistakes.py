import os
import shutil
import subprocess
import sys

import pytest
from drawing import saved, typed
from in_process import run

from unbinder.workspace import Workspace
from unbinder.workspace.files import Files
from unbinder_serving import cli


@pytest.fixture
def unbinder(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["unbinder", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize("command", [["status"], ["search", "warrant"], ["export", "--to", "out"], ["evaluate"]])
def test_a_mistyped_workspace_is_not_taken_for_an_empty_one(unbinder, tmp_path, command):
    status, said = unbinder(*command, "-w", tmp_path)
    assert (status, "is not a workspace" in said, list(tmp_path.iterdir())) == (2, True, [])


def test_a_setting_given_twice_is_refused(unbinder, tmp_path):
    (tmp_path / "unbinder.yaml").write_text("reading:\n  ocr: force\nreading:\n  languages: [nld]\n")
    status, said = unbinder("status", "-w", tmp_path)
    assert (status, "`reading` is given twice, on lines 1 and 3" in said) == (2, True)


def test_forgetting_a_file_says_when_a_copy_keeps_its_pages(unbinder, tmp_path):
    shutil.copy(saved(typed("one"), tmp_path / "a.pdf"), tmp_path / "b.pdf")
    with Workspace(tmp_path / "ws") as ws:
        run(ws, tmp_path)
    assert "still in the collection, as b.pdf is a copy" in unbinder("forget", "a.pdf", "-w", ws.root)[1]


@pytest.fixture
def root(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(typed("A memo about a warrant"), tmp_path / "a.pdf"))
    return ws.root


def test_exported_guesses_cannot_be_imported_as_labels(unbinder, root, tmp_path):
    for _ in range(2):
        assert unbinder("export", "-w", root, "--to", tmp_path)[0] == 0
    status, said = unbinder("labels", "import", tmp_path / "pages.csv", "-w", root)
    assert (status, "would pass for people's labels" in said) == (2, True)


def test_a_type_is_shown_once_imported_and_published_in_any_spelling(unbinder, root, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("file,page,page_type\na.pdf,1,staff_memo\n")
    assert "so far: staff_memo 1" in unbinder("labels", "import", sheet, "-w", root)[1]
    unbinder("export", "-w", root, "--format", "markdown", "--type", "Staff memo", "--to", tmp_path)
    assert len(list(tmp_path.glob("staff_memo--*.md"))) == 1


def test_a_search_says_what_it_could_not_look_at(unbinder, root, tmp_path):
    assert "not searched" not in unbinder("search", "subpoena", "-w", root)[1]
    (tmp_path / "empty.pdf").touch()
    with Workspace(root) as ws:
        run(ws, tmp_path / "empty.pdf")
    assert "not searched: pages: 0; failed files: 1" in unbinder("search", "subpoena", "-w", root)[1]


@pytest.mark.parametrize("intact", [0, 4096])
def test_damaged_results_come_with_a_remedy(unbinder, root, intact):
    stored = (root / "results.sqlite").read_bytes()
    (root / "results.sqlite").write_bytes(stored[:intact].ljust(len(stored), b"x"))
    status, said = unbinder("status", "-w", root)
    assert (status, "Delete a damaged results.sqlite" in said) == (2, True)


def test_lost_labels_are_noticed(unbinder, root):
    (root / "labels.sqlite").unlink()
    assert "labels.sqlite is missing" in unbinder("status", "-w", root)[1]
    (root / "labels.sqlite").touch()
    assert unbinder("status", "-w", root)[0] == 0


def test_a_forgotten_file_leaves_no_word_in_the_search_index(unbinder, root, tmp_path):
    with Workspace(root) as ws:
        run(ws, saved(typed("The witness was Zorvane"), tmp_path / "b.pdf"))
    unbinder("forget", "b.pdf", "-w", root)
    stored = b"".join(path.read_bytes() for path in root.glob("results.sqlite*")).lower()
    assert (b"warrant" in stored, b"orvane" in stored) == (True, False)


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(root, tmp_path):
    (sheet := tmp_path / "labels.csv").write_text("file,page,page_type\na.pdf,1,Zoë\n", "utf-8")
    command = [sys.executable, "-m", "unbinder_serving", "labels", "import", sheet, "-w", root]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (result.returncode, rb"Zo\xeb" in result.stdout) == (0, True)


@pytest.mark.parametrize("command", [("forget", "a.pdf"), ("run", "--workers", "1")])
def test_a_stopped_forget_is_finished_by_the_next_command(unbinder, root, monkeypatch, command):
    with monkeypatch.context() as patch:
        patch.setattr(Files, "purge", lambda *_: sys.exit(1))
        assert unbinder("forget", "a.pdf", "-w", root)[0] == 1
    assert unbinder(*command, "-w", root)[0] == 0
    assert b"arrant" not in b"".join(path.read_bytes() for path in root.glob("results.sqlite*"))
