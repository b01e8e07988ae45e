"""Maximal whitespace rectangles, by Breuel's branch and bound."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.geometry import Box, enclose

MAX_RECTANGLES = 50
MAX_STEPS = 20_000
GUTTER_HEIGHT = 3
"""In text heights."""


@dataclass(frozen=True, slots=True)
class Whitespace:
    """The result of a search for empty rectangles."""

    rectangles: tuple[Box, ...]
    """Largest first. They overlap neither an obstacle nor one another."""
    truncated: bool
    """Whether a limit ended the search."""


def find_whitespace(
    bounds: Box, obstacles: Sequence[Box], min_width: float = 0.0, min_height: float = 0.0, steps: int = MAX_STEPS
) -> Whitespace:
    """The largest empty rectangles within `bounds`."""
    found: list[Box] = []
    seen = {bounds}
    # The third member counts the results that an entry has already been checked against.
    heap = [(-bounds.area, bounds, 0, list(obstacles))]
    while heap and steps and len(found) < MAX_RECTANGLES:
        steps -= 1
        _, rectangle, checked, candidates = heapq.heappop(heap)
        x0, y0, x1, y1 = rectangle
        inside = [b for b in candidates + found[checked:] if b.y0 < y1 and b.y1 > y0 and b.x0 < x1 and b.x1 > x0]
        if not inside:
            found.append(rectangle)
            continue
        distances = [math.hypot(b.x0 + b.x1 - x0 - x1, b.y0 + b.y1 - y0 - y1) for b in inside]
        pivot = inside[distances.index(min(distances))]
        for edges in ((x0, y0, pivot.x0, y1), (pivot.x1, y0, x1, y1), (x0, y0, x1, pivot.y0), (x0, pivot.y1, x1, y1)):
            width, height = edges[2] - edges[0], edges[3] - edges[1]
            if width >= min_width and height >= min_height and width * height > 0 and edges not in seen:
                part = Box._make(edges)
                seen.add(part)
                heapq.heappush(heap, (-width * height, part, len(found), inside))
    return Whitespace(tuple(found), truncated=bool(heap))


def find_gutters(obstacles: Sequence[Box], h: float, steps: int = MAX_STEPS) -> list[Box]:
    """Tall whitespace with something on both sides of it."""
    whitespace = find_whitespace(enclose(obstacles), obstacles, h, GUTTER_HEIGHT * h, steps)

    def flanked(space: Box) -> bool:
        beside = [box for box in obstacles if box.y0 < space.y1 and box.y1 > space.y0]
        return any(box.x1 <= space.x0 for box in beside) and any(box.x0 >= space.x1 for box in beside)

    return list(filter(flanked, whitespace.rectangles))
