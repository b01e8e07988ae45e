"""Areas of one flat tone, cut into the rectangles they are made of."""

import math

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.redactions.sheet import MAX_LINE_IN_LETTERS, MIN_PIXELS, Sheet, bounds_hole, box_around, square
from unbinder.records.reading import Pixels

FILL_CONTRAST = 22
FLAT_RANGE = 30
BLACK_BELOW = 80
MIN_SIDE_IN_LETTERS = 1.05
CONVEX = 0.95
"""The share of the tightest rectangle, at any angle, that the hull of a drawn box fills."""
NOTCHED = 0.85
"""The share that its paint fills, with a code biting into the edge."""
PEN_STROKE = 0.78
"""The share that a long stroke of a black marker fills."""
MAX_TILT = 6
BARE = 0.9
"""The light share of a column of pixels that shows a gap between boxes. A white stem in a code has less."""


def find_fills(sheet: Sheet) -> list[list[Box]]:
    """For each connected area, its rectangle, or the several that touch to make it."""
    smooth = cv2.medianBlur(sheet.tones, 3)
    # Wider than a letter's strokes, but thin enough for the margin between a code and the edge of its box.
    probe = np.ones((max(3, round(0.22 * sheet.letter)), round(1.2 * sheet.letter)), np.uint8)
    lightest, darkest = cv2.dilate(smooth, probe), cv2.erode(smooth, probe)
    flat = cv2.inRange(lightest, 0, sheet.paper - FILL_CONTRAST) & cv2.inRange(lightest - darkest, 0, FLAT_RANGE)
    seeds = cv2.findContours(flat, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    visited = np.zeros((smooth.shape[0] + 2, smooth.shape[1] + 2), np.uint8)
    fills = []
    for seed in sorted(seeds, key=cv2.contourArea, reverse=True):
        x, y = (int(value) for value in seed[len(seed) // 2, 0])
        if visited[y + 1, x + 1]:
            continue
        tone = int(smooth[y, x])
        spread = 60 if tone < BLACK_BELOW else min(22, (sheet.paper - tone) // 2)
        flags = 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY | 2 << 8
        left, top, width, height = cv2.floodFill(smooth, visited, (x, y), 0, spread, spread, flags)[3]
        window = visited[top + 1 : top + height + 1, left + 1 : left + width + 1]
        area = (window == 2).view(np.uint8)
        np.minimum(window, 1, out=window)
        if min(width, height) >= MIN_SIDE_IN_LETTERS * sheet.letter:
            for boxes in _shapes(area, sheet.letter, black=tone < BLACK_BELOW):
                placed = [box.shifted(left, top) for box in boxes]
                fills.append([*dict.fromkeys(_across_code(sheet, box, tone, spread) for box in placed)])
    return _without_pieces(fills)


def _across_code(sheet: Sheet, box: Box, tone: int, spread: int) -> Box:
    """The box widened over a code so tall that it cuts the paint in pieces."""
    if box.height > MAX_LINE_IN_LETTERS * sheet.letter or box.height < MIN_PIXELS:
        return box
    rows = sheet.tones[int(box.y0) + 1 : int(box.y1) - 1].astype(np.int16)
    painted = abs(rows - tone) <= spread
    goes_on = painted[0] & painted[-1] & (painted.mean(axis=0) > 0.4)
    bare = (rows > tone + spread).mean(axis=0) > BARE

    def end(x: int, step: int) -> int:
        ahead = x + step
        while 0 <= ahead < len(bare) and not bare[ahead] and abs(ahead - x) <= 2 * sheet.letter:
            x, ahead = ahead if goes_on[ahead] else x, ahead + step
        return x

    return box._replace(x0=end(int(box.x0), -1), x1=end(int(box.x1) - 1, 1) + 1)


def _without_pieces(fills: list[list[Box]]) -> list[list[Box]]:
    """Every piece of a cut box widens to the same box, or to a part of it."""
    kept: dict[Box, int] = {}
    for box, index in sorted(((b, i) for i, boxes in enumerate(fills) for b in boxes), key=lambda pair: -pair[0].area):
        if not any(box.share_inside(other) > 0.8 and other.height < 3 * box.height for other in kept):
            kept[box] = index
    return list(filter(None, ([box for box in boxes if kept.get(box) == index] for index, boxes in enumerate(fills))))


def _shapes(area: Pixels, letter: float, black: bool) -> list[list[Box]]:
    """The rectangular parts of an area, without the rules and letters that touch them."""
    margin = round(letter)
    mostly_solid = cv2.countNonZero(area) > 0.6 * area.size
    area = cv2.copyMakeBorder(area, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=0)
    solid = cv2.morphologyEx(_without_writing(area, letter, mostly_solid), cv2.MORPH_OPEN, square(0.3 * letter))
    shapes = []
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        around = box_around(contour)
        if min(around.width, around.height) < MIN_SIDE_IN_LETTERS * letter:
            continue
        x0, y0, x1, y1 = (int(edge) for edge in around.padded(margin))
        part = np.zeros((y1 - y0, x1 - x0), np.uint8)
        cv2.drawContours(part, [contour], 0, 1, cv2.FILLED, offset=(-x0, -y0))
        # Closing mends the bites that a code takes out of the edge; opening then drops the letters that touch it.
        part = cv2.morphologyEx(part & solid[y0:y1, x0:x1], cv2.MORPH_CLOSE, square(0.6 * letter))
        part = cv2.morphologyEx(part, cv2.MORPH_OPEN, square(0.85 * letter))
        if boxes := _rectangles(part, letter, black):
            shapes.append([box.shifted(x0 - margin, y0 - margin) for box in boxes])
    return shapes


def _without_writing(area: Pixels, letter: float, mostly_solid: bool) -> Pixels:
    """The area with the holes that letters make filled in. The cells of a table that it touches stay open."""
    for contour in filter(bounds_hole, cv2.findContours(area, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]):
        hole = box_around(contour)
        is_cell = hole.area > 2.5 * letter**2 and cv2.contourArea(contour) > 0.6 * hole.area
        if mostly_solid or not is_cell:
            cv2.drawContours(area, [contour], 0, 1, cv2.FILLED)
    return area


def _rectangles(part: Pixels, letter: float, black: bool) -> list[Box]:
    size = cv2.countNonZero(part)
    if not size:
        return []
    around = box_around(part)
    if size >= 0.985 * around.area:
        return [around] if min(around.width, around.height) >= MIN_SIDE_IN_LETTERS * letter else []
    outline = np.concatenate(cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    _, sides, angle = cv2.minAreaRect(outline)
    short, long = sorted(side + 1 for side in sides)
    bands = _bands(part, letter)
    if len(bands) > 1 and sum(band.area for band in bands) >= 0.85 * size:
        return bands
    if min(angle % 90, -angle % 90) > MAX_TILT or short < MIN_SIDE_IN_LETTERS * letter:
        return []
    stroke = black and long > 2.5 * short and short < 5 * letter
    notched = size >= NOTCHED * short * long and cv2.contourArea(cv2.convexHull(outline)) >= CONVEX * math.prod(sides)
    if notched or (stroke and size >= PEN_STROKE * short * long):
        return [around]
    return _clear_of_code(part, around) if around.height <= MAX_LINE_IN_LETTERS * letter else []


def _clear_of_code(part: Pixels, around: Box) -> list[Box]:
    """The stretch of a box that has its full height, where a code has eaten the rest."""
    full = part.sum(axis=0) >= around.height - 1
    runs = (np.flatnonzero(np.diff(full)) + 1).reshape(-1, 2).tolist()
    x0, x1 = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    return [around._replace(x0=x0, x1=x1)] if x1 - x0 >= max(around.height, 0.3 * around.width) else []


def _bands(part: Pixels, letter: float) -> list[Box]:
    """Rectangles made of consecutive rows that begin and end at the same places."""
    steps = np.diff(part.view(np.int8), axis=1)
    slack = max(2.0, 0.25 * letter)
    growing: list[Box] = []
    done: list[Box] = []
    for y in (np.flatnonzero((part[1:] != part[:-1]).any(axis=1)) + 1).tolist():
        runs = (np.flatnonzero(steps[y]) + 1).reshape(-1, 2).tolist()
        before, growing = growing, []
        for x0, x1 in runs:
            if same := next((b for b in before if abs(b.x0 - x0) <= slack and abs(b.x1 - x1) <= slack), None):
                before.remove(same)
            growing.append(same or Box(x0, y, x1, y))
        done += [box._replace(y1=y) for box in before]
    tall = [box for box in done if min(box.width, box.height) >= MIN_SIDE_IN_LETTERS * letter]
    for sliver in (box for box in done if box not in tall):
        # Where two boxes overlap a little, or an edge is ragged, a few rows match neither neighbour exactly.
        for index, box in enumerate(tall):
            if abs(box.y_overlap(sliver)) <= 1 and box.x_overlap(sliver) > 0.8 * box.width:
                tall[index] = box._replace(y0=min(box.y0, sliver.y0), y1=max(box.y1, sliver.y1))
                break
    return tall
