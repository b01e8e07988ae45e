from contextlib import closing

import numpy as np
import pymupdf
import pypdfium2
import pytest
from drawing import picture, saved, scanned, typed
from PIL import Image

from unbinder.export.searchable import append_page
from unbinder.geometry import Box, Frame
from unbinder.pipeline import parse_file
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.reading import Reading, Word

PROSE = "The witness was Zorvane who lives nearby\n" + "Officers searched the house on Tuesday morning\n" * 6


def searchable(path, pages=None):
    with pymupdf.open() as pdf, closing(open_source(path)) as source:
        for page in pages or parse_file(path):
            append_page(pdf, source, page)
        return pymupdf.open(stream=pdf.tobytes())


def given_page(reading):
    return [ParsedPage(PageId("0" * 16, 1), reading, Layout())]


def under_box(page, name):
    page.draw_rect(name, fill=0)


def under_unapplied_mark(page, name):
    page.add_redact_annot(name)


def under_white_box(page, name):
    page.draw_rect(name, fill=1, color=None)


@pytest.mark.parametrize("cover", [under_box, under_unapplied_mark, under_white_box])
def test_covered_text_is_in_neither_the_text_nor_the_bytes_nor_the_pixels(tmp_path, cover):
    pdf = typed(PROSE)
    cover(pdf[0], pdf[0].search_for("Zorvane")[0])
    pdf.set_metadata({"author": "Zorvane"})
    pdf.embfile_add("Zorvane.txt", b"Zorvane")
    pdf[0].add_text_annot((500, 700), "Zorvane")
    out = searchable(saved(pdf, tmp_path / "in.pdf"))

    assert "lives nearby" in " ".join(out[0].get_text().split())
    assert "Zorvane" not in out[0].get_text()
    raw = out.tobytes(expand=255)
    assert b"Zorvane" not in raw
    assert b"<005a>" not in raw, "not even its capital letter is in the font's map"
    assert not (out.embfile_count() or out[0].first_annot)
    (seen,) = parse_file(saved(scanned(out), tmp_path / "pixels.pdf"))
    assert "witness" in seen.layout.text
    assert "vane" not in seen.layout.text


@pytest.mark.parametrize("degrees", [0, 90, 3])
def test_words_lie_over_their_ink_on_turned_and_skewed_scans(tmp_path, degrees):
    original = typed(PROSE, size=16)
    x0, y0, x1, y1 = original[0].search_for("Zorvane")[0]
    turned = Frame(792, 612, turn=90) if degrees == 90 else Frame(612, 792, skew=degrees)
    page = searchable(saved(scanned(original, degrees=degrees), tmp_path / "in.pdf"))[0]
    assert turned.to_page(Box(x0, y0, x1, y1)).iou(Box(*page.search_for("Zorvane")[0])) > 0.45


def test_every_script_can_be_found_by_two_pdf_engines_and_none_is_drawn(tmp_path):
    texts = ["Łódź", "Привет", "東京都", "שלום", "ภาษา", "𝒜(b)\\", "well-known"]
    words = tuple(Word(text, Box(50, 60 * row + 50, 150, 60 * row + 70)) for row, text in enumerate(texts))
    Image.new("L", (612, 792), 255).save(path := tmp_path / "in.png")
    out = searchable(path, given_page(Reading("ok", Frame(612, 792), words)))
    found = out[0].get_text("words")
    assert [word[4] for word in found] == texts
    assert all(word.box.iou(Box(*place[:4])) > 0.9 for word, place in zip(words, found, strict=True))
    assert np.min(picture(out[0])) == 255
    assert pypdfium2.PdfDocument(out.tobytes())[0].get_textpage().get_text_bounded().split()[:3] == texts[:3]


def test_a_black_and_white_scan_stays_one_bit_and_loses_no_pixel(tmp_path):
    scan = picture(typed(PROSE)[0], dpi=300).convert("1", dither=Image.Dither.NONE)
    scan.save(path := tmp_path / "in.tif")
    out = searchable(path, given_page(Reading("ok", Frame(*scan.size))))
    assert out[0].get_images()[0][4] == 1
    assert np.array_equal(np.array(picture(out[0], dpi=300)) > 127, np.array(scan))


def test_a_faint_pencil_note_is_not_thresholded_away(tmp_path):
    pdf = typed(PROSE)
    pdf[0].insert_text((72, 500), "see me", fontsize=11, color=(0.72,) * 3)
    picture(pdf[0], dpi=300).save(path := tmp_path / "in.png")
    out = searchable(path, given_page(Reading("ok", Frame(2550, 3300))))
    assert np.array(picture(out[0], dpi=200))[1350:1400].min() < 215


def test_bare_hocr_is_printed(tmp_path):
    (path := tmp_path / "in.hocr").write_text(
        "<html><body><div class='ocr_page' title='bbox 0 0 2550 3300'>"
        "<span class='ocr_line' title='bbox 300 300 600 350'>"
        "<span class='ocrx_word' title='bbox 300 300 600 350'>Harbour</span></span></div></body></html>"
    )
    page = searchable(path)[0]
    assert (page.get_text().split(), page.rect.height) == (["Harbour"], 792)
    assert np.min(picture(page)) < 50


def test_a_failed_page_is_a_notice_and_never_an_unchecked_picture(tmp_path):
    page = searchable(saved(typed(PROSE), tmp_path / "in.pdf"), given_page(Reading("failed", Frame(0, 0))))[0]
    assert (page.get_text().strip(), page.get_images()) == ("Page 1 could not be read.", [])


def test_a_comment_is_not_published(tmp_path):
    pdf = typed(PROSE)
    pdf[0].add_text_annot((450, 80), "Doubtful alibi")
    assert searchable(saved(pdf, tmp_path / "noted.pdf"))[0].get_text().split() == PROSE.split()
