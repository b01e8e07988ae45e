import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from unbinder.errors import UnreadablePage
from unbinder.export.hocr_files import HOCR_FOOT, HOCR_HEAD, page_to_hocr
from unbinder.geometry import Box, Frame
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import Reading, Word

TEXTS = st.text(st.sampled_from("<>&\"';") | st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=9)


def page_of(texts, frame):
    words = tuple(Word(text, Box(10 * i, 5, 10 * i + 8, 15), 0.5, line=0) for i, text in enumerate(texts))
    line = Line(Box(0, 5, 99, 15), tuple(range(len(words))), " ".join(texts))
    return ParsedPage(PageId("f", 1), Reading("ok", frame, words), Layout((Region("text", line.box, "", (line,)),)))


@given(st.lists(TEXTS, min_size=1, max_size=5), TEXTS, st.sampled_from([0, 90, 180, 270]))
def test_exported_hocr_is_xml_and_reads_back_in_the_pages_own_coordinates(tmp_path, texts, name, turn):
    frame = Frame(200, 100, turn)
    page = page_of(texts, frame)
    (path := tmp_path / "a.hocr").write_text(HOCR_HEAD + 2 * page_to_hocr(page, name) + HOCR_FOOT, "utf-8")
    etree.parse(path)
    source = open_source(path)
    again = source.read(2)
    assert (source.pages, again.frame) == (2, Frame(200, 100))
    assert [(word.text, word.box, word.confidence) for word in again.words] == [
        (word.text, frame.to_page(word.box).rounded(), 0.5) for word in page.reading.words
    ]


def test_a_line_without_word_boxes_is_spread_over_its_width(tmp_path):
    (tmp_path / "a.hocr").write_text(
        "<HTML><div title='bbox 0 0 99 99' class='ocr_page'>"
        "<span class=ocr_line title='bbox 0 0 50 9'>ab cd</span></HTML>"
    )
    words = open_source(tmp_path / "a.hocr").read(1).words
    assert [(word.text, word.box.x0, word.box.x1) for word in words] == [("ab", 0, 20), ("cd", 30, 50)]


def test_hocr_cut_short_fails_its_last_page_only(tmp_path):
    page = page_to_hocr(page_of(["one", "two"], Frame(200, 100)), "a.pdf")
    (tmp_path / "a.hocr").write_text(HOCR_HEAD + page + page[:-60])
    source = open_source(tmp_path / "a.hocr")
    assert "cut short" in source.damage
    assert len(source.read(1).words) == 2
    with pytest.raises(UnreadablePage):
        source.read(2)
