import cv2
import numpy as np
import pymupdf
import pytest
from drawing import picture, typed

from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnbinderError
from unbinder.geometry import Box
from unbinder.reading.ocr.choice import choose_engines
from unbinder.reading.ocr.tessdata import find_tessdata
from unbinder.reading.ocr.tesseract import Tesseract
from unbinder.reading.ocr.tesseract_onnx import TesseractOnnx
from unbinder.reading.ocr.traineddata import read_language_data
from unbinder.reading.scans.ink import CleanPage

ENGLISH = find_tessdata(["eng"], None) / "eng.traineddata"
LETTER = (
    "Harbour dues of $1,284.50 were paid (in full)\non 05/09/2017 by Quillon Marsh, ref. 17-801249.\nJustify your quay"
)
DPI, GLYPH = 200, 18


@pytest.fixture(scope="module")
def engine():
    return TesseractOnnx(read_language_data(ENGLISH))


def page_of(pdf):
    return CleanPage.of(np.array(picture(pdf[0], DPI)), GLYPH)


def spelt(lines):
    return [" ".join(word.text for word in line) for line in lines]


def test_it_reads_what_the_library_reads_and_boxes_the_same_ink(engine):
    page = page_of(typed(LETTER, height=170))
    ours, theirs = (each.read_page(page) for each in (engine, Tesseract(ENGLISH.parent, ["eng"])))
    assert spelt(ours) == spelt(theirs) == LETTER.split("\n")
    for line, other in zip(ours, theirs, strict=True):
        assert all(word.box.iou(same.box) > 0.75 for word, same in zip(line, other, strict=True))


def test_the_word_list_lowers_confidence_and_corrects_nothing(engine):
    ((right, wrong),) = engine.read_page(page_of(typed("government govarnment", height=130)))
    assert (right.text, wrong.text) == ("government", "govarnment")
    assert wrong.confidence < 0.7 < right.confidence


def test_the_word_list_holds_whole_words_only():
    words = read_language_data(ENGLISH).words
    assert all(word in words for word in ("the", "REGISTRATION", "Washington"))
    assert not any(word in words for word in ("", "registratio", "registrationx", "xqz", "слово"))


def test_lines_whose_letters_touch_are_parted(engine):
    lines = ["Judging by the heavy jolting,", "the lighthouse held all night", "while gulls hung by the jetty"]
    pdf = typed("", height=170)
    pdf[0].insert_text((72, 90), "\n".join(lines), fontsize=12, lineheight=0.93)
    assert spelt(engine.read_page(page_of(pdf))) == lines


def test_a_line_that_slopes_by_itself_and_one_that_runs_up_the_margin_are_read(engine):
    pdf = typed("The body of the page is level", height=300)
    stamp = "Stamped at a slant across the foot of the page"
    pdf[0].insert_text((72, 200), stamp, fontsize=12, morph=(pymupdf.Point(72, 200), pymupdf.Matrix(2)))
    pdf[0].insert_text((30, 250), "RECEIVED", fontsize=12, rotate=90)
    lines = engine.read_page(page_of(pdf))
    assert {"The body of the page is level", stamp, "RECEIVED"} <= set(spelt(lines))
    last = Box(*pdf[0].search_for("page")[-1]).scaled(DPI / 72)
    assert any(line[-1].text == "page" and last.holds_centre(line[-1].box) for line in lines)


def test_grain_is_not_read_as_characters(engine):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(600, 600)), (0, 0), 2)
    assert engine.read_page(CleanPage.of(((noise < noise.std()) * 255).astype(np.uint8), 16.5)) == []


def test_bare_paper_and_slivers_give_nothing(engine):
    assert engine.read_page(CleanPage.of(np.full((40, 40), 255, np.uint8), GLYPH)) == []
    assert len(engine.read_lines([np.zeros((1, 1), np.uint8), np.full((2, 3000), 255, np.uint8)])) == 2


def test_a_mixture_of_languages_goes_to_the_library(tmp_path):
    for name in ("eng", "nld"):
        (tmp_path / f"{name}.traineddata").symlink_to(ENGLISH)
    alone, mixed = (
        choose_engines(ReadingSettings(tessdata=tmp_path, languages=names), "cpu").first
        for names in (("nld",), ("eng", "nld"))
    )
    assert (type(alone), type(mixed)) == (TesseractOnnx, Tesseract)


@pytest.mark.parametrize("length", [0, 100, 200_000])
def test_language_data_that_is_cut_short_is_named(tmp_path, length):
    (tmp_path / "eng.traineddata").write_bytes(ENGLISH.read_bytes()[:length])
    with pytest.raises(UnbinderError, match="reinstall"):
        choose_engines(ReadingSettings(tessdata=tmp_path), "cpu").first.read_page(
            CleanPage.of(np.zeros((40, 40), np.uint8), GLYPH)
        )


def test_either_way_of_running_tesseract_can_be_asked_for():
    chosen = {name: choose_engines(ReadingSettings(engine=name), "cpu") for name in ("tesseract", "tesseract-onnx")}
    assert [(each.first.name, each.second) for each in chosen.values()] == [(name, None) for name in chosen]


def test_a_mixture_of_languages_is_refused_where_only_the_network_is_asked_for(tmp_path):
    for name in ("eng", "nld"):
        (tmp_path / f"{name}.traineddata").symlink_to(ENGLISH)
    with pytest.raises(UnbinderError, match="one language in Latin script"):
        choose_engines(ReadingSettings(tessdata=tmp_path, languages=("eng", "nld"), engine="tesseract-onnx"), "cpu")


def test_a_first_letter_that_was_struck_faintly_is_not_clipped(engine):
    pdf = typed("", height=130)
    pdf[0].insert_text((72, 90), "w", fontsize=12, fontname="cour", color=(0.6, 0.6, 0.6))
    pdf[0].insert_text((79.2, 90), "ork is to begin", fontsize=12, fontname="cour")
    pixels = np.array(picture(pdf[0], DPI))
    page = CleanPage(pixels, (pixels < 128).astype(np.uint8), GLYPH)
    assert spelt(engine.read_page(page)) == ["work is to begin"]
