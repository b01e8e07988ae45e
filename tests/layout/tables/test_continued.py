import pymupdf
import pytest
from table_pages import SEIZURES, XS, draw_grid, new_page, parsed, texts, write, write_rows

from unbinder.layout.tables.continued import continues, join_tables

HEADER, *DATA = SEIZURES
MORE = [["Eastgate", "511", "70", "4,400.00"], ["Mill Lane", "38", "4", "92.10"], ["Airport", "903", "66", "18.75"]]


def two_pages(first, second, heading="", xs=XS, draw=draw_grid):
    pdf = pymupdf.open()
    for number, (rows, top, edges) in enumerate(((first, 600, XS), (second, 130, xs)), 1):
        page = new_page(pdf)
        write(page, 72, 40, "Annual report of the board")
        write(page, 300, 760, f"Page {number}")
        draw(page, rows, top, edges)
    write(page, 72, 115, heading)
    return parsed(pdf)


def joined(pages):
    return texts(join_tables([page.layout.tables[0] for page in pages]))


@pytest.mark.parametrize("draw", [draw_grid, write_rows])
@pytest.mark.parametrize("second", [MORE, [HEADER, *MORE]], ids=["no header", "header repeated"])
def test_a_table_carries_on_with_one_header_and_every_row(second, draw):
    pages = two_pages(SEIZURES, second, draw=draw)
    assert continues(*pages)
    assert joined(pages) == SEIZURES + MORE


def test_a_last_row_alone_on_its_page_carries_on():
    pages = two_pages(SEIZURES, MORE[:1])
    assert continues(*pages)
    assert joined(pages) == SEIZURES + MORE[:1]


def test_a_row_of_data_that_opens_both_pages_is_kept():
    assert joined(two_pages(DATA, [DATA[0], *MORE])) == [*DATA, DATA[0], *MORE]


def test_a_header_misread_on_one_page_is_still_dropped():
    assert joined(two_pages(SEIZURES, [["Distrlct", *HEADER[1:]], *MORE])) == SEIZURES + MORE


def test_in_a_table_of_words_only_the_header_is_dropped():
    rows = [["Name", "Sex", "Role", "Unit"], ["Reed", "F", "Driver", "Patrol"], ["Vance", "M", "Clerk", "Records"]]
    assert joined(two_pages(rows, rows)) == rows + rows[1:]


@pytest.mark.parametrize(
    ("heading", "carries_on"),
    [("Table 2. Stops last year", False), ("Last year was no different.", False), ("Table 1 (continued)", True)],
)
def test_text_between_the_parts_decides(heading, carries_on):
    assert continues(*two_pages(SEIZURES, [HEADER, *MORE], heading)) is carries_on


def test_another_header_or_other_columns_start_a_new_table():
    assert not continues(*two_pages(SEIZURES, [["Beat", "Calls", "Arrests", "Overtime"], *MORE]))
    assert not continues(*two_pages(SEIZURES, MORE, xs=(72, 150, 200, 250, 500)))
