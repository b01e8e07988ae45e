import csv

import pytest
from drawing import saved, typed
from in_process import run

from unbinder.predict.pages.documents import gather_documents
from unbinder.records.documents import PageId, PageVerdict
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


def confidences(*pages):
    """Each page is its document's id and the chance that it starts one. A person gave every page's type."""
    verdicts = [PageVerdict("report", "report", 1, False, start, docid, labelled=True) for docid, start in pages]
    ids = [PageId("f", number) for number in range(1, len(pages) + 1)]
    return [document.confidence for document in gather_documents(ids, verdicts)]


def test_a_document_that_may_be_seven_is_not_confident():
    assert confidences(("a", 1), *[("a", 0.4)] * 6) == [pytest.approx(0.6**6)]


def test_a_doubtful_boundary_counts_against_the_documents_on_both_sides():
    assert confidences(("a", 1), ("a", 0), ("b", 0.6), ("c", 1)) == pytest.approx([0.6, 0.6, 1])


def test_the_ends_of_a_file_are_certain_even_beside_blank_pages():
    assert confidences(("", 0), ("a", 0.2), ("a", 0), ("", 0)) == [1]
