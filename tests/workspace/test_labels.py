import sqlite3
import stat

import pytest

from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.records.documents import PageId
from unbinder.records.labels import CodeLabel, PageLabel, RegionLabel
from unbinder.workspace import Workspace

PAGE = PageId("0123456789abcdef", 1)


@pytest.fixture
def labels(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws.labels


def test_a_correction_replaces_a_label_and_undo_brings_it_back(labels):
    labels.add([PageLabel(PAGE, "memo", True)], "first")
    change = labels.add([PageLabel(PAGE, "invoice", None)], "second")
    assert labels.pages()[PAGE] == PageLabel(PAGE, "invoice", True)
    labels.undo(change.id, "second")
    assert labels.pages()[PAGE] == PageLabel(PAGE, "memo", True)
    assert labels.db.execute("SELECT count(*) FROM labels").fetchone() == (3,)


def test_undo_leaves_what_someone_else_has_labelled_since(labels):
    change = labels.add([PageLabel(PAGE, "memo", True)], "first")
    labels.add([PageLabel(PAGE, "invoice", True)], "second")
    assert labels.undo(change.id, "first").stored == 0
    assert labels.pages()[PAGE].page_type == "invoice"


def test_repeating_a_label_stores_nothing_and_a_withdrawn_one_is_gone(labels):
    region = RegionLabel(PAGE, (Box(1, 2, 3, 4),), "heading")
    assert [labels.add([region], "first").stored for _ in range(2)] == [1, 0]
    labels.add([], "first", withdraw=[region])
    assert (labels.regions(), labels.counts()) == ([], {})


def test_each_coder_keeps_their_own_codes(labels):
    labels.add([CodeLabel(PAGE, ("force",), "first"), CodeLabel(PAGE, (), "second")], "import")
    assert [(label.coder, label.codes) for label in labels.codes()] == [("first", ("force",)), ("second", ())]


@pytest.mark.parametrize("statement", ["DELETE FROM labels", "UPDATE labels SET value = NULL"])
def test_labels_cannot_be_rewritten(labels, statement):
    labels.add([PageLabel(PAGE, "memo", True)], "first")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        labels.db.execute(statement)


def test_a_workspace_is_private_and_refuses_unknown_settings_and_newer_formats(tmp_path):
    with Workspace(tmp_path) as ws:
        assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
        ws.labels.db.execute("PRAGMA user_version = 99")
    with pytest.raises(UnbinderError, match=r"format 99.*upgrade unbinder"):
        Workspace(tmp_path)
    Workspace(tmp_path := tmp_path / "other").close()
    (tmp_path / "unbinder.yaml").write_text("reading: {langauges: [eng]}")
    with pytest.raises(UnbinderError, match=r"reading\.langauges: no such setting"):
        Workspace(tmp_path)


def test_counts_are_queried_again_only_after_a_label_is_added(labels):
    change, queries = labels.add([PageLabel(PAGE, "memo", True)], "first"), []
    labels.db.set_trace_callback(queries.append)
    assert [labels.count_by(PageLabel, "page_type") for _ in range(3)] == [{"memo": 1}] * 3
    assert sum("GROUP BY" in query for query in queries) == 1
    labels.undo(change.id, "first")
    assert labels.count_by(PageLabel, "page_type") == {}
