"""People add, remove and recode redactions, and every result follows, with or without the original."""

import csv

import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed
from in_process import Inline, inline_runtime, offline, run

from unbinder.errors import UnbinderError
from unbinder.export.formats import export
from unbinder.geometry import Box
from unbinder.labelling.label_export import write_label_sheets
from unbinder.pipeline.run import refresh
from unbinder.pipeline.stages import TEMPLATES, THUMBNAIL
from unbinder.reading.render import page_image
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId
from unbinder.report.page import report_html, write_report
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION
from unbinder.workspace.search import search
from unbinder_serving import api

STATEMENT = "Witness: Quillon Marsh\nThe witness saw a grey van leave the quarry at dawn,\nand rang the night porter."
HEADER = "file,page,x0,y0,x1,y1,action,codes"


@pytest.fixture
def ws(tmp_path):
    with Workspace(tmp_path / "ws") as ws:
        yield ws


def read(ws, pdf, path):
    run(ws, saved(pdf, path), encoders=offline)
    return PageId(next(iter(ws.files)).fileid, 1)


def name_box(pdf):
    return Box(*pdf[0].search_for("Quillon Marsh")[0])


def refreshed(ws):
    refresh(ws, inline_runtime(encoders=offline))
    return ws


def holding(folder, word):
    return [path.name for path in folder.rglob("*") if path.is_file() and word in path.read_bytes().lower()]


def table(ws, folder, name):
    export(refreshed(ws), "csv", folder)
    with (folder / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def imported(ws, path, *rows):
    path.write_text("\n".join([HEADER, *(",".join(map(str, row)) for row in rows)]))
    return api.import_labels(ws, path, who="test")


def test_words_under_an_added_box_leave_every_result_though_the_original_is_gone(ws, tmp_path):
    page = read(ws, pdf := typed(STATEMENT), tmp_path / "in/a.pdf")
    assert [row["value"] for row in table(ws, tmp_path / "out", "fields")] == ["Quillon Marsh"]
    thumbnail = ws.results.get(THUMBNAIL, page)
    (tmp_path / "in/a.pdf").unlink()

    imported(ws, tmp_path / "sheet.csv", ("a.pdf", 1, *name_box(pdf), "Add", "b6"))
    assert not search(ws, "Quillon").total
    assert ws.results.get(THUMBNAIL, page) != thumbnail
    assert [(row["value"], row["state"]) for row in table(ws, tmp_path / "out", "fields")] == [
        ("[REDACTED]", "redacted")
    ]
    (row,) = table(ws, tmp_path / "out", "redactions")
    assert (row["state"], row["codes"], row["code_source"], row["words_before"]) == (
        "confirmed",
        "(b)(6)",
        "person",
        "Witness:",
    )
    for kind in ("json", "markdown", "hocr"):
        export(ws, kind, tmp_path / kind)
    assert [name for out in ("out", "json", "markdown", "hocr") for name in holding(tmp_path / out, b"quillon")] == []


def test_an_added_box_clears_what_was_written_before_it(ws, tmp_path):
    page = read(ws, pdf := typed(STATEMENT), tmp_path / "in/a.pdf")
    out = tmp_path / "out"
    for kind in ("json", "parquet", "markdown", "hocr", "pdf"):
        export(ws, kind, out)
    api.export_search(ws, "witness", out / "hits.csv")
    write_report(ws, ws.root / "report.html")
    write_report(ws, tmp_path / "dated.html")

    api.add_redaction(ws, page, name_box(pdf))
    export(refreshed(ws), "csv", out)
    assert {path.suffix for path in out.rglob("*.*")} == {".csv"}
    assert holding(out, b"quillon") == []
    assert [path.name for path in tmp_path.rglob("*.html")] == ["dated.html"]

    export(ws, "markdown", out)
    api.recode_redaction(ws, page, name_box(pdf), "b6")
    export(refreshed(ws), "csv", out)
    assert any(out.glob("*.md"))


def test_an_added_box_takes_effect_while_a_run_is_at_work(ws, tmp_path):
    page = read(ws, pdf := typed(STATEMENT), tmp_path / "a.pdf")
    with ws.running():
        api.add_redaction(ws, page, name_box(pdf))
        api.export(ws, "csv", tmp_path / "out")
    assert holding(tmp_path / "out", b"quillon") == []


@pytest.mark.parametrize("kind", ["digital", "image", "sideways scan"])
def test_an_added_box_is_black_in_every_picture(ws, tmp_path, kind):
    box, path = name_box(pdf := typed(STATEMENT)), tmp_path / ("a.png" if kind == "image" else "a.pdf")
    if kind == "image":
        picture(pdf[0], 144).save(path)
        box = box.scaled(2)
    else:
        saved(pdf if kind == "digital" else scanned(pdf, 150, degrees=90), path)
        box = box if kind == "digital" else Box(box.y0, 612 - box.x1, box.y1, 612 - box.x0)
    run(ws, path, encoders=offline)
    api.add_redaction(ws, page := next(ws.page_ids()), box)
    assert ws.pages.text(page).split()[:4] == ["Witness:", "[REDACTED]", "The", "witness"]
    export(refreshed(ws), "pdf", tmp_path / "out")

    reading = ws.parsed(page).reading
    shown = page_image(open_source(path), 1, reading, 800)
    published = pymupdf.open(next((tmp_path / "out").glob("*.pdf")))[0]
    assert "Quillon" not in published.get_text()
    drawn = np.asarray(picture(published, 100))
    for pixels, scale in ((shown.pixels, shown.scale), (drawn, drawn.shape[1] / reading.frame.width)):
        x0, y0, x1, y1 = map(round, box.scaled(scale).padded(-1))
        assert pixels[y0:y1, x0:x1].max() < 40


def test_half_a_word_under_a_box_withholds_the_word(ws, tmp_path):
    page = read(ws, pdf := typed(STATEMENT), tmp_path / "a.pdf")
    api.add_redaction(ws, page, tuple(pdf[0].search_for("Qu")[0]))
    assert ws.pages.text(page).startswith("Witness: [REDACTED] Marsh")


def test_an_undone_box_gives_its_words_back_and_only_its_page_is_read_again(ws, tmp_path):
    page = read(ws, pdf := typed(STATEMENT, "Second page of the file"), tmp_path / "a.pdf")
    change = api.add_redaction(ws, page, name_box(pdf))
    assert "Quillon" not in refreshed(ws).pages.text(page)
    ws.labels.undo(change.id, "test")
    run(ws, executor=(executor := Inline()), encoders=offline)
    assert [job.page for job in executor.pages] == [page]
    assert "Quillon" in ws.pages.text(page)
    run(ws, executor=(executor := Inline()), encoders=offline)
    assert executor.pages == []


def test_a_form_learned_from_the_pages_loses_the_words_too(ws, tmp_path):
    form = "Permit application\nSigned before warden Quillon Marsh\nState your vessel and berth\nVessel: {}\nBerth: {}"
    pdf = typed(*(form.format(vessel, berth) for berth, vessel in enumerate(["Tern", "Gull", "Skua", "Auk"])))
    page = read(ws, pdf, tmp_path / "a.pdf")
    for number in range(1, 5):
        api.add_redaction(ws, page._replace(number=number), name_box(pdf))
    refreshed(ws)
    assert "warden" in (learned := repr(ws.results.get(TEMPLATES, COLLECTION)).lower())
    assert "quillon" not in learned


def boxed():
    pdf = typed(STATEMENT)
    pdf[0].add_redact_annot(name_box(pdf), fill=(0, 0, 0))
    pdf[0].apply_redactions()
    return pdf


def test_the_exported_table_can_be_marked_up_and_given_back(ws, tmp_path):
    read(ws, boxed(), tmp_path / "a.pdf")
    for action, codes, expected in [("recode", "b6; b7C", ["(b)(6);(b)(7)(C)"]), ("remove", "", [])]:
        (row,) = table(ws, tmp_path / "out", "redactions")
        with (sheet := tmp_path / "sheet.csv").open("w", newline="") as file:
            (writer := csv.DictWriter(file, [*row, "action"])).writeheader()
            writer.writerows([row | {"action": action, "codes": codes}, row | {"action": ""}])
        assert api.import_labels(ws, sheet, who="test") == (1, 1)
        assert [row["codes"] for row in table(ws, tmp_path / "out", "redactions")] == expected
    assert write_label_sheets(ws, tmp_path / "labels") == {"redactions": 1}
    assert api.import_labels(ws, tmp_path / "labels/redactions.csv", who="test") == (1, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((900, 1200, 1300, 1250, "add"), "lies off the page"),
        ((0.1, 0.2, 0.5, 0.25, "add"), "too small to hide"),
        ((10, 10, 10, 30, "add"), "no width"),
        ((300, 400, 380, 420, "remove"), "no redaction there"),
        ((10, 10, 50, 30, "hide"), "write add, remove or recode"),
    ],
)
def test_a_label_that_would_do_nothing_is_refused(ws, tmp_path, row, cause):
    read(ws, boxed(), tmp_path / "a.pdf")
    with pytest.raises(UnbinderError, match=f"row 2: .*{cause}"):
        imported(ws, tmp_path / "sheet.csv", ("a.pdf", 1, *row, ""))
    assert not ws.labels.counts()


def test_a_doubtful_box_waits_for_a_person_and_is_not_counted_until_then(ws, tmp_path, monkeypatch):
    monkeypatch.setattr("unbinder.reading.redactions.detector.SURE", 1.1)
    pdf = typed(*["Witness:                          of Quarry Lane\n" + STATEMENT] * 2)
    for each in pdf:
        each.draw_rect((120, 79, 200, 94), width=0.5)
    page = read(ws, pdf, tmp_path / "a.pdf")
    total, (first, second) = api.doubtful_redactions(ws)
    assert (total, api.doubtful_redactions(ws, 1, 5)[1]) == (2, [second])
    assert [(row["redactions"], row["doubtful_boxes"]) for row in table(ws, tmp_path / "out", "pages")] == [
        ("0", "1")
    ] * 2
    assert first.confidence > 0.25 and first.box in ws.parsed(page).reading.unread

    api.add_redaction(ws, first.page, first.box)
    api.remove_redaction(ws, second.page, second.box)
    for each in (ws, refreshed(ws)):
        assert api.doubtful_redactions(each) == (0, [])
        assert [len(api.page_redactions(each, page)) for page in (first.page, second.page)] == [1, 0]


def test_slip_sheets_and_stamps_with_no_box_reach_the_tables_and_the_report(ws, tmp_path):
    run(
        ws,
        saved(typed("Pages 14 through 31 withheld in full\nunder exemption (b)(5)"), tmp_path / "a.pdf"),
        encoders=offline,
    )
    run(ws, saved(typed("RELEASE IN PART\n" + STATEMENT), tmp_path / "b.pdf"), encoders=offline)
    pages = table(ws, tmp_path / "out", "pages")
    assert [(row["pages_withheld"], row["says_withheld"]) for row in pages] == [("18", ""), ("0", "release in part")]
    assert [(r["style"], r["codes"]) for r in table(ws, tmp_path / "out", "redactions")] == [("slip sheet", "(b)(5)")]
    assert [each.file for each in api.unexplained_pages(ws)] == ["b.pdf"]
    assert "no box found</h3>" in report_html(ws)
