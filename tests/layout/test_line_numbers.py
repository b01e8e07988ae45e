from dataclasses import replace

import pytest
from table_pages import across, down, draw_grid, new_page, parsed, texts, write, write_rows

from unbinder.config.layout import LayoutSettings
from unbinder.layout.page import find_layout


def spoken(page_number, count=10):
    return [f"and on day {page_number} we walked to gate number {line}" for line in range(100, 100 + 7 * count, 7)]


def number_lines(page, x, y, lines, count, pitch=22):
    for number in range(count):
        write(page, x, y + number * pitch, str(number + 1), align=1)
    for number, line in enumerate(lines):
        write(page, x + 14, y + number * pitch, line)


def kinds(layout):
    return [region.kind for region in layout.regions]


@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("style", [str, str.upper])
def test_line_numbers_stay_out_of_a_pleading(ruled, style):
    page, lines = new_page(), list(map(style, spoken(1, 20)))
    number_lines(page, 80, 70, lines, 28)
    down(page, (85, 88, 570) if ruled else (), 0, 792)
    layout = parsed(page.parent)[0].layout
    assert layout.text.split() == " ".join(lines).split()
    assert layout.regions[-1].kind == "line_numbers"
    assert layout.regions[-1].text.split() == [str(number) for number in range(1, 29)]


def test_a_misread_line_number_goes_with_the_rest():
    page, lines = new_page(), spoken(1, 14)
    number_lines(page, 80, 70, lines, 14)
    reading = parsed(page.parent)[0].reading
    misread = {"1": "l", "7": "1", "11": "Il"}
    words = tuple(replace(w, text=misread.get(w.text, w.text)) if w.box.x0 < 80 else w for w in reading.words)
    layout = find_layout(replace(reading, words=words), lambda: None, LayoutSettings())
    assert layout.text.split() == " ".join(lines).split()


@pytest.mark.parametrize("order", [(5, 6, 7, 8), (5, 7, 6, 8)])
@pytest.mark.parametrize("framed", [False, True])
def test_four_transcript_pages_on_one_are_read_in_their_own_order(order, framed):
    page = new_page()
    for number, (x, y) in zip(order, ((60, 80), (60, 380), (325, 80), (325, 380)), strict=True):
        write(page, x + 190, y - 20, f"Page {number}")
        number_lines(page, x, y, spoken(number), 10, pitch=26)
    write(page, 260, 760, "Harbour Reporting")
    if framed:
        across(page, (40, 340, 640), 40, 570)
        down(page, (40, 305, 570), 40, 640)
    layout = parsed(page.parent)[0].layout
    expected = [f"Page {number} {' '.join(spoken(number))}" for number in (5, 6, 7, 8)]
    assert layout.text.split() == " ".join([*expected, "Harbour Reporting"]).split()
    assert kinds(layout).count("line_numbers") == 4


@pytest.mark.parametrize("draw", [draw_grid, write_rows])
def test_the_numbered_rows_of_a_table_stay_in_it(draw):
    rows = [
        ["No.", "Item", "Count", "Cost"],
        *([str(n), "spare parts", str(n * n), f"{n * 37}.50"] for n in range(1, 13)),
    ]
    draw(page := new_page(), rows)
    assert texts(parsed(page.parent)[0].layout.tables[0]) == rows


def test_a_numbered_list_keeps_its_numbers():
    number_lines(page := new_page(), 80, 70, [f"Gate {letter} north" for letter in "ABCDEFGHIJ"], 10)
    assert "line_numbers" not in kinds(parsed(page.parent)[0].layout)
