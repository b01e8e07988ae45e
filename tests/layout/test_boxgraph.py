from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from unbinder.geometry import Box
from unbinder.layout.boxgraph import group_boxes, interval_overlap, nearness, x_overlap, y_overlap
from unbinder.layout.whitespace import find_gutters, find_whitespace

GRID = [Box(0, 0, 10, 5), Box(20, 0, 30, 5), Box(0, 8, 10, 13), Box(20, 8, 30, 13), Box(50, 50, 60, 55)]
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w, y + h), *[st.integers(0, 80)] * 2, *[st.integers(1, 20)] * 2)


def test_overlap_is_a_share_of_the_longer_interval():
    assert interval_overlap(0, 10, 5, 25) == 0.25
    assert interval_overlap(3, 3, 3, 3) == 0


def test_the_similarity_decides_between_columns_rows_and_clusters():
    assert group_boxes(GRID, x_overlap) == [[0, 2], [1, 3], [4]]
    assert group_boxes(GRID, y_overlap) == [[0, 1], [2, 3], [4]]
    assert group_boxes(GRID, nearness, -11) == [[0, 1, 2, 3], [4]]


def test_a_similarity_equal_to_the_threshold_joins_nothing():
    assert group_boxes(GRID, x_overlap, 1) == [[0], [1], [2], [3], [4]]


@given(st.lists(boxes, max_size=25))
def test_limiting_the_reach_finds_the_same_clusters(scattered):
    assert group_boxes(scattered, nearness, -6, reach=6) == group_boxes(scattered, nearness, -6)


@given(st.lists(boxes, max_size=12))
def test_whitespace_is_empty_disjoint_and_largest_first(obstacles):
    found = find_whitespace(Box(0, 0, 100, 100), obstacles).rectangles
    assert not any(space.shared_area(box) for space in found for box in obstacles)
    assert not any(a.shared_area(b) for a, b in combinations(found, 2))
    assert [space.area for space in found] == sorted((space.area for space in found), reverse=True)


def test_a_search_that_is_cut_short_says_so():
    assert find_whitespace(Box(0, 0, 100, 100), GRID, steps=3).truncated
    assert not find_whitespace(Box(0, 0, 100, 100), GRID[:1]).truncated


def test_a_gutter_has_text_on_both_sides():
    assert find_gutters([Box(0, 0, 40, 50), Box(50, 0, 90, 50), Box(0, 50, 60, 90)], h=5) == [Box(40, 0, 50, 50)]
