import io

import pymupdf
import pytest
from drawing import saved, typed
from PIL import Image

from unbinder.geometry import Box
from unbinder.reading.render import page_image, upright_image
from unbinder.reading.source import open_source

SENTENCE = "The witness was Quillon Marsh who lives nearby"
WITHHELD = "The witness was [REDACTED] who lives nearby"


def text(reading):
    return " ".join(word.text for word in reading.words)


def sentence():
    pdf = typed(SENTENCE)
    return pdf, pdf[0], pdf[0].search_for("Quillon Marsh")[0]


def png(colour):
    Image.new("RGBA", (40, 10), colour).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def annotate(page, box):
    square = page.add_rect_annot(box)
    square.set_colors(stroke=(0, 0, 0), fill=(0, 0, 0))
    square.update()


def scribble(page, box):
    y = (box.y0 + box.y1) / 2
    stroke = page.add_ink_annot([[(box.x0 + 5, y + 1), ((box.x0 + box.x1) / 2, y), (box.x1 - 5, y + 2)]])
    stroke.set_colors(stroke=(0, 0, 0))
    stroke.set_border(width=14)
    stroke.update()


COVERS = {
    "black box": lambda page, box: page.draw_rect(box, fill=0),
    "white box": lambda page, box: page.draw_rect(box, color=None, fill=1),
    "red box": lambda page, box: page.draw_rect(box, color=None, fill=(1, 0.3, 0.3)),
    "black behind black": lambda page, box: page.draw_rect(box, fill=0, overlay=False),
    "low box": lambda page, box: page.draw_rect((box.x0, box.y0 + 6, box.x1, box.y1), fill=0),
    "thick line": lambda page, box: page.draw_line((box.tl + box.bl) / 2, (box.tr + box.br) / 2, width=box.height),
    "image": lambda page, box: page.insert_image(box, stream=png("black"), keep_proportion=False),
    "annotation": annotate,
    "nearly opaque box": lambda page, box: page.draw_rect(box, color=None, fill=0, fill_opacity=0.85),
    "marker": scribble,
    "unapplied mark": lambda page, box: page.add_redact_annot(box),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("cover", COVERS)
def test_covered_text_becomes_a_token_and_flags_the_page(read_pdf, cover, rotation):
    pdf, page, box = sentence()
    COVERS[cover](page, box)
    page.set_rotation(rotation)
    reading = read_pdf(pdf)
    assert (text(reading), reading.covered_text, reading.status) == (WITHHELD, True, "ok")


@pytest.mark.parametrize("background", [False, True])
def test_a_code_printed_over_a_covered_name_does_not_uncover_it(read_pdf, background):
    pdf, page, box = sentence()
    page.draw_rect(box, fill=0, overlay=not background)
    page.insert_text((box.x0 + 4, 90), "(b)(6), (b)(7)(C)", fontsize=9, color=1)
    reading = read_pdf(pdf)
    assert (text(reading), reading.redactions[0].code) == (WITHHELD, "(b)(6), (b)(7)(C)")


def test_a_correction_typed_over_a_white_box_replaces_the_name(read_pdf):
    pdf, page, box = sentence()
    page.draw_rect(box, color=None, fill=1)
    page.insert_text((box.x0, 90), "somebody else", fontsize=11)
    reading = read_pdf(pdf)
    assert text(reading) == "The witness was who lives nearby somebody else"
    assert reading.covered_text


@pytest.mark.parametrize(
    "decorate",
    [
        lambda page, box: page.add_highlight_annot(box),
        lambda page, box: page.add_strikeout_annot(box),
        lambda page, box: page.draw_rect(box, color=None, fill=(1, 1, 0), fill_opacity=0.4),
        lambda page, box: page.draw_rect(box, color=None, fill=0.8, overlay=False),
        lambda page, box: page.insert_image(box, stream=png((255, 0, 0, 40)), keep_proportion=False),
        lambda page, box: page.insert_text((72.3, 90), SENTENCE, fontsize=12),
    ],
    ids=["highlight", "strike-out", "wash", "shade", "clear image", "overprint"],
)
def test_text_that_still_shows_is_read_once_and_not_flagged(read_pdf, decorate):
    pdf, page, box = sentence()
    decorate(page, box)
    reading = read_pdf(pdf)
    assert (text(reading), reading.covered_text, reading.redactions) == (SENTENCE, False, ())


def test_white_transparent_clipped_and_cropped_text_never_comes_out(read_pdf):
    pdf = typed("Plain words")
    page = pdf[0]
    page.insert_text((72, 120), "white", color=1)
    page.insert_text((72, 140), "transparent", fill_opacity=0)
    page.insert_text((72, 160), "unpainted", render_mode=3)
    page.insert_text((72, 700), "cropped")
    page.insert_text((72, 90), "clipped")
    clipped = page.get_contents()[-1]
    pdf.update_stream(clipped, b"q 0 0 9 9 re W n " + pdf.xref_stream(clipped) + b" Q")
    page.set_cropbox(pymupdf.Rect(0, 0, 612, 400))
    assert text(read_pdf(pdf)) == "Plain words"


def test_no_picture_shows_what_is_under_an_unapplied_mark(tmp_path, reader_for):
    pdf, page, box = sentence()
    page.add_redact_annot(box)
    page.set_rotation(90)
    source = open_source(saved(pdf, tmp_path / "a.pdf"))
    reading, picture = reader_for().read(source, 1)
    upright = Box(*box)
    for image, place in (
        (picture(), upright),
        (upright_image(source, 1, reading, 900), upright),
        (page_image(source, 1, reading, 900), reading.frame.to_page(upright)),
    ):
        x0, y0, x1, y1 = map(round, place.scaled(image.scale))
        assert image.pixels[y0:y1, x0:x1].max() == 0


@pytest.mark.parametrize(("number", "withheld"), [("0", False), ("$0.00", False), ("10", True)])
def test_a_zero_blanked_in_white_is_no_redaction(read_pdf, number, withheld):
    pdf = typed("Spots booked")
    pdf[0].draw_rect((200, 200, 260, 216), color=None, fill=1)
    pdf[0].insert_text((210, 212), number, color=1)
    reading = read_pdf(pdf)
    assert (text(reading), reading.covered_text) == ("Spots booked" + " [REDACTED]" * withheld, withheld)


def test_a_white_on_black_heading_is_text_and_an_empty_black_box_is_a_redaction(read_pdf):
    pdf, page, box = sentence()
    page.add_redact_annot(box, fill=(0, 0, 0))
    page.apply_redactions()
    page.draw_rect((72, 30, 400, 50), fill=0)
    page.insert_text((76, 45), "INCIDENT NARRATIVE", color=1)
    reading = read_pdf(pdf)
    assert (text(reading), reading.covered_text) == (f"{WITHHELD} INCIDENT NARRATIVE", False)


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_sideways_text_is_set_upright_and_its_boxes_map_back(read_pdf, rotate):
    pdf = typed("")
    pdf[0].insert_text((300, 400), "Turned on its side", rotate=rotate)
    reading = read_pdf(pdf)
    first, last = reading.words[0].box, reading.words[-1].box
    assert (reading.frame.turn, first.y0) == (rotate, last.y0)
    assert first.x0 < last.x0
    assert reading.frame.to_page(first).iou(Box(*pdf[0].search_for("Turned")[0])) > 0.6


def test_tight_columns_stay_apart_and_a_footnote_is_not_a_digit(read_pdf):
    pdf = typed("")
    width = pymupdf.get_text_length("1,204.50", fontsize=10)
    pdf[0].insert_text((72, 90), "1,204.50", fontsize=10)
    pdf[0].insert_text((74 + width, 90), "1,204.50", fontsize=10, fontname="hebo")
    pdf[0].insert_text((74 + 2 * width, 86.5), "7", fontsize=6)
    words = read_pdf(pdf).words
    assert [(word.text, word.size, word.bold) for word in words] == [
        ("1,204.50", 10, False),
        ("1,204.50", 10, True),
        ("⁷", 6, False),
    ]


def test_pieces_of_line_become_rules_and_fills_become_shades(read_pdf):
    pdf = typed("Total")
    for x in (60, 160, 260):
        pdf[0].draw_line((x, 100), (x + 100, 100))
    pdf[0].draw_rect((60, 60, 60.5, 200), color=None, fill=0)
    pdf[0].draw_rect((62, 75, 200, 95), color=None, fill=0.85, overlay=False)
    pdf[0].draw_circle((300, 300), 40)
    reading = read_pdf(pdf)
    assert reading.rules == (Box(60, 99.5, 360, 100.5), Box(60, 60, 60.5, 200))
    assert (reading.shades, reading.curves) == ((Box(62, 75, 200, 95),), (Box(260, 260, 340, 340),))


def test_filled_widgets_and_typed_annotations_are_text_and_checkboxes_have_their_state(read_pdf):
    pdf = typed("Dogs\nChildren\nFirearms\nBarricade")
    page = pdf[0]
    for kind, value, box in (
        (pymupdf.PDF_WIDGET_TYPE_TEXT, "Harbour", (200, 200, 300, 220)),
        (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, True, (55, 80, 66, 91)),
        (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, False, (55, 98, 66, 109)),
    ):
        widget = pymupdf.Widget()
        widget.field_name, widget.field_type, widget.field_value, widget.rect = str(box), kind, value, pymupdf.Rect(box)
        page.add_widget(widget)
    page.draw_rect((55, 116, 65, 126))
    page.insert_text((56.5, 125), "X", fontsize=10)
    page.draw_rect((55, 134, 65, 144))
    page.add_freetext_annot((200, 300, 300, 320), "Approved")
    reading = read_pdf(pdf)
    assert sorted(text(reading).split()) == ["Approved", "Barricade", "Children", "Dogs", "Firearms", "Harbour"]
    assert [checkbox.checked for checkbox in reading.checkboxes] == [True, False, True, False]


def test_an_empty_page_is_blank(read_pdf):
    assert read_pdf(typed("")).status == "blank"


def test_a_page_painted_black_is_withheld_and_not_blank(read_pdf):
    pdf, page, _ = sentence()
    page.draw_rect(page.rect, fill=0)
    reading = read_pdf(pdf)
    assert (set(text(reading).split()), reading.covered_text, reading.status) == ({"[REDACTED]"}, True, "ok")


def test_an_image_inside_a_form_object_covers_text_too(read_pdf):
    pdf, page, name = sentence()
    with pymupdf.open() as stamp:
        stamp.new_page(width=40, height=10).insert_image((0, 0, 40, 10), stream=png("black"))
        page.show_pdf_page(name, stamp, keep_proportion=False)
    assert text(read_pdf(pdf)) == WITHHELD


def test_a_correction_is_found_however_many_words_share_its_line(read_pdf):
    pdf = pymupdf.open()
    page = pdf.new_page(width=2000)
    filler = " ".join(f"w{number}" for number in range(50))
    page.insert_text((50, 100), f"Quillon {filler}")
    page.draw_rect(page.search_for("Quillon")[0], color=None, fill=(1, 1, 1))
    page.insert_text((50, 100.5), "Nobody")
    assert text(read_pdf(pdf)) == f"{filler} Nobody"
