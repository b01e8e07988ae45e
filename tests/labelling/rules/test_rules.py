import csv
from pathlib import Path

import pytest

from unbinder.errors import UnbinderError
from unbinder.labelling.rules.weighing import weigh_rules
from unbinder.labelling.sampling import line_suggestions, suggestions
from unbinder.labelling.sampling.sample_sheets import write_rule_sheets
from unbinder.records.labels import RegionLabel
from unbinder.workspace import Workspace
from unbinder_serving import api

EXAMPLE = Path(__file__).parents[3] / "configs/rules-example.yaml"


def weighed(ws, tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    return weigh_rules(ws, path)


def test_the_example_rules_classify_the_demo_pile_before_any_training(read_ws, pile, tmp_path):
    weigh_rules(read_ws, EXAMPLE)
    truth = [(each.type, page == 0) for each in pile.documents for page in range(each.pages)]
    pairs = list(zip(suggestions(read_ws, list(read_ws.page_ids())), truth, strict=True))
    assert all((each.page_type, each.source) == (kind, "rules") for each, (kind, first) in pairs if first)
    assert all(each.page_type in ("", kind) for each, (kind, _) in pairs)
    pages, lines = write_rule_sheets(read_ws, tmp_path)
    assert api.import_labels(read_ws, pages) == api.import_labels(read_ws, lines) == (0, 0)
    with lines.open(newline="") as file:
        assert {row["suggested_label"] for row in csv.DictReader(file)} == {"heading", "narrative", "item", "footer"}


def test_coverage_conflicts_and_accuracy_are_counted(read_ws, pile, tmp_path):
    api.import_labels(read_ws, pile.labels)
    rules = "pages: [{type: Invoice, text: '^invoice number'}, {name: careless, type: invoice, has: table},"
    (found,) = weighed(read_ws, tmp_path, rules + "{type: incident report, text: 'incident report'}]")
    good, careless, _ = found.rules
    invoices = sum(each.pages for each in pile.documents if each.type == "invoice")
    reports = sum(each.type == "incident_report" for each in pile.documents)
    assert (good.coverage, good.conflicts, good.accuracy) == (invoices / found.items, 0, 1)
    assert (careless.coverage, careless.conflicts) == ((invoices + reports) / found.items, reports / found.items)
    assert careless.checked - careless.right == 3
    assert careless.estimated < good.estimated
    assert found.answers == {"Invoice": invoices, "incident report": reports}


@pytest.mark.parametrize(
    ("condition", "votes"),
    [
        ("text: incident, within: [0, 0, 1, 0.15]", True),
        ("text: incident, within: [0, 0.5, 1, 1]", False),
        ("text: incident, unless: barricade", False),
        ("has: table, within: [0, 0, 1, 0.2]", False),
        ("orientation: portrait, min_words: 20", True),
        ("orientation: landscape", False),
        ("max_words: 5", False),
        ("printed_number: 2", False),
    ],
)
def test_layout_conditions_narrow_a_page_rule(read_ws, condition, votes):
    (read_ws.root / "rules.yaml").write_text(f"pages: [{{type: report, {condition}}}]")
    assert suggestions(read_ws, [next(read_ws.page_ids())])[0].page_type == "report" * votes


def test_line_windows_cross_pages_but_not_documents(trained_ws):
    (trained_ws.root / "unbinder.yaml").write_text("regions: {patterns: {word: '.'}}")
    (trained_ws.root / "rules.yaml").write_text("lines: [{label: follows, patterns: [word@-1]}]")
    with Workspace(trained_ws.root) as ws:
        firsts = [line_suggestions(ws, page)[0].label for page in list(ws.page_ids())[:3]]
    assert firsts == ["", "follows", ""]


def test_line_rules_are_checked_against_region_labels(read_ws, tmp_path):
    page = next(read_ws.page_ids())
    title, under = line_suggestions(read_ws, page)[:2]
    read_ws.labels.add([RegionLabel(page, (title.box,), "title"), RegionLabel(page, (under.box,), "other")], "test")
    (found,) = weighed(read_ws, tmp_path, "lines: [{label: title, within: [0, 0, 1, 0.12]}]")
    assert (found.rules[0].checked, found.rules[0].right) == (2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pages: [{type: a, text: '('}]", "pages.0.text.*not a regular expression"),
        ("pages: [{type: a}]", "no condition"),
        ("pages: [{text: a}]", "what the rule votes for"),
        ("pages: [{type: a, txet: a}]", "txet: no such setting"),
        ("pages: [{type: a, within: [0, 0, 612, 100]}]", "shares of the page"),
        ("lines: [{label: a, patterns: [total]}]", "total is not among"),
        ("", "has no rules"),
    ],
)
def test_a_faulty_file_is_explained_and_the_rules_in_use_stay(read_ws, tmp_path, text, message):
    (own := read_ws.root / "rules.yaml").write_text("pages: [{type: memo, text: memo}]")
    with pytest.raises(UnbinderError, match=f"mine.yaml.*{message}"):
        weighed(read_ws, tmp_path, text)
    assert "memo" in own.read_text()


def test_rules_that_are_replaced_are_kept(read_ws, tmp_path):
    (read_ws.root / "rules.yaml").write_text(old := "pages: [{type: memo, text: memo}]")
    weighed(read_ws, tmp_path, "pages: [{type: invoice, text: invoice}]")
    assert [path.read_text() for path in read_ws.root.glob("rules-*.yaml")] == [old]
