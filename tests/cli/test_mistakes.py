import shutil
import sys

import pytest
from drawing import saved, typed
from in_process import run

from unbinder.workspace import Workspace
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
