import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.characters import turned_boxes
from unbinder.reading.line_pieces import merge_rules

PIECES = st.builds(
    lambda x, row, length: Box(x, 10 * row, x + length, 10 * row + 1),
    st.integers(0, 200),
    st.integers(0, 3),
    st.integers(2, 40),
)


@given(st.lists(PIECES, max_size=20))
def test_merged_rules_hold_every_piece_once_and_do_not_touch(pieces):
    rules = merge_rules(pieces, offset=1, gap=2)
    assert all(sum(piece.share_inside(rule) == 1 for rule in rules) == 1 for piece in pieces)
    assert not any(a is not b and a.y0 == b.y0 and a.x_overlap(b) >= -2 for a in rules for b in rules)


@given(PIECES, st.sampled_from([0, 90, 180, 270]))
def test_boxes_turned_together_land_where_the_frame_puts_each(box, turn):
    frame = Frame(300, 100, turn)
    assert Box(*turned_boxes(np.array([box]), frame)[0]) == frame.to_upright(box).rounded()
