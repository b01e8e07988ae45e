import html

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typesetting import line, lines, page, prose

from unbinder.config.layout import LayoutSettings
from unbinder.errors import UnbinderError
from unbinder.export.markdown import page_markdown
from unbinder.export.overlay import COLOURS, draw_overlay
from unbinder.geometry import Box
from unbinder.layout.exchange import from_layoutparser, to_layoutparser
from unbinder.layout.page import find_layout
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import REDACTED, Checkbox, PageImage, Word

COLUMNS = [["Unit", "North", "South", "East"], ["Opened", "11", "12", "13"], ["Cost", "1.50", "a|b", "3.50"]]


def parsed(words, proposals=(), **more):
    reading = page(words, **more)
    return ParsedPage(PageId("0" * 16, 1), reading, find_layout(reading, lambda: None, LayoutSettings(), proposals))


def report():
    words = line("Annual review", 50, 40, size=18) + line("Officer:", 50, 80) + line(REDACTED, 150, 80)
    words += lines(["• Keys were lost", "• Doors were open"], 50, 130)
    return words + [word for col, cells in enumerate(COLUMNS) for word in lines(cells, 50 + 120 * col, 220, 14)]


def test_markdown_has_titles_fields_lists_and_tables_in_reading_order():
    assert page_markdown(parsed(report())).split("\n\n") == [
        "## Annual review",
        "Officer: [REDACTED]",
        "- Keys were lost\n- Doors were open",
        "| Unit | Opened | Cost |\n| --- | --- | --- |\n"
        "| North | 11 | 1.50 |\n| South | 12 | a\\|b |\n| East | 13 | 3.50 |",
    ]


def test_markdown_never_makes_a_header_of_a_row_of_data():
    words = [word for col, cells in enumerate(COLUMNS) for word in lines(cells[1:] * 2, 50 + 120 * col, 220, 14)]
    assert page_markdown(parsed(words)).splitlines()[:3] == [
        "|  |  |  |",
        "| --- | --- | --- |",
        "| North | 11 | 1.50 |",
    ]


def test_markdown_shows_checkboxes_where_they_stand():
    ticks = (Checkbox(Box(50, 90, 60, 100), True), Checkbox(Box(230, 90, 240, 100), False))
    words = line("Firearms", 65, 90) + line("Dogs", 205, 90)
    assert page_markdown(parsed(words, checkboxes=ticks)) == "☒ Firearms Dogs ☐"


pieces = st.sampled_from([*"\\`*_[]()<>!#&|~-+=:.1a", REDACTED, "<script>", "&amp;", "```", "1.", "---"])


@given(st.lists(st.lists(pieces, min_size=1, max_size=6).map("".join), min_size=1, max_size=3))
def test_what_a_page_says_never_becomes_markup(texts):
    box = Box(0, 0, 1, 1)
    region = Region("text", box, "\n".join(texts), tuple(Line(box, (i,), text) for i, text in enumerate(texts)))
    markdown = page_markdown(ParsedPage(PageId("0", 1), page(Word(text, box) for text in texts), Layout((region,))))
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    assert rendered == f"<p>{html.escape(region.text)}</p>\n"


@pytest.mark.parametrize("image", [None, PageImage(np.full((792, 612), 255, np.uint8), 1.0)])
def test_an_overlay_outlines_each_kind_in_its_colour(image):
    overlay = draw_overlay(image, parsed(report()))
    shown = {kind for kind, colour in COLOURS.items() if (overlay == colour).all(axis=2).any()}
    assert shown == {"title", "text", "list", "table"}


def test_a_layout_survives_the_trip_through_layoutparser():
    pytest.importorskip("layoutparser")
    before = parsed(report()).layout
    blocks = to_layoutparser(before, scale=2)
    assert blocks.get_texts() == [region.text for region in before.regions]
    assert parsed(report(), from_layoutparser(blocks, scale=2)).layout == before


def test_a_detector_supplies_regions_and_the_words_it_missed_are_kept():
    lp = pytest.importorskip("layoutparser")
    detected = [
        lp.TextBlock(lp.Rectangle(40, 88, 500, 125), type="Text", score=0.6),
        lp.TextBlock(lp.Rectangle(40, 88, 500, 101), type="Title", score=0.9),
        lp.TextBlock(lp.Rectangle(40, 300, 500, 500), type="Figure", score=0.8),
    ]
    layout = parsed(prose("a", 50, 90, 400, 8), from_layoutparser(lp.Layout(detected))).layout
    assert [(r.kind, len(r.lines)) for r in layout.regions] == [("title", 1), ("text", 2), ("text", 5), ("drawing", 0)]


def test_an_unknown_block_type_is_refused_until_it_is_mapped():
    lp = pytest.importorskip("layoutparser")
    blocks = lp.Layout([lp.TextBlock(lp.Rectangle(0, 0, 9, 9), type="Seal")])
    with pytest.raises(UnbinderError, match="'Seal'"):
        from_layoutparser(blocks)
    assert from_layoutparser(blocks, kinds={"Seal": "drawing"})[0].kind == "drawing"
