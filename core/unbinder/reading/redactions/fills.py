"""Painted areas: those of one flat tone, and those of any pattern."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.masks import (
    box_around,
    closed,
    contours_of,
    crop,
    filled,
    hole_areas,
    holes_of,
    opened,
)
from unbinder.reading.redactions.measured_page import FILL_CONTRAST, MAX_LINE_HEIGHT, MeasuredPage
from unbinder.reading.redactions.shapes import CHARACTER_HEIGHT, CHARACTER_WIDTH, Shape, could_hide_print, shape_of
from unbinder.records.reading import Pixels

FLAT_RANGE = 30
BLACK_BELOW = 80
BLACK_SPREAD, PAINT_SPREAD = 60, 22
"""How far the tones of one area may lie from its seed's."""
EDGE_CONTRAST = 0.8 * FILL_CONTRAST
"""How much lighter it gets beyond the edge of the palest paint."""
BARE, PAINTED = 0.9, 0.4
"""The light share of a column of pixels in a gap between boxes, and the painted share of one that a code crosses."""
MOSTLY = 0.6
SEED_STEP = 3
"""Seeds are sought in every third column."""

# The rest are in letter heights.
EDGE_REACH = 0.4
SEED_WIDTH, SEED_HEIGHT = 1.2, 0.22
"""Larger than a letter's strokes, but thin enough for the margin between a code and the edge of its box."""
THICKEST_STROKE, WIDEST_BITE, LARGEST_BUMP = 0.3, 0.6, 0.85
WIDEST_CUT = 2
SMALLEST_CELL_AREA = 2.5

_FLOODED = 2
_FLOOD_FLAGS = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | _FLOODED << 8


def find_fills(page: MeasuredPage) -> list[Shape]:
    """Areas of one tone, flooded from their flat parts."""
    smooth = cv2.medianBlur(page.tones, 3)
    visited = np.zeros((smooth.shape[0] + 2, smooth.shape[1] + 2), np.uint8)
    fills = []
    for x, y in _seeds(page, smooth):
        if visited[y + 1, x + 1]:
            continue
        tone = int(smooth[y, x])
        spread = BLACK_SPREAD if tone < BLACK_BELOW else min(PAINT_SPREAD, (page.paper - tone) // 2)
        left, top, width, height = cv2.floodFill(smooth, visited, (x, y), 0, spread, spread, _FLOOD_FLAGS)[3]
        window = visited[top + 1 : top + height + 1, left + 1 : left + width + 1]
        area = (window == _FLOODED).view(np.uint8)
        window -= area
        if could_hide_print(width, height, page.letter):
            for shape in _thick_parts(area, page.letter):
                boxes = (_across_code(page, box.shifted(left, top), tone, spread) for box in shape.boxes)
                fills.append(replace(shape, boxes=tuple(dict.fromkeys(boxes))))
    return fills


def find_patterns(page: MeasuredPage) -> list[Shape]:
    """Areas that show no paper: halftone, hatching, pixelation, a marker's stroke, or paint under a huge code."""
    contours = contours_of(page.halved.solid)
    areas = (filled(contour, 1) for contour in compress(contours, hole_areas(contours) <= 0))
    return [shape_of("pattern", area, page.letter / 2).placed(x, y, 2) for area, x, y in areas]


def is_shadow(page: MeasuredPage, box: Box, *, flat: bool) -> bool:
    """Whether a pale area fades into the paper, as a shadow or a stain does. Paint has two sharp sides or more."""
    tone = float(page.paint(box).min() if flat else cv2.mean(crop(page.tones, box))[0])
    if tone < page.paper / 2:
        return False
    x0, y0, x1, y1 = box
    reach = max(3, EDGE_REACH * page.letter)
    sides = [crop(page.tones, Box(x0, top, x1, top + reach + 1)) for top in (y0 - reach, y1 - 1)]
    sides += [crop(page.tones, Box(left, y0, left + reach + 1, y1)).T for left in (x0 - reach, x1 - 1)]
    # Line by line, because only a hairline of paper may part one box from the next.
    sharp = (2 * (side >= tone + EDGE_CONTRAST).sum(axis=1).max() >= side.shape[1] for side in sides if side.size)
    return sum(map(bool, sharp)) < 2


def _seeds(page: MeasuredPage, smooth: Pixels) -> list[tuple[int, int]]:
    """A point in each flat stretch of paint: the wide ones, and then those that may cover just one character."""
    columns = np.ascontiguousarray(smooth[:, ::SEED_STEP])
    letter = page.letter / SEED_STEP
    wide = _flat_points(columns, page.paper, round(SEED_WIDTH * letter), max(3, round(SEED_HEIGHT * page.letter)))
    narrow = _flat_points(
        columns[::SEED_STEP], page.paper, max(2, round(CHARACTER_WIDTH * letter)), int(CHARACTER_HEIGHT * letter)
    )
    return [(x * SEED_STEP, y) for x, y in wide] + [(x * SEED_STEP, y * SEED_STEP) for x, y in narrow]


def _flat_points(tones: Pixels, paper: int, width: int, height: int) -> list[list[int]]:
    """A point in each area where a rectangle of this size holds one tone and no paper, the largest area first."""
    probe = np.ones((height, width), np.uint8)
    lightest, darkest = cv2.dilate(tones, probe), cv2.erode(tones, probe)
    flat = cv2.inRange(lightest, 0, paper - FILL_CONTRAST) & cv2.inRange(lightest - darkest, 0, FLAT_RANGE)
    return [area[len(area) // 2, 0].tolist() for area in sorted(contours_of(flat), key=cv2.contourArea, reverse=True)]


def _across_code(page: MeasuredPage, box: Box, tone: int, spread: int) -> Box:
    """The box widened over a code so tall that it cuts the paint in pieces."""
    if not 3 <= box.height <= MAX_LINE_HEIGHT * page.letter:
        return box
    rows = page.tones[int(box.y0) + 1 : int(box.y1) - 1]
    painted = cv2.inRange(rows, tone - spread, tone + spread)
    goes_on = ((painted[0] & painted[-1] > 0) & (_column_shares(painted) > PAINTED)).tolist()
    bare = (_column_shares(cv2.threshold(rows, tone + spread, 255, cv2.THRESH_BINARY)[1]) > BARE).tolist()
    widest_cut = WIDEST_CUT * page.letter

    def last_painted(x: int, step: int) -> int:
        ahead = x + step
        while 0 <= ahead < len(bare) and not bare[ahead] and abs(ahead - x) <= widest_cut:
            if goes_on[ahead]:
                x = ahead
            ahead += step
        return x

    return box._replace(x0=last_painted(int(box.x0), -1), x1=last_painted(int(box.x1) - 1, 1) + 1)


def _column_shares(mask: Pixels) -> np.ndarray:
    return cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] / (255 * len(mask))


def _thick_parts(area: Pixels, letter: float) -> Iterator[Shape]:
    """The thick parts of an area, without the rules and letters that touch them."""
    margin = round(letter)
    mostly_solid = cv2.countNonZero(area) > MOSTLY * area.size
    area = cv2.copyMakeBorder(area, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=0)
    solid = opened(_without_writing(area, letter, mostly_solid), THICKEST_STROKE * letter, THICKEST_STROKE * letter)
    for contour in contours_of(solid, holes=False):
        width, height = cv2.boundingRect(contour)[2:]
        if not could_hide_print(width, height, letter):
            continue
        part, x, y = filled(contour, margin)
        part &= solid[y : y + part.shape[0], x : x + part.shape[1]]
        # Closing mends the bites that a code takes out of the edge; opening then drops the letters that touch it.
        part = closed(part, WIDEST_BITE * letter, WIDEST_BITE * letter)
        part = opened(part, min(LARGEST_BUMP * letter, MOSTLY * width), LARGEST_BUMP * letter)
        yield shape_of("fill", part, letter).placed(x - margin, y - margin)


def _without_writing(area: Pixels, letter: float, mostly_solid: bool) -> Pixels:
    """The area with the holes that letters make filled in. The cells of a table that it touches stay open."""
    for contour in holes_of(area):
        hole = box_around(contour)
        is_cell = hole.area > SMALLEST_CELL_AREA * letter**2 and cv2.contourArea(contour) > MOSTLY * hole.area
        if mostly_solid or not is_cell:
            cv2.drawContours(area, [contour], 0, 1, cv2.FILLED)
    return area
