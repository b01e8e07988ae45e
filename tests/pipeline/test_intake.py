import os
import shutil

import pymupdf
import pytest
from drawing import picture, saved, typed
from in_process import Inline, Recorded

from unbinder.errors import UnbinderError
from unbinder.export.collection_tables import files_table
from unbinder.pipeline.intake import Inputs, ingest
from unbinder.progress import SILENT
from unbinder.workspace import Workspace

HOCR = """<html><body><div class="ocr_page" title="bbox 0 0 612 792">
<span class="ocrx_word" title="bbox 72 80 140 92">supplied</span></div></body></html>"""


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def add(ws, *paths, **inputs):
    ingest(ws, Inputs(paths, **inputs), Inline(), SILENT)
    return {file.name: file for file in ws.files}


def test_every_file_in_nested_folders_is_listed_in_natural_order(ws, tmp_path):
    release = tmp_path / "release"
    saved(typed("ten"), release / "box 10" / "a.PDF")
    saved(typed("two", "more"), release / "box 2" / "a.pdf")
    picture(typed("photo")[0], 30).save(release / "c.JPEG")
    (release / "interview.mp3").write_bytes(b"sound")
    (release / "page.pdf").write_text("<html>Not found</html>")
    assert [(f.name, f.status, f.pages) for f in add(ws, release).values()] == [
        ("box 2/a.pdf", "ok", 2),
        ("box 10/a.PDF", "ok", 1),
        ("c.JPEG", "ok", 1),
        ("interview.mp3", "skipped", 0),
        ("page.pdf", "failed", 0),
    ]


def test_a_duplicate_is_an_alias_whose_pages_count_once(ws, tmp_path):
    first = saved(typed("one", "two"), tmp_path / "in" / "first.pdf")
    shutil.copy(first, tmp_path / "in" / "second.pdf")
    files = add(ws, tmp_path / "in")
    assert (files["second.pdf"].status, files["second.pdf"].fileid) == ("duplicate", files["first.pdf"].fileid)
    assert ws.pages.ledger().pages == 2
    first.unlink()
    assert ws.files.original(files["first.pdf"].fileid).name == "second.pdf"


def test_a_moved_original_is_found_by_hash_and_keeps_its_name(ws, tmp_path):
    fileid = add(ws, saved(typed("one"), tmp_path / "a.pdf"))["a.pdf"].fileid
    (tmp_path / "a.pdf").rename(tmp_path / "b.pdf")
    with pytest.raises(UnbinderError, match="found again by hash"):
        ws.files.original(fileid)
    assert list(add(ws, tmp_path / "b.pdf")) == ["a.pdf"]
    assert ws.files.original(fileid) == tmp_path / "b.pdf"


def test_originals_moved_along_with_the_workspace_are_still_found(tmp_path):
    with Workspace(tmp_path / "old" / "ws") as ws:
        fileid = add(ws, saved(typed("one"), tmp_path / "old" / "a.pdf"))["a.pdf"].fileid
    (tmp_path / "old").rename(tmp_path / "new")
    with Workspace(tmp_path / "new" / "ws") as ws:
        assert ws.files.original(fileid) == tmp_path / "new" / "a.pdf"


def test_different_files_with_one_name_are_told_apart(ws, tmp_path):
    files = add(ws, *(saved(typed(year), tmp_path / year / "log.pdf") for year in ("2019", "2020")))
    assert list(files) == ["log.pdf", "2020/log.pdf"]


def test_a_good_copy_replaces_a_broken_one_and_a_changed_file_stays_listed(ws, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(b"")
    assert add(ws, path)["a.pdf"].status == "failed"
    assert [file.status for file in add(ws, saved(typed("one"), path)).values()] == ["ok"]
    assert add(ws, saved(typed("two", "three"), path))["a.pdf"].pages == 2
    assert (ws.pages.ledger().pages, ws.pages.ledger().replaced_files) == (2, 1)


def test_attachments_and_name_metadata_reach_the_files_table(tmp_path):
    pdf = typed("cover")
    pdf.embfile_add("call.wav", b"RIFF")
    (tmp_path / "ws").mkdir()
    (tmp_path / "ws" / "unbinder.yaml").write_text("index: {metadata: ['case-(?P<case>\\d+)']}")
    with Workspace(tmp_path / "ws") as ws:
        add(ws, saved(pdf, tmp_path / "case-0042.pdf"), batch="March")
        table = files_table(ws)
        rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    assert [(r["file"], r["status"], r["batch"], r["case"]) for r in rows] == [
        ("case-0042.pdf", "ok", "March", "0042"),
        ("case-0042.pdf#call.wav", "skipped", "March", "0042"),
    ]


def test_an_encrypted_file_and_an_undecodable_name_are_named_and_the_rest_go_on(ws, tmp_path):
    good = saved(typed("open"), tmp_path / "in" / "good.pdf")
    typed("shut").save(tmp_path / "in" / "shut.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    shutil.copy(good, tmp_path / "in" / os.fsdecode(b"caf\xe9.pdf"))
    reasons = [file.reason for file in add(ws, tmp_path / "in").values()]
    assert ["UTF-8" in reasons[0], reasons[1], "encrypted" in reasons[2]] == [True, "", True]


def test_hocr_beside_its_scan_supplies_words_and_is_not_counted_again(ws, tmp_path):
    saved(typed("printed"), tmp_path / "in" / "a.pdf")
    (tmp_path / "in" / "A.hocr").write_text(HOCR)
    files = add(ws, tmp_path / "in", hocr=[tmp_path / "in"])
    assert [(name, file.hocr_path) for name, file in files.items()] == [("a.pdf", str(tmp_path / "in" / "A.hocr"))]


def test_hocr_with_another_number_of_pages_is_refused(ws, tmp_path):
    (tmp_path / "a.hocr").write_text(HOCR)
    with pytest.raises(UnbinderError, match=r"it has 1 pages and a\.pdf has 2"):
        add(ws, saved(typed("one", "two"), tmp_path / "in" / "a.pdf"), hocr=[tmp_path])


def test_a_workspace_inside_the_input_folder_is_not_indexed(ws, tmp_path):
    saved(typed("one"), tmp_path / "a.pdf")
    assert list(add(ws, tmp_path)) == ["a.pdf"]


def test_moved_files_without_pages_are_listed_once(ws, tmp_path):
    saved(typed("one"), tmp_path / "old" / "a.pdf")
    for name in ("empty.pdf", "void.pdf", "notes.txt"):
        (tmp_path / "old" / name).touch()
    before = set(add(ws, tmp_path / "old"))
    assert set(add(ws, (tmp_path / "old").rename(tmp_path / "new"))) == before


def test_files_that_traded_places_are_not_said_to_have_changed(ws, tmp_path):
    a, b = (saved(typed(name), tmp_path / "in" / f"{name}.pdf") for name in "ab")
    add(ws, a, b)
    spare = a.rename(tmp_path / "spare")
    b.rename(a)
    spare.rename(b)
    ingest(ws, Inputs([a, b]), Inline(), progress := Recorded())
    assert (progress.notes, ws.pages.ledger().pages) == ([], 2)
