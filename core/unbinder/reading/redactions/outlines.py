"""Rectangles drawn in outline, told apart from the cells of tables and forms."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.redactions.sheet import Sheet, box_around

MIN_WIDTH_IN_LETTERS = 2.5
CONVEX = 0.9
"""The share of its rectangle that the hull of the enclosed space fills."""
OPEN = 0.6
"""The share that the space itself fills, less what a neighbouring box or a touching code takes out of it."""


@dataclass(frozen=True, slots=True)
class Outline:
    inside: Box
    box: Box
    """With the line itself."""
    in_grid: bool
    """It shares a whole side with another, as cells do. Boxes drawn over words seldom line up."""


def find_outlines(sheet: Sheet) -> list[Outline]:
    insides = [box_around(hole).padded(-1) for hole in sheet.holes if _rectangular(hole, sheet.letter)]
    edges = np.array(insides).reshape(-1, 4)
    return [
        Outline(inside, inside.padded(_line_width(sheet, inside)), _in_grid(inside, edges, sheet.letter))
        for inside in insides
    ]


def _rectangular(hole: NDArray[np.int32], letter: float) -> bool:
    _, (width, height), _ = cv2.minAreaRect(hole)
    around, area = box_around(hole), width * height
    return (
        around.width >= MIN_WIDTH_IN_LETTERS * letter
        and area >= 0.6 * around.area
        and cv2.contourArea(hole) >= OPEN * area
        and cv2.contourArea(cv2.convexHull(hole)) >= CONVEX * area
    )


def _line_width(sheet: Sheet, inside: Box) -> int:
    width = 1
    while width < 0.3 * sheet.letter and all(
        sheet.inked(Box(inside.x0, y, inside.x1, y + 1)) > 0.6 for y in (inside.y0 - width - 1, inside.y1 + width)
    ):
        width += 1
    return width


def _in_grid(inside: Box, edges: NDArray[np.float64], letter: float) -> bool:
    x0, y0, x1, y1 = edges.T
    slack, rule = 0.3 * letter, 0.7 * letter
    same_rows = (abs(y0 - inside.y0) <= slack) & (abs(y1 - inside.y1) <= slack)
    same_columns = (abs(x0 - inside.x0) <= slack) & (abs(x1 - inside.x1) <= slack)
    beside = (abs(x0 - inside.x1) <= rule) | (abs(x1 - inside.x0) <= rule)
    stacked = (abs(y0 - inside.y1) <= rule) | (abs(y1 - inside.y0) <= rule)
    return bool(((same_rows & beside) | (same_columns & stacked)).any())
