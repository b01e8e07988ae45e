"""Cutting an area into the rectangles that it is made of."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.survey import MIN_SIDE_IN_LETTERS, Contour, box_around
from unbinder.records.reading import Pixels

Origin = Literal["fill", "pattern", "outline", "broken outline"]

RECTANGULAR = 0.97
EXPLAINED = 0.85
"""Bands stand for an area when they hold this much of it."""


@dataclass(frozen=True, slots=True)
class Shape:
    origin: Origin
    boxes: tuple[Box, ...]
    """Its rectangle, or the several that touch to make it."""
    solidity: float
    """The share of those that the area fills."""

    @property
    def is_outline(self) -> bool:
        return self.origin in ("outline", "broken outline")


def shape_of(origin: Origin, area: Pixels, letter: float) -> Shape:
    """`area` is a mask with a bare margin."""
    size, around = cv2.countNonZero(area), box_around(area)
    if min(around.width, around.height) < MIN_SIDE_IN_LETTERS * letter:
        return Shape(origin, (), 0)
    if size < RECTANGULAR * around.area or around.height > 2.5 * letter:
        bands = _bands(area, letter)
        if len(bands) > 1 and (banded := sum(band.area for band in bands)) >= EXPLAINED * size:
            return Shape(origin, tuple(bands), min(size / banded, banded / size))
    return Shape(origin, (around,), size / around.area)


def filled(contour: Contour, margin: int) -> tuple[Pixels, int, int]:
    """A mask of all that lies within the contour, and the place of its top left corner."""
    x0, y0, x1, y1 = (int(edge) for edge in box_around(contour).padded(margin))
    area = np.zeros((y1 - y0, x1 - x0), np.uint8)
    cv2.drawContours(area, [contour], 0, 1, cv2.FILLED, offset=(-x0, -y0))
    return area, x0, y0


def placed(shape: Shape, x: float, y: float, scale: int = 1) -> Shape:
    return Shape(shape.origin, tuple(box.shifted(x, y).scaled(scale) for box in shape.boxes), shape.solidity)


def _bands(area: Pixels, letter: float) -> list[Box]:
    """Rectangles made of consecutive rows that begin and end at the same places."""
    slack = max(2.0, 0.25 * letter)
    growing: list[Box] = []
    done: list[Box] = []
    for y in (np.flatnonzero((area[1:] != area[:-1]).any(axis=1)) + 1).tolist():
        runs = (np.flatnonzero(area[y, 1:] != area[y, :-1]) + 1).reshape(-1, 2).tolist()
        before, growing = growing, []
        for x0, x1 in runs:
            if same := next((b for b in before if abs(b.x0 - x0) <= slack and abs(b.x1 - x1) <= slack), None):
                before.remove(same)
            growing.append(same or Box(x0, y, x1, y))
        done += [box._replace(y1=y) for box in before]
    tall = [box for box in done if min(box.width, box.height) >= MIN_SIDE_IN_LETTERS * letter]
    for sliver in (box for box in done if min(box.width, box.height) < MIN_SIDE_IN_LETTERS * letter):
        # Where two boxes overlap a little, or an edge is ragged, a few rows match neither neighbour exactly.
        for index, box in enumerate(tall):
            if abs(box.y_overlap(sliver)) <= 1 and box.x_overlap(sliver) > 0.8 * box.width:
                tall[index] = box._replace(y0=min(box.y0, sliver.y0), y1=max(box.y1, sliver.y1))
                break
    return tall
