import csv
from pathlib import Path

import pytest
from coded_texts import complaints, train

from unbinder.errors import UnbinderError
from unbinder.spreadsheets.safe_csv import write_csv
from unbinder.workspace import Workspace
from unbinder_serving.cli.codes import code, topics, train_codes
from unbinder_training.codes.examples import Example, sheet_examples
from unbinder_training.codes.recipe import CodeRecipe
from unbinder_training.codes.topics import find_topics


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def examples(count, **more):
    return [Example(f"{at:04}", text, codes) for at, (text, codes) in enumerate(complaints(count, **more))]


def predict(ws, folder, rows):
    write_csv(folder / "new.csv", ("ID", "Text"), rows)
    code(folder / "new.csv", ws.root, folder / "out")
    with (folder / "out" / "predictions.csv").open(newline="") as file:
        return [tuple(row) for row in csv.reader(file)][1:]


def test_a_sheet_is_learned_and_another_coded_row_for_row(ws, tmp_path, capsys):
    rows = [(each.id, each.text, "; ".join(each.codes) or "None") for each in examples(70, shares=(0.4, 0.4, 0.2))]
    write_csv(tmp_path / "coded.csv", ("id", "text", "codes"), rows)
    train_codes(ws.root, tmp_path / "coded.csv")
    new = [
        ("007", "It is alleged that the officer kicked the driver and searched the trunk without a warrant."),
        ("008", "It is alleged that the officer directed traffic by the river."),
        ("009", "[REDACTED]"),
        ("010", ""),
    ]
    expected = [("007", "Force;Search", "coded"), ("008", "", "coded"), ("009", "", "uncoded"), ("010", "", "uncoded")]
    assert predict(ws, tmp_path, new) == expected
    suffixes = {file.suffix for file in ws.models.latest("codes").rglob("*.*")}
    assert suffixes == {".json", ".md", ".safetensors", ".onnx"}
    capsys.readouterr()
    topics(ws.root)
    assert "warrant" in capsys.readouterr().out


def test_uncoded_rows_are_not_taken_for_negatives(ws, tmp_path):
    uncoded = [Example("", text) for text, _ in complaints(400, seed=1, shares=(1, 0, 0))]
    train(ws, [*examples(50), *uncoded])
    assert predict(ws, tmp_path, [("1", uncoded[0].text)]) == [("1", "Force", "coded")]


def test_a_single_code_can_be_learned(ws):
    assert train(ws, examples(40, shares=(0.4,))).scores["micro F1"] > 0.9


def test_copies_of_a_text_do_not_flatter_the_scores(ws):
    words = [f"{a}{b}{c}" for a in "bcdfg" for b in "aeiou" for c in ("lmp", "rst")]
    arbitrary = [Example("", f"about {word} today", frozenset("AB"[at * at % 7 % 2])) for at, word in enumerate(words)]
    assert train(ws, arbitrary * 3).scores["mean average precision"] < 0.7


def test_too_few_examples_are_refused_with_the_remedy(ws):
    with pytest.raises(UnbinderError, match="a code needs 5 narratives"):
        train(ws, examples(6))
    with pytest.raises(UnbinderError, match="unbinder train codes"):
        code(Path("any.csv"), ws.root, ws.root)


def test_codes_joined_by_commas_are_refused_but_a_comma_may_be_in_a_name(ws, tmp_path):
    rows = [("a", "Force"), ("b", "Search"), ("c", "Theft, petty")]
    write_csv(sheet := tmp_path / "coded.csv", ("text", "codes"), rows)
    assert sheet_examples(ws, sheet)[2].codes == {"Theft, petty"}
    write_csv(sheet, ("text", "codes"), [*rows, ("d", "force, search")])
    with pytest.raises(UnbinderError, match=r"row 5: .* put ; between"):
        sheet_examples(ws, sheet)


def test_a_topic_shows_its_words_and_narratives_that_use_them():
    topic = next(each for each in find_topics(examples(120), CodeRecipe()) if "mileage" in each.words[:4])
    assert all("mileage" in excerpt for _, excerpt in topic.typical) and len(topic.typical) == 3
    with pytest.raises(UnbinderError, match="no topics"):
        find_topics([], CodeRecipe())


def test_the_shipped_recipe_is_the_default():
    assert CodeRecipe.from_yaml(Path(__file__).parents[3] / "configs" / "codes.yaml") == CodeRecipe()
