"""Footnote marks, strikes, watermarks, accents and doubtful checkboxes, as pixels."""

import cv2
import numpy as np
import pymupdf
import pytest
from drawing import scanned, typed

from unbinder.geometry import Box
from unbinder.reading.scans.checkboxes import find_checkboxes
from unbinder.reading.scans.ink import Marks
from unbinder.records.reading import superscript

BODY = "The harbour office received this report\nand passed it to the board for a decision."


def with_line(text, font="helv", size=11):
    pdf = typed(BODY, size=11, height=260)
    pdf[0].insert_text((72, 170), text, fontsize=size, fontname=font)
    return pdf


def after_body(reading):
    return [(word.text, word.mark) for word in reading.words if word.box.y0 > 130]


@pytest.mark.parametrize(
    ("font", "figure", "mark", "raised"),
    [
        ("helv", "412", "1", "¹"),
        ("tiro", "$37.50", "12", "¹²"),
        ("helv", "(9,047)", "3", "³"),
        ("tiro", "860", "7", "⁷"),
    ],
)
def test_a_footnote_mark_is_no_digit_of_its_number(read_pdf, font, figure, mark, raised):
    pdf = with_line(f"Total {figure}", font)
    x = 72 + pymupdf.get_text_length(f"Total {figure}", font, 11)
    pdf[0].insert_text((x, 166), mark, fontsize=7, fontname=font)
    assert after_body(read_pdf(scanned(pdf, dpi=300))) == [("Total", ""), (figure, ""), (raised, "raised")]


@pytest.mark.parametrize("font", ["cour", "tiro"])
def test_quotes_and_percent_signs_are_no_footnote_marks(read_pdf, font):
    reading = read_pdf(scanned(with_line("the \"elder\" took 40% of the workers' 12' pole", font), dpi=300))
    assert not any(mark for _, mark in after_body(reading))


@pytest.mark.parametrize(("figure", "mark"), [("7,582", "6"), ("1,520", "4")])
def test_a_footnote_mark_that_touches_its_number_is_parted_from_it(read_pdf, figure, mark):
    pdf = with_line(f"Total {figure}")
    pdf[0].insert_text((71.4 + pymupdf.get_text_length(f"Total {figure}", "helv", 11), 166), mark, fontsize=7)
    assert after_body(read_pdf(scanned(pdf)))[1:] == [(figure, ""), (superscript(mark), "raised")]


def line_over(pdf, text, rise, overshoot=0, fall=0):
    box = pdf[0].search_for(text)[-1]
    pdf[0].draw_line((box.x0 - overshoot, 170 - rise), (box.x1 + overshoot, 170 - rise + fall), width=0.7)
    return pdf


@pytest.mark.parametrize(
    ("font", "struck", "fall"),
    [("helv", "$18,400", 0), ("tiro", "never to be paid in any case", 0), ("helv", "$7,265", 1)],
)
def test_words_with_a_line_through_them_are_read_and_marked(read_pdf, font, struck, fall):
    pdf = line_over(with_line(f"Amount {struck} $950", font), struck, rise=3 + fall / 2, fall=fall)
    expected = [("Amount", ""), *((word, "struck") for word in struck.split()), ("$950", "")]
    assert after_body(read_pdf(scanned(pdf))) == expected


@pytest.mark.parametrize(("rise", "overshoot"), [(-1, 0), (0, 0), (3, 60)])
def test_an_underline_or_a_forms_line_strikes_nothing_out(read_pdf, rise, overshoot):
    reading = read_pdf(scanned(line_over(with_line("paying Quigley"), "paying Quigley", rise, overshoot)))
    assert reading.words and not any(word.mark for word in reading.words)


@pytest.mark.parametrize(("degrees", "font", "shade"), [(45, "hebo", 0.7), (-30, "helv", 0.8), (0, "hebo", 0.75)])
def test_a_watermark_is_read_apart_from_the_text_that_it_crosses(read_pdf, degrees, font, shade):
    rows = [f"The inspector counted {1040 + 377 * row:,} crates on the north quay before noon" for row in range(9)]
    pdf, start = typed("", height=420), pymupdf.Point(90, 190 + 2.5 * degrees)
    pdf[0].insert_text(
        start, "DRAFT", fontsize=80, fontname=font, color=[shade] * 3, morph=(start, pymupdf.Matrix(degrees))
    )
    pdf[0].insert_text((72, 120), "\n".join(rows), fontsize=11, lineheight=1.6)
    words = read_pdf(scanned(pdf)).words
    assert [word.text for word in words if word.mark == "watermark"] == ["DRAFT"]
    assert [word.text for word in words if not word.mark] == " ".join(rows).split()


def test_a_grey_heading_is_no_watermark(read_pdf):
    pdf = typed(BODY, size=11, height=260)
    pdf[0].insert_text((72, 200), "NOTICE", fontsize=40, fontname="hebo", color=[0.45] * 3)
    assert after_body(read_pdf(scanned(pdf))) == [("NOTICE", "")]


@pytest.mark.parametrize(("font", "size"), [("tiro", 26), ("helv", 22), ("helv", 40)])
def test_the_stems_of_a_large_heading_are_not_rules(read_pdf, font, size):
    reading = read_pdf(scanned(with_line("Quarterly bill of Hill Ltd", font, size)))
    assert ([text for text, _ in after_body(reading)], reading.rules) == (
        ["Quarterly", "bill", "of", "Hill", "Ltd"],
        (),
    )


@pytest.mark.parametrize(
    "text", ["La policía pidió más información según había prometido", "A statement was taken from Begoña Ibáñez today"]
)
def test_accents_are_kept_under_the_default_language(read_pdf, text):
    assert [word for word, _ in after_body(read_pdf(scanned(with_line(text, "tiro", 12))))] == text.split()


def checkbox(draw, weight=2):
    ink = cv2.rectangle(np.zeros((60, 60), np.uint8), (15, 15), (44, 44), 1, weight)
    draw(ink)
    (found,) = find_checkboxes(ink, Marks.of(ink), 16)
    return found.state


def specks(ink):
    ink[24:36:5, 24:36:5] = ink[25:37:5, 24:36:5] = ink[24:36:5, 25:37:5] = 1


@pytest.mark.parametrize(
    ("draw", "state"),
    [
        (lambda ink: None, "unchecked"),
        (lambda ink: cv2.circle(ink, (22, 36), 1, 1, -1), "unchecked"),
        (lambda ink: cv2.polylines(ink, [np.array([(20, 30), (28, 39), (42, 12)])], False, 1, 2), "checked"),
        (lambda ink: cv2.line(cv2.line(ink, (16, 16), (43, 43), 1, 2), (16, 43), (43, 16), 1, 2), "checked"),
        (specks, "unreadable"),
        (lambda ink: cv2.circle(ink, (30, 30), 3, 1, -1), "unreadable"),
        (lambda ink: cv2.line(ink, (15, 30), (44, 30), 1, 2), "unreadable"),
    ],
)
def test_a_checkbox_is_unreadable_unless_it_is_clearly_empty_or_ticked(draw, state):
    assert checkbox(draw) == state


def test_a_watermark_is_no_redaction_and_hides_none(read_pdf):
    pdf, start = typed("\n".join([BODY] * 5), size=11, height=420), pymupdf.Point(90, 330)
    pdf[0].insert_text(
        start, "COPY", fontsize=90, fontname="hebo", color=[0.7] * 3, morph=(start, pymupdf.Matrix(45)), overlay=False
    )
    pdf[0].draw_rect(box := (200, 245, 280, 260), fill=[0.6] * 3, color=None)
    (redaction,) = read_pdf(scanned(pdf)).redactions
    assert redaction.box.iou(Box(*box)) > 0.7
