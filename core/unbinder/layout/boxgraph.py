"""The box graph: boxes joined when they are alike, and the groups that result."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from unbinder.geometry import Box

Similarity = Callable[[Box, Box], float]


def interval_overlap(a0: float, a1: float, b0: float, b1: float) -> float:
    """The length two intervals share, divided by the longer; 0 when either is empty."""
    shared = min(a1, b1) - max(a0, b0)
    return shared / max(a1 - a0, b1 - b0) if shared > 0 else 0.0


def x_overlap(a: Box, b: Box) -> float:
    """The width two boxes share, as a share of the wider: above 0 for boxes in one column."""
    return interval_overlap(a.x0, a.x1, b.x0, b.x1)


def y_overlap(a: Box, b: Box) -> float:
    """The height two boxes share, as a share of the taller: above 0 for boxes in one row."""
    return interval_overlap(a.y0, a.y1, b.y0, b.y1)


def nearness(a: Box, b: Box) -> float:
    """Minus the distance between two boxes' edges: above `-d` for boxes closer than `d`."""
    return -math.hypot(min(a.x_overlap(b), 0), min(a.y_overlap(b), 0))


def group_boxes(
    boxes: Sequence[Box], similarity: Similarity, threshold: float = 0.0, reach: float = math.inf
) -> list[list[int]]:
    """Connected groups of indexes, singletons included, ordered by their first member.

    Two boxes are joined when their similarity is strictly above the threshold. Boxes with a vertical gap of more than
    `reach` are not compared, which spares comparing every pair. Leave out headers that span the groups you want.
    """
    return linked_groups(len(boxes), _similar_pairs(boxes, similarity, threshold, reach))


def _similar_pairs(
    boxes: Sequence[Box], similarity: Similarity, threshold: float, reach: float
) -> Iterator[tuple[int, int]]:
    within_reach: list[int] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].y0):
        box = boxes[index]
        within_reach = [other for other in within_reach if box.y0 - boxes[other].y1 <= reach]
        yield from ((index, other) for other in within_reach if similarity(boxes[other], box) > threshold)
        within_reach.append(index)


def linked_groups(count: int, pairs: Iterable[Sequence[int]]) -> list[list[int]]:
    """The numbers below `count`, grouped by the pairs that link them."""
    parents = list(range(count))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for first, second in pairs:
        parents[root(first)] = root(second)
    groups: dict[int, list[int]] = {}
    for item in range(count):
        groups.setdefault(root(item), []).append(item)
    return list(groups.values())
