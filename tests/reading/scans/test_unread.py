import io
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from drawing import picture, scanned, typed
from form_pages import fields_of
from PIL import Image

from unbinder.config.layout import LayoutSettings
from unbinder.export.markdown import page_markdown
from unbinder.geometry import Box, Frame
from unbinder.layout.page import find_layout
from unbinder.reading.joining import reframed
from unbinder.reading.scans.unread import find_unread
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.reading import Reading

ROWS = [
    ("Station", "Stops", "Searches"),
    ("Harbour", "412", "37"),
    ("Market", "", "58"),
    ("Uplands", "230", ""),
    ("Riverside", "175", "26"),
]
GLYPH = 16


def scribble(page, left, top, grey=0):
    points = np.random.default_rng(3).uniform((left, top), (left + 9, top + 12), (30, 2))
    page.draw_polyline([(x + 0.7 * step, y) for step, (x, y) in enumerate(points)], width=0.7, color=(grey,))


def laid_out(reading):
    return ParsedPage(PageId("a", 1), reading, find_layout(reading, lambda: None, LayoutSettings()))


def ledger(*, ruled):
    """A table with a scribble in the Market's stops, and a speck in the Uplands' searches."""
    pdf = pymupdf.open()
    page = pdf.new_page(width=460, height=300)
    for row, texts in enumerate(ROWS):
        for column, text in enumerate(texts):
            x, y = 60 + 110 * column, 70 + 26 * row
            page.insert_text((x + 8, y + 17), text, fontsize=11)
            if ruled:
                page.draw_rect((x, y, x + 110, y + 26), width=0.7)
    scribble(page, 177, 129)
    page.draw_circle((296, 161), 0.6, fill=0)
    return pdf


@pytest.mark.parametrize(("ruled", "degrees"), [(True, 0), (True, 182), (False, 0)])
def test_a_scribbled_cell_is_unreadable_and_an_empty_one_blank(read_pdf, ruled, degrees):
    reading = read_pdf(scanned(ledger(ruled=ruled), degrees=degrees))
    layout = find_layout(reading, lambda: None, LayoutSettings())
    (table,) = layout.tables
    gaps = {(cell.row, cell.col): cell.state for cell in table.cells if cell.state != "present"}
    assert gaps == {(2, 1): "unreadable", (3, 2): "blank"}
    assert len(reading.unread) == 1
    assert "| Market | [UNREADABLE] | 58 |" in page_markdown(ParsedPage(PageId("a", 1), reading, layout))


def test_a_reused_layer_accounts_for_its_own_words_only(read_pdf):
    source = ledger(ruled=True)
    scan = scanned(source)
    for x0, _, _, y1, text, *_ in source[0].get_text("words"):
        if text != "412":
            scan[0].insert_text((x0, y1 - 3.3), text, fontsize=11, render_mode=3)
    (table,) = find_layout(read_pdf(scan, ocr="reuse"), lambda: None, LayoutSettings()).tables
    assert [(cell.row, cell.col) for cell in table.cells if cell.state == "unreadable"] == [(1, 1), (2, 1)]


def test_a_lone_stroke_counts_unless_it_lies_on_a_rule():
    white = np.full((200, 300), 255, np.uint8)
    white[100:116, 50:52] = white[100:116, 150:152] = 0
    white[40:42, 60:90] = 0
    assert find_unread(white, GLYPH, [], [Box(150, 10, 152, 90)]).ink == [Box(50, 100, 52, 116)]


def test_clots_of_coarse_halftone_do_not_count():
    white = np.full((200, 300), 255, np.uint8)
    white[96:112, 144:160] = 0
    assert len(find_unread(white, GLYPH, [], []).ink) == 1
    white[(np.arange(200) % 12 < 5)[:, None] & (np.arange(300) % 12 < 5)] = 0
    assert find_unread(white, GLYPH, [], []) == ([], [])


def test_unread_ink_turns_with_the_page():
    reading = Reading("ok", Frame(100, 200), unread=(Box(10, 20, 30, 40),))
    assert reframed(reading, Frame(100, 200, turn=180)).unread == (Box(70, 160, 90, 180),)


def test_grey_words_beside_black_ones_keep_their_whole_boxes(tmp_path, reader_for):
    page = (pdf := pymupdf.open()).new_page(width=420, height=300)
    page.draw_rect((40, 150, 380, 280), fill=0.1)
    page.insert_text((40, 90), "Figure", fontsize=11, fontname="hebo")
    page.insert_text((80, 90), "shows the number of searches made each month", fontsize=11, color=(0.45,) * 3)
    picture(pdf[0], dpi=72).resize((840, 600), Image.Resampling.BICUBIC).save(tmp_path / "a.png")
    reading, _ = reader_for().read(open_source(tmp_path / "a.png"), 1)
    words = [word for word in reading.words if not word.redacted]
    assert " ".join(word.text for word in words) == "Figure shows the number of searches made each month"
    for word, (x0, _, x1, *_) in zip(words, pdf[0].get_text("words"), strict=True):
        assert word.box.height > 12
        assert word.box.width == pytest.approx(2 * (x1 - x0), abs=6)


def test_faint_pencil_is_unreadable_and_a_pale_frame_is_blank(read_pdf):
    pdf = typed("Driver name: Ann Reed\n\nBadge number:\n\nVehicle type:")
    badge, vehicle = (pdf[0].search_for(label)[0] for label in ("Badge number:", "Vehicle type:"))
    scribble(pdf[0], badge.x1 + 10, badge.y0 + 2, grey=0.82)
    pdf[0].draw_rect((vehicle.x1 + 8, vehicle.y0, vehicle.x1 + 90, vehicle.y1), color=(0.85,), width=0.7)
    states = [field.state for field in fields_of(laid_out(read_pdf(scanned(pdf))))]
    assert states == ["present", "unreadable", "blank"]


@pytest.mark.parametrize(("pale", "through"), [(True, False), (False, True), (True, True)])
def test_pale_print_is_unread_and_show_through_is_nothing(read_pdf, pale, through):
    pdf = typed("The sergeant searched the garden on Friday.\nNothing was taken from the house.")
    if pale:
        pdf[0].insert_text((72, 180), "A child was present", color=0.82, fontsize=12)
    if through:
        mirror = (pymupdf.Point(210, 0), pymupdf.Matrix(-1, 1))
        pdf[0].insert_text((72, 220), "Invoice on the other side", color=0.82, fontsize=12, morph=mirror)
    assert {round(box.cy / 10) for box in read_pdf(scanned(pdf)).unread} == ({18} if pale else set())


def test_pictured_words_in_a_letterhead_are_unread(read_pdf):
    pdf = typed("The sergeant searched the garden on Friday.")
    words = (heading := pymupdf.open()).new_page(width=200, height=24)
    words.insert_text((4, 16), "Juvenile case 19-4471", fontsize=12)
    picture(heading[0]).save(data := io.BytesIO(), "PNG")
    pdf[0].insert_image((72, 10, 272, 34), stream=data.getvalue())
    reading = read_pdf(pdf)
    assert reading.source == "digital"
    assert [Box(72, 10, 272, 34).holds_centre(box) for box in reading.unread] == [True]


def unruled_with_ink(read_pdf, missing):
    """The ledger as a digital page, with ink in place of the `missing` words."""
    page = (pdf := pymupdf.open()).new_page(width=460, height=300)
    rows = [*ROWS[:2], ("Market", "96", "58"), ("Uplands", "230 000", "14"), ROWS[4], ("Castle", "88", "19")]
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            page.insert_text((68 + 110 * column, 87 + 18 * row), text, fontsize=11)
    whole = read_pdf(pdf)
    words = tuple(word for word in whole.words if word.text not in missing)
    return laid_out(replace(whole, words=words, unread=tuple(w.box for w in whole.words if w.text in missing)))


@pytest.mark.parametrize(("missing", "row"), [(("Market", "96", "58"), 2), (("Castle", "88", "19"), 5)])
def test_an_unruled_row_of_which_nothing_was_read_is_still_a_row(read_pdf, missing, row):
    (table,) = unruled_with_ink(read_pdf, missing).layout.tables
    expected = [(at, col, "unreadable" if at == row else "present") for at in range(6) for col in range(3)]
    assert [(cell.row, cell.col, cell.state) for cell in table.cells] == expected
    assert sum(cell.box.area for cell in table.cells) == pytest.approx(table.box.area)


def test_a_cell_that_was_read_in_part_is_unreadable_and_keeps_that_part(read_pdf):
    page = unruled_with_ink(read_pdf, ["000"])
    assert [cell.text for cell in page.layout.tables[0].cells if cell.state == "unreadable"] == ["230"]
    assert "230 [UNREADABLE] |" in page_markdown(page)
