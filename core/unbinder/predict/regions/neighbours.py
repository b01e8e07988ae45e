"""What stands next to a box on its page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unbinder.geometry import Box

SAME_ROW_SHARE = 0.3


class Neighbours(NamedTuple):
    """Indexes of the nearest box on each side, or None."""

    left: int | None
    right: int | None
    above: int | None
    below: int | None


def find_neighbours(boxes: Sequence[Box]) -> list[Neighbours]:
    """Each box's nearest neighbour on each side."""
    x0, y0, x1, y1 = np.array(boxes, dtype=float).reshape(-1, 4).T
    cx, cy = (x0 + x1) / 2, (y0 + y1) / 2
    found = []
    for box in boxes:
        across = np.minimum(x1, box.x1) - np.maximum(x0, box.x0)
        down = np.minimum(y1, box.y1) - np.maximum(y0, box.y0)
        row = down > SAME_ROW_SHARE * np.minimum(y1 - y0, box.height)
        column = (across > 0) & ~row
        sides = (row & (cx < box.cx), row & (cx > box.cx), column & (cy < box.cy), column & (cy > box.cy))
        nearest = (
            int(np.where(side, overlap, -np.inf).argmax()) if side.any() else None
            for side, overlap in zip(sides, (across, across, down, down), strict=True)
        )
        found.append(Neighbours(*nearest))
    return found
