"""Painted areas: those of one flat tone, and those of any pattern."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.shapes import Shape, filled, placed, shape_of
from unbinder.reading.redactions.survey import (
    FILL_CONTRAST,
    MAX_LINE_IN_LETTERS,
    MIN_SIDE_IN_LETTERS,
    Survey,
    bounds_hole,
    box_around,
    crop,
    kernel,
)
from unbinder.records.reading import Pixels

FLAT_RANGE = 30
BLACK_BELOW = 80
BARE = 0.9
"""The light share of a column of pixels that shows a gap between boxes. A white stem in a code has less."""
EDGE_CONTRAST, EDGE_REACH = 0.8 * FILL_CONTRAST, 0.4
"""How much lighter it gets beyond the edge of the palest paint, and within how many letter heights."""


def find_fills(survey: Survey) -> list[Shape]:
    """Areas of one tone, flooded from their flat parts."""
    smooth = cv2.medianBlur(survey.tones, 3)
    visited = np.zeros((smooth.shape[0] + 2, smooth.shape[1] + 2), np.uint8)
    fills = []
    for x, y in _seeds(survey, smooth):
        if visited[y + 1, x + 1]:
            continue
        tone = int(smooth[y, x])
        spread = 60 if tone < BLACK_BELOW else min(22, (survey.paper - tone) // 2)
        flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 2 << 8
        left, top, width, height = cv2.floodFill(smooth, visited, (x, y), 0, spread, spread, flags)[3]
        window = visited[top + 1 : top + height + 1, left + 1 : left + width + 1]
        area = (window == 2).view(np.uint8)
        np.minimum(window, 1, out=window)
        if min(width, height) >= MIN_SIDE_IN_LETTERS * survey.letter:
            for shape in (placed(shape, left, top) for shape in _shapes(area, survey.letter)):
                boxes = dict.fromkeys(_across_code(survey, box, tone, spread) for box in shape.boxes)
                fills.append(replace(shape, boxes=tuple(boxes)))
    return fills


def find_patterns(survey: Survey) -> list[Shape]:
    """Areas that show no paper: halftone, hatching, pixelation, a marker's stroke, or paint under a huge code."""
    shapes = []
    for contour in cv2.findContours(survey.halved.solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if not bounds_hole(contour):
            area, x, y = filled(contour, 1)
            shapes.append(placed(shape_of("pattern", area, survey.letter / 2), x, y, 2))
    return shapes


def is_shadow(survey: Survey, box: Box, *, flat: bool) -> bool:
    """Whether a pale area fades into the paper, as a shadow or a stain does. Paint has two sharp sides or more."""
    tone = float(survey.paint(box).min() if flat else cv2.mean(crop(survey.tones, box))[0])
    if tone < survey.paper / 2:
        return False
    (x0, y0, x1, y1), reach = box, max(3, EDGE_REACH * survey.letter)
    level = (crop(survey.tones, Box(x0, top, x1, top + reach + 1)) for top in (y0 - reach, y1 - 1))
    upright = (crop(survey.tones, Box(left, y0, left + reach + 1, y1)).T for left in (x0 - reach, x1 - 1))
    # Line by line, because only a hairline of paper may part one box from the next.
    sharp = (((side >= tone + EDGE_CONTRAST).mean(axis=1) >= 0.5).any() for side in (*level, *upright) if side.size)
    return sum(map(bool, sharp)) < 2


def _seeds(survey: Survey, smooth: Pixels) -> list[list[int]]:
    """A point in each flat stretch of paint, the largest first."""
    # Wider than a letter's strokes, but thin enough for the margin between a code and the edge of its box.
    probe = np.ones((max(3, round(0.22 * survey.letter)), round(0.4 * survey.letter)), np.uint8)
    columns = np.ascontiguousarray(smooth[:, ::3])
    lightest, darkest = cv2.dilate(columns, probe), cv2.erode(columns, probe)
    flat = cv2.inRange(lightest, 0, survey.paper - FILL_CONTRAST) & cv2.inRange(lightest - darkest, 0, FLAT_RANGE)
    seeds = cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [(seed[len(seed) // 2, 0] * (3, 1)).tolist() for seed in sorted(seeds, key=cv2.contourArea, reverse=True)]


def _across_code(survey: Survey, box: Box, tone: int, spread: int) -> Box:
    """The box widened over a code so tall that it cuts the paint in pieces."""
    if not 3 <= box.height <= MAX_LINE_IN_LETTERS * survey.letter:
        return box
    rows = survey.tones[int(box.y0) + 1 : int(box.y1) - 1].astype(np.int16)
    painted = abs(rows - tone) <= spread
    goes_on = painted[0] & painted[-1] & (painted.mean(axis=0) > 0.4)
    bare = (rows > tone + spread).mean(axis=0) > BARE

    def end(x: int, step: int) -> int:
        ahead = x + step
        while 0 <= ahead < len(bare) and not bare[ahead] and abs(ahead - x) <= 2 * survey.letter:
            x, ahead = ahead if goes_on[ahead] else x, ahead + step
        return x

    return box._replace(x0=end(int(box.x0), -1), x1=end(int(box.x1) - 1, 1) + 1)


def _shapes(area: Pixels, letter: float) -> Iterator[Shape]:
    """The thick parts of an area, without the rules and letters that touch them."""
    margin = round(letter)
    mostly_solid = cv2.countNonZero(area) > 0.6 * area.size
    area = cv2.copyMakeBorder(area, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=0)
    solid = _without_writing(area, letter, mostly_solid)
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, kernel(0.3 * letter, 0.3 * letter))
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if min(cv2.boundingRect(contour)[2:]) < MIN_SIDE_IN_LETTERS * letter:
            continue
        part, x, y = filled(contour, margin)
        part &= solid[y : y + part.shape[0], x : x + part.shape[1]]
        # Closing mends the bites that a code takes out of the edge; opening then drops the letters that touch it.
        part = cv2.morphologyEx(part, cv2.MORPH_CLOSE, kernel(0.6 * letter, 0.6 * letter))
        part = cv2.morphologyEx(part, cv2.MORPH_OPEN, kernel(0.85 * letter, 0.85 * letter))
        yield placed(shape_of("fill", part, letter), x - margin, y - margin)


def _without_writing(area: Pixels, letter: float, mostly_solid: bool) -> Pixels:
    """The area with the holes that letters make filled in. The cells of a table that it touches stay open."""
    for contour in filter(bounds_hole, cv2.findContours(area, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]):
        hole = box_around(contour)
        is_cell = hole.area > 2.5 * letter**2 and cv2.contourArea(contour) > 0.6 * hole.area
        if mostly_solid or not is_cell:
            cv2.drawContours(area, [contour], 0, 1, cv2.FILLED)
    return area
