import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbinder.errors import UnbinderError
from unbinder.spreadsheets.safe_csv import guarded, unguarded, write_csv
from unbinder.spreadsheets.sheet_rows import read_columns

WANTED = [("docid", "codes"), ("file", "page_type")]


def read(path):
    kind, rows = read_columns(path, WANTED)
    return kind, list(rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, separator, encoding):
    text = 'Labels, checked\r\n\r\n File ~Page-Type~Note\r\nseñal.pdf~memo~"one,\ntwo"\r\n~~\r\nb.pdf~letter\r\n'
    (path := tmp_path / "labels.csv").write_bytes(text.replace("~", separator).encode(encoding))
    assert read(path) == (
        1,
        [
            (4, {"file": "señal.pdf", "page_type": "memo", "note": "one,\ntwo"}),
            (6, {"file": "b.pdf", "page_type": "letter", "note": ""}),
        ],
    )


def test_the_columns_are_found_on_a_later_worksheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    sheet.append([None, "DocID", "Codes"])
    sheet.append([None, 3.0, "a;b"])
    book.save(path := tmp_path / "codes.xlsx")
    assert read(path) == (0, [(2, {"docid": "3", "codes": "a;b"})])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,kind\na,b\n", "no column named page_type"),
        ("", "no header row"),
        ('docid,codes\n1,"a\n2,b\n', "row 2: a quotation mark is never closed"),
        ("docid,codes\n1,a,b\n", "row 2 has more fields"),
        ("docid,codes,Codes\n1,a,b\n", "two columns are named codes"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "labels.csv").write_text(text)
    with pytest.raises(UnbinderError, match=cause):
        read(path)


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "@SUM(A1)", "-2+3", " +A1", "-1,234.50", -3, "-", None, True, False]
    assert write_csv(path := tmp_path / "out.csv", ["=a"], [row]) == 1
    assert path.read_text().splitlines() == ["'=a", "'=1+1,'@SUM(A1),'-2+3,' +A1,\"-1,234.50\",-3,-,,1,0"]


def test_our_own_sheets_read_back_unchanged(tmp_path):
    write_csv(path := tmp_path / "out.csv", ["docid", "codes"], [["-draft", "'=x"]])
    assert read(path) == (0, [(2, {"docid": "-draft", "codes": "'=x"})])


@settings(derandomize=True)
@given(st.text("'=+-@ 1a", max_size=5))
def test_the_guard_can_always_be_undone(text):
    assert unguarded(guarded(text)) == text
