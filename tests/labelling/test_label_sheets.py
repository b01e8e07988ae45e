from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.errors import UnbinderError
from unbinder.export.formats import export
from unbinder.geometry import Box
from unbinder.labelling.label_export import write_label_sheets
from unbinder.labelling.label_sheets import read_label_sheet
from unbinder.records.documents import IndexedFile, PageId
from unbinder.records.labels import LinkLabel, PageLabel
from unbinder.workspace import Workspace
from unbinder_serving.api import import_labels

A, B = "a" * 16, "b" * 16
PAGES = "file,page,page_type,starts_document\n"
REGIONS = """file,page,x0,y0,x1,y1,label,region
log.pdf,1,1,2,3,4,key,7
log.pdf,1,5,2,9,4,Key.,7
log.pdf,1,20,2,"1.030,5",4,value,8
"""


def indexed(root):
    ws = Workspace(root)
    ws.files.add(IndexedFile("log.pdf", "/in/2019/log.pdf", A, "", "", 1, 2000, "ok"))
    ws.files.add(IndexedFile("2020/log.pdf", "/in/2019/2020/log.pdf", B, "", "", 1, 2, "ok"))
    return ws


@pytest.fixture
def ws(tmp_path):
    with indexed(tmp_path / "ws") as ws:
        yield ws


def imported(ws, text):
    (sheet := ws.root / "sheet.csv").write_text(text)
    return import_labels(ws, sheet, "test")


def test_a_sheet_as_people_type_it_gives_clean_labels(ws):
    imported(
        ws,
        "My labels\n\nFile;Page;Page Type;Starts document;Notes\n"
        f"log.pdf;1;Arrest report;Yes;x\n\nC:\\scans\\2020\\LOG.PDF;2,0;arrest_report;FALSE;\n"
        f"{A};1.200;memo;;\nlog.pdf;3;;;",
    )
    assert list(ws.labels.pages().values()) == [
        PageLabel(PageId(A, 1), "Arrest report", True),
        PageLabel(PageId(B, 2), "Arrest report", False),
        PageLabel(PageId(A, 1200), "memo", None),
    ]


def test_a_workbook_is_read_like_a_csv(ws):
    book = openpyxl.Workbook()
    for row in (PAGES.strip().split(","), ["log.pdf", 4.0, "memo", True]):
        book.active.append(row)
    book.save(ws.root / "labels.xlsx")
    import_labels(ws, ws.root / "labels.xlsx")
    assert ws.labels.pages() == {PageId(A, 4): PageLabel(PageId(A, 4), "memo", True)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("other.pdf,1,memo,1", "not a file in the workspace"),
        ("log,1,memo,1", "could be any of 2 files"),
        ("2020/log.pdf,3,memo,1", "has no page 3"),
        ("log.pdf,2,memo,perhaps", "starts_document is 'perhaps'"),
        ("log.pdf,1,invoice,1", "row 2 labels the same page differently"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(ws, row, cause):
    with pytest.raises(UnbinderError, match=f"row 3: .*{cause}"):
        imported(ws, f"{PAGES}log.pdf,1,memo,1\n{row}")
    assert not ws.labels.pages()


def test_a_suggestion_becomes_a_label_only_when_confirmed(ws):
    header = "file,page,page_type,starts_document,suggested_type,suggested_start,confirmed\n"
    imported(ws, header + "log.pdf,1,,,memo,1,x\nlog.pdf,2,,,memo,0,")
    assert list(ws.labels.pages().values()) == [PageLabel(PageId(A, 1), "memo", True)]


def test_links_are_stored_as_the_boxes_of_their_regions(ws):
    imported(ws, REGIONS)
    imported(ws, "file,page,key_region,value_region\nlog.pdf,1,7,8")
    assert ws.labels.links() == [LinkLabel(PageId(A, 1), (Box(1, 2, 3, 4), Box(5, 2, 9, 4)), (Box(20, 2, 1030.5, 4),))]


def test_exported_sheets_import_into_another_workspace_unchanged(ws, tmp_path):
    for sheet in (PAGES + "2020/log.pdf,1,=1+1,1", REGIONS, "file,page,key_region,value_region\nlog.pdf,1,7,8"):
        imported(ws, sheet)
    imported(ws, "docid,codes,file,page\n,search; force,log.pdf,1\n,none,log.pdf,2")
    with indexed(tmp_path / "other") as other:
        for name in write_label_sheets(ws, tmp_path / "out"):
            import_labels(other, tmp_path / "out" / f"{name}.csv")
        for kind in ("pages", "links", "codes"):
            assert getattr(other.labels, kind)() == getattr(ws.labels, kind)()
        assert [(r.boxes, r.label) for r in other.labels.regions()] == [(r.boxes, r.label) for r in ws.labels.regions()]


cells = st.sampled_from(["log.pdf", "1", "1e999", "nan", "-1", "", "1,5", "yes", "²", '"']) | st.text(max_size=4)


@given(st.sampled_from([PAGES, REGIONS, "docid,codes\n"]), st.lists(st.lists(cells, max_size=8), max_size=3))
def test_any_sheet_gives_labels_on_real_pages_or_a_clear_error(ws, header, rows):
    (sheet := ws.root / "fuzz.csv").write_text(header + "\n".join(map(",".join, rows)))
    with suppress(UnbinderError):
        assert all(1 <= label.page.number <= 2000 for label in read_label_sheet(ws, sheet, "test"))


@pytest.mark.parametrize("cell", ["#N/A", "#REF!", "n/a", "NaN", "?", "-"])
def test_a_failed_formula_or_a_shrug_does_not_become_a_type(ws, cell):
    with pytest.raises(UnbinderError, match=r"row 2: .* is not a label"):
        imported(ws, f"{PAGES}log.pdf,1,{cell},1\n")


def test_no_export_replaces_a_sheet_that_someone_has_written_in(ws, tmp_path):
    imported(ws, f"{PAGES}log.pdf,1,memo,1\n")
    assert write_label_sheets(ws, tmp_path) == write_label_sheets(ws, tmp_path) == {"pages": 1}
    (sheet := tmp_path / "pages.csv").write_text(work := sheet.read_text() + "log.pdf,2,memo,0\n")
    with pytest.raises(UnbinderError, match="is kept"):
        write_label_sheets(ws, tmp_path)
    with pytest.raises(UnbinderError, match="would be lost"):
        export(ws, "csv", tmp_path)
    assert sheet.read_text() == work


def test_the_documents_table_is_no_sheet_of_codes_once_a_model_fills_it(ws):
    with ws.models.publish("codes"):
        pass
    with pytest.raises(UnbinderError, match="would pass for people's labels"):
        imported(ws, f"docid,has_front_page,codes\n{A},1,force\n")


def test_two_rows_of_codes_for_one_document_are_refused_unless_two_coders_gave_them(ws):
    header = "docid,codes,file,page,coder\n"
    with pytest.raises(UnbinderError, match="row 3: row 2 gives the same document other codes"):
        imported(ws, header + ",search,log.pdf,1,\n,force,log.pdf,1,")
    assert imported(ws, header + ",search,log.pdf,1,first\n,force,log.pdf,1,second") == (2, 2)
