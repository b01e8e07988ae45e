from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typesetting import laid_out, line, lines, openings, page, prose, tags

from unbinder.geometry import Box
from unbinder.layout.assignment import Assignment, assign_unruled_tables
from unbinder.layout.columns import Part
from unbinder.layout.page_text import PageText
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.records.reading import REDACTED, Word

ROWS = [
    ["Unit", "Opened", "Closed", "Cost"],
    *([f"Unit{row}", f"{row + 10}", f"{row + 20}", f"{row}4.50"] for row in range(1, 7)),
]


def ledger(x, y, step):
    return [word for col, cells in enumerate(zip(*ROWS, strict=True)) for word in lines(cells, x + col * step, y, 14)]


def cells(table):
    return [cell.text for cell in table.cells]


@pytest.mark.parametrize("split", [100, 220, 340])
def test_a_false_column_split_loses_no_table(split):
    reading = page(ledger(50, 90, 120))
    text = PageText.of(reading)
    assignment = Assignment(text, TableClassifier())
    halves = [Part(tuple(f for f in assignment.fragments if (f.box.x0 > split) == side), ()) for side in (False, True)]
    assign_unruled_tables(assignment, reading, text, halves)
    assert [cells(region.table) for region in assignment.regions] == [[cell for row in ROWS for cell in row]]


def test_a_table_in_one_column_leaves_the_other_column_its_prose():
    words = (
        prose("a", 50, 90, 240, 6) + ledger(50, 190, 65) + prose("b", 50, 320, 240, 6) + prose("c", 310, 92, 240, 25)
    )
    layout = laid_out(words)
    assert [cells(table) for table in layout.tables] == [[cell for row in ROWS for cell in row]]
    assert openings(layout) == [*tags("a", 6), *(cell for row in ROWS for cell in row), *tags("b", 6), *tags("c", 25)]


def test_a_table_is_read_row_by_row_between_the_text_around_it():
    layout = laid_out(line("Costs follow.", 50, 40) + ledger(50, 90, 120) + line("That is all.", 50, 240))
    assert layout.text.split("\n\n") == ["Costs follow.", "\n".join(" ".join(row) for row in ROWS), "That is all."]


def test_a_table_on_its_side_is_not_lost_to_the_upright_text():
    turned = [
        replace(word, box=Box(word.box.y0, 750 - word.box.x1, word.box.y1, 750 - word.box.x0), line=number)
        for number, word in enumerate(ledger(50, 90, 120))
    ]
    layout = laid_out(prose("a", 50, 60, 500, 8) + turned)
    assert [cells(table) for table in layout.tables] == [[cell for row in ROWS for cell in row]]


def test_the_rule_under_a_running_head_does_not_make_a_table_of_the_columns_below():
    words = [word for tag, x in zip("abc", (50, 220, 390), strict=True) for word in prose(tag, x, 60, 160, 18)]
    rules = [Box(50, y, 550, y + 0.5) for y in (52, 312, 331, 420)] + [
        Box(x, 312, x + 0.5, 420) for x in (165, 285, 405)
    ]
    layout = laid_out(words + ledger(52, 318, 120), rules=tuple(rules))
    assert openings(layout)[:54] == tags("a", 18) + tags("b", 18) + tags("c", 18)
    assert [cells(table) for table in layout.tables] == [[cell for row in ROWS for cell in row]]


def test_a_page_with_no_words_has_no_regions():
    assert laid_out([]).regions == ()


boxes = st.builds(
    lambda x, y, width, height: Box(x, y, x + width, y + height),
    st.integers(0, 50).map(lambda x: 10.0 * x),
    st.integers(0, 40).map(lambda y: 6.0 * y),
    st.sampled_from([0.0, 1.0, 8.0, 30.0, 300.0]),
    st.sampled_from([0.0, 1.0, 10.0, 10.0, 10.0, 90.0]),
)
texts = st.sampled_from(["word", "Name:", "•", "1.", "12", "-", REDACTED])
scattered = st.builds(Word, texts, boxes, size=st.sampled_from([0.0, 10.0]), line=st.integers(-1, 9))


@given(st.lists(scattered, max_size=80), st.lists(boxes, max_size=12))
def test_every_word_ends_in_exactly_one_region(words, rules):
    layout = laid_out(words, rules=tuple(rules))
    assert sorted(index for region in layout.regions for index in region.words) == list(range(len(words)))
