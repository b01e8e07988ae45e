"""Teaching columns from a sheet of values, on bills in three layouts."""

import json

import pytest
from billing_pages import add_bills, anchor_of, bill, columns_of, first_page, read_csv, sheet, update, values_sheet
from conftest import copy_workspace
from drawing import saved, typed
from in_process import inline_runtime

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.export.formats import export
from unbinder.labelling.values.evaluating import evaluate_values
from unbinder.labelling.values.queue_sheet import write_queue
from unbinder.pipeline.withdrawal import forget_files
from unbinder.progress import SILENT
from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.service import answers
from unbinder_serving.service.state import Upload
from unbinder_training.values.recipe import ValueRecipe
from unbinder_training.values.trainer import train_values

NEW = {f"bill-{seed}.pdf": bill(seed)[1] for seed in range(20, 26)}


def train(ws):
    update(ws)
    evaluation = train_values(ws, ValueRecipe(folds=4), inline_runtime())
    update(ws)
    return evaluation


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bills")
    with Workspace(folder / "ws") as ws:
        truth = add_bills(ws, folder, range(12))
        add_bills(ws, folder, range(20, 26))
        truth["bill-0.pdf"]["until"] = "{2}-{0}-{1}".format(*truth["bill-0.pdf"]["until"].split("/"))
        truth["bill-1.pdf"]["total"] = truth["bill-1.pdf"]["total"].strip("$").replace(",", "")
        truth["bill-2.pdf"]["address"] = truth["bill-2.pdf"]["address"].replace("Road", "Raod")
        truth["bill-3.pdf"]["number"] = "not on the page"
        api.import_labels(ws, values_sheet(folder / "values.csv", truth), "test")
        return ws.root, train(ws)


@pytest.fixture
def ws(taught, tmp_path):
    with Workspace(copy_workspace(taught[0], tmp_path)) as ws:
        yield ws


def test_types_are_inferred_and_only_the_absent_example_is_listed(taught):
    evaluation = taught[1]
    kinds = {each.column: each.type for each in evaluation.by_column}
    assert kinds == {"number": "text", "customer": "text", "until": "date", "total": "money", "address": "text"}
    assert [label.value for label in evaluation.not_found] == ["not on the page"]


def test_new_documents_get_their_values_with_the_end_of_a_range_and_two_lines(ws, tmp_path):
    export(ws, "csv", tmp_path / "out")
    rows = {row["file"]: row for row in read_csv(tmp_path / "out/documents.csv")}
    for name, values in NEW.items():
        assert {column: rows[name][f"{column}_raw"] for column in values} == values
        assert rows[name]["until"] == "{2}-{0}-{1}".format(*values["until"].split("/"))
        assert not rows[name]["corrected_columns"]
    assert rows["bill-3.pdf"]["number"] == "not on the page" and "number" in rows["bill-3.pdf"]["corrected_columns"]


def test_a_value_s_box_is_around_its_words(ws):
    pdf, values = bill(20)
    found = columns_of(ws, "bill-20.pdf")["customer"]
    assert pdf[0].get_textbox(found.box.padded(1, -2)).strip() == values["customer"]


def test_a_redaction_in_the_value_s_place_is_redacted(ws, tmp_path):
    for name in add_bills(ws, tmp_path, [30, 31], withhold=True):
        assert columns_of(ws, name)["customer"].state == "redacted"


def test_a_document_of_another_kind_is_given_no_value(ws, tmp_path):
    letter = "Dear neighbour,\nThe lane will be shut on 03/04/2021 for repairs, which cost $40.00 a house.\nYours truly"
    update(ws, saved(typed(letter), tmp_path / "letter.pdf"))
    assert {value.state for value in columns_of(ws, "letter.pdf").values()} <= {"missing", "doubtful"}


def test_a_doubtful_value_is_withheld_and_queued_until_a_person_confirms_it(ws, tmp_path):
    ws.settings = Settings.model_validate({"dataset": {"doubtful_below": 1, "columns": {"total": {"type": "money"}}}})
    api.correct_value(ws, anchor_of(ws, "bill-21.pdf", "total"), state="blank")
    update(ws)
    total = columns_of(ws, "bill-20.pdf")["total"]
    assert (total.state, total.text, total.typed) == ("doubtful", "", None)
    assert total.candidate == NEW["bill-20.pdf"]["total"]
    write_queue(ws, queue := tmp_path / "doubts.csv")
    rows = [
        row for row in read_csv(queue) if row["column"] == "total" and row["file"] in ("bill-20.pdf", "bill-21.pdf")
    ]
    api.import_labels(ws, sheet(queue, [(row | {"confirmed": "x"}).values() for row in rows], rows[0]))
    update(ws)
    assert columns_of(ws, "bill-20.pdf")["total"].text == total.candidate
    assert columns_of(ws, "bill-21.pdf")["total"].state == "blank"


def test_evaluate_lists_disagreements_and_does_not_score_people_s_values(ws, tmp_path):
    truth = {**NEW, "bill-5.pdf": bill(5)[1], "bill-20.pdf": NEW["bill-20.pdf"] | {"total": "1.00"}}
    scores = evaluate_values(ws, values_sheet(tmp_path / "truth.csv", truth))
    assert scores.by_column["total"] == {"right": 5, "wrong": 1, "labelled": 1}
    assert [(each.truth, each.value.text) for each in scores.disagreements] == [("1.00", NEW["bill-20.pdf"]["total"])]
    assert not columns_of(ws, "bill-20.pdf")["total"].corrected


def test_the_service_answers_with_each_value_and_its_place(ws, tmp_path):
    pdf, values = bill(40)
    reply = answers.values(Upload(saved(pdf, tmp_path / "upload.pdf"), ws.models, ws.settings, inline_runtime()))
    assert {each.column: each.raw for each in reply.values} == values
    assert reply.models == {"values": "0001"} and all(each.page == 1 and each.box for each in reply.values)


def test_the_model_holds_no_words_and_is_retired_with_a_file_that_taught_it(ws):
    bundle = ws.models.latest("values")
    written = json.dumps([path.read_text() for path in bundle.iterdir() if path.suffix != ".npz"])
    assert "Road" not in written and "not on the page" not in written
    forget_files(ws, ["bill-20.pdf"], SILENT)
    assert not ws.models.marked()
    forget_files(ws, ["bill-4.pdf"], SILENT)
    assert ws.models.marked() == [bundle]


def test_an_example_on_the_far_side_of_a_wrong_boundary_is_still_learned(tmp_path):
    rows = []
    for seed in range(4):
        pdf, values = bill(seed)
        pdf.insert_pdf(typed(f"Cover note {seed}\nThe bill follows."), start_at=0)
        saved(pdf, tmp_path / f"in/{seed}.pdf")
        rows.append((f"{seed}.pdf", 1 if seed else 2, "total", values["total"]))
    with Workspace(tmp_path / "ws") as ws:
        update(ws, tmp_path / "in")
        seconds = [first_page(ws, name)._replace(number=2) for name, *_ in rows]
        ws.labels.add([PageLabel(page, None, at == 3) for at, page in enumerate(seconds)], "test")
        api.import_labels(ws, sheet(tmp_path / "values.csv", rows))
        evaluation = train(ws)
    assert not evaluation.not_found and [label.value for label in evaluation.in_neighbour] == [rows[3][3]]


def test_too_few_examples_are_refused_with_the_cause(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        with pytest.raises(UnbinderError, match="no values to learn from"):
            train(ws)
        api.import_labels(ws, values_sheet(tmp_path / "values.csv", add_bills(ws, tmp_path, [1, 2])))
        with pytest.raises(UnbinderError, match="needs 3 examples"):
            train(ws)
