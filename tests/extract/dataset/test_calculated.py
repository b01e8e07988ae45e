from dataclasses import replace
from itertools import product
from pathlib import Path

import in_process
import pymupdf
import pytest
from drawing import saved
from form_pages import facts_of, parsed

from unbinder.config import Settings
from unbinder.config.dataset import ColumnSettings, Conventions, DatasetSettings
from unbinder.errors import UnbinderError
from unbinder.extract.dataset.calculated import Dataset, all_of, any_of
from unbinder.extract.dataset.columns import clean_column
from unbinder.extract.dataset.negation import stance
from unbinder.geometry import Box, Frame
from unbinder.pipeline import page_stages
from unbinder.queries.stored import document_facts, stored_rows
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import Field
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading, Redaction
from unbinder.workspace import Workspace
from unbinder_training.demo.records import WITHHELD, Paper

EXAMPLE = Settings.from_yaml(Path(__file__).parents[3] / "configs" / "dataset-child-present.yaml")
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


def test_a_slip_sheet_turns_false_into_unknown(tmp_path):
    Paper(pdf := report()).write(60, 300, "Pages 3 through 5 withheld in full")
    verdict = child_present(parsed(pdf, tmp_path))
    assert (verdict.value, verdict.evidence[0].name, verdict.evidence[0].page.number) == ("unknown", "slip sheet", 3)


def test_a_doubtful_box_turns_false_into_unknown(tmp_path):
    first, last = parsed(report(), tmp_path)
    doubtful = (Redaction(Box(60, 450, 550, 600), "grey", "", 0.4),)
    verdict = child_present([first, replace(last, reading=replace(last.reading, doubtful=doubtful))])
    assert (verdict.value, verdict.evidence[0].name) == ("unknown", "doubtful box")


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


def verdicts(pages, *rules):
    settings = DatasetSettings(calculated={f"rule{at}": rule for at, rule in enumerate(rules)})
    return [verdict.value for verdict in Dataset(settings).row("any", facts_of(pages)).calculated.values()]


def letter(*header, story=QUIET):
    pdf = pymupdf.open()
    paper = Paper(pdf)
    for row, (name, value) in enumerate(header):
        paper.field(60, 80 + 20 * row, name, value)
    paper.prose(300, [[story]])
    return pdf


def test_a_name_in_a_header_is_found_by_contains_and_leaves_mentions_unknown(tmp_path):
    pages = parsed(letter(("From", "Quillon Marsh"), ("Subject", "Visit")), tmp_path)
    assert verdicts(pages, 'mentions("quillon")', 'contains("quillon")') == ["unknown", "true"]
    assert verdicts(pages, 'mentions("zorvane")', 'contains("zorvane")') == ["false", "false"]


def test_contains_is_unknown_when_anything_is_withheld_and_ignores_negation(tmp_path):
    pages = parsed(letter(("From", WITHHELD), story="No children were present."), tmp_path)
    assert verdicts(pages, 'contains("zorvane")', 'contains("child")') == ["unknown", "true"]


def test_a_word_broken_by_a_hyphen_is_found(tmp_path):
    pages = parsed(letter(story="In the kitchen there were two chil- dren and a dog."), tmp_path)
    assert verdicts(pages, 'mentions("children")', 'contains("children")') == ["true", "true"]


@pytest.mark.parametrize("change", [{"unread": (Box(60, 330, 300, 345),)}, {"reason": "OCR is off"}])
def test_text_that_was_not_read_leaves_a_search_unknown(tmp_path, change):
    (page,) = parsed(letter(story="No children were present. The dog barked."), tmp_path)
    pages = [replace(page, reading=replace(page.reading, **change))]
    assert verdicts([page], 'mentions("child")', 'contains("cat")') == ["false", "false"]
    assert verdicts(pages, 'mentions("child")', 'contains("cat")', 'mentions("dog")') == ["unknown", "unknown", "true"]


def test_a_cell_that_was_read_in_part_is_unreadable(tmp_path):
    first, second = parsed(report(), tmp_path)
    age = next(cell.box for cell in first.layout.tables[0].cells if cell.text == "61")
    smudged = replace(first, reading=replace(first.reading, unread=(age.padded(-4),)))
    assert verdicts([smudged, second], 'column("Age") < 18') == ["unknown"]


def test_a_failed_layout_gives_no_confident_false_until_a_retry_succeeds(tmp_path, monkeypatch):
    (tmp_path / "ws").mkdir()
    (tmp_path / "ws/unbinder.yaml").write_text(
        "dataset: {columns: {damage: {fields: Damage}}, calculated: {child: mentions('child')}}"
    )

    def outcome(ws):
        ((_, row),) = stored_rows(ws, ws.documents())
        return row.calculated["child"].value, row.columns["damage"].state

    with Workspace(tmp_path / "ws") as ws:
        with monkeypatch.context() as patch:
            patch.setattr(page_stages, "find_layout", lambda *_: 1 / 0)
            in_process.run(ws, saved(letter(), tmp_path / "letter.pdf"))
        assert outcome(ws) == ("unknown", "unreadable")
        ws.failures.retry()
        in_process.run(ws)
        assert outcome(ws) == ("false", "missing")


@pytest.mark.parametrize(("repeated", "injuries"), [("first", ("", "Cut hand")), ("last", ("Cut hand", ""))])
def test_the_first_or_last_occurrence_counts_even_when_it_is_blank(repeated, injuries):
    fields = [
        Field(PageId("f", 1), "Injury", text, "present" if text else "blank", Box(0, 0, 1, 1)) for text in injuries
    ]
    value = clean_column(fields, ColumnSettings(fields="Injury", repeated=repeated), Conventions()).shown
    assert (value.value, value.state) == (None, "blank")


@pytest.mark.parametrize(("repeated", "state"), [("first", "unreadable"), ("last", "present")])
def test_the_first_occurrence_may_be_on_a_page_that_failed(tmp_path, repeated, state):
    failed = ParsedPage(PageId("f", 0), Reading("failed", Frame(0, 0), reason="the page is damaged"), Layout())
    facts = facts_of([failed, *parsed(letter(("Injury", "Cut hand")), tmp_path)])
    settings = DatasetSettings(columns={"injury": {"fields": "Injury", "repeated": repeated}})
    assert Dataset(settings).row("any", facts).columns["injury"].state == state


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
        ("The child was not in the car seat.", "unknown"),
        ("The child was not found until noon.", "unknown"),
        ("The child was not found.", "unknown"),
        ("The child was not home until noon.", "unknown"),
        ("The child was no longer there.", "unknown"),
        ("No children were injured.", "unknown"),
        ("No children or adults injured.", "unknown"),
        ("No other children were present.", "unknown"),
        ("None of the children were present.", "unknown"),
        ("There was no child seat.", "unknown"),
        ("No children were present except the twins.", "unknown"),
        ("At first no children were seen.", "unknown"),
        ("It is possible that no children were present.", "unknown"),
        ("Were no children present?", "unknown"),
        ("Children: no injuries", "unknown"),
        ("No children or pets were found in the house.", "false"),
        ("No children were present at the time, and the door was locked.", "false"),
    ],
)
def test_a_mention_is_affirmed_denied_or_in_doubt(sentence, expected):
    start = sentence.lower().index("child")
    assert stance(sentence, start, start + len("child")) == expected
