from dataclasses import replace

import pymupdf
import pytest
from drawing import scanned, typed
from form_pages import fields_of, new_form, parsed, values_of, words_reading
from hypothesis import given
from hypothesis import strategies as st

from unbinder.config import Settings
from unbinder.extract.fields import page_fields
from unbinder.extract.forms.templates import FormTemplates, TemplateLibrary
from unbinder.geometry import Box, Frame
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import UNREADABLE, Checkbox, FormEntry, Reading, Word
from unbinder.records.stamps import PageStamps, Stamp
from unbinder.records.tags import Link, TaggedRegion, Tags
from unbinder_training.demo.records import WITHHELD


def colon_form():
    pdf, paper = new_form()
    paper.write(200, 70, "VEHICLE STOP RECORD", 16)
    paper.field(60, 130, "Stop number", "44-1093")
    paper.field(330, 130, "Date", "12 March 2019")
    paper.field(60, 156, "Driver", WITHHELD)
    paper.field(60, 182, "Passenger name", "")
    paper.field(330, 182, "District", "Old Town")
    paper.checkbox(60, 230, "Searched", True)
    paper.checkbox(200, 230, "Towed", False)
    paper.table(270, (60, 240, 320, 500), [("Item", "Count", "Place"), ("Keys", "12", "Seat"), ("Maps", "30", "Boot")])
    return pdf


@pytest.mark.parametrize("degrees", [None, 90])
def test_a_form_gives_every_field_with_its_state_and_nothing_else(tmp_path, degrees):
    (page,) = parsed(colon_form() if degrees is None else scanned(colon_form(), degrees=degrees), tmp_path)
    assert {(f.name, f.value, f.state) for f in fields_of(page)} == {
        ("Stop number", "44-1093", "present"),
        ("Date", "12 March 2019", "present"),
        ("Driver", "[REDACTED]", "redacted"),
        ("Passenger name", "", "blank"),
        ("District", "Old Town", "present"),
        ("Searched", "checked", "present"),
        ("Towed", "unchecked", "present"),
    }
    x, y = (160, 126) if degrees is None else (126, 612 - 160)
    assert next(f for f in fields_of(page) if f.name == "Stop number").box.holds_centre(Box(x, y, x, y))


def test_several_fields_on_one_line_are_parted(tmp_path):
    (page,) = parsed(typed("Unit: North Patrol Date of birth: 1990-01-02 Sex:F\nInvoice No. 4471"), tmp_path)
    assert values_of(page) == {"Unit": "North Patrol", "Date of birth": "1990-01-02", "Sex": "F", "Invoice No.": "4471"}


def test_boxed_cells_keep_wrapped_labels_apart_from_their_answers(tmp_path):
    pdf, paper = new_form()
    for rectangle in ((60, 100, 300, 160), (300, 100, 550, 160), (60, 160, 550, 210)):
        paper.page.draw_rect(rectangle, width=0.8)
    paper.write(64, 112, "1. Vessel", 9)
    paper.write(70, 130, "Grey Heron of the")
    paper.write(70, 144, "Northern Line")
    paper.write(304, 112, "2. Port at which the cargo described below was first", 9)
    paper.write(304, 122, "taken on board", 9)
    paper.write(310, 145, "Eastfield")
    paper.write(64, 172, "3. Cargo (give the weight in tonnes)", 9)
    assert values_of(*parsed(pdf, tmp_path)) == {
        "Vessel": "Grey Heron of the Northern Line",
        "Port at which the cargo described below was first taken on board": "Eastfield",
        "Cargo": "",
    }


def test_answers_are_read_off_lines_and_from_under_small_labels(tmp_path):
    pdf, paper = new_form()
    for y, label, answer in ((100, "Breed", "Collie"), (130, "Kennel", "")):
        paper.write(60, y, label)
        paper.page.draw_line((110, y + 2), (300, y + 2), width=0.6)
        paper.write(130, y, answer)
    paper.write(60, 160, "Collar ______________")
    paper.write(60, 220, "Owner address", 7)
    paper.write(60, 235, "Mill Lane", 12)
    paper.write(70, 318, "2020-05-06")
    paper.page.draw_line((60, 322), (220, 322), width=0.6)
    paper.write(120, 333, "Date", 9)
    expected = {"Breed": "Collie", "Kennel": "", "Collar": "", "Owner address": "Mill Lane", "Date": "2020-05-06"}
    assert values_of(*parsed(pdf, tmp_path)) == expected


def test_yes_and_no_are_named_after_their_question(tmp_path):
    pdf, paper = new_form()
    paper.write(60, 100, "Anyone injured?")
    paper.checkbox(170, 100, "Yes", False)
    paper.checkbox(240, 100, "No", True)
    for x, name, checked in ((60, "Day", True), (160, "Night", False)):
        paper.write(x, 160, name)
        paper.checkbox(x + 34, 160, "", checked)
    expected = {"Anyone injured: Yes": "unchecked", "Anyone injured: No": "checked"}
    assert values_of(*parsed(pdf, tmp_path)) == expected | {"Day": "checked", "Night": "unchecked"}


def test_prose_with_colons_has_no_fields(tmp_path):
    text = (
        "Dear Commissioner:\n\nThe officer stated: nobody had been inside since the morning.\n\n"
        "The search of the house and of the two sheds behind it turned up just one\nThing: a ladder.\n\n"
        "Note: times are local\n\nThe items were as follows:\n\nTHE COURT: Please be seated and we will begin.\n\n"
        "See https://example.org at 10:30 today.\n\nTable 2: Stops by year\n\nSource: City records"
    )
    assert fields_of(*parsed(typed(text), tmp_path)) == ()


def test_a_poorly_read_value_is_unreadable_and_has_no_text(tmp_path):
    (page,) = parsed(typed("District: Hxrbmr"), tmp_path)
    label, value = page.reading.words
    page = replace(page, reading=replace(page.reading, words=(label, replace(value, confidence=0.2))))
    assert [(f.value, f.state) for f in fields_of(page)] == [("", "unreadable")]


@pytest.mark.parametrize(
    ("gap", "width", "height", "state"),
    [
        pytest.param(0.3, 2, 1, "unreadable", id="a word"),
        pytest.param(0.1, 0.3, 0.8, "unreadable", id="a digit"),
        pytest.param(0.1, 0.3, 0.3, "present", id="a comma"),
        pytest.param(0.3, 0.3, 1.5, "present", id="a piece of a rule"),
        pytest.param(3, 2, 1, "present", id="a word further off"),
    ],
)
def test_a_value_that_was_read_in_part_is_unreadable_and_gives_that_part(tmp_path, gap, width, height, state):
    (page,) = parsed(typed("Amount: 619"), tmp_path)
    box = page.reading.words[1].box
    left, size = box.x1 + gap * box.height, box.height
    ink = Box(left, box.cy - height * size / 2, left + width * size, box.cy + height * size / 2)
    page = replace(page, reading=replace(page.reading, unread=(ink,)))
    linked = Tags((TaggedRegion("key", (0,), 1), TaggedRegion("value", (1,), 1)), (Link(0, 1, 1),))
    for tags in (None, linked):
        assert [(f.value, f.state) for f in fields_of(page, tags)] == [("619", state)]


def test_a_value_with_a_word_of_handwriting_that_was_not_made_out_is_unreadable(tmp_path):
    (page,) = parsed(typed(f"District: Old {UNREADABLE}"), tmp_path)
    assert [(f.value, f.state) for f in fields_of(page)] == [(f"Old {UNREADABLE}", "unreadable")]


def test_the_headings_after_a_tables_name_are_neither_its_value_nor_labels(tmp_path):
    pdf = pymupdf.open()
    page = pdf.new_page()
    page.insert_text((72, 80), "District: Harbour")
    for x, heading, value in [(72, "Trips:", ""), (140, "Start date", "3 May"), (240, "End date", "4 May")]:
        page.insert_text((x, 120), heading)
        page.insert_text((x, 134), value)
    page.insert_text((340, 120), "Driver name")
    assert values_of(*parsed(pdf, tmp_path)) == {"District": "Harbour"}


def test_a_fillable_field_with_no_printed_label_is_read_on_a_stamped_page(tmp_path):
    (page,) = parsed(typed("Harbour"), tmp_path)
    entry = FormEntry("District", page.reading.words[0].box.padded(2))
    page = replace(page, reading=replace(page.reading, entries=(entry,)))
    stamps = PageStamps((Stamp("HPD-000001", Box(470, 750, 540, 762), "page"),))
    found = page_fields(page, Tags(), TemplateLibrary(FormTemplates()), Settings().fields, stamps)
    assert [(field.name, field.value) for field in found.fields] == [("District", "Harbour")]


def test_links_take_over_for_their_words_and_leave_the_rest(tmp_path):
    (page,) = parsed(colon_form(), tmp_path)
    tagged = (("key", "Date:"), ("value", "March 2019"), ("heading", "District: Old Town"))
    tags = Tags(tuple(TaggedRegion(label, words_reading(page, text), 1) for label, text in tagged), (Link(0, 1, 1),))
    values = [(f.name, f.value) for f in fields_of(page, tags)]
    assert {("Date", "March 2019"), ("Stop number", "44-1093"), ("Searched", "checked")} <= set(values)
    assert [name for name, _ in values if name in ("Date", "District")] == ["Date"]


def test_a_checkbox_that_a_link_answers_is_given_once(tmp_path):
    (page,) = parsed(colon_form(), tmp_path)
    regions = tuple(TaggedRegion(text, words_reading(page, text), 1) for text in ("Towed", "Keys"))
    assert [f.source for f in fields_of(page, Tags(regions, (Link(0, 1, 1),))) if f.name == "Towed"] == ["link"]


boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), *[st.integers(0, 150)] * 2, *[st.integers(0, 40)] * 2)
texts = st.sampled_from(["Name:", "Date", ":", "1.", "___", "a:b:", "Yes", "(", "12", "[REDACTED]", "#", "|", "No._"])


@given(st.lists(st.lists(st.builds(Word, texts, boxes), min_size=1), max_size=6), st.lists(boxes), st.lists(boxes))
def test_any_jumble_gives_values_made_only_of_its_own_words(lines, rules, squares):
    words = tuple(word for line in lines for word in line)
    indexes = iter(range(len(words)))
    laid = [Line(line[0].box, tuple(next(indexes) for _ in line), " ".join(w.text for w in line)) for line in lines]
    reading = Reading(
        "ok", Frame(200, 200), words, rules=tuple(rules), checkboxes=tuple(Checkbox(b, True) for b in squares)
    )
    page = ParsedPage(PageId("f", 1), reading, Layout((Region("text", Box(0, 0, 200, 200), "", tuple(laid)),)))
    for field in fields_of(page):
        own = " ".join(words[index].text for index in field.words)
        assert field.name
        assert field.source == "checkbox" or all(piece in own for piece in field.value.split())


def ruled_counts(tmp_path):
    pdf = typed("Libraries\nSchools\nNewspapers")
    for y in (91, 109, 127):
        pdf[0].draw_line((150, y), (300, y))
    return parsed(pdf, tmp_path)[0]


def test_handwriting_that_runs_across_two_lines_leaves_neither_blank(tmp_path):
    page = ruled_counts(tmp_path)
    page = replace(page, reading=replace(page.reading, unread=(Box(180, 78, 200, 110),)))
    assert [field.state for field in fields_of(page)] == ["unreadable", "unreadable", "blank"]


def test_a_line_whose_words_went_elsewhere_is_not_blank(tmp_path):
    page = ruled_counts(tmp_path)
    words = (*page.reading.words, Word("30", Box(180, 98, 195, 107)))
    page = replace(page, reading=replace(page.reading, words=words))
    assert [field.state for field in fields_of(page)] == ["blank", "unreadable", "blank"]


def test_a_label_may_be_worded_like_a_sentence_or_a_notice(tmp_path):
    expected = {
        "Caution issued": "No",
        "Were the keys returned": "Yes",
        "Driver was alone": "Unknown",
        "Table number": "6",
        "I-9": "Yes",
        "Subject": "RE: Budget update: second draft",
    }
    text = "\n".join(f"{name}: {value}" for name, value in expected.items())
    assert values_of(*parsed(typed(text), tmp_path)) == expected


def test_a_colon_that_is_turned_down_leaves_a_trace(tmp_path):
    (page,) = parsed(typed("Dear Commissioner:\n\nThe ladder was found."), tmp_path)
    ((_, declined),) = page_fields(page, Tags(), TemplateLibrary(FormTemplates()), Settings().fields).declined
    assert (declined.text, declined.reason) == ("Dear Commissioner:", "salutation")
    assert declined.probability < 0.5


@pytest.mark.parametrize("gap", [4, 40])
def test_a_question_may_follow_its_boxes(tmp_path, gap):
    pdf, paper = new_form()
    paper.write(60, 80, "Answer each question:")
    for y, question, yes in ((100, "Was it locked?", True), (118, "Is the owner known?", False)):
        paper.checkbox(60, y, "Yes", yes)
        paper.checkbox(110, y, "No", not yes)
        paper.write(141 + gap, y, question)
    assert values_of(*parsed(pdf, tmp_path)) == {
        "Was it locked: Yes": "checked",
        "Was it locked: No": "unchecked",
        "Is the owner known: Yes": "unchecked",
        "Is the owner known: No": "checked",
    }


def test_a_doubtful_checkbox_is_unreadable(tmp_path):
    (page,) = parsed(colon_form(), tmp_path)
    doubtful = tuple(replace(checkbox, doubtful=True) for checkbox in page.reading.checkboxes)
    page = replace(page, reading=replace(page.reading, checkboxes=doubtful))
    assert {(f.value, f.state) for f in fields_of(page) if f.source == "checkbox"} == {("", "unreadable")}


def test_the_next_label_of_a_column_is_not_the_value_of_a_blank_one(tmp_path):
    pdf, paper = new_form()
    filled = {"Order number": "4471", "Order date": "3/4/2020", "Account number": "88-12"}
    for at, (name, value) in enumerate([*filled.items(), ("Buyer code", ""), ("Line 1/2", "")]):
        paper.write(300, 100 + 16 * at, name)
        paper.write(420, 100 + 16 * at, value)
    (page,) = parsed(pdf, tmp_path)
    assert {name: value for name, value in values_of(page).items() if value} == filled


def test_a_colon_in_brackets_ends_no_label(tmp_path):
    (page,) = parsed(typed("From: Ada Quill [mailto:ada@example.org]\nTo: Ben Marsh\nSubject: Tides"), tmp_path)
    assert list(values_of(page)) == ["From", "To", "Subject"]


def test_an_answer_stops_at_the_next_item_where_the_rule_between_them_is_lost(tmp_path):
    pdf, paper = new_form()
    for box in ((60, 100, 330, 170), (330, 100, 540, 170)):
        paper.page.draw_rect(box, width=0.7)
    paper.write(64, 112, "1. Name of vessel", 9)
    paper.write(334, 112, "2. Berth number", 9)
    paper.write(80, 130, "Grey Heron")
    paper.write(64, 148, "3. Nature of cargo", 9)
    (page,) = parsed(pdf, tmp_path)
    assert values_of(page)["Name of vessel"] == "Grey Heron"
