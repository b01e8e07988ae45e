import csv

from drawing import saved, typed
from in_process import run

from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api


def test_a_blank_file_is_in_the_ledger_and_counts_as_a_document_only_once_labelled(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(typed("", ""), tmp_path / "blank.pdf"))
        assert (ws.pages.ledger().blank, list(ws.documents())) == (2, [])
        for kind in ("csv", "json", "markdown", "pdf"):
            api.export(ws, kind, tmp_path / "out")
        rows = csv.DictReader((tmp_path / "out/pages.csv").read_text("utf-8-sig").splitlines())
        assert [(row["status"], row["page_type"], row["docid"]) for row in rows] == [("blank", "unknown", "")] * 2
        ws.labels.add([PageLabel(next(ws.page_ids()), "divider", True)], "test")
        run(ws)
        assert ws.pages.documents_by_type() == {"divider": 1}
