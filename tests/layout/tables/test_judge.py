import pytest
from table_pages import across, down, draw_grid, new_page, parsed, tables_on, texts, write, write_rows

from unbinder.layout.tables.ruled import find_ruled_tables
from unbinder.layout.tables.unruled import find_unruled_tables

PROSE = "The board met on Monday and read the report on stops and searches in each of the four districts. "
FIELDS = [["Report number:", "17-801"], ["Date:", "05/09/2017"], ["District:", "Harbour"], ["Damage:", "310.25"]]


def fields(page):
    write_rows(page, FIELDS)


def boxed_fields(page):
    draw_grid(page, FIELDS, xs=(72, 230, 400))


def boxed_fields_without_colons(page):
    draw_grid(page, [[label.rstrip(":"), answer] for label, answer in FIELDS], xs=(72, 230, 400))


def labels_over_answers(page):
    for row in range(3):
        for col, (label, answer) in enumerate(FIELDS[:3]):
            page.draw_rect((72 + 140 * col, 100 + 30 * row, 212 + 140 * col, 130 + 30 * row))
            write(page, 76 + 140 * col, 109 + 30 * row, label.rstrip(":"), size=7)
            write(page, 76 + 140 * col, 124 + 30 * row, answer)


def framed_paragraphs(page):
    for top in (100, 170):
        page.draw_rect((66, top, 516, top + 70))
        page.insert_textbox((72, top + 5, 510, top + 70), PROSE * 3, fontsize=10)


def numbered_list(page):
    write_rows(page, [[f"{number}.", "Secure the scene"] for number in range(1, 6)], xs=(72, 110))


def transcript(page):
    write_rows(page, [[str(n), "QA"[n % 2], "And where were you then"] for n in range(1, 12)], xs=(72, 110, 150))


def prose_columns_between_rules(page):
    across(page, (90, 330), 72, 540)
    for x in (72, 316):
        page.insert_textbox((x, 100, x + 224, 330), PROSE * 8, fontsize=10)


def addresses(page):
    write_rows(page, [["Ada Reed", "Harbour Supplies"], ["Mill Lane", "Dock Road"], ["Old Town", "Riverside"]])


def loose_blanks(page):
    write_rows(page, [["Supplier", "Harbour Supplies", "Approved by"]], xs=(72, 150, 330))
    write_rows(page, [["Requested by", "Ada Reed", "Department"]], top=118, xs=(72, 185, 345))
    write_rows(page, [["Ship to", "Dock Road, Riverside", "Terms"]], top=136, xs=(72, 135, 362))


def chart(page):
    across(page, range(100, 201, 20), 100, 400)
    down(page, range(100, 401, 75), 100, 200)
    for number in range(6):
        write(page, 96, 203 - 20 * number, str(50 * number), align=1)
        write(page, 404, 203 - 20 * number, f"{5 * number}%")
    for number, month in enumerate(("May", "June", "July", "August")):
        write(page, 120 + 75 * number, 214, month)
        write(page, 120 + 75 * number, 194 - 20 * number, str(17 + 48 * number))


@pytest.mark.parametrize(
    "draw",
    [
        fields,
        boxed_fields,
        boxed_fields_without_colons,
        labels_over_answers,
        framed_paragraphs,
        numbered_list,
        transcript,
        prose_columns_between_rules,
        addresses,
        loose_blanks,
        chart,
    ],
)
def test_what_merely_lines_up_is_not_proposed(draw):
    draw(page := new_page())
    reading = parsed(page.parent)[0].reading
    assert find_ruled_tables(reading, 10) + find_unruled_tables(reading, range(len(reading.words)), 10) == []


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([["Year", "Outcome"], *([str(year), "Upheld"] for year in range(2020, 2014, -1))], id="years"),
        pytest.param([["Limit", "Fine"], *([str(70 - 10 * n), f"{n * n + 35}.50"] for n in range(5))], id="steps"),
        pytest.param([["No", "Unit", "Base"], *([str(n), "Patrol", "Harbour"] for n in range(1, 5))], id="numbered"),
        pytest.param([["Unit", "0", "1", "2", "3"], ["Patrol", "14", "9", "31", "2"]], id="counts as headings"),
        pytest.param([["Hour", "Calls"], *([str(3 * n), str(50 - 10 * n)] for n in range(6))], id="falling evenly"),
    ],
)
def test_evenly_stepped_numbers_do_not_make_a_table_a_chart_or_a_list(rows):
    draw_grid(page := new_page(), rows, xs=range(72, 73 + 80 * len(rows[0]), 80))
    assert [texts(table) for table in tables_on(page)] == [rows]


@pytest.mark.parametrize("draw", [draw_grid, write_rows])
def test_named_figures_that_fall_in_even_steps_are_a_table(draw):
    rows = [
        ["Depot", "Stock"],
        *([name, str(150 - 30 * n)] for n, name in enumerate(["North", "South", "East", "West", "Dock", "Mill"])),
    ]
    draw(page := new_page(), rows, xs=(72, 200, 300))
    assert [texts(table) for table in tables_on(page)] == [rows]


def test_a_grid_that_is_turned_down_leaves_a_trace():
    labels_over_answers(page := new_page())
    (declined,) = parsed(page.parent)[0].layout.declined
    assert (declined.kind, declined.reason) == ("table", "labels_over_answers")
    assert declined.probability < 0.5
