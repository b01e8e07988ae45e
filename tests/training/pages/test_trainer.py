import pytest
from in_process import run
from safetensors.numpy import load_file

from unbinder.errors import UnbinderError
from unbinder.records.labels import PageLabel
from unbinder_serving import api
from unbinder_training.__main__ import main


def found(ws):
    return [(document.type, len(document.pages)) for document in ws.documents()]


def truth(pile):
    return [(document.type, document.pages) for document in pile.documents]


def test_nine_labelled_documents_type_and_split_the_whole_file(trained_ws, pile):
    assert found(trained_ws) == truth(pile)
    assert trained_ws.models.card("pages")["scores"]["type accuracy"] == 1


def test_a_few_right_answers_do_not_justify_certainty(trained_ws):
    confidences = [
        row.verdict.confidence for row in trained_ws.pages.with_status("ok", "blank") if not row.verdict.labelled
    ]
    assert 0.6 < sum(confidences) / len(confidences) < 0.97


def test_with_no_labels_the_file_is_split_and_its_types_are_unknown(read_ws, pile):
    assert found(read_ws) == [("unknown", pages) for _, pages in truth(pile)]
    with pytest.raises(UnbinderError, match="Label about four whole documents"):
        api.train_pages(read_ws)


def test_a_type_that_was_never_labelled_is_unknown_with_a_nearest_type(read_ws, pile):
    api.import_labels(read_ws, pile.labels)
    memos = [label for label in read_ws.labels.pages().values() if label.page_type == "memo"]
    read_ws.labels.add([], "test", withdraw=memos)
    api.train_pages(read_ws)
    run(read_ws)
    assert found(read_ws) == [("unknown" if kind == "memo" else kind, pages) for kind, pages in truth(pile)]
    assert {row.verdict.nearest_type for row in read_ws.pages.with_status("ok", "blank")} == {
        "incident_report",
        "invoice",
    }


def test_cross_validation_puts_a_mislabelled_document_first(read_ws, pile):
    api.import_labels(read_ws, pile.labels)
    first, second = list(read_ws.page_ids())[:2]
    read_ws.labels.add([PageLabel(first, "memo", True), PageLabel(second, "memo", False)], "test")
    evaluation = api.train_pages(read_ws)
    assert evaluation.confusion["memo", "incident_report"] == 2
    assert first in [document.first for document in evaluation.worst[:2]]


def encoder_weights(ws, name):
    return load_file(ws.models.latest("pages") / "encoders" / f"{name}.safetensors")


def test_fine_tuning_as_a_script_changes_both_encoders_which_still_type_the_file(trained_ws, pile, tmp_path):
    stock = {name: encoder_weights(trained_ws, name) for name in ("image", "text")}
    (recipe := tmp_path / "recipe.yaml").write_text("fine_tune: {enabled: true, epochs: 1, pages: 1}")
    main(["pages", "-w", str(trained_ws.root), "--config", str(recipe), "--device", "cpu"])
    for name, before in stock.items():
        after = encoder_weights(trained_ws, name)
        matrices = [key for key, weights in before.items() if weights.ndim > 1]
        assert sum((before[key] != after[key]).any() for key in matrices) > 0.8 * len(matrices)
    assert "Embedding pages" in run(trained_ws).progress.activities
    assert found(trained_ws) == truth(pile)
