"""Spaces that a line encloses, whole or broken."""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.masks import Contour, box_around, closed, filled, holes_of, kernel
from unbinder.reading.redactions.measured_page import MIN_HOLE_HEIGHT, MeasuredPage
from unbinder.reading.redactions.shapes import ONE_LINE, RECTANGULAR, Shape, shape_of

MIN_SOLIDITY = 0.55
"""Less is the space between drawings, or between the words of two lines."""
RECTANGLE_CORNERS = 8
"""The contour of a rectangular hole cuts each corner, so it has eight points."""
INKED = 150
"""The mean of the ink mask, out of 255, along a row that is part of a line."""

# The rest are in letter heights.
MIN_WIDTH, MIN_AREA = 1.8, 2
WIDEST_GAP = 1.5
DEEPEST_BITE = 0.6
THICKEST_LINE = 0.3


def find_outlines(page: MeasuredPage) -> list[Shape]:
    """The spaces that ink encloses. Each box runs along the inner edge of its line."""
    return [_enclosed(hole, page.letter, 1) for hole in page.holes]


def find_broken_outlines(page: MeasuredPage) -> list[Shape]:
    """The spaces that straight lines enclose once their gaps are bridged."""
    maps, letter = page.halved, page.letter / 2
    horizontal = closed(cv2.dilate(maps.horizontal, kernel(5, 1)), WIDEST_GAP * letter, 1)
    vertical = closed(cv2.dilate(maps.vertical, kernel(1, 3)), 1, WIDEST_GAP * letter / 2)
    shapes = (_enclosed(hole, letter, 2) for hole in holes_of(horizontal | vertical, MIN_AREA * letter**2))
    return [Shape("broken outline", tuple(box.padded(-0.5) for box in shape.boxes), shape.solidity) for shape in shapes]


def _enclosed(hole: Contour, letter: float, scale: int) -> Shape:
    around = box_around(hole)
    if around.width < MIN_WIDTH * letter or around.height < MIN_HOLE_HEIGHT * letter:
        return Shape("outline")
    solidity = cv2.contourArea(hole) / max(1, (around.width - 1) * (around.height - 1))
    if solidity >= RECTANGULAR and (around.height < ONE_LINE * letter or len(hole) <= RECTANGLE_CORNERS):
        return Shape("outline", (around.scaled(scale),), solidity)
    area, x, y = filled(hole, round(letter) + 1)
    # Letters that touch the line bite into the space.
    area = closed(area, letter, DEEPEST_BITE * letter)
    shape = shape_of("outline", area, min(letter, around.height)).placed(x, y, scale)
    return shape if shape.solidity >= MIN_SOLIDITY else Shape("outline")


def with_line(page: MeasuredPage, box: Box) -> Box:
    """An outline's box, taken out to the far edge of its line."""
    x0, y0, x1, y1 = map(int, box)
    reach = max(2, int(THICKEST_LINE * page.letter))
    ink = page.ink
    sides = (
        ink[y0:y1, max(0, x0 - reach) : x0].T[::-1],
        ink[max(0, y0 - reach) : y0, x0:x1][::-1],
        ink[y0:y1, x1 : x1 + reach].T,
        ink[y1 : y1 + reach, x0:x1],
    )
    left, top, right, bottom = (int(np.cumprod(side.mean(axis=1) > INKED).sum()) for side in sides)
    return page.clip(Box(x0 - left, y0 - top, x1 + right, y1 + bottom))
