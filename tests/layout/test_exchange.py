import pytest
from typesetting import line, lines, page, prose

from unbinder.config.layout import LayoutSettings
from unbinder.errors import UnbinderError
from unbinder.layout.exchange import from_layoutparser, to_layoutparser
from unbinder.layout.page import find_layout

COLUMNS = [["Unit", "North", "South", "East"], ["Opened", "11", "12", "13"], ["Cost", "1.50", "2.50", "3.50"]]


def laid_out(words, proposals=()):
    return find_layout(page(words), lambda: None, LayoutSettings(), proposals)


def report():
    words = line("Annual review", 50, 40, size=18) + lines(["• Keys were lost", "• Doors were open"], 50, 130)
    return words + [word for col, cells in enumerate(COLUMNS) for word in lines(cells, 50 + 120 * col, 220, 14)]


def test_a_layout_survives_the_trip_through_layoutparser():
    pytest.importorskip("layoutparser")
    before = laid_out(report())
    blocks = to_layoutparser(before, scale=2)
    assert blocks.get_texts() == [region.text for region in before.regions]
    assert laid_out(report(), from_layoutparser(blocks, scale=2)) == before


def test_a_detector_supplies_regions_and_the_words_it_missed_are_kept():
    lp = pytest.importorskip("layoutparser")
    detected = [
        lp.TextBlock(lp.Rectangle(40, 88, 500, 125), type="Text", score=0.6),
        lp.TextBlock(lp.Rectangle(40, 88, 500, 101), type="Title", score=0.9),
        lp.TextBlock(lp.Rectangle(40, 300, 500, 500), type="Figure", score=0.8),
    ]
    layout = laid_out(prose("a", 50, 90, 400, 8), from_layoutparser(lp.Layout(detected)))
    assert [(r.kind, len(r.lines)) for r in layout.regions] == [("title", 1), ("text", 2), ("text", 5), ("drawing", 0)]


def test_an_unknown_block_type_is_refused_until_it_is_mapped():
    lp = pytest.importorskip("layoutparser")
    blocks = lp.Layout([lp.TextBlock(lp.Rectangle(0, 0, 9, 9), type="Seal")])
    with pytest.raises(UnbinderError, match="'Seal'"):
        from_layoutparser(blocks)
    assert from_layoutparser(blocks, kinds={"Seal": "drawing"})[0].kind == "drawing"
