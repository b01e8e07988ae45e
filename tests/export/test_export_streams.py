"""An export holds a bounded part of the collection at a time."""

import pyarrow.parquet as pq
import pytest

from unbinder.export import formats, pdf, table
from unbinder.records.documents import IndexedFile
from unbinder.workspace import Workspace, files, pages


@pytest.mark.parametrize("kind", ["markdown", "json"])
def test_documents_are_fetched_as_they_are_written(read_ws, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(pages, "DOCUMENTS_PER_READ", 4)
    monkeypatch.setattr(formats, "SUMMARY_TABLES", ())
    monkeypatch.setattr(formats, "email_tables", lambda ws: [])
    written_at_each_read = []

    def trace(statement):
        if "FROM documents WHERE fileid" in statement:
            written_at_each_read.append(len(list((tmp_path / "out").rglob("*--*"))))

    read_ws.db.set_trace_callback(trace)
    count = int(formats.export(read_ws, kind, tmp_path / "out").split()[0])
    assert count > 8 and written_at_each_read == [*range(0, count, 4), count]


def test_files_come_in_order_across_reads(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILES_PER_READ", 2)
    names = ["1.pdf", "2.PDF", "2.pdf", "9.pdf", "10.pdf"]
    with Workspace(tmp_path) as ws:
        for name in reversed(names):
            ws.files.add(IndexedFile(name, f"/{name}", name, "", "", 0, 1, "ok"))
        assert [file.name for file in ws.files] == names


def test_an_original_is_opened_once_for_all_of_its_documents(read_ws, tmp_path, monkeypatch):
    opened, open_source = [], pdf.open_source
    monkeypatch.setattr(pdf, "open_source", lambda path: opened.append(path) or open_source(path))
    monkeypatch.setattr(pdf, "append_page", lambda out, source, page: out.new_page())
    formats.export(read_ws, "pdf", tmp_path / "out")
    assert len(opened) == 1 < len(list((tmp_path / "out").glob("*.pdf")))


def test_parquet_groups_are_bounded_by_bytes_not_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "ROW_GROUP_BYTES", 1_500_000)
    for name, text, groups in (("words", "a", 1), ("pages", "a" * 1000, 3)):
        table.write_table_parquet(table.ExportTable(name, {"text": str}, ([text] for _ in range(5000))), tmp_path)
        written = pq.read_metadata(tmp_path / f"{name}.parquet")
        assert (written.num_rows, written.num_row_groups) == (5000, groups)
