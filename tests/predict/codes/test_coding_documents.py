import shutil

import pytest
from coded_texts import complaints, file_of_documents, train

from unbinder.errors import UnbinderError
from unbinder.export.code_table import codes_table, document_codes
from unbinder.labelling.code_queue import audit_queue, coding_queue
from unbinder.labelling.sampling import draw
from unbinder.pipeline.coders import codebook, coder_agreement, differences, record_codes
from unbinder.pipeline.stored import find_document, narrative_of
from unbinder.records.labels import PageLabel
from unbinder.report.audits import Audits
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


def test_the_codebook_lists_the_settings_codes_first_and_in_their_spelling(ws, ids):
    record_codes(ws, ids[0], ["use_of_force", "Bribe"], "first")
    (ws.root / "unbinder.yaml").write_text("codes: {codebook: {Use of force: Any blow, Search: ''}}")
    with Workspace(ws.root) as reopened:
        listed = [(code.name, code.description, code.documents) for code in codebook(reopened)]
    assert listed == [("Use of force", "Any blow", 1), ("Search", "", 0), ("Bribe", "", 1)]


def test_only_a_coded_audit_corrects_the_counts_of_codes(ws, ids):
    sample = record_sample(ws, draw(ws, "uniform", 50, "documents"))
    code_truly(ws, ids, [task.docid for task in coding_queue(ws, "first", 20)])
    assert not Audits(ws, api.SILENT).of_codes(["Force"]).estimates
    code_truly(ws, ids, [task.docid for task in audit_queue(ws, sample.id)])
    estimate = Audits(ws, api.SILENT).of_codes(["Force"]).estimates["Force"]
    assert 20 < estimate.low < sum("Force" in codes for _, codes in TOLD) < estimate.high < 70
