from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_pages import SEIZURES, XS, across, new_page, parsed, spans, tables_on, texts, write, write_rows

from unbinder.geometry import Box, Frame
from unbinder.layout.tables.ruled import find_ruled_tables
from unbinder.layout.tables.unruled import find_unruled_tables
from unbinder.records.reading import REDACTED, Reading, Word

PROSE = "The board met on Monday and read the report on stops and searches in each of the four districts. "


def test_a_table_between_paragraphs_takes_none_of_their_words():
    page = new_page()
    page.insert_textbox((72, 50, 510, 100), PROSE * 2 + "It follows.", fontsize=10)
    write_rows(page, SEIZURES, top=96)
    page.insert_textbox((72, 192, 510, 290), PROSE * 4, fontsize=10)
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_a_table_beside_a_column_of_prose_takes_none_of_it():
    page = new_page()
    write_rows(page, SEIZURES, xs=(40, 115, 165, 225))
    page.insert_textbox((320, 70, 560, 400), PROSE * 9, fontsize=10)
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_headings_set_left_belong_to_figures_set_right():
    page = new_page()
    rows = [["Unit", "No", "Sum"], ["Patrol", "4", "12"], ["Traffic", "19", "7"], ["Harbour", "3", "250"]]
    write_rows(page, [rows[0], *(row[:1] for row in rows[1:])])
    for number, row in enumerate(rows[1:], 1):
        for x, text in zip(XS[2:], row[1:], strict=False):
            write(page, x - 30, 113 + 18 * number, text, align=1)
    assert [texts(table) for table in tables_on(page)] == [rows]


@pytest.mark.parametrize("underlined", [False, True])
def test_a_heading_spans_the_columns_it_is_centred_over(underlined):
    page = new_page()
    write(page, 270, 95, "Adults", align=0.5)
    write(page, 430, 95, "Juveniles", align=0.5)
    rows = [
        ["District", "Men", "Women", "Men", "Women"],
        *([row[0], "1,204", "3,310", "1,022", "4,118"] for row in SEIZURES[1:]),
    ]
    write_rows(page, rows, xs=(72, 210, 290, 370, 450))
    if underlined:
        across(page, (82, 118, 190))
        across(page, (99,), 210, 335)
        across(page, (99,), 370, 500)
    (table,) = tables_on(page)
    assert spans(table) == {"District": (2, 1), "Adults": (1, 2), "Juveniles": (1, 2)}
    assert texts(table)[2:] == rows[1:]


def test_a_wrapped_header_is_one_row():
    page = new_page()
    write_rows(
        page, [["", "Traffic", "Vehicle", "Seized"], ["District", "Stops", "Searches", "Value"]], top=94, pitch=12
    )
    write_rows(page, SEIZURES[1:], top=118, pitch=12)
    assert texts(tables_on(page)[0]) == [
        ["District", "Traffic Stops", "Vehicle Searches", "Seized Value"],
        *SEIZURES[1:],
    ]


def test_wrapped_names_join_their_figures_and_section_headings_do_not():
    lines = [
        SEIZURES[0],
        ["Inner city"],
        ["   Harbour", "1,204", "310", "26.5"],
        ["   Old Town, the market and"],
        ["      Castle Hill", "877", "95", "10.0"],
        ["   Streets near the", "64", "12", "31.2"],
        ["      railway station"],
        ["Suburbs"],
        ["   Riverside", "2,310", "408", "99.1"],
    ]
    write_rows(page := new_page(), lines, pitch=12)
    assert [row[:2] for row in texts(tables_on(page)[0])[1:]] == [
        ["Inner city", ""],
        ["Harbour", "1,204"],
        ["Old Town, the market and Castle Hill", "877"],
        ["Streets near the railway station", "64"],
        ["Suburbs", ""],
        ["Riverside", "2,310"],
    ]


def test_cells_centred_beside_wrapped_text_share_its_row():
    page = new_page()
    write_rows(page, [["Item", "Finding", "Action"]])
    for number, item in enumerate(("Cameras", "Radios", "Vests")):
        write_rows(page, [["", "Found Worn\nAnd Damaged"]], top=120 + 30 * number)
        write_rows(page, [[item, "", "Replace"]], top=126 + 30 * number)
    across(page, (100, 118, 212), x1=XS[3])
    assert texts(tables_on(page)[0])[1:] == [
        [item, "Found Worn And Damaged", "Replace"] for item in ("Cameras", "Radios", "Vests")
    ]


@pytest.mark.parametrize("dot", [".", " ."])
def test_leaders_and_currency_signs_make_no_columns(dot):
    page = new_page()
    write_rows(page, [["Fund", "2019", "2020"]], xs=(72, 270, 360))
    for number, name in enumerate(("Salaries", "Vehicles", "Training")):
        y = 131 + 18 * number
        write(page, 76, y, f"{name} {dot * (40 // len(dot))}")
        for x in (240, 330):
            write(page, x, y, "$")
            write(page, x + 60, y, f"{number + 1},450", align=1)
    assert texts(tables_on(page)[0])[:2] == [["Fund", "2019", "2020"], ["Salaries", "$ 1,450", "$ 1,450"]]


def test_a_typewritten_table_with_two_spaces_between_columns():
    page = new_page()
    lines = ["NAME OF UNIT  STOPS  ARRESTS", "NIGHT PATROL  1,204      310", "DAY PATROL      877       95"]
    page.insert_text((72, 100), "\n".join([*lines, "DOG UNIT         64       12"]), fontname="cour", fontsize=10)
    assert texts(tables_on(page)[0])[:2] == [["NAME OF UNIT", "STOPS", "ARRESTS"], ["NIGHT PATROL", "1,204", "310"]]


def test_a_redaction_off_its_line_adds_no_row():
    write_rows(page := new_page(), [*SEIZURES[:2], ["", *SEIZURES[2][1:]], *SEIZURES[3:]], pitch=24)
    page.draw_rect((76, 143, 170, 161), fill=0)
    assert [row[0] for row in texts(tables_on(page)[0])] == [
        "District",
        "Harbour",
        REDACTED,
        "North Fields",
        "Riverside",
    ]


@pytest.fixture(scope="module")
def reading():
    write_rows(page := new_page(), SEIZURES)
    return parsed(page.parent)[0].reading


@settings(max_examples=25, deadline=None, derandomize=True)
@given(scale=st.floats(0.2, 20), shift=st.floats(0, 500))
def test_scaling_and_shifting_a_page_changes_no_cell(reading, scale, shift):
    words = tuple(replace(w, box=w.box.scaled(scale).shifted(shift, shift), size=w.size * scale) for w in reading.words)
    tables = find_unruled_tables(replace(reading, words=words), range(len(words)), 10 * scale)
    assert [texts(table) for table in tables] == [SEIZURES]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=True))
def test_cells_cover_the_grid_once_and_share_no_word(random):
    words = []
    for row in range(random.randint(2, 9)):
        for col in range(5):
            if random.random() < 0.8:
                x, y = 60 * col + random.choice((0, 0, 0, 25)), 14 * row + random.choice((0, 0, 0, 6))
                text = random.choice(("12", "3.5", "Name", "and", "......", "$", "•", REDACTED))
                words.append(Word(text, Box(x, y, x + random.choice((0, 20, 30, 30, 90)), y + 10), size=10))
    ends = lambda step, count: sorted(step * n - 2 for n in random.choices(range(count), k=2))  # noqa: E731
    flats = [
        Box(x0, 14 * n - 2, x1, 14 * n - 2) for n in range(10) for x0, x1 in [random.choice(([-2, 298], ends(60, 6)))]
    ]
    uprights = [Box(60 * n - 2, y0, 60 * n - 2, y1) for n in range(6) for y0, y1 in [ends(14, 10)]]
    rules = tuple(rule for rule in flats + uprights if random.random() < 0.7)
    page = Reading("ok", Frame(400, 200), tuple(words), rules=rules)
    for table in [*find_ruled_tables(page, 10), *find_unruled_tables(page, range(len(words)), 10)]:
        taken = [(c.row + r, c.col + k) for c in table.cells for r in range(c.row_span) for k in range(c.col_span)]
        rows, cols = max(taken)
        assert sorted(taken) == [(row, col) for row in range(rows + 1) for col in range(cols + 1)]
        held = [index for cell in table.cells for index in cell.words]
        assert len(held) == len(set(held))
        assert all(cell.box.width >= 0 and cell.box.height >= 0 for cell in table.cells)


def test_blank_lines_between_sections_do_not_end_a_table():
    write_rows(page := new_page(), SEIZURES[:3])
    write_rows(page, [["Suburbs"], *SEIZURES[3:]], top=178)
    assert [texts(table) for table in tables_on(page)] == [[*SEIZURES[:3], ["Suburbs", "", "", ""], *SEIZURES[3:]]]
