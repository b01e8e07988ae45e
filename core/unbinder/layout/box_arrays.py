"""Many boxes as one array, a row for each, to be tested against a box all at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box

Boxes = NDArray[np.float64]


def box_array(boxes: Sequence[Box]) -> Boxes:
    return np.array(boxes, float).reshape(-1, 4)


def around_all(boxes: Boxes) -> Box:
    """The smallest box around all the rows."""
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def meeting(boxes: Boxes, box: Box) -> NDArray[np.bool_]:
    """Which of the boxes overlap `box`."""
    return (boxes[:, 0] < box.x1) & (boxes[:, 2] > box.x0) & (boxes[:, 1] < box.y1) & (boxes[:, 3] > box.y0)


def within(boxes: Boxes, box: Box) -> NDArray[np.bool_]:
    """Which of the boxes lie wholly in `box`."""
    return (boxes[:, 0] >= box.x0) & (boxes[:, 2] <= box.x1) & (boxes[:, 1] >= box.y0) & (boxes[:, 3] <= box.y1)
