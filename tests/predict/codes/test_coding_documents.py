import shutil

import pytest
from coded_texts import complaints, file_of_documents, train

from unbinder.errors import UnbinderError
from unbinder.export.code_table import codes_table, document_codes, unknown_codes
from unbinder.labelling.code_queue import audit_queue, coding_queue
from unbinder.labelling.sampling import draw
from unbinder.progress import SILENT
from unbinder.queries.coders import codebook, coder_agreement, differences, record_codes
from unbinder.queries.stored import find_document, narrative_of
from unbinder.records.labels import CodeLabel, PageLabel
from unbinder.report.audits import Audits
from unbinder.report.page import report_html
from unbinder.report.tallies import count_codes
from unbinder.workspace import Workspace
from unbinder.workspace.samples import record_sample
from unbinder_serving import api
from unbinder_training.codes.examples import workspace_examples

TOLD = list(complaints(100))


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("filed")) as ws:
        texts = [*(text for text, _ in TOLD), "EXHIBIT 4"]
        return ws.root, file_of_documents(ws, tmp_path_factory.mktemp("pdf") / "complaints.pdf", texts)


@pytest.fixture
def ws(filed, tmp_path):
    with Workspace(shutil.copytree(filed[0], tmp_path / "ws")) as ws:
        yield ws


@pytest.fixture
def ids(filed):
    return filed[1]


def code_truly(ws, ids, chosen, coder="first"):
    for docid in chosen:
        record_codes(ws, docid, TOLD[ids.index(docid)][1], coder)


def rows_of(ws, docid):
    return [row[1:] for row in codes_table(ws).rows if row[0] == docid]


def test_the_model_codes_the_rest_and_people_outrank_it(ws, ids):
    code_truly(ws, ids, ids[:60])
    train(ws, fewest_examples=3)
    assert narrative_of(ws, find_document(ws, ids[70])).text == TOLD[70][0]
    assert sum(set(document_codes(ws, ids[at])) == TOLD[at][1] for at in range(60, 100)) >= 37
    docid = next(ids[at] for at in range(60, 100) if TOLD[at][1] == {"Force"})
    assert [(code, source) for code, _, source in rows_of(ws, docid)] == [("Force", "model")]
    record_codes(ws, docid, ["search"], "first")
    assert rows_of(ws, docid) == [("Search", 1.0, "person")]


def test_uncoded_is_missing_and_no_code_is_an_answer(ws, ids):
    assert document_codes(ws, ids[0]) is None and not list(codes_table(ws).rows)
    code_truly(ws, ids, ids[1:60])
    record_codes(ws, ids[0], [], "first")
    train(ws)
    assert document_codes(ws, ids[0]) == () and rows_of(ws, ids[0]) == [(None, None, "person")]
    assert document_codes(ws, ids[-1]) is None and rows_of(ws, ids[-1]) == []


def test_a_difference_is_neither_yes_nor_no_until_it_is_settled(ws, ids):
    record_codes(ws, ids[0], ["Force", "Search"], "first")
    record_codes(ws, ids[0], ["Force"], "second")
    assert [(each.docid, each.disputed) for each in differences(ws)] == [(ids[0], {"Search"})]
    assert rows_of(ws, ids[0]) == [("Force", 1.0, "person"), ("Search", None, "disputed")]
    assert next(workspace_examples(ws, 0)).disputed == {"Search"}
    before = coder_agreement(ws)
    record_codes(ws, ids[0], ["Search"], "first", settles=True)
    assert not differences(ws) and document_codes(ws, ids[0]) == ("Search",)
    assert coder_agreement(ws) == before


def test_agreement_is_krippendorffs_alpha(ws, ids):
    record_codes(ws, ids[50], ["Force"], "first")
    for docid, *answers in zip(ids, "0100000010", "1110010000", strict=False):
        for coder, answer in zip(("first", "second"), answers, strict=True):
            record_codes(ws, docid, ["Force"] * int(answer), coder)
    (agreement,) = coder_agreement(ws)
    assert (agreement.documents, agreement.differences) == (10, 4)
    assert agreement.alpha == pytest.approx(1 - 19 * 4 / (14 * 6))


def test_the_queue_finds_a_code_that_is_too_rare_to_be_learned(ws, ids):
    bribes = [docid for docid, (_, codes) in zip(ids, TOLD, strict=False) if "Bribe" in codes]
    code_truly(ws, ids, [*bribes[:3], *(docid for docid in ids[:50] if docid not in bribes)])
    assert train(ws).scarce == ("Bribe",)
    queue = [task.docid for task in coding_queue(ws, "first", 8)]
    assert len(set(queue)) == 8 and len(set(queue) & set(bribes[3:])) >= 3
    assert "Bribe" not in document_codes(ws, bribes[-1])
    assert unknown_codes(ws)(bribes[-1]) == ("Bribe",)
    counts = count_codes(ws, list(ws.documents()))
    (bribe,) = (code for code in counts.codes if code.name == "Bribe")
    assert (bribe.by_people, bribe.by_model, bribe.unknown) == (3, None, counts.coded_by_model)
    assert "not in these scores:</strong> Bribe" in report_html(ws)


def test_a_share_of_the_coded_documents_goes_to_a_second_coder(ws, ids):
    assert {task.docid for task in coding_queue(ws, "first", 500)} == set(ids[:-1])
    code_truly(ws, ids, ids[:-1])
    assert not coding_queue(ws, "first")
    again = [task.docid for task in coding_queue(ws, "second", 500)]
    assert 8 <= len(again) <= 35
    code_truly(ws, ids, again, "second")
    assert not coding_queue(ws, "third")


def test_codes_follow_their_page_into_a_merged_document(ws, ids):
    record_codes(ws, ids[1], ["Force"], "first")
    ws.labels.add([PageLabel(ws.pages.document(ids[1]).pages[0], None, False)], "test")
    api.refresh(ws)
    assert document_codes(ws, ids[0]) == ("Force",)
    assert narrative_of(ws, find_document(ws, ids[0])).text == f"{TOLD[0][0]}\n\n{TOLD[1][0]}"
    with pytest.raises(UnbinderError, match="no document"):
        record_codes(ws, ids[1], ["Force"], "first")


def merge(ws, docid):
    ws.labels.add([PageLabel(ws.pages.document(docid).pages[0], None, False)], "test")
    api.refresh(ws)


@pytest.mark.parametrize("settles", [(False, False), (True, False), (False, True), (True, True)])
@pytest.mark.parametrize("coders", [("first", "second"), ("first", "first")])
def test_a_merged_document_has_the_codes_of_both_parts_and_no_dispute(ws, ids, coders, settles):
    record_codes(ws, ids[9], ["Force", "Search"], "first")
    for docid, code, coder, agreed in zip(ids, ("Force", "Search"), coders, settles, strict=False):
        record_codes(ws, docid, [code], coder, agreed)
    merge(ws, ids[1])
    assert (document_codes(ws, ids[0]), differences(ws), coder_agreement(ws)) == (("Force", "Search"), [], [])


@pytest.mark.parametrize("by_sheet", [False, True])
def test_coding_a_merged_document_replaces_the_coders_codes_for_its_parts(ws, ids, by_sheet):
    record_codes(ws, ids[0], ["Force"], "first")
    record_codes(ws, ids[1], ["Search"], "first")
    merge(ws, ids[1])
    if by_sheet:
        ws.labels.add([CodeLabel(ws.pages.document(ids[0]).pages[0], ("Force",), "first")], "first")
    else:
        record_codes(ws, ids[0], ["Force"], "first")
    assert document_codes(ws, ids[0]) == ("Force",)


def test_a_code_added_late_is_unknown_in_earlier_documents_until_they_are_coded_again(ws, ids):
    pages = [ws.pages.document(docid).pages[0] for docid in ids[:2]]
    ws.labels.add([CodeLabel(pages[0], (), "first"), CodeLabel(pages[1], ("Force",), "first")], "first")
    record_codes(ws, ids[2], ["Force"], "first")
    record_codes(ws, ids[3], ["Bribe"], "first")
    assert list(map(unknown_codes(ws), ids[:4])) == [("Bribe",)] * 3 + [()]
    assert [each.disputed for each in workspace_examples(ws, 0)].count({"Bribe"}) == 3
    record_codes(ws, ids[2], ["Force"], "first")
    record_codes(ws, ids[1], ["Force", "Bribe"], "second")
    assert list(map(unknown_codes(ws), ids[1:3])) == [(), ()]
    assert (document_codes(ws, ids[1]), differences(ws)) == (("Bribe", "Force"), [])


def test_a_code_added_to_the_settings_is_unknown_in_what_was_coded_before(ws, ids):
    record_codes(ws, ids[0], ["Force"], "first")
    (ws.root / "unbinder.yaml").write_text("codes: {codebook: {Search: ''}}")
    with Workspace(ws.root) as reopened:
        record_codes(reopened, ids[1], ["Force"], "first")
        assert list(map(unknown_codes(reopened), ids[:2])) == [("Search",), ()]


def test_the_codebook_lists_the_settings_codes_first_and_in_their_spelling(ws, ids):
    record_codes(ws, ids[0], ["use_of_force", "Bribe"], "first")
    (ws.root / "unbinder.yaml").write_text("codes: {codebook: {Use of force: Any blow, Search: ''}}")
    with Workspace(ws.root) as reopened:
        listed = [(code.name, code.description, code.documents) for code in codebook(reopened)]
    assert listed == [("Use of force", "Any blow", 1), ("Search", "", 0), ("Bribe", "", 1)]


def test_only_a_coded_audit_corrects_the_counts_of_codes(ws, ids):
    sample = record_sample(ws, draw(ws, "uniform", 50, "documents"))
    code_truly(ws, ids, [task.docid for task in coding_queue(ws, "first", 20)])
    assert not Audits(ws, SILENT).of_codes(["Force"]).estimates
    code_truly(ws, ids, [task.docid for task in audit_queue(ws, sample.id)])
    estimate = Audits(ws, SILENT).of_codes(["Force"]).estimates["Force"]
    assert 20 < estimate.low < sum("Force" in codes for _, codes in TOLD) < estimate.high < 70


def test_no_estimate_is_below_what_people_found_and_a_late_code_has_none(ws, ids):
    sample = record_sample(ws, draw(ws, "uniform", 90, "documents"))
    drawn = [page.docid for page in sample.drawn]
    others = [docid for docid in ids[:-1] if docid not in drawn]
    for docid in [*others[:3], *drawn]:
        record_codes(ws, docid, ["Rare"] * (docid in (*others, drawn[0])), "first")
    record_codes(ws, others[3], ["Late"], "first")
    estimates = Audits(ws, SILENT).of_codes(["Rare", "Late"]).estimates
    assert list(estimates) == ["Rare"]
    assert (estimates["Rare"].count, estimates["Rare"].low) == (4, 4)


def test_an_audits_queue_offers_the_documents_that_the_audit_splits_off(ws, ids):
    merge(ws, ids[1])
    sample = record_sample(ws, draw(ws, "uniform", 500, "documents"))
    assert ids[1] not in [task.docid for task in audit_queue(ws, sample.id)]
    ws.labels.add([PageLabel(ws.pages.document(ids[0]).pages[1], None, True)], "test")
    api.refresh(ws)
    assert {task.docid for task in audit_queue(ws, sample.id)} == set(ids[:-1])


def test_importing_a_sheet_again_settles_a_late_code_only_where_it_was_considered(ws, ids, tmp_path):
    record_codes(ws, ids[0], ["Force"], "first")
    record_codes(ws, ids[1], ["Force"], "first")
    rows = ["docid,codes,considered", f"{ids[0]},Force,", f"{ids[1]},Force,Force;Bribe", f"{ids[2]},Bribe,"]
    (sheet := tmp_path / "codes.csv").write_text("\n".join(rows))
    api.import_labels(ws, sheet, who="first")
    assert list(map(unknown_codes(ws), ids[:3])) == [("Bribe",), (), ()]
