import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbinder.geometry import Box, Frame, enclose

edges = st.integers(0, 500)
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), edges, edges, edges, edges)
turns = st.sampled_from([0, 90, 180, 270])


def test_a_clockwise_turn_takes_the_top_left_corner_to_the_top_right():
    assert Frame(600, 800, turn=90).to_upright(Box(0, 0, 10, 20)) == pytest.approx(Box(780, 0, 800, 10))


@given(boxes, turns)
def test_a_turn_is_undone_exactly(box, turn):
    frame = Frame(612, 792, turn)
    assert frame.to_page(frame.to_upright(box)) == pytest.approx(box, abs=1e-6)


@given(boxes, turns, st.floats(-10, 10))
def test_undoing_a_skew_keeps_the_centre(box, turn, skew):
    frame = Frame(612, 792, turn, skew)
    back = frame.to_page(frame.to_upright(box))
    assert (back.cx, back.cy) == pytest.approx((box.cx, box.cy), abs=1e-6)


@given(boxes, boxes)
def test_overlap_is_symmetric_and_bounded(a, b):
    assert 0 <= a.iou(b) == b.iou(a) <= 1
    assert a.share_inside(enclose([a, b])) == 1


@given(boxes, boxes)
def test_a_clipped_box_has_the_area_that_the_two_share(a, b):
    assert a.clipped(b).area == a.shared_area(b) == a.transposed().shared_area(b.transposed())
