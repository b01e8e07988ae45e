from itertools import product
from pathlib import Path

import in_process
import pymupdf
import pytest
from drawing import saved
from form_pages import facts_of, parsed

from unbinder.config import Settings
from unbinder.config.dataset import DatasetSettings
from unbinder.errors import UnbinderError
from unbinder.extract.dataset.negation import stance
from unbinder.extract.dataset.rules import Dataset, all_of, any_of
from unbinder.geometry import Frame
from unbinder.pipeline.stored import document_facts
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading
from unbinder.workspace import Workspace
from unbinder_training.demo.records import WITHHELD, Paper

EXAMPLE = Settings.from_yaml(Path(__file__).parents[2] / "configs" / "dataset-child-present.yaml")
QUIET = "The entry team searched the house and the garden before noon. Nothing was taken from either."
EDGES = (60, 240, 320, 420, 552)


def report(ages=("34", "61"), ticked=False, story=QUIET, more_ages=(), change=lambda paper: None):
    pdf = pymupdf.open()
    paper = Paper(pdf)
    paper.field(60, 100, "Date", "05/09/2017")
    if ticked is not None:
        paper.checkbox(60, 140, "Children", ticked)
    paper.write(60, 586, "People", 13, "hebo")
    paper.table(600, EDGES, [("Name", "Sex", "Age", "Role"), *((WITHHELD, "F", age, "Visitor") for age in ages)])
    paper = Paper(pdf)
    if more_ages:
        paper.table(90, EDGES, [(WITHHELD, "M", age, "Resident") for age in more_ages])
    paper.prose(300, [[story]])
    change(paper)
    return pdf


def child_present(pages):
    return Dataset(EXAMPLE.dataset).row("Incident Report", facts_of(pages, EXAMPLE)).calculated["child_present"]


def hide_a_word(paper):
    paper.write(60, 326, "They spoke to")
    paper.write(134, 326, WITHHELD)
    paper.write(201, 326, "in the kitchen and left soon after.")


def hide_a_block(paper):
    paper.page.draw_rect((60, 450, 550, 600), color=None, fill=(0, 0, 0))


@pytest.mark.parametrize(
    ("drawn", "value", "evidence"),
    [
        ({"ages": ("34", "7", WITHHELD)}, "true", ("table", "7", 1)),
        ({"more_ages": ("40", "9", "52")}, "true", ("table", "9", 2)),
        ({"ticked": True}, "true", ("checkbox", "checked", 1)),
        ({"story": "A toddler was asleep upstairs."}, "true", ("narrative", "A toddler was asleep upstairs.", 2)),
        ({"change": lambda paper: paper.write(60, 500, "Infant inside.")}, "true", ("narrative", "Infant inside.", 2)),
        ({}, "false", ("table", "34", 1)),
        ({"story": "No children were present."}, "false", ("table", "34", 1)),
        ({"ages": ("34", WITHHELD)}, "unknown", ("table", "[REDACTED]", 1)),
        ({"ages": ("34", "", "50")}, "unknown", ("table", "", 1)),
        ({"ages": ("34", "l7", "50")}, "unknown", ("table", "l7", 1)),
        ({"change": hide_a_word}, "unknown", ("narrative", "[REDACTED]", 2)),
        ({"change": hide_a_block}, "unknown", ("page", "[REDACTED]", 2)),
        ({"ticked": None}, "unknown", ("checkbox", "", None)),
        ({"story": ""}, "unknown", ("narrative", "", None)),
    ],
)
def test_child_present_is_false_only_when_everything_could_be_read(tmp_path, drawn, value, evidence):
    verdict = child_present(parsed(report(**drawn), tmp_path))
    first = verdict.evidence[0]
    assert (verdict.value, (first.source, first.text, first.page and first.page.number)) == (value, evidence)
    assert (first.box is None) == (first.state == "missing")


def test_a_failed_page_turns_false_into_unknown_and_leaves_true(tmp_path):
    failed = ParsedPage(PageId("f", 3), Reading("failed", Frame(0, 0), reason="the page is damaged"), Layout())
    assert child_present([*parsed(report(), tmp_path), failed]).value == "unknown"
    assert child_present([*parsed(report(ticked=True), tmp_path), failed]).value == "true"


def test_an_ambiguous_date_decides_a_rule_only_if_both_readings_agree(tmp_path):
    rules = {
        "recent": "day > 2016-12-31",
        "summer": "day > 2017-06-01",
        "old": "not recent",
        "text": 'day matches "05/"',
    }
    settings = DatasetSettings(columns={"day": {"type": "date", "fields": "Date"}}, calculated=rules)
    row = Dataset(settings).row("any", facts_of(parsed(report(), tmp_path)))
    assert [verdict.value for verdict in row.calculated.values()] == ["true", "unknown", "false", "true"]


def test_a_forms_own_instructions_are_no_mention(tmp_path):
    pdf = pymupdf.open()
    for story in (
        QUIET,
        "Nobody answered at either door, so the team left.",
        "One dog was taken away at dusk.",
    ):
        paper = Paper(pdf)
        paper.write(60, 60, "Attendance Note", 16)
        paper.prose(100, [["Describe below what happened at the scene, and name every child who saw it."]])
        paper.prose(300, [[story]])
    with Workspace(tmp_path / "ws") as ws:
        in_process.run(ws, saved(pdf, tmp_path / "forms.pdf"))
        dataset = Dataset(DatasetSettings(calculated={"child": 'mentions("child")'}))
        rows = [dataset.row(document.type, document_facts(ws, document)) for document in ws.documents()]
    assert {row.calculated["child"].value for row in rows} == {"false"}


def test_any_and_all_follow_three_valued_logic():
    order = ("false", "unknown", "true")
    for values in product(order, repeat=3):
        assert (any_of(values), all_of(values)) == (max(values, key=order.index), min(values, key=order.index))


def test_a_faulty_pattern_names_its_setting():
    with pytest.raises(UnbinderError, match=r"dataset\.calculated\.kid.*not a regular expression"):
        Dataset(DatasetSettings(calculated={"kid": 'mentions("(child")'}))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A child was asleep.", "true"),
        ("The child was not injured.", "true"),
        ("The door was not locked and a child was inside.", "true"),
        ("No one answered. The child hid.", "true"),
        ("There were no adults, but children were playing.", "true"),
        ("In May the child moved in.", "true"),
        ("No children were present.", "false"),
        ("There were no pets, elderly people or children.", "false"),
        ("We didn't see any children.", "false"),
        ("There was no sign of children.", "false"),
        ("The children were not at home.", "false"),
        ("Children present: none", "false"),
        ("It is unknown whether children live there.", "unknown"),
        ("He did not know the child.", "unknown"),
        ("Officers checked the rooms for children.", "unknown"),
        ("Children may have been inside.", "unknown"),
        ("No weapon was near the child.", "unknown"),
    ],
)
def test_a_mention_is_affirmed_denied_or_in_doubt(sentence, expected):
    start = sentence.lower().index("child")
    assert stance(sentence, start, start + len("child")) == expected
