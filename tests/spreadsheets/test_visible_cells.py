import re
from functools import partial

import pytest
from openpyxl.styles import Color, Font, GradientFill, PatternFill
from openpyxl.worksheet.table import Table, TableStyleInfo
from workbooks import ROWS, R, people, seen, solid, store, store_ods

from unbinder.config.layex import LayexSettings
from unbinder.errors import UnbinderError
from unbinder.layex.sources import sheet_sources
from unbinder.layex.tidy import tidy_grid
from unbinder.spreadsheets.sheet_rows import read_columns


@pytest.fixture
def sheet():
    return people()


@pytest.fixture
def stored(sheet, tmp_path):
    return partial(store, sheet, tmp_path)


@pytest.mark.parametrize(
    ("style", "row"),
    [
        ({"fill": solid("FF000000")}, [R, R]),
        ({"fill": solid(Color(indexed=8))}, [R, R]),
        ({"fill": solid(Color(theme=1))}, [R, R]),
        ({"fill": solid(Color(theme=1, tint=0.15))}, [R, R]),
        ({"fill": solid(Color(theme=0, tint=-0.95))}, [R, R]),
        ({"fill": GradientFill(stop=("000000", "101010"))}, [R, R]),
        ({"font": Font(color=Color(theme=0))}, [R, R]),
        ({"fill": solid(Color(indexed=10)), "font": Font(color="FF0000")}, [R, R]),
        ({"fill": solid(Color(theme=4, tint=0.8)), "font": Font(color="DCE6F1")}, [R, R]),
        ({"number_format": ";;;"}, [R, R]),
        ({"number_format": ";;;**"}, [R, R]),
        ({"number_format": '"XXX"'}, ["Second", R]),
        ({"number_format": '[<50]"*";0'}, ["Second", R]),
        ({"number_format": '[>=50]0;"<50"'}, ["Second", R]),
        ({"number_format": "[White]0;0;0;[Color2]@"}, [R, R]),
        ({"number_format": '[<40]"*";0'}, ["Second", "42"]),
        ({"number_format": '[=42]"Yes";0'}, ["Second", "42"]),
        ({"fill": solid("000000"), "font": Font(color="FFFFFF")}, ["Second", "42"]),
        ({"fill": solid(Color(theme=1, tint=0.5))}, ["Second", "42"]),
        ({"fill": solid(Color(theme=0))}, ["Second", "42"]),
        ({"fill": PatternFill("gray125")}, ["Second", "42"]),
        ({"number_format": '0;-0;;@" a;b"'}, ["Second", "42"]),
        ({"number_format": '_("$"* #,##0_);[Red](#,##0);"-"??;_(@_)'}, ["Second", "42"]),
    ],
)
def test_a_cell_is_redacted_exactly_when_nobody_can_see_its_value(sheet, stored, style, row):
    for cell in sheet[3]:
        for name, value in style.items():
            setattr(cell, name, value)
    rows, remarks = seen(stored())
    assert rows[1:] == [["First", "31"], row, ["Third", "53"]]
    assert ("covered text" in remarks) == (R in row)


def test_empty_black_cells_are_redacted_in_a_table_but_not_in_a_band(sheet, stored):
    sheet.insert_rows(1)
    sheet["A1"], sheet["A1"].font = "Title", Font(color="FFFFFF")
    sheet["A3"] = sheet["A4"] = sheet["B4"] = None
    for name in ("A1", "B1", "A3"):
        sheet[name].fill = solid("000000")
    sheet.row_dimensions[4].fill = solid("000000")
    assert seen(stored()) == ([["Title", ""], ["Name", "Age"], [R, "31"], [R, R], ["Third", "53"]], "")


def test_a_merged_cell_is_covered_all_over(sheet, stored):
    sheet.merge_cells("A3:B4")
    sheet["A3"].fill = solid("000000")
    rows, remarks = seen(stored())
    assert rows[2] == [R, R]
    assert remarks.endswith(": A3")


def test_cells_that_give_no_address_are_covered_too(sheet, stored):
    sheet["B3"].fill = solid("000000")
    sheet.row_dimensions[2].hidden = True
    assert seen(stored(lambda xml: re.sub(r' r="\w+"', "", xml)))[0] == [ROWS[0], ["Second", R], ["Third", "53"]]


def test_a_formatted_tables_white_header_is_seen_on_its_styles_fill(sheet, stored):
    sheet.add_table(Table(displayName="People", ref="A1:B4", tableStyleInfo=TableStyleInfo("TableStyleMedium2")))
    sheet["A1"].font = sheet["A2"].font = Font(color="FFFFFF")
    assert seen(stored())[0][:2] == [ROWS[0], [R, "31"]]


def test_hidden_rows_part_no_table_and_only_filled_ones_are_named(sheet, stored):
    for row in [["Fourth", 64], [], ["Fifth", "unknown"], ["Sixth", 75], ["Seventh", 86]]:
        sheet.append(row)
    sheet.row_dimensions.group(4, 6, hidden=True)
    sheet.row_dimensions[9].height = 0.5
    sheet.column_dimensions.group("C", "Z", hidden=True)
    (source,) = sheet_sources(stored())
    assert len(tidy_grid(source.grid, LayexSettings())) == 1
    assert source.line_fields(source.grid.lines, False) == {"source_row": ["1", "2", "3", "7", "8"]}
    assert ": rows 4-5, 9. " in source.remarks[0]


def test_a_sheet_whose_rows_are_all_hidden_counts_as_hidden(sheet, stored):
    sheet.row_dimensions.group(1, 4, hidden=True)
    (source,) = sheet_sources(stored())
    assert source.hidden
    assert tidy_grid(source.grid, LayexSettings()) == []


def test_a_sheet_of_labels_keeps_its_hidden_rows_and_dark_cells(sheet, stored):
    sheet["A2"].fill = solid("000000")
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    _, rows = read_columns(stored(), [["name", "age"]])
    assert [list(row.values()) for _, row in rows] == [[name, str(age)] for name, age in ROWS[1:]]


def test_styles_that_cannot_be_read_stop_the_reading(sheet, stored):
    sheet.row_dimensions[3].height = 0.5
    with pytest.raises(UnbinderError, match=r"book\.xlsx cannot be read"):
        seen(stored(lambda xml: xml.replace('ht="0.5"', 'ht="0,5"')))


def test_opendocument_is_read_as_it_shows(tmp_path):
    def style(name, more="", fill="", font=""):
        parts = f'<style:table-cell-properties fo:background-color="{fill}"/>' * bool(fill)
        parts += f'<style:text-properties fo:color="{font}"/>' * bool(font)
        return f'<style:style style:name="{name}" style:family="table-cell" {more}>{parts}</style:style>'

    def row(*cells, more=""):
        def cell(value, name=""):
            kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
            given = f" office:value-type={kind}" * bool(value) + f' table:style-name="{name}"' * bool(name)
            return f"<table:table-cell{given}>{f'<text:p>{value}</text:p>' * bool(value)}</table:table-cell>"

        return f"<table:table-row {more}>{''.join(cell(*each) for each in cells)}</table:table-row>"

    own = (
        '<number:number-style style:name="P0"><number:text/></number:number-style><number:text-style style:name="N">'
        '<number:text/><style:map style:condition="value()&gt;0" style:apply-style-name="P0"/></number:text-style>'
        + style("unshown", 'style:data-style-name="N"')
        + style("black", 'style:parent-style-name="dark"', font="#000000")
        + style("white", font="#ffffff")
    )
    table = (
        '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>'
        '<table:table-column table:default-cell-style-name="black"/>'
        + row(("Name", "dark"), ("Age", "dark"), ("Home",), ("Unit", "dark"))
        + row(("Secret", "black"), (31, "unshown"), ("Aside",), ("Secret",))
        + row(("Folded",), (42,), more='table:visibility="filter" table:number-rows-repeated="2"')
        + row(("Secret", "white"), ("", "dark"), ("Aside",), ("North", "Default"))
    )
    path = store_ods(tmp_path, table, own, style("dark", fill="#000000"))
    rows, remarks = seen(path)
    assert rows == [["Name", "Age", "Unit"], [R, R, R], [R, R, "North"]]
    assert "A2, B2, D2, A5\n" in remarks
    assert "rows 3-4; columns C." in remarks
