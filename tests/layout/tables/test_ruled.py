import pymupdf
import pytest
from drawing import scanned
from table_pages import (
    SEIZURES,
    XS,
    across,
    down,
    draw_grid,
    new_page,
    parsed,
    spans,
    tables_on,
    texts,
    write,
    write_rows,
)

from unbinder.geometry import Box
from unbinder.layout.tables.ruled import find_ruled_tables
from unbinder.layout.tables.unruled import find_unruled_tables
from unbinder.reading.word_index import WordIndex
from unbinder.records.reading import Word

EVERY_ROW = range(100, 191, 18)


@pytest.mark.parametrize(
    ("flats", "uprights", "bottom"),
    [
        pytest.param(EVERY_ROW, XS, 190, id="full grid"),
        pytest.param(EVERY_ROW, XS[1:-1], 190, id="no sides"),
        pytest.param(EVERY_ROW[1:-1], XS[1:-1], 190, id="no frame"),
        pytest.param(EVERY_ROW, (), 0, id="horizontal rules"),
        pytest.param((100, 118, 190), (), 0, id="three rules"),
        pytest.param((100, 118, 190), XS, 190, id="many rows between two rules"),
        pytest.param((100, 118), XS, 118, id="ruled header over unruled rows"),
        pytest.param((118, 190), (), 0, id="header above the first rule"),
        pytest.param((118,), (), 0, id="one rule"),
        pytest.param((100, 190), (XS[0], XS[-1]), 190, id="frame alone"),
        pytest.param((100, 118, 190), XS[:2], 190, id="names ruled off from the figures"),
        pytest.param((), XS, 190, id="vertical rules"),
    ],
)
def test_every_way_of_ruling_gives_the_same_cells(flats, uprights, bottom):
    page = new_page()
    write_rows(page, SEIZURES)
    across(page, flats)
    down(page, uprights, 100, bottom)
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_a_scanned_grid_gives_the_same_cells():
    draw_grid(page := new_page(), SEIZURES, pitch=22)
    assert [texts(table) for table in parsed(scanned(page.parent, dpi=300))[0].layout.tables] == [SEIZURES]


def test_shaded_rows_stand_for_rules():
    page = new_page()
    for top in (100, 136, 172):
        page.draw_rect((XS[0], top, XS[-1], top + 18), color=None, fill=(0.9, 0.9, 0.9))
    write_rows(page, SEIZURES)
    (table,) = tables_on(page)
    assert table.ruled
    assert texts(table) == SEIZURES


def test_rules_under_the_figures_alone_do_not_cut_off_the_names():
    write_rows(page := new_page(), SEIZURES)
    across(page, (118, 172, 190), x0=XS[1])
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_missing_rules_make_spanning_cells():
    page = new_page()
    write_rows(page, [["Unit", "Year", "Stops"], ["", "", "Day", "Night"], ["Patrol", "2019", "40", "12"]])
    write_rows(page, [["", "2020", "38", "17"], ["Traffic", "2020", "91", "30"]], top=154)
    across(page, (100, 136, 172, 190))
    across(page, (118,), x0=XS[2])
    across(page, (154,), x0=XS[1])
    down(page, (*XS[:3], XS[4]), 100, 190)
    down(page, (XS[3],), 118, 190)
    (table,) = tables_on(page)
    assert spans(table) == {"Unit": (2, 1), "Year": (2, 1), "Stops": (1, 2), "Patrol": (2, 1)}


def test_wrapped_text_stays_in_its_ruled_cell():
    rows = [["Item", "Finding", "Count"], ["Body\nCameras", "Not Worn\nOn Duty", "4"], ["Radios", "Working", "9"]]
    draw_grid(page := new_page(), rows, xs=XS[:4], pitch=32)
    assert texts(tables_on(page)[0])[1:] == [["Body Cameras", "Not Worn On Duty", "4"], ["Radios", "Working", "9"]]


def test_a_ledger_keeps_each_amount_beside_its_entry():
    page = new_page()
    write_rows(page, [["PAYEE", "DESCRIPTION", "", "AMOUNT"]])
    for number, amount in enumerate(("26,874.99", "446.87", "1,202.50")):
        write_rows(page, [[f"PAYEE {'ABC'[number]}", "TRAVEL\nAIRFARE AND HOTEL", "", amount]], top=118 + number * 24)
    across(page, (100, 118, 200))
    down(page, (XS[0], XS[-1]), 100, 200)
    down(page, (XS[1], XS[3]), 100, 118)
    assert texts(tables_on(page)[0])[1:3] == [
        ["PAYEE A", "TRAVEL AIRFARE AND HOTEL", "26,874.99"],
        ["PAYEE B", "TRAVEL AIRFARE AND HOTEL", "446.87"],
    ]


def test_a_redacted_cell_differs_from_a_blank_one_and_adds_no_row():
    rows = [SEIZURES[0], ["", "1,204", "", "26,874.99"], *SEIZURES[2:]]
    draw_grid(page := new_page(), rows, pitch=26)
    page.draw_rect((76, 130, 180, 148), fill=0)
    (table,) = tables_on(page)
    assert [cell.state for cell in table.cells if cell.row == 1] == ["redacted", "present", "blank", "present"]
    assert len(texts(table)) == len(rows)


def test_one_box_over_several_rows_withholds_each_of_them():
    draw_grid(page := new_page(), [SEIZURES[0], *(["", *row[1:]] for row in SEIZURES[1:4]), SEIZURES[4]])
    page.draw_rect((76, 121, 200, 169), fill=0)
    (table,) = tables_on(page)
    assert [row[0] for row in texts(table)] == ["District", *["[REDACTED]"] * 3, "Riverside"]


def test_the_caption_and_notes_inside_a_frame_are_left_out():
    page = new_page()
    write(page, 76, 94, "Table 4. Stops by district")
    draw_grid(page, SEIZURES)
    write(page, 76, 203, "Source: the duty log")
    page.draw_rect((XS[0], 80, XS[-1], 210))
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_two_tables_of_one_width_stay_apart():
    page = new_page()
    for top in (100, 230):
        write(page, 72, top - 6, f"Table {top // 100}. Stops by district")
        write_rows(page, SEIZURES, top)
        across(page, (top, top + 18, top + 90))
    assert [texts(table) for table in tables_on(page)] == [SEIZURES, SEIZURES]


def test_a_form_above_a_table_in_one_frame_is_left_out():
    draw_grid(page := new_page(), SEIZURES)
    draw_grid(page, [["Officer: A. Reed", "Badge: 4410", "Date: 3 May"]], top=82, xs=(72, 190, 360, 500))
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_lists_side_by_side_in_one_frame_are_separate_tables():
    page = new_page()
    lists = [
        [[f"{name} {letter}", str(40 + 7 * n**2)] for n, letter in enumerate("ABCDEFGHIJ")] for name in ("Ward", "Beat")
    ]
    write_rows(page, lists[0], xs=(72, 230))
    write_rows(page, lists[1], xs=(286, 450))
    across(page, (100, 284))
    down(page, (72, 286, 500), 100, 284)
    assert [texts(table) for table in tables_on(page)] == lists


@pytest.mark.parametrize("degrees", [90, 270])
@pytest.mark.parametrize("draw", [draw_grid, write_rows])
def test_a_sideways_table_on_an_upright_page_keeps_its_rows(draw, degrees):
    draw(inset := new_page(), SEIZURES)
    page = new_page()
    page.insert_textbox((72, 60, 540, 200), "The board met and read the report on stops in each district. " * 9)
    page.show_pdf_page(pymupdf.Rect(200, 250, 320, 710), inset.parent, clip=(60, 85, 520, 205), rotate=degrees)
    reading = parsed(page.parent)[0].reading
    (table,) = find_ruled_tables(reading, 10) or find_unruled_tables(reading, range(len(reading.words)), 10)
    assert texts(table) == SEIZURES
    assert all(cell.box.holds_centre(reading.words[index].box) for cell in table.cells for index in cell.words)


def test_shorter_rules_between_the_figures_leave_a_name_spanning_its_rows():
    rows = [["Unit", "Kind", "Stops"], ["Patrol", "Day", "40"], ["", "Night", "12"], ["Traffic", "Day", "9"]]
    write_rows(page := new_page(), [*rows, ["", "Night", "31"]])
    across(page, (100, 118, 154, 190), x1=XS[3])
    across(page, (136, 172), XS[1], XS[3])
    (table,) = tables_on(page)
    assert spans(table) == {"Patrol": (2, 1), "Traffic": (2, 1)}


def test_a_first_row_with_no_rule_above_it_stays_out_of_the_header():
    write_rows(page := new_page(), SEIZURES)
    across(page, (100, 136, 154, 172, 190))
    assert [texts(table) for table in tables_on(page)] == [SEIZURES]


def test_wrapped_text_that_overruns_a_header_rule_stays_in_its_entry():
    page = new_page()
    write_rows(page, [["PAYEE", "DESCRIPTION", "", "AMOUNT"]])
    overrun = "AIRFARE AND HOTEL TO THE CAPITAL"
    for number, amount in enumerate(("26,874.99", "446.87", "1,202.50")):
        write_rows(page, [["CITY BANK", f"TRAVEL\n{overrun}"]], top=118 + number * 24)
        write(page, 496, 131 + number * 24, amount, align=1)
    across(page, (100, 118, 200))
    down(page, (XS[0], XS[-1]), 100, 200)
    down(page, (XS[1], XS[3]), 100, 118)
    assert texts(tables_on(page)[0])[1] == ["CITY BANK", f"TRAVEL {overrun}", "26,874.99"]


def test_a_stray_stroke_between_two_rules_makes_no_column():
    rows = [*SEIZURES, *SEIZURES[1:]]
    write_rows(page := new_page(), rows)
    across(page, range(100, 263, 18))
    down(page, XS, 100, 118)
    down(page, (290,), 208, 226)
    assert [texts(table) for table in tables_on(page)] == [rows]


def test_a_word_centred_on_a_rule_is_on_one_side_of_it():
    index = WordIndex([Word("struck", Box(0, 45, 30, 55))], [0])
    assert (index.inside(Box(0, 0, 100, 50)), index.inside(Box(0, 50, 100, 100))) == ([], [0])


@pytest.mark.parametrize("degrees", [90, 270])
@pytest.mark.parametrize("ruled", [True, False])
def test_headings_that_run_up_or_down_are_one_row_in_order(degrees, ruled):
    page, xs = new_page(), (72, 170, 215, 260, 305)
    write(page, 76, 174, "District")
    for x, heading in zip(xs[1:], ("Stops made", "Cars that\nwere searched", "Value of goods"), strict=False):
        page.insert_text((x + 16, 176) if degrees == 90 else (x + 22, 114), heading, fontsize=9, rotate=degrees)
    rows = [[name, stops, searches, "7"] for name, stops, searches, _ in SEIZURES[1:]]
    write_rows(page, rows, top=180, xs=xs)
    if ruled:
        across(page, (100, *range(180, 253, 18)), xs[0], xs[-1])
        down(page, xs, 100, 252)
    (table,) = tables_on(page)
    assert texts(table) == [["District", "Stops made", "Cars that were searched", "Value of goods"], *rows]
