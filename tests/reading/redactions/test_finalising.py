"""Redactions among a page's words: codes in the margin, sentences kept whole, and print that shows through."""

from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from drawing import saved, scanned, typed

from unbinder.config.layout import LayoutSettings
from unbinder.geometry import Box, Frame
from unbinder.layout.page import find_layout
from unbinder.pipeline import parse_file
from unbinder.reading.joining import joined
from unbinder.reading.redactions.finalising import finalise_redactions
from unbinder.reading.render import page_image
from unbinder.reading.source import open_source
from unbinder.records.reading import Reading, Redaction, Word
from unbinder_training.demo.records import Paper

PROSE = (
    "The inspector reached the north quay shortly after seven and\n"
    "the complaint was made by Ottoline Farthing on the following day\n"
    "when a delivery van had been left across the loading bay.\n"
    "The matter was then passed to the licensing committee."
)


def word(text, x, y):
    return Word(text, Box(x, y, x + 6 * len(text), y + 10))


def outline(y, confidence=1.0):
    return Redaction(Box(200, y - 2, 300, y + 12), "outlined", confidence=confidence)


def page(*words, redactions=(), doubtful=()):
    return finalise_redactions(Reading("ok", Frame(612, 792), words, redactions, doubtful=doubtful))


def test_a_margin_code_goes_to_the_boxes_beside_it_and_leaves_the_text():
    codes = word("b6", 580, 95), word("b7C", 580, 106), word("BS", 580, 500)
    reading = page(word("From:", 72, 100), *codes, redactions=(outline(100), outline(440), outline(500)))
    assert [(r.code, r.code_source) for r in reading.redactions] == [
        ("b6, b7C", "margin"),
        ("B5", "nearest margin code"),
        ("B5", "margin"),
    ]
    assert [each.text for each in reading.words if not each.redacted] == ["From:"]
    assert finalise_redactions(reading) == reading


@pytest.mark.parametrize(
    "words",
    [
        [word("Grade", 540, 84), word("B2", 540, 100), word("B6", 540, 116)],
        [word("vitamin", 496, 100), word("B6", 541, 100)],
        [word("B6", 500, 100), word("Open", 560, 100)],
        [word("5.1.2", 72, 100), word("Findings", 130, 100)],
    ],
)
def test_values_that_look_like_codes_stay_in_the_text(words):
    reading = page(*words, redactions=(outline(100),))
    assert (reading.redactions[0].code, len(reading.words)) == ("", len(words) + 1)


@pytest.mark.parametrize(("code", "x"), [("5.1.2.e", 20), ("5.1.2", 570)])
def test_a_ground_cited_by_number_beside_a_line_is_a_code(code, x):
    reading = page(word(code, x, 100), word("Afzender:", 130, 100), redactions=(outline(100),))
    assert reading.redactions[0].code == code


def test_a_code_settles_a_box_that_its_looks_left_in_doubt():
    doubtful = outline(100, 0.3), outline(300, 0.0), outline(500, 0.4), outline(600, 0.1)
    reading = page(word("B6", 580, 100), word("(b)(5)", 220, 300), doubtful=doubtful)
    assert [redaction.code for redaction in reading.redactions] == ["B6", "(b)(5)"]
    assert (reading.doubtful, reading.unread) == ((doubtful[2],), (doubtful[2].box,))


def outlined(page, box):
    page.add_redact_annot(box, fill=False)
    page.apply_redactions()
    page.draw_rect(box, width=0.6)


def hatched(page, box):
    for x in np.arange(box.x0, box.x1 - 5, 2):
        page.draw_line((x, box.y0), (x + 6, box.y1), width=0.7)
        page.draw_line((x + 6, box.y0), (x, box.y1), width=0.7)


def marked(page, box):
    stroke = [(x, (box.y0 + box.y1) / 2 + np.sin(x / 7)) for x in np.arange(box.x0, box.x1 + 1, 2)]
    page.draw_polyline(stroke, width=13, stroke_opacity=0.7, closePath=False)


@pytest.mark.parametrize("scan", [False, True])
@pytest.mark.parametrize("draw", [outlined, hatched, marked])
def test_a_name_is_withheld_and_its_sentence_stays_whole(tmp_path, draw, scan):
    pdf = typed(PROSE)
    draw(pdf[0], box := pdf[0].search_for("Ottoline Farthing")[0])
    (parsed,) = parse_file(path := saved(scanned(pdf) if scan else pdf, tmp_path / "a.pdf"))
    assert "was made by [REDACTED] on the following day when a" in " ".join(parsed.layout.text.split())
    assert parsed.reading.covered_text == (draw is not outlined)
    if draw is not outlined:
        x0, y0, x1, y1 = map(round, Box(*box).padded(-3))
        assert not page_image(open_source(path), 1, parsed.reading, 792).pixels[y0:y1, x0:x1].any()


@pytest.mark.parametrize("scan", [False, True])
def test_a_box_down_a_column_withholds_each_cell(tmp_path, scan):
    pdf = typed("These people were present at the scene.")
    for row, texts in enumerate(
        [("Role", "Age", "District"), *[("Porter", "", "Harbour"), ("Driver", "", "North")] * 3]
    ):
        for column, text in enumerate(texts):
            x, y = 72 + 110 * column, 130 + 22 * row
            pdf[0].draw_rect((x, y, x + 110, y + 22), width=0.6)
            pdf[0].insert_text((x + 6, y + 15), text)
    pdf[0].draw_rect((188, 155, 286, 281), fill=(0, 0, 0))
    (parsed,) = parse_file(saved(scanned(pdf) if scan else pdf, tmp_path / "a.pdf"))
    assert [cell.state for cell in parsed.layout.tables[0].cells if cell.col == 1] == ["present", *["redacted"] * 6]


def test_a_lone_box_over_one_character_on_a_digital_page_is_not_passed_over(tmp_path):
    paper = Paper(pdf := pymupdf.open())
    people = [("Porter", "M", "38"), ("Driver", "F", "51")] * 2
    paper.table(90, (60, 240, 320, 420), [("Role", "Sex", "Age"), *people, ("Clerk", "", "40"), *people])
    paper.page.draw_rect((246, 215, 255, 230), color=None, fill=(0, 0, 0))
    (parsed,) = parse_file(saved(pdf, tmp_path / "a.pdf"))
    (found,) = (*parsed.reading.redactions, *parsed.reading.doubtful)
    assert found.box.iou(Box(246, 215, 255, 230)) > 0.8


def test_a_box_much_taller_than_its_line_is_read_in_its_sentence():
    words = word("found", 110, 100), word("the", 144, 100), word("gate", 166, 100), word("van", 306, 100)
    reading = page(*words, word("loading", 110, 122), redactions=(Redaction(Box(196, 92, 300, 114), "outlined"),))
    assert find_layout(reading, lambda: None, LayoutSettings()).text.startswith("found the gate [REDACTED] van\n")


def test_a_stamp_that_reaches_into_an_outline_neither_vetoes_it_nor_is_lost():
    own = Reading("ok", Frame(612, 792), (word("Date:", 10, 40), word("05/13/2015", 44, 40)))
    reading = finalise_redactions(
        joined(own, replace(own, words=(), redactions=(Redaction(Box(40, 38, 560, 300), "outlined"),)))
    )
    assert sorted(each.text for each in reading.words) == ["05/13/2015", "Date:", "[REDACTED]"]
