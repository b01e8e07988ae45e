import openpyxl
import pytest
from openpyxl.styles import PatternFill

from unbinder.layex.sources import sheet_sources


@pytest.mark.parametrize(("encoding", "guessed"), [("utf-8", False), ("utf-16", False), ("cp1251", True)])
def test_a_guessed_encoding_is_named(tmp_path, encoding, guessed):
    (path := tmp_path / "stops.csv").write_text("City,Stops\nМосква,4\n", encoding)
    (source,) = sheet_sources(path)
    assert ["Windows-1252" in remark for remark in source.remarks] == [True] * guessed


def test_black_rows_below_the_last_value_are_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Officer", "Stops"], ["Abel", 4]):
        book.active.append(row)
    for cell in ("A3", "B3", "A4", "B4"):
        book.active[cell].fill = PatternFill("solid", fgColor="FF000000")
    book.save(path := tmp_path / "stops.xlsx")
    (source,) = sheet_sources(path)
    assert ["down to row 4" in remark for remark in source.remarks] == [True]
