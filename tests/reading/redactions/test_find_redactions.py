import cv2
import numpy as np
import pymupdf
import pytest
from drawing import picture, typed
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from unbinder.config.reading import ReadingSettings
from unbinder.geometry import Box
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.redactions import find_redactions
from unbinder.reading.redactions.detector import DOUBTFUL
from unbinder.reading.scans.scan import crop_reader
from unbinder.records.reading import PageImage
from unbinder_training.demo.records import WITHHELD, Paper

BLACK, WHITE, GREY, RED, YELLOW = (0, 0, 0), (1, 1, 1), (0.7, 0.7, 0.7), (1, 0, 0), (1, 1, 0.6)
PROSE = "The committee met on Tuesday and heard from three of the officers\n" * 4
GAP = Box(160, 289, 260, 303)


@pytest.fixture(scope="module")
def read_text():
    return crop_reader(choose_engines(ReadingSettings(), "cpu"))


def letter():
    """Some prose, and a sentence with a gap in it."""
    page = typed(PROSE, size=11)[0]
    page.insert_text((78, 300), "The witness was", fontsize=11)
    page.insert_text((262, 300), "who lives nearby", fontsize=11)
    return page


def box_on(page, box, fill, text="", colour=WHITE, edge=None, size=9):
    page.draw_rect(box, fill=fill, color=edge, width=0.7)
    page.insert_text((box[0] + 2, box[1] + size + 0.5), text, fontsize=size, color=colour)


def found_on(page, read_text, dpi=200, grainy=False):
    pixmap = page.get_pixmap(dpi=dpi)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    if grainy:
        noise = np.random.default_rng(0).normal(0, 6, pixels.shape[:2])
        pixels = (cv2.GaussianBlur(pixels[..., 1], (0, 0), 0.8) * 0.88 + 14 + noise).clip(0, 255).astype(np.uint8)
    return list(find_redactions(PageImage(pixels, dpi / 72), read_text).sure)


def unasked(crop):
    raise AssertionError("OCR was called")


@pytest.mark.parametrize("dpi", [100, 200, 400])
@pytest.mark.parametrize(
    ("fill", "edge", "style"),
    [(BLACK, None, "black"), (GREY, None, "grey"), (YELLOW, None, "coloured"), (WHITE, BLACK, "outlined")],
)
def test_an_empty_box_in_a_sentence_is_found_without_ocr(fill, edge, style, dpi):
    box_on(page := letter(), GAP, fill, edge=edge)
    (redaction,) = found_on(page, unasked, dpi)
    assert (redaction.style, redaction.code) == (style, "")
    assert redaction.box.iou(GAP) > 0.8


@pytest.mark.parametrize(
    ("fill", "colour", "edge", "code"),
    [
        (BLACK, WHITE, None, "(b)(6)"),
        (BLACK, RED, None, "(b)(7)(C)"),
        (GREY, WHITE, None, "5.1.2.e"),
        (YELLOW, BLACK, None, "s.40(2)"),
        (WHITE, BLACK, BLACK, "Non-responsive"),
    ],
)
def test_the_code_in_a_box_is_read(read_text, fill, colour, edge, code):
    box_on(page := letter(), GAP, fill, code, colour, edge)
    assert [redaction.code for redaction in found_on(page, read_text)] == [code]


def test_a_code_as_tall_as_its_box_does_not_cut_the_box_in_two(read_text):
    box = GAP._replace(y0=291, y1=302)
    (page := letter()).draw_rect(box, fill=BLACK, color=None)
    page.insert_text((162, 299.5), "(b)(6)", fontsize=11, color=WHITE)
    (redaction,) = found_on(page, read_text, dpi=300)
    assert redaction.box.iou(box) > 0.85


def test_boxes_survive_a_grainy_scan(read_text):
    box_on(page := letter(), GAP, BLACK, "(b)(6)")
    page.insert_text((78, 396), "Yours sincerely,", fontsize=11)
    box_on(page, (78, 400, 200, 440), GREY)
    assert [(r.style, r.code) for r in found_on(page, read_text, grainy=True)] == [("black", "(b)(6)"), ("grey", "")]


def test_touching_boxes_are_split_and_a_repeated_code_is_read_once(read_text):
    page, calls = letter(), []
    boxes = [Box(144, y, right, y + 14.4) for y, right in [(360, 240), (374.4, 240), (388.8, 330)]]
    for box in boxes:
        box_on(page, box, BLACK, "(b)(6)")
    found = found_on(page, lambda crop: calls.append(crop) or read_text(crop))
    assert [redaction.box.iou(box) > 0.85 for redaction, box in zip(found, boxes, strict=True)] == [True] * 3
    assert len(calls) == 1


def test_two_grounds_in_one_box_are_one_redaction(read_text):
    box_on(page := letter(), (144, 360, 240, 390), BLACK, "(b)(6)\n(b)(7)(C)")
    assert [redaction.code for redaction in found_on(page, read_text)] == ["(b)(6), (b)(7)(C)"]


def test_a_page_withheld_in_full_is_one_redaction():
    box_on(page := typed("")[0], (50, 50, 560, 740), BLACK)
    assert [redaction.style for redaction in found_on(page, unasked)] == ["black"]


def broken(page):
    box_on(page, GAP, WHITE, edge=BLACK)
    page.draw_rect((190, 287, 194, 291), fill=WHITE, color=None)


def slanted(page):
    page.draw_polyline([(160, 290), (260, 288), (260.3, 302), (160.3, 304), (160, 290)], width=0.5)


def halftone(page):
    for x, y in np.ndindex(50, 7):
        page.draw_circle((161 + 2 * x, 290 + 2 * y), 0.55, fill=BLACK, color=None)


def pixelated(page):
    name = np.asarray(picture(typed("Ottoline Bay Farthing", size=11)[0], 144))[159:187, 144:344]
    tones = cv2.resize(name, (21, 3), interpolation=cv2.INTER_AREA).repeat(12, 0).repeat(12, 1)
    page.insert_image(GAP, pixmap=pymupdf.Pixmap(pymupdf.csGRAY, 252, 36, tones.tobytes(), 0), keep_proportion=False)


@pytest.mark.parametrize("draw", [broken, slanted, halftone])
def test_a_box_need_be_neither_whole_nor_flat(read_text, draw):
    draw(page := letter())
    assert [redaction.box.iou(GAP) > 0.7 for redaction in found_on(page, read_text)] == [True]


def test_a_faint_pixelated_patch_is_found_whole_or_put_in_doubt(read_text):
    pixelated(page := letter())
    found = find_redactions(PageImage(np.array(picture(page, 200)), 200 / 72), read_text)
    assert [each.box.iou(GAP) > 0.7 for each in (*found.sure, *found.others) if each.confidence >= DOUBTFUL] == [True]


def test_a_stepped_outline_spares_the_words_in_its_notch(read_text):
    (page := letter()).insert_text((78, 400), "She told us that", fontsize=11)
    page.draw_polyline([(160, 389), (500, 389), (500, 445), (76, 445), (76, 404), (160, 404), (160, 389)], width=0.5)
    found = [redaction.box for redaction in found_on(page, read_text)]
    assert sum(box.area for box in found) == pytest.approx(340 * 15 + 424 * 41, rel=0.08)
    assert not any(box.holds_centre(Box(78, 390, 155, 402)) for box in found)


def test_a_page_sized_outline_is_found():
    box_on(page := typed("From: the office\nSubject: draft remarks")[0], (60, 130, 560, 740), WHITE, edge=BLACK)
    assert [redaction.style for redaction in found_on(page, unasked)] == ["outlined"]


def heading(page):
    box_on(page, (72, 400, 400, 418), BLACK, "PERSONS INVOLVED", size=12)


def numbered_headings(page):
    for number in range(1, 5):
        box_on(page, (72, 360 + 40 * number, 100, 376 + 40 * number), BLACK, f"  {number}", size=11)


def highlight(page):
    box_on(page, GAP, YELLOW, "the night manager", BLACK, size=11)


def shaded_table(page):
    for row, texts in enumerate([("", "Level", "Fee"), ("Anna", "B2", "Exempt"), ("", "", "")]):
        for column, text in enumerate(texts):
            x, y = 72 + 110 * column, 400 + 22 * row
            box_on(page, (x, y, x + 106, y + 18), GREY, text, BLACK)


def empty_form(page):
    for row, label in enumerate(["Name:", "Address:", "Date:"]):
        page.insert_text((72, 412 + 30 * row), label, fontsize=11)
        page.draw_rect((125, 400 + 30 * row, 300, 416 + 30 * row))


def empty_grid(page):
    for cell in range(9):
        x, y = 72 + 100 * (cell % 3), 400 + 20 * (cell // 3)
        page.draw_rect((x, y, x + 100, y + 20))


def checkboxes(page):
    for row, fill in enumerate([BLACK, WHITE]):
        page.draw_rect((72, 400 + 20 * row, 82, 410 + 20 * row), fill=fill)
        page.insert_text((86, 409 + 20 * row), "Children present", fontsize=11)


def columns_chart(page):
    for index, height in enumerate([40, 90, 20, 65]):
        box_on(page, (100 + 60 * index, 500 - height, 145 + 60 * index, 500), BLACK)


def bar_chart(page):
    page.draw_line((100, 390), (100, 510))
    for index, width in enumerate([140, 290, 60, 165]):
        box_on(page, (100, 400 + 26 * index, 100 + width, 416 + 26 * index), GREY)


def tinted_chart(page):
    box_on(page, (200, 390, 450, 570), (0.75, 0.8, 0.95))
    for index, width in enumerate([220, 130, 110, 70, 60, 35]):
        page.insert_text((130, 409 + 28 * index), "North district", fontsize=10)
        box_on(page, (200, 400 + 28 * index, 200 + width, 411 + 28 * index), (0.6, 0.2, 0.2))


def chart_legend(page):
    columns_chart(page)
    page.draw_polyline([(90, 390), (90, 500), (340, 500)])
    page.draw_rect((90, 515, 340, 540))
    box_on(page, (96, 521, 130, 533), GREY)
    page.insert_text((136, 531), "Complaints upheld", fontsize=11)


def dark_heading_row(page):
    box_on(page, (72, 400, 432, 420), BLACK)
    for column, text in enumerate(["", "Level", "Fee"]):
        x = 72 + 120 * column
        page.insert_text((x + 6, 414), text, fontsize=11, color=WHITE)
        for y in (420, 440, 460):
            box_on(page, (x, y, x + 120, y + 20), WHITE, "North", BLACK, edge=BLACK, size=11)


def thick_rule(page):
    box_on(page, (36, 50, 576, 60), BLACK)


def scanner_marks(page):
    box_on(page, (0, 0, 612, 25), BLACK)
    page.draw_circle((40, 400), 11, fill=BLACK)


def photograph(page):
    blotches = cv2.resize(np.random.default_rng(1).integers(0, 120, (6, 9), np.uint8), (300, 200))
    page.insert_image((72, 400, 372, 600), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, 300, 200, blotches.tobytes(), 0))


def logo(page):
    page.insert_text((72, 480), "FILE", fontsize=70, fontname="hebo")


def pale_lettering(page):
    page.insert_text((120, 600), "DRAFT FOR APPROVAL", fontsize=24, color=(0.85, 0.85, 0.85))


@pytest.mark.parametrize(
    "draw",
    [
        *(heading, numbered_headings, highlight, shaded_table, empty_form, empty_grid, checkboxes),
        *(columns_chart, bar_chart, tinted_chart, chart_legend, dark_heading_row),
        *(thick_rule, scanner_marks, photograph, logo, pale_lettering),
    ],
)
def test_the_design_of_a_page_is_no_redaction(read_text, draw):
    draw(page := letter())
    assert found_on(page, read_text) == []


def test_the_bowls_of_bold_letters_are_no_boxes_with_a_key_in_them():
    page = typed(PROSE * 3, size=8)[0]
    page.insert_text((72, 400), "Proposed Rules Board", fontsize=18, fontname="hebo")
    assert found_on(page, lambda crop: "1", dpi=150) == []


@settings(max_examples=80)
@given(
    st.integers(1, 300),
    st.integers(1, 300),
    st.lists(st.tuples(*[st.integers(-5, 305)] * 4, st.integers(0, 255), st.sampled_from([-1, 1, 3])), max_size=12),
)
def test_any_picture_gives_boxes_that_lie_within_it(height, width, shapes):
    pixels = np.full((height, width), 255, np.uint8)
    for x0, y0, x1, y1, tone, thickness in shapes:
        cv2.rectangle(pixels, (x0, y0), (x1, y1), tone, thickness)
    found = find_redactions(PageImage(pixels, 1), lambda crop: "(b)(6)")
    for redaction in (*found.sure, *found.others):
        assert redaction.box.area > 0
        assert redaction.box.share_inside(Box(0, 0, width, height)) == 1


@pytest.mark.parametrize("grainy", [False, True])
def test_the_boxes_of_a_sparse_form_are_not_taken_for_bars(read_text, grainy):
    paper = Paper(pymupdf.open())
    paper.write(60, 70, "INCIDENT REPORT", 20, "hebo")
    paper.field(60, 130, "Date", "2017-05-09")
    paper.field(60, 156, "Subject name", WITHHELD)
    paper.table(200, (60, 240, 320, 552), [("Name", "Age", "Role"), *[(WITHHELD, "40", "Resident")] * 3])
    assert [redaction.style for redaction in found_on(paper.page, read_text, grainy=grainy)] == ["black"] * 4


def faxed(page, degrees):
    """The page as the detector gets a crooked black-and-white scan: set upright again, with ragged lines."""
    pixmap = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    crooked = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples).rotate(degrees, 3, fillcolor=255)
    upright = crooked.point(lambda tone: 255 * (tone > 127)).rotate(-degrees, 3, fillcolor=255)
    return PageImage(np.array(upright), 200 / 72)


@pytest.mark.parametrize("degrees", [0, 0.3, -1.2])
@pytest.mark.parametrize("rows", [2, 4, 8])
def test_every_box_in_a_blacked_out_column_counts(read_text, rows, degrees):
    paper = Paper(pymupdf.open())
    paper.write(60, 70, "People", 13, "hebo")
    people = [(WITHHELD, "F", "38", "Visitor")] * rows
    paper.table(90, (60, 240, 320, 420, 552), [("Name", "Sex", "Age", "Role"), *people])
    assert len(find_redactions(faxed(paper.page, degrees), read_text).sure) == rows


@pytest.mark.parametrize("cell_width", [80, 90, 100])
def test_a_black_box_is_not_widened_to_its_cell(read_text, cell_width):
    paper = Paper(pymupdf.open())
    people = [(WITHHELD, "38", "Visitor"), (WITHHELD, "77", "Target"), (WITHHELD, WITHHELD, "Visitor")]
    paper.table(90, (60, 320, 320 + cell_width, 552), [("Name", "Age", "Role"), *people])
    assert [redaction.box.width for redaction in found_on(paper.page, read_text, 150)] == [pytest.approx(62, abs=1)] * 4


@pytest.mark.parametrize("dpi", [150, 300])
@pytest.mark.parametrize("width", [7, 9.5])
def test_a_box_over_one_character_is_found(read_text, width, dpi):
    paper = Paper(pymupdf.open())
    people = [("Porter", "M", "38"), ("Driver", "F", "51")] * 2
    paper.table(90, (60, 240, 320, 420), [("Role", "Sex", "Age"), *people, (WITHHELD, "", "40"), *people])
    box_on(paper.page, box := Box(246, 215, 246 + width, 230), BLACK)
    assert [redaction.box.iou(box) > 0.8 for redaction in found_on(paper.page, read_text, dpi)].count(True) == 1


@pytest.mark.parametrize("paper", [255, 150])
@pytest.mark.parametrize("fill", [None, BLACK, GREY])
def test_shadows_on_the_paper_are_not_redactions_and_hide_none(paper, fill):
    page = letter()
    if fill:
        box_on(page, GAP, fill)
    pixmap = page.get_pixmap(dpi=150, colorspace=pymupdf.csGRAY)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    light = cv2.resize(np.random.default_rng(1).uniform(0.8, 1, (24, 12)), pixels.shape[::-1])
    found = find_redactions(PageImage((pixels * light * paper / 255).astype(np.uint8), 150 / 72), lambda crop: "")
    assert [each.box.iou(GAP) > 0.8 for each in found.sure] == ([True] if fill else [])
