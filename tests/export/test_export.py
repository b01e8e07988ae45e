import csv
import json
import zipfile

import pyarrow.parquet as pq
import pymupdf
import pytest
from drawing import saved, typed
from in_process import run

from unbinder.records.labels import PageLabel
from unbinder.workspace import Workspace
from unbinder_serving import api


def table(folder, name):
    with (folder / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_csv_and_parquet_hold_the_same_rows_and_every_word_is_in_a_region(trained_ws, tmp_path):
    for kind in ("csv", "parquet"):
        api.export(trained_ws, kind, tmp_path)
    for name in ("files", "pages", "documents", "words", "regions", "cells", "fields"):
        stored, rows = pq.read_table(tmp_path / f"{name}.parquet"), table(tmp_path, name)
        assert stored.column("file").to_pylist() == [row["file"] for row in rows]
    regions = {(row["page"], row["region"]) for row in table(tmp_path, "regions")}
    assert {(row["page"], row["region"]) for row in table(tmp_path, "words")} <= regions
    assert {"header", "row"} <= {row["role"] for row in table(tmp_path, "cells")}


def test_an_export_reflects_a_label_given_since_the_last_run(trained_ws, tmp_path):
    last = list(trained_ws.page_ids())[-1]
    trained_ws.labels.add([PageLabel(last, "warrant", True)], "test")
    api.export(trained_ws, "csv", tmp_path)
    assert [table(tmp_path, "documents")[-1][column] for column in ("type", "docid")] == ["warrant", last.docid]


def test_covered_text_reaches_no_export_and_not_the_workspace(tmp_path):
    pdf = typed("The witness was Quillfeather who lives nearby")
    pdf[0].draw_rect(pdf[0].search_for("Quillfeather")[0], fill=(0, 0, 0))
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(pdf, tmp_path / "leak.pdf"))
        for kind in ("csv", "json", "markdown", "hocr", "pdf"):
            api.export(ws, kind, tmp_path / "out" / kind)
    (page,) = table(tmp_path / "out" / "csv", "pages")
    assert (page["status"], page["covered_text"]) == ("ok", "1")
    assert page["text"] == "The witness was [REDACTED] who lives nearby"
    written = [path for folder in ("out", "ws") for path in (tmp_path / folder).rglob("*") if path.is_file()]
    assert not [path for path in written if b"quillfeather" in path.read_bytes().lower()]
    text = pymupdf.open(next((tmp_path / "out" / "pdf").glob("*.pdf")))[0].get_text()
    assert "witness" in text
    assert "Quillfeather" not in text


def test_boxes_are_on_the_page_as_a_viewer_shows_it(tmp_path):
    pdf = typed("Sideways words on a turned page\n" * 5)
    pdf[0].set_rotation(90)
    with Workspace(tmp_path / "ws") as ws:
        run(ws, saved(pdf, tmp_path / "turned.pdf"))
        api.export(ws, "csv", tmp_path)
    word = table(tmp_path, "words")[0]
    expected = pdf[0].search_for("Sideways")[0] * pdf[0].rotation_matrix
    assert [float(word[edge]) for edge in ("x0", "y0", "x1", "y1")] == pytest.approx(tuple(expected), abs=5)


def test_publishing_a_type_holds_back_documents_that_nobody_confirmed(trained_ws, pile, tmp_path):
    everything = sum(document.type == "memo" for document in pile.documents)
    api.export(trained_ws, "markdown", tmp_path, types=["memo"], unconfirmed=True)
    assert len(list(tmp_path.glob("memo--*.md"))) == everything > 3
    assert f"{everything - 3} more are held back" in api.export(trained_ws, "markdown", tmp_path, types=["memo"])
    assert len(list(tmp_path.glob("*.md"))) == 3


def test_json_has_a_file_for_each_document(trained_ws, tmp_path):
    api.export(trained_ws, "json", tmp_path)
    listed = {row["docid"] for row in json.loads((tmp_path / "documents.json").read_text())}
    assert {json.loads(path.read_text())["docid"] for path in (tmp_path / "documents").iterdir()} == listed


def test_exported_hocr_reads_back_as_the_same_words(read_ws, tmp_path):
    api.export(read_ws, "hocr", tmp_path / "hocr")
    with Workspace(tmp_path / "again") as again:
        run(again, tmp_path / "hocr")
        before, after = (
            [sorted(word.text for word in ws.parsed(page).reading.words) for page in ws.page_ids()]
            for ws in (read_ws, again)
        )
    assert before == after


def test_the_name_of_a_zips_member_cannot_lead_an_hocr_export_out_of_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("part/../../../memo.pdf", typed("A memo about the ferry").tobytes())
    with Workspace(tmp_path / "ws") as ws:
        run(ws, tmp_path / "release.zip")
        api.export(ws, "hocr", tmp_path / "exports" / "2024" / "hocr")
    (written,) = tmp_path.rglob("*.hocr")
    assert written.is_relative_to(tmp_path / "exports" / "2024" / "hocr")
