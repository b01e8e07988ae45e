import numpy as np
import pymupdf
import pytest
from drawing import picture, scanned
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
    points = np.random.default_rng(3).uniform((0, 129), (9, 141), (30, 2))
    page.draw_polyline([(177 + x + 0.7 * step, y) for step, (x, y) in enumerate(points)], width=0.7)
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
    assert find_unread(white, GLYPH, [], [Box(150, 10, 152, 90)]) == [Box(50, 100, 52, 116)]


def test_clots_of_coarse_halftone_do_not_count():
    white = np.full((200, 300), 255, np.uint8)
    white[96:112, 144:160] = 0
    assert len(find_unread(white, GLYPH, [], [])) == 1
    white[(np.arange(200) % 12 < 5)[:, None] & (np.arange(300) % 12 < 5)] = 0
    assert find_unread(white, GLYPH, [], []) == []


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
