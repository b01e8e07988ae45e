import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.geometry import Box, Frame
from unbinder.predict.values.candidates import propose, written
from unbinder.predict.values.manifest import Profile
from unbinder.predict.values.matching import infer_type, same_value
from unbinder.predict.values.tokens import document_text
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import Reading, Word


def text_of(*lines):
    words, laid = [], []
    for row, line in enumerate(lines):
        first, x = len(words), 0
        for text in line.split():
            words.append(Word(text, Box(x, 12 * row, x + 5 * len(text), 12 * row + 10)))
            x += 5 * len(text) + 4
        laid.append(Line(Box(0, 12 * row, x, 12 * row + 10), tuple(range(first, len(words))), line))
    layout = Layout((Region("text", Box(0, 0, 600, 800), lines=tuple(laid)),))
    return document_text([ParsedPage(PageId("f", 1), Reading("ok", Frame(600, 800), tuple(words)), layout)], [])


def proposed(kind, *lines):
    text = text_of(*lines)
    return [written(text, each.tokens, kind) for each in propose(text, Profile(kind, longest=40, rows=2))]


@pytest.mark.parametrize(
    ("kind", "line", "expected"),
    [
        ("date", "From 06/09/20-06/15/20 at 7:20", ["06/09/20", "06/15/20"]),
        ("date", "on May 3rd, 1995 or 4 June 1995", ["May 3rd, 1995", "4 June 1995"]),
        ("date", "rows 2 10 20", []),
        ("money", "RM9.00 -$1,200.50 (3.10)", ["9.00", "-$1,200.50", "(3.10)"]),
        ("money", "range 10.00-20.00", ["10.00", "20.00"]),
    ],
)
def test_dates_and_amounts_are_cut_out_of_what_they_are_joined_to(kind, line, expected):
    assert proposed(kind, line) == expected


def test_a_text_may_start_inside_a_line_and_run_on_below():
    assert "12 Mill Lane, Upton (North)" in proposed("text", "Address:12 Mill Lane,", "Upton (North) Tel 1")


@given(st.lists(st.text("ab1 .,/-($)[]é²", max_size=14), max_size=3), st.sampled_from(["text", "date", "money"]))
def test_a_candidate_is_always_a_quotation(lines, kind):
    page = " ".join(" ".join(lines).split())
    for value in proposed(kind, *lines):
        on_page = iter(page)
        assert value and all(letter in on_page for letter in value)


@pytest.mark.parametrize(
    ("examples", "kind"),
    [
        (["3/4/20", "2020-05-06", "7 May 2020"], "date"),
        (["$1,200.00", "RM 9.00", "14"], "money"),
        (["12", "340", "1,500"], "number"),
        (["2385643", "1996189"], "text"),
        (["007", "012"], "text"),
    ],
)
def test_a_column_s_type_is_that_of_its_examples(examples, kind):
    assert infer_type(examples) == kind


def test_only_long_wordy_texts_may_differ_and_still_be_one_value():
    assert same_value("Granite Timber Yard", "GRANITE TIMBER YARO.", "text")
    assert not same_value("Granite Timber Yard", "GRANITE TIMBER YARO.", "text", exactly=True)
    assert not same_value("40021177630012345", "40021177630012346", "text")
