import json
import zipfile

import cv2
import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed

from unbinder.export.archive import pack_pages, restore_archive
from unbinder.pipeline import parse_file

PROSE = "The witness was Zorvane who lives nearby\n" + "Officers searched the well-known house; it was 26,874.99\n" * 5


def round_trip(pdf, folder):
    original = saved(pdf, folder / "in.pdf")
    pages = list(parse_file(original))
    packed = pack_pages(original, pages, folder / "in.zip")
    original.unlink()
    restore_archive(folder / "in.zip", folder / "out.pdf")
    return pages, packed, pymupdf.open(folder / "out.pdf")


def rows(folder):
    return json.loads(zipfile.ZipFile(folder / "in.zip").read("pages/000001.json"))["elements"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_digital_words_come_back_the_same_and_within_a_point(tmp_path, rotation):
    pdf = typed(PROSE, "")
    writer = pymupdf.TextWriter(pdf[0].rect)
    writer.append((72, 300), "Łódź Привет λόγος", pymupdf.Font("tibi"), 14)
    writer.append((72, 330), "東京都", pymupdf.Font("cjk"), 14)
    writer.write_text(pdf[0], color=(0.8, 0, 0))
    pdf[0].insert_text((40, 600), "Received Monday", rotate=90)
    pdf[0].set_rotation(rotation)
    pages, packed, _ = round_trip(pdf, tmp_path)
    again = list(parse_file(tmp_path / "out.pdf"))

    assert [page.reading.status for page in again] == ["ok", "blank"]
    before, after = (sorted((round(w.box.y0), w.text, w.box) for w in p[0].reading.words) for p in (pages, again))
    assert [word[1] for word in before] == [word[1] for word in after]
    assert np.allclose([word[2] for word in before], [word[2] for word in after], atol=1)
    assert packed.ink_overlap > 0.99
    assert not any("picture" in row["payload"] for row in rows(tmp_path))
    assert (tmp_path / "out.pdf").stat().st_size < 300_000, "fonts are cut down to the letters used"


def test_a_raised_digit_stays_raised(tmp_path):
    pdf = typed(PROSE)
    pdf[0].insert_text((72, 300), "10", fontsize=12)
    pdf[0].insert_text((85.4, 296), "2", fontsize=7)
    *_, restored = round_trip(pdf, tmp_path)
    (two,) = [span for span in restored[0].get_texttrace() if span["size"] < 9]
    assert two["chars"][0][2] == pytest.approx((85.4, 296), abs=0.2)


def test_tables_photographs_and_stray_ink_are_each_stored_in_their_own_way(tmp_path):
    page = (pdf := typed(PROSE))[0]
    for cell in range(9):
        x, y = 72 + 100 * (cell % 3), 220 + 20 * (cell // 3)
        page.draw_rect((x, y, x + 100, y + 20))
        page.insert_text((x + 4, y + 14), f"item{cell}")
    colours = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8), (400, 300))
    page.insert_image((72, 350, 312, 530), pixmap=pymupdf.Pixmap(pymupdf.csRGB, 400, 300, colours.tobytes(), 0))
    page.draw_bezier((500, 700), (505, 690), (510, 710), (515, 700), color=(0, 0, 1))
    *_, restored = round_trip(pdf, tmp_path)

    stored = {row["kind"]: row["payload"] for row in rows(tmp_path)}
    assert [cell["text"] for cell in stored["table"]["cells"]] == [f"item{cell}" for cell in range(9)]
    assert [payload["picture"] for payload in stored.values() if "picture" in payload] == ["jpeg", "png"]
    before, after = (np.array(picture(p, dpi=50), int) for p in (page, restored[0]))
    # MuPDF snaps an image's edges to whole pixels, so a line one pixel wide may differ, and nothing thicker.
    assert not cv2.erode((abs(before - after)[230:] > 60).astype(np.uint8), np.ones((2, 2), np.uint8)).any()
    assert after[480:492, 345:360].min() < 220


def test_covered_text_is_not_packed_and_its_box_comes_back(tmp_path):
    pdf = typed(PROSE)
    pdf[0].draw_rect(name := pdf[0].search_for("Zorvane")[0], fill=0)
    round_trip(pdf, tmp_path)
    archive = zipfile.ZipFile(tmp_path / "in.zip")
    assert not any(b"Zorvane" in archive.read(member) for member in archive.namelist())
    (page,) = parse_file(tmp_path / "out.pdf")
    assert "was [REDACTED] who" in page.layout.text
    assert not page.reading.covered_text
    assert [each.box for each in page.reading.redactions] == [pytest.approx(tuple(name), abs=1.5)]


def test_a_scan_keeps_its_ink_and_what_ocr_guessed_is_never_drawn(tmp_path):
    _, packed, restored = round_trip(scanned(typed(PROSE, size=14), degrees=2), tmp_path)
    assert packed.ink_overlap > 0.999
    assert restored[0].search_for("witness")
    assert {span["type"] for span in restored[0].get_texttrace()} == {3}


def test_the_same_file_gives_the_same_archive(tmp_path):
    original = saved(typed(PROSE), tmp_path / "in.pdf")
    for name in "ab":
        pack_pages(original, parse_file(original), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
