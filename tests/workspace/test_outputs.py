import pytest
from drawing import saved, typed
from in_process import Inline, run

from unbinder.errors import UnbinderError
from unbinder.execution.workers import WorkerFailure
from unbinder.report.page import write_report
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.cli.label_studio import export_label_studio
from unbinder_serving.cli.sampling import sample


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(typed("A page of the release"), tmp_path / "a.pdf"))
        yield ws


def test_exports_and_samples_beside_the_originals_are_not_counted_as_records(ws, tmp_path, tmp_path_factory):
    for kind in ("pdf", "hocr"):
        api.export(ws, kind, tmp_path / "out")
    sample(ws.root, to=tmp_path / "out")
    export_label_studio(ws.root, tmp_path / "out", 1)
    with Workspace(tmp_path_factory.mktemp("second")) as second:
        for each in (ws, second):
            run(each, tmp_path)
            assert each.pages.ledger().pages == 1
            own = [file.name.rpartition(".")[2] for file in each.files if "unbinder wrote" in file.reason]
            assert sorted(own) == ["csv", "hocr", "jpg", "pdf", "pdf"]


def test_an_export_that_cannot_reach_its_originals_leaves_the_earlier_one(ws, tmp_path):
    api.export(ws, "pdf", tmp_path / "out")
    (tmp_path / "a.pdf").unlink()
    with pytest.raises(UnbinderError, match="no longer at"):
        api.export(ws, "pdf", tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 1


def test_an_original_that_is_named_like_an_export_is_never_removed(ws, tmp_path):
    run(ws, original := saved(typed("From a colleague"), tmp_path / "memo--0123456789abcdef.pdf"))
    with pytest.raises(UnbinderError, match="one of the workspace's originals"):
        api.export(ws, "pdf", tmp_path)
    assert original.exists()


def test_a_report_never_replaces_an_original(ws, tmp_path):
    with pytest.raises(UnbinderError, match="one of the workspace's originals"):
        write_report(ws, tmp_path / "a.pdf")


def test_markdown_says_where_a_page_could_not_be_read(ws, tmp_path):
    slow = Inline(lambda job: hasattr(job, "page") and WorkerFailure("too slow", timed_out=True))
    run(ws, saved(typed("Unread"), tmp_path / "b.pdf"), executor=slow)
    api.export(ws, "markdown", tmp_path / "out")
    assert "*[Page 1 could not be read.]*" in [path.read_text() for path in (tmp_path / "out").iterdir()]
