"""Spaces that a line encloses, whole or broken."""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.shapes import RECTANGULAR, Shape, filled, placed, shape_of
from unbinder.reading.redactions.survey import Contour, Survey, box_around, kernel

MIN_WIDTH_IN_LETTERS = 1.8
MIN_SOLIDITY = 0.55
"""Less is the space between drawings, or between the words of two lines."""
GAP_IN_LETTERS = 1.5


def find_outlines(survey: Survey) -> list[Shape]:
    """Each box runs along the inner edge of its line."""
    return [_enclosed(hole, survey.letter, 1) for hole in survey.holes]


def find_broken_outlines(survey: Survey) -> list[Shape]:
    """The spaces that straight lines enclose once their gaps are bridged."""
    maps, letter = survey.halved, survey.letter / 2
    gap = GAP_IN_LETTERS * letter
    horizontal = cv2.morphologyEx(cv2.dilate(maps.horizontal, kernel(5, 1)), cv2.MORPH_CLOSE, kernel(gap, 1))
    vertical = cv2.morphologyEx(cv2.dilate(maps.vertical, kernel(1, 3)), cv2.MORPH_CLOSE, kernel(1, gap / 2))
    contours = cv2.findContours(horizontal | vertical, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    shapes = (_enclosed(hole, letter, 2) for hole in contours if cv2.contourArea(hole, oriented=True) > 2 * letter**2)
    return [Shape("broken outline", tuple(box.padded(-0.5) for box in shape.boxes), shape.solidity) for shape in shapes]


def _enclosed(hole: Contour, letter: float, scale: int) -> Shape:
    around = box_around(hole)
    solidity = cv2.contourArea(hole) / max(1, (around.width - 1) * (around.height - 1))
    if around.width < MIN_WIDTH_IN_LETTERS * letter or around.height < 0.7 * letter:
        return Shape("outline", (), 0)
    if solidity >= RECTANGULAR and (around.height < 2.5 * letter or len(hole) <= 8):
        return Shape("outline", (around.scaled(scale),), solidity)
    area, x, y = filled(hole, round(letter) + 1)
    # Letters that touch the line bite into the space.
    area = cv2.morphologyEx(area, cv2.MORPH_CLOSE, kernel(letter, 0.6 * letter))
    shape = placed(shape_of("outline", area, min(letter, around.height)), x, y, scale)
    return shape if shape.solidity >= MIN_SOLIDITY else Shape("outline", (), 0)


def with_line(survey: Survey, box: Box) -> Box:
    """An outline's box, taken out to the far edge of its line."""
    x0, y0, x1, y1 = map(int, box)
    reach = max(2, int(0.3 * survey.letter))
    ink = survey.ink
    sides = (
        ink[y0:y1, max(0, x0 - reach) : x0].T[::-1],
        ink[max(0, y0 - reach) : y0, x0:x1][::-1],
        ink[y0:y1, x1 : x1 + reach].T,
        ink[y1 : y1 + reach, x0:x1],
    )
    left, top, right, bottom = (int(np.cumprod(side.mean(axis=1) > 150).sum()) for side in sides)
    return Box(x0 - left, y0 - top, x1 + right, y1 + bottom)
