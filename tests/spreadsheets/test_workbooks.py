import datetime

import openpyxl
import pytest
from workbooks import store_ods

from unbinder.errors import LimitExceeded, UnbinderError
from unbinder.spreadsheets.grid import grid_from_rows
from unbinder.spreadsheets.workbooks import read_worksheets


def shown(path):
    grids = {sheet.name: grid_from_rows(sheet.rows, sheet.styles.merges) for sheet in read_worksheets(path)}
    return {name: grid.texts[grid.codes].tolist() for name, grid in grids.items()}


def test_a_workbooks_cells_come_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([])
    sheet.append([None, "Both", None, True, 1, "#N/A"])
    sheet.append([None, 501, 12345678, datetime.datetime(2024, 1, 5), 0.1 + 0.2, " a\u00a0b "])
    sheet.merge_cells("B2:C2")
    sheet["B3"].number_format, sheet["C3"].number_format = "00000", r"000\-00\-0000"
    secret = book.create_sheet("Secret")
    secret.append(["not for show"])
    secret.sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert shown(path) == {
        "Sheet": [
            [""] * 6,
            ["", "Both", "Both", "TRUE", "1", "#N/A"],
            ["", "00501", "012-34-5678", "2024-01-05", "0.3", "a b"],
        ],
        "Secret": [],
    }


def test_opendocument_keeps_its_merges_and_leading_zeros(tmp_path):
    rows = (
        '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row><table:table-row>'
        '<table:table-cell office:value-type="string" table:number-columns-spanned="2"><text:p>Both</text:p>'
        '</table:table-cell><table:covered-table-cell/><table:table-cell office:value-type="float" office:value="7">'
        "<text:p>007</text:p></table:table-cell></table:table-row>"
    )
    assert shown(store_ods(tmp_path, rows)) == {"One": [["", "", ""], ["", "", ""], ["Both", "Both", "007"]]}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a;b\n1,5;2,5\n", [["a", "b"], ["1,5", "2,5"]]),
        ("sep=~\na~b\n", [["", ""], ["a", "b"]]),
        ("text\none; two\nthree\nfour\n", [["text"], ["one; two"], ["three"], ["four"]]),
        ("a,b\nPaper,−20.25\n", [["a", "b"], ["Paper", "−20.25"]]),
    ],
)
def test_delimited_text_is_cut_where_its_writer_meant(tmp_path, text, rows):
    (path := tmp_path / "sheet.csv").write_text(text, "utf-8")
    assert shown(path) == {"": rows}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"a,b", "not the spreadsheet"),
        ("a.xls", b"<html><table>", "not the spreadsheet"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0 cut short", "cannot be read as a workbook"),
        ("a.csv", b"\x81\x8d\x90", "is not text"),
    ],
)
def test_a_file_that_is_no_sheet_is_refused_by_name(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(UnbinderError, match=f"{name} .*{cause}"):
        shown(path)


def test_a_grid_past_the_limit_is_refused_before_it_is_filled():
    with pytest.raises(LimitExceeded):
        grid_from_rows([[""] * 20_000] + [["a"]] * 20_000)
