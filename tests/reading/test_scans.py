import io

import numpy as np
import pymupdf
import pytest
from drawing import picture, saved, scanned, typed
from PIL import Image

from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.reading.page import describe_engines
from unbinder.reading.source import open_source

REPORT = (
    "The sergeant inspected the garage.\nThe witness was Quillon Marsh who lives nearby.\nAnother officer took notes."
)
WORDS = " ".join(REPORT.split())
WITHHELD = WORDS.replace("Quillon Marsh", "[REDACTED]")


def report(body=REPORT):
    return typed(body, width=420, height=300)


def text(reading):
    return " ".join(word.text for word in reading.words)


def with_layer(scan, body=REPORT):
    scan[0].insert_text((72, 90), body, fontsize=12, lineheight=1.5, render_mode=3)
    return scan


def name_box():
    return report()[0].search_for("Quillon Marsh")[0]


@pytest.mark.parametrize(("degrees", "turn"), [(0, 0), (90, 90), (180, 180), (270, 270), (3, 0)])
def test_a_scan_is_read_whichever_way_it_lies(read_pdf, degrees, turn):
    reading = read_pdf(scanned(report(), degrees=degrees))
    assert (text(reading), reading.frame.turn) == (WORDS, turn)
    assert reading.frame.skew == pytest.approx(degrees % 90, abs=0.3)
    assert reading.words[1].box.iou(Box(*report()[0].search_for("sergeant")[0])) > 0.5


@pytest.mark.parametrize("engine", ["tesseract", "tesseract-onnx", "rapidocr"])
def test_each_engine_reads_alone(read_pdf, engine):
    reading = read_pdf(scanned(report(), degrees=180), engine=engine)
    assert (text(reading), reading.engine) == (WORDS, engine)


def test_a_coarse_image_goes_to_rapidocr(tmp_path, reader_for):
    picture(report()[0], dpi=72).save(tmp_path / "a.jpg")
    reading, _ = reader_for().read(open_source(tmp_path / "a.jpg"), 1)
    assert (text(reading), reading.engine) == (WORDS, "rapidocr")


def test_the_choice_of_engine_is_explained(tmp_path):
    assert "doubtful" in describe_engines(ReadingSettings(), "cpu")
    assert "GPU" in describe_engines(ReadingSettings(), "cuda")
    assert "no data for eng" in describe_engines(ReadingSettings(tessdata=tmp_path), "cpu")
    with pytest.raises(UnbinderError, match="tesseract-ocr-ara"):
        describe_engines(ReadingSettings(tessdata=tmp_path, languages=("ara",)), "cpu")


def test_a_wrong_layer_is_ignored_unless_reused(read_pdf):
    scan = with_layer(scanned(report()), REPORT.replace("garage", "garbge"))
    fresh, reused = read_pdf(scan), read_pdf(scan, ocr="reuse")
    assert (text(fresh), fresh.source, fresh.covered_text) == (WORDS, "ocr", False)
    assert (text(reused), reused.source, reused.covered_text) == (WORDS.replace("garage", "garbge"), "hidden", False)


@pytest.mark.parametrize("ocr", ["auto", "force", "reuse", "never"])
def test_a_stale_layer_under_a_box_never_comes_out(read_pdf, ocr):
    pdf = report()
    pdf[0].draw_rect(name_box(), fill=0)
    reading = read_pdf(with_layer(scanned(pdf)), ocr=ocr)
    assert (text(reading), reading.covered_text) == (WITHHELD, True)


def test_a_reused_layer_loses_the_words_erased_from_its_scan(read_pdf):
    pdf = report()
    pdf[0].draw_rect(name_box(), color=None, fill=1)
    reading = read_pdf(with_layer(scanned(pdf)), ocr="reuse")
    assert (text(reading), reading.covered_text) == (WORDS.replace("Quillon Marsh ", ""), True)


@pytest.mark.parametrize(
    "cover",
    [
        lambda page, box: page.add_redact_annot(box),
        lambda page, box: page.draw_rect(box, fill=0),
        lambda page, box: page.draw_rect(box, color=None, fill=1),
    ],
    ids=["mark", "black", "white"],
)
def test_print_that_a_scan_still_holds_under_a_cover_is_flagged(read_pdf, cover):
    scan = scanned(report())
    cover(scan[0], name_box())
    reading = read_pdf(scan)
    assert (sorted(text(reading).split()), reading.covered_text) == (sorted(WITHHELD.split()), True)


def test_text_painted_under_its_own_scan_is_an_ordinary_layer(read_pdf):
    scan = scanned(report())
    scan[0].insert_text((72, 90), REPORT, fontsize=12, lineheight=1.5, overlay=False)
    reading = read_pdf(scan)
    assert (text(reading), reading.covered_text) == (WORDS, False)


def test_a_stamp_does_not_stop_ocr(read_pdf):
    scan = scanned(report())
    scan[0].insert_text((300, 285), "FILE-0042")
    assert text(read_pdf(scan)) == f"FILE-0042 {WORDS}"


def test_a_scan_pasted_into_a_digital_page_is_read_and_the_page_keeps_its_heading(read_pdf):
    pdf = typed("")
    pdf[0].draw_rect((66, 76, 300, 96), fill=0)
    pdf[0].insert_text((72, 90), "See the extract below.", fontsize=12, color=1)
    picture(report()[0]).save(data := io.BytesIO(), "PNG")
    pdf[0].insert_image((72, 200, 492, 500), stream=data.getvalue())
    reading = read_pdf(pdf)
    assert (text(reading), reading.source) == (f"See the extract below. {WORDS}", "mixed")


def test_a_garbled_font_is_read_from_its_pixels(read_pdf):
    pdf = report()
    cmap = pdf.get_new_xref()
    pdf.update_object(cmap, "<<>>")
    ranges = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <21> <7a> <e021> endbfrange"
    pdf.update_stream(cmap, b"begincmap " + ranges + b" endcmap")
    pdf.xref_set_key(pdf[0].get_fonts()[0][0], "ToUnicode", f"{cmap} 0 R")
    assert text(read_pdf(pdf)) == WORDS


def test_with_ocr_off_a_scan_is_not_called_blank(read_pdf):
    reading = read_pdf(scanned(report()), ocr="never")
    assert (reading.status, reading.words) == ("ok", ())
    assert "OCR is off" in reading.reason


def test_a_form_gives_its_heading_rules_checkboxes_and_lone_digits(read_pdf):
    pdf = typed("", width=420, height=340)
    page = pdf[0]
    page.draw_rect((60, 30, 360, 52), fill=0)
    page.insert_text((66, 46), "INCIDENT NARRATIVE", color=1, fontsize=13, fontname="hebo")
    for x, label in ((60, "Dogs"), (200, "Children")):
        page.draw_rect((x, 80, x + 10, 90))
        page.insert_text((x + 16, 89), label)
    page.draw_line((200, 80), (210, 90))
    page.draw_line((200, 90), (210, 80))
    rows = [("Name", "Sex", "Age"), ("Resident", "M", "7"), ("Visitor", "F", "4"), ("Driver", "M", "1")]
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            box = pymupdf.Rect(60, 120, 160, 144) + (100 * column, 24 * row) * 2
            page.draw_rect(box, width=0.7)
            page.insert_text((box.x0 + 6, box.y1 - 8), cell)
    reading = read_pdf(scanned(pdf, dpi=300))
    expected = ["INCIDENT", "NARRATIVE", "Dogs", "Children", *(cell for cells in rows for cell in cells)]
    assert sorted(text(reading).split()) == sorted(expected)
    assert [checkbox.checked for checkbox in reading.checkboxes] == [False, True]
    assert (len(reading.rules), reading.redactions) == (5 + 4, ())


def test_specks_and_punch_holes_are_a_blank_page(tmp_path, reader_for):
    random = np.random.default_rng(0)
    pixels = np.full((1650, 1275), 245, np.uint8)
    pixels[random.integers(1650, size=300), random.integers(1275, size=300)] = 0
    y, x = np.ogrid[:1650, :1275]
    pixels[np.hypot(x - 50, y % 800 - 400) < 18] = 0
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert reader_for().read(open_source(tmp_path / "a.png"), 1)[0].status == "blank"


def test_supplied_hocr_is_scaled_to_the_page_and_loses_its_covered_words(tmp_path, reader_for):
    pdf = report()
    spans = "".join(
        f'<span class="ocrx_word" title="bbox {" ".join(str(round(3 * edge)) for edge in word[:4])}">{word[4]}</span>'
        for word in pdf[0].get_text("words")
    )
    (tmp_path / "a.hocr").write_text(f'<div class="ocr_page" title="bbox 0 0 1260 900">{spans}</div>')
    pdf[0].draw_rect(name_box(), fill=0)
    source = open_source(saved(scanned(pdf), tmp_path / "a.pdf"))
    reading, _ = reader_for().read(source, 1, open_source(tmp_path / "a.hocr"))
    assert (text(reading), reading.source, reading.covered_text) == (WITHHELD, "hocr", True)
    assert reading.words[0].box.x0 == pytest.approx(72, abs=0.1)


def test_grey_print_beside_black_is_read_and_show_through_is_not(read_pdf):
    pdf = report()
    pdf[0].insert_text((72, 180), "Printed in grey", color=0.68, fontsize=12)
    mirror = (pymupdf.Point(210, 0), pymupdf.Matrix(-1, 1))
    pdf[0].insert_text((72, 220), "Invoice on the other side", color=0.82, fontsize=12, morph=mirror)
    assert text(read_pdf(scanned(pdf))) == f"{WORDS} Printed in grey"


def test_a_layer_that_has_drifted_off_its_print_hides_nothing(read_pdf):
    drifted = REPORT.replace("notes.", " " * 14 + "notes.")
    assert not read_pdf(with_layer(scanned(report()), drifted)).covered_text


def test_a_layer_that_is_skewed_with_its_scan_still_loses_its_covered_words(read_pdf):
    pdf = report()
    pdf[0].draw_rect(name_box(), fill=0)
    scan = scanned(pdf, degrees=4)
    morph = (pymupdf.Point(210, 150), pymupdf.Matrix(4))
    scan[0].insert_text((72, 90), REPORT, fontsize=12, lineheight=1.5, render_mode=3, morph=morph)
    reading = read_pdf(scan, ocr="reuse")
    assert (text(reading), reading.covered_text) == (WITHHELD, True)


@pytest.mark.parametrize("degrees", [0, 90])
def test_a_page_of_short_numbers_is_set_upright_and_loses_none(read_pdf, degrees):
    numbers = np.random.default_rng(0).integers(0, [10, 100] * 4, (20, 8))
    pdf = typed("", width=420, height=340)
    for (row, column), number in np.ndenumerate(numbers):
        pdf[0].insert_text((50 + 40 * column, 40 + 13 * row), str(number), fontsize=10)
    reading = read_pdf(scanned(pdf, dpi=300, degrees=degrees))
    assert reading.frame.turn == degrees
    assert sorted(text(reading).split()) == sorted(map(str, numbers.ravel()))


def test_a_scan_a_hair_off_its_page_is_drawn_with_its_own_pixels(tmp_path):
    pixels = (np.random.default_rng(0).integers(0, 2, (660, 510)) * 255).astype(np.uint8)
    Image.fromarray(pixels).convert("1").save(data := io.BytesIO(), "PNG")
    pdf = pymupdf.open()
    page = pdf.new_page(width=122.5, height=158.4)
    page.insert_image((0.05, 0, 122.45, 158.41), stream=data.getvalue(), keep_proportion=False)
    with open_source(saved(pdf, tmp_path / "a.pdf")).page(1) as page:
        drawn = page.draw(page.scan_scale(), colour=False)
    assert np.array_equal(drawn.pixels, pixels)
