import json
from collections import Counter
from pathlib import Path

import pytest
from form_pages import facts_of, new_form, parsed, words_reading
from typer import Typer
from typer.testing import CliRunner

from unbinder.config import Settings
from unbinder.export.document_json import PublishedDocument, document_json, document_schema
from unbinder.export.document_tables import documents_table, evidence_table
from unbinder.records.tags import TaggedRegion, Tags
from unbinder.workspace import Workspace
from unbinder_serving import api
from unbinder_serving.cli.fields import fields

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    pdf, paper = new_form()
    paper.field(60, 100, "District", "Old Town")
    paper.table(140, (60, 240, 320, 500), [("Item", "Count", "Place"), ("Keys", "12", "Seat"), ("Maps", "30", "Boot")])
    for y, line in ((270, "1. Close the road"), (284, "2. Call the tow truck")):
        paper.write(60, y, line)
    paper.prose(330, [["The car was stopped at the bridge and searched with the consent of its driver."]])
    for y, line in ((420, "Torch"), (434, "Rope")):
        paper.write(60, y, line)
    return parsed(pdf, tmp_path_factory.mktemp("sections"))[0]


def test_untagged_regions_go_by_their_layout_and_every_word_is_in_one_section(page):
    sections = facts_of([page]).sections
    assert [section.kind for section in sections] == ["fields", "table", "list", "narrative", "text"]
    assert Counter(w.text for section in sections for w in section.words) == Counter(w.text for w in page.reading.words)


def test_tagged_regions_go_to_the_parser_that_the_settings_name(page):
    tagged = (("Seized Goods", "Torch Rope"), ("narrative", "Call the tow truck"), ("stock", "Keys 12 Seat"))
    tags = Tags(tuple(TaggedRegion(label, words_reading(page, text), 1) for label, text in tagged))
    facts = facts_of([page], Settings(fields={"parsers": {"seized_goods": "list", "stock": "table"}}), [tags])
    by_label = {section.label: section for section in facts.sections}
    assert [[word.text for word in item] for item in by_label["Seized Goods"].items] == [["Torch"], ["Rope"]]
    assert [section.label for section in facts.sections if section.kind == "narrative"] == ["narrative"]
    assert [each.text for each in facts.column(["count"], "stock")] == ["12", "30"]


def test_the_published_schema_is_current():
    """To renew it: python -m unbinder.export.document_json > docs/reference/document.schema.json"""
    assert json.loads((ROOT / "docs/reference/document.schema.json").read_text()) == json.loads(document_schema())


def named(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def test_the_dataset_follows_its_settings_into_the_tables_and_the_json(trained_ws, pile):
    settings = trained_ws.root / "unbinder.yaml"
    settings.write_text((ROOT / "configs" / "dataset-child-present.yaml").read_text())
    with Workspace(trained_ws.root) as ws:
        api.refresh(ws)
        rows = named(documents_table(ws))
        truth = {True: "true", False: "false", None: "unknown"}
        expected = [truth[each.child_present] if each.type == "incident_report" else None for each in pile.documents]
        assert [row["child_present"] for row in rows] == expected
        assert rows[0]["damage"] == float(rows[0]["damage_raw"].replace(",", ""))
        explained = {
            row["docid"] for row in named(evidence_table(ws)) if row["column"] == "child_present" and row["x1"]
        }
        assert explained == {row["docid"] for row in rows if row["child_present"]}
        document = PublishedDocument.model_validate_json(document_json(ws, next(ws.documents())))
        assert document.calculated["child_present"].value == expected[0]
        (people,) = (section for section in document.sections if section.kind == "table")
        assert (people.heading, people.records[0]["Name"].state) == ("People", "redacted")
    settings.write_text("dataset: {calculated: {child_present: 'checked(\"No such box\")'}}")
    with Workspace(trained_ws.root) as ws:
        assert {row["child_present"] for row in named(documents_table(ws))} == {None}
        api.refresh(ws)
        assert {row["child_present"] for row in named(documents_table(ws))} == {"unknown"}


def test_the_fields_command_lists_names_with_coverage_and_examples(trained_ws):
    (app := Typer()).command()(fields)
    lines = CliRunner().invoke(app, ["-w", str(trained_ws.root), "--type", "incident_report", "--relearn"]).stdout
    listed = [line.split() for line in lines.splitlines()]
    assert {("District", "field", "100%"), ("Children", "checkbox", "100%"), ("Age", "column", "100%")} <= {
        tuple(line[:3]) for line in listed
    }
    assert "Resident" in lines and "Invoice" not in lines
