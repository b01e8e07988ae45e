import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unbinder.reading.pixels import horizontal_runs, shrunk, window
from unbinder.reading.scans.ink import DARKEST_PAPER, Marks, closed, outlines, rectangle, whitened
from unbinder.reading.scans.text_lines import SHORTEST, find_lines, find_sideways


@st.composite
def masks(draw):
    mask = np.zeros((draw(st.integers(1, 90)), draw(st.integers(1, 140))), np.uint8)
    places = st.tuples(st.integers(0, 140), st.integers(0, 90), st.integers(1, 60), st.integers(1, 14))
    for x, y, width, height in draw(st.lists(places, max_size=30)):
        mask[y : y + height, x : x + width] ^= 1
    return mask


@given(masks())
def test_marks_are_measured_as_opencv_measures_them(mask):
    marks = Marks.of(mask)
    ours = np.column_stack([marks.x, marks.y, marks.width, marks.height, marks.area])
    assert sorted(ours.tolist()) == sorted(cv2.connectedComponentsWithStats(mask)[2][1:].tolist())
    for index in range(len(ours)):
        alone = marks.mask(np.arange(len(ours)) == index)
        assert alone.sum() == marks.area[index]
        assert (alone[window(marks.box(index))] == marks.pixels(index)).all()
    y, x = np.indices(mask.shape).reshape(2, -1)
    assert ((marks.at(x, y) >= 0) == mask.ravel()).all()


@given(masks(), st.integers(1, 70))
def test_skipping_rows_loses_no_run(mask, length):
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((1, length | 1), np.uint8), borderValue=0)
    assert (horizontal_runs(mask, length) == opened).all()


@given(masks(), st.integers(1, 25), st.integers(1, 9))
def test_skipping_rows_closes_the_same_gaps(mask, across, down):
    kernel = rectangle(across, down)
    assert (closed(mask, kernel) == cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel)).all()


@given(masks())
def test_skipping_rows_finds_the_same_outlines(mask):
    expected = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    assert [outline.tolist() for outline in outlines(mask)] == [outline.tolist() for outline in expected]


@given(masks(), st.integers(0, 255))
def test_skipping_rows_leaves_no_stain(mask, shade):
    paper = 255 - (255 - shade) * mask
    pixels = paper // 2
    exact = 255 * (pixels / np.maximum(paper, DARKEST_PAPER))
    assert np.abs(whitened(pixels, paper) - exact).max() < 1


@given(masks())
def test_every_mark_the_size_of_a_letter_is_within_a_lines_reach(mask):
    marks = Marks.of(mask)
    lines = find_lines(marks, glyph=15)
    assert all(line.x0 < line.x1 and line.ascent > 0 for line in lines)
    for index in np.flatnonzero(marks.height >= SHORTEST * 15):
        box = marks.box(index)
        assert any(line.x0 < box.x1 and box.x0 < line.x1 for line in lines)
    assert all(box.area > 0 for box in find_sideways(lines))


@given(st.floats(0.05, 1), st.integers(0, 299))
def test_shrinking_keeps_a_hairline(factor, column):
    pixels = np.zeros((40, 300), np.uint8)
    pixels[:, column] = 255
    small = shrunk(pixels, width := round(300 * factor), max(1, round(40 * factor)))
    assert 0.3 * 255 < small[0].sum() * 300 / width < 2 * 255
