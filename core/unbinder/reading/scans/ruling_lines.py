"""Finding the ruling lines on a scan. Boxes are in pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.line_pieces import merge_rules
from unbinder.reading.pixels import horizontal_runs, window
from unbinder.reading.scans.ink import Marks, least_drawn_side, outlines, rectangle
from unbinder.records.reading import Pixels

RULE_LEVEL = 205
"""Thin lines come out of a scanner paler than text."""
RULE_ASPECT = 12
CLINGING, CLINGING_IF_LONG = 0.3, 0.6
"""A run that other ink touches along this share of its length is part of some letters."""

# In glyphs.
HORIZONTAL_RULE, VERTICAL_RULE, LONG_RULE = 3.0, 2.2, 10.0
THICKEST, CROSSING_REACH = 0.7, 0.75
LARGEST_LETTER = 12.0

# Of a large letter: against its box, or against its height.
LETTER_INK, LETTER_ASPECT = 0.12, (0.3, 4)
LETTER_GAP, LETTER_DROP, NEIGHBOUR_HEIGHT = 1.2, 0.35, (0.45, 1.6)
NEARLY_A_RULE = 0.9
FRAME_SIDE, FRAME_INK = 0.9, 0.5


def find_rules(white: Pixels, ink: Pixels, marks: Marks, glyph: float) -> tuple[list[Box], Pixels]:
    """The ruling lines, and a mask of their pixels that spares the strokes which cross them."""
    faint = (white < RULE_LEVEL).view(np.uint8)
    for index in _large_letters(marks, glyph):
        faint[window(marks.box(index).padded(2))] = 0
    mask, vertical_mask = np.zeros((2, *ink.shape), np.uint8)
    horizontal = _horizontal_rules(faint, ink, mask, glyph, HORIZONTAL_RULE)
    vertical = _horizontal_rules(cv2.transpose(faint), ink.T, vertical_mask.T, glyph, VERTICAL_RULE)
    for rule in horizontal:
        around = window(rule.padded(2, 2 + CROSSING_REACH * glyph))
        text = ink[around] & ~(mask[around] | vertical_mask[around])
        mask[around] &= ~cv2.morphologyEx(text, cv2.MORPH_CLOSE, rectangle(1, glyph / 2 + 2))
    pieces = horizontal + [Box(box.y0, box.x0, box.y1, box.x1) for box in vertical]
    return merge_rules(pieces, offset=glyph / 4, gap=glyph), mask | vertical_mask


def _horizontal_rules(faint: Pixels, ink: Pixels, mask: Pixels, glyph: float, length: float) -> list[Box]:
    """The ruling lines that run across and are at least `length` glyphs long. Their pixels are set in `mask`."""
    long = horizontal_runs(faint, length * glyph)
    rules = []
    for outline in outlines(long):
        x, y, width, height = cv2.boundingRect(outline)
        around = window(Box(x, y, x + width, y + height).padded(1, 2 + glyph / 8))
        run = np.zeros_like(long[around])
        cv2.drawContours(run, [outline], 0, 1, cv2.FILLED, offset=(-around[1].start, -around[0].start))
        run &= long[around]
        thickness = cv2.countNonZero(run) / width
        if thickness > THICKEST * glyph or width < RULE_ASPECT * (thickness - 2):
            continue
        # Blurred or serifed letters also make long runs, but ink clings to those nearly all the way.
        wide = cv2.dilate(run, rectangle(3, 3))
        clinging = (ink[around] & cv2.dilate(wide, rectangle(1, 3)) & ~wide).any(axis=0).mean()
        if clinging < (CLINGING_IF_LONG if width >= LONG_RULE * glyph else CLINGING):
            middle = around[0].start + float(np.average(np.arange(len(run)), weights=run.sum(axis=1))) + 0.5
            rules.append(Box(x, middle - thickness / 2, x + width, middle + thickness / 2))
            mask[around] |= wide
    return rules


def _large_letters(marks: Marks, glyph: float) -> list[int]:
    """The marks whose strokes are as long as a short rule's, but which stand in a row with others of their size."""
    width, height = marks.width, marks.height
    sized = (height >= VERTICAL_RULE * glyph / 2) & (height <= LARGEST_LETTER * glyph)
    sized &= width <= LETTER_ASPECT[1] * height
    indexes = np.flatnonzero(sized & (marks.area >= LETTER_INK * width * height))
    x0, foot, width, height = marks.x[indexes], (marks.y + height)[indexes], width[indexes], height[indexes]
    like_rules = np.maximum(height / VERTICAL_RULE, width / HORIZONTAL_RULE) >= NEARLY_A_RULE * glyph
    found = []
    for at in np.flatnonzero(like_rules).tolist():
        size = height[at]
        beside = np.maximum(x0 - x0[at] - width[at], x0[at] - x0 - width) < LETTER_GAP * size
        beside &= (height > NEIGHBOUR_HEIGHT[0] * size) & (height < NEIGHBOUR_HEIGHT[1] * size)
        beside &= (np.abs(foot - foot[at]) < LETTER_DROP * size) & (width > LETTER_ASPECT[0] * height)
        beside[at] = False
        if beside.any() and not _is_frame(marks.pixels(indexes[at])):
            found.append(int(indexes[at]))
    return found


def _is_frame(mark: NDArray[np.bool_]) -> bool:
    return bool(least_drawn_side(mark, max(2, min(mark.shape) // 10)) > FRAME_SIDE and mark.mean() < FRAME_INK)
