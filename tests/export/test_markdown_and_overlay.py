import html

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typesetting import line, lines, page

from unbinder.config.layout import LayoutSettings
from unbinder.export.markdown import page_markdown
from unbinder.export.overlay import COLOURS, draw_overlay
from unbinder.geometry import Box
from unbinder.layout.page import find_layout
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.layout import Layout, Line, Region
from unbinder.records.reading import REDACTED, Checkbox, PageImage, Word

COLUMNS = [["Unit", "North", "South", "East"], ["Opened", "11", "12", "13"], ["Cost", "1.50", "a|b", "3.50"]]


def parsed(words, **more):
    reading = page(words, **more)
    return ParsedPage(PageId("0" * 16, 1), reading, find_layout(reading, lambda: None, LayoutSettings()))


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
