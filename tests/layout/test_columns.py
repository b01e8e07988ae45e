import pytest
from hypothesis import given
from hypothesis import strategies as st
from typesetting import laid_out, line, lines, moved, openings, page, prose, redaction, tags

from unbinder.config.layout import LayoutSettings
from unbinder.geometry import Box
from unbinder.layout.columns import find_columns
from unbinder.layout.lines import find_fragments
from unbinder.layout.page import find_layout
from unbinder.layout.page_text import PageText

HEADING = "Annual review of the evidence room and of all the registers that are kept there"


def parts(words, obstacles=()):
    text = PageText.of(page(words))
    return find_columns(text, find_fragments(text, range(len(words))), obstacles)


def three_columns():
    columns = [word for tag, x in zip("abc", (50, 220, 390), strict=True) for word in prose(tag, x, 90, 160, 20)]
    return line(HEADING, 60, 50, size=13) + columns


@pytest.mark.parametrize("stagger", [0, 3, 6])
def test_two_columns_are_read_one_after_the_other(stagger):
    words = prose("a", 50, 90, 240, 20) + prose("b", 310, 90 + stagger, 240, 20)
    assert openings(laid_out(words)) == tags("a", 20) + tags("b", 20)


def test_a_title_over_three_columns_gives_four_parts():
    assert len(parts(three_columns())) == 4
    assert openings(laid_out(three_columns())) == ["Annual", *tags("a", 20), *tags("b", 20), *tags("c", 20)]


def test_a_heading_in_mid_page_gives_five_parts():
    words = prose("a", 50, 90, 240, 12) + prose("b", 310, 90, 240, 12) + line(HEADING, 100, 255)
    words += prose("c", 50, 285, 240, 12) + prose("d", 310, 285, 240, 12)
    assert len(parts(words)) == 5
    assert openings(laid_out(words)) == [*tags("a", 12), *tags("b", 12), "Annual", *tags("c", 12), *tags("d", 12)]


def test_running_heads_and_feet_stay_out_of_the_columns():
    words = line("Gazette", 50, 40) + line("page 7", 500, 40) + line("Printed", 50, 380)
    words += prose("a", 50, 90, 240, 20) + prose("b", 310, 90, 240, 20)
    assert openings(laid_out(words)) == ["Gazette", "page", *tags("a", 20), *tags("b", 20), "Printed"]


def test_a_figure_across_two_of_three_columns_is_read_before_them():
    words = prose("a", 50, 210, 160, 10) + prose("b", 220, 210, 160, 10) + prose("c", 390, 90, 160, 20)
    found = parts(words, [Box(50, 90, 378, 195)])
    assert [part.obstacles for part in found] == [(0,), (), (), ()]
    assert [len(part.fragments) for part in found] == [0, 10, 10, 20]


def test_whitespace_finds_the_gutter_before_a_column_with_no_straight_edge():
    ragged = [word for row in range(8) for word in prose(f"b{row}-", 310 + 6 * row, 90 + 12 * row, 200, 1)]
    assert len(parts(prose("a", 50, 90, 240, 8) + ragged)) == 2


def test_a_heading_that_hangs_into_the_gutter_does_not_end_the_columns():
    right = prose("b", 320, 90, 230, 8) + line("Findings", 302, 186) + prose("c", 320, 198, 230, 8)
    assert openings(laid_out(prose("a", 50, 90, 230, 17) + right)) == [
        *tags("a", 17),
        *tags("b", 8),
        "Findings",
        *tags("c", 8),
    ]


WHOLE = {
    "bullets": lines(["•"] * 12, 50, 90) + prose("a", 75, 90, 400, 12),
    "line numbers": lines(map(str, range(1, 25)), 30, 90) + prose("a", 90, 90, 400, 12, pitch=24),
    "labels and values": lines(["Name of the reporting officer:"] * 12, 50, 90) + prose("a", 220, 90, 200, 12),
    "ledger": [word for x in (50, 200, 350, 450) for word in lines(["26,874.99"] * 12, x, 90)],
    "stacked redactions": [redaction(50, 96 + 24 * row, 200, 106 + 24 * row) for row in range(8)]
    + prose("a", 230, 84, 300, 8, pitch=24),
    "letterhead": lines(["Harbour Police"] * 3, 50, 40, pitch=14)
    + lines(["Records Division"] * 3, 400, 47, pitch=14)
    + prose("a", 50, 120, 500, 40),
}


@pytest.mark.parametrize("name", WHOLE)
def test_rows_that_are_read_across_are_not_columns(name):
    assert len(parts(WHOLE[name])) == 1


def test_right_to_left_pages_start_at_the_right():
    text = "אחת שתיים שלוש ארבע חמש שש שבע"
    words = lines([f"{text} שמאל"] * 8, 50, 90) + lines([f"{text} ימין"] * 8, 310, 90)
    assert openings(laid_out(words)) == ["ימין"] * 8 + ["שמאל"] * 8


@given(st.floats(0.05, 40), st.floats(-900, 900), st.floats(-900, 900), st.sampled_from(["columns", *WHOLE]))
def test_scaling_or_shifting_a_page_changes_nothing(factor, dx, dy, name):
    reading = page(WHOLE.get(name) or three_columns())
    before, after = (find_layout(r, lambda: None, LayoutSettings()) for r in (reading, moved(reading, factor, dx, dy)))
    assert [(r.kind, r.words) for r in after.regions] == [(r.kind, r.words) for r in before.regions]
