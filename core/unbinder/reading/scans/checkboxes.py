"""Checkboxes in pixels."""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import Marks, least_drawn_side, rectangle
from unbinder.records.reading import Checkbox, Pixels

SIDE_IN_GLYPHS = (0.85, 3.6)
MAX_ASPECT = 1.35
SIDE_INK = 0.9
"""The share of a frame's side that is drawn."""
SQUARENESS, SOLID = 0.955, 0.85
"""The least share of its box that a frame's hull fills, and the most that its ink does."""
FRAME_SHARE = 0.75
"""The least share of its mark's box that an empty checkbox's frame takes."""
STRAIGHT, STRAIGHT_IN_MARK = 0.85, 0.45
"""A side is a straight run of this share of the smallest checkbox, and of this share of its mark."""

# Against the side of a frame.
STEM, SIDES_TO_THICKNESS, RIM = 1.25, 9, 0.27
LETTER_GAP, NEIGHBOUR_INK = 0.22, 0.3

STRAY_INK, TICK_INK, HEAVY_TICK = 0.035, 0.06, 0.4
"""Of the middle of the box."""
TICK_REACH, TICK_BREADTH = 0.5, 0.3
"""A tick's longer and shorter sides, against the inside of the box."""


def find_checkboxes(ink: Pixels, marks: Marks, glyph: float) -> list[Checkbox]:
    """Small square frames that stand alone, whether or not a tick runs out of them."""
    least, most = (glyphs * glyph for glyphs in SIDE_IN_GLYPHS)
    shorter, longer = marks.shorter, marks.longer
    found = []
    for index in np.flatnonzero((shorter >= least) & (longer <= np.minimum(2 * most, 2 * shorter))).tolist():
        box = marks.box(index)
        if _inside_a_word(ink, box):
            continue
        frame = _square_frame(marks.pixels(index).astype(np.uint8), least)
        if frame and max(frame.width, frame.height) <= most:
            frame = frame.shifted(box.x0, box.y0)
            checkbox = _state(ink, frame)
            # Only a tick runs out of a checkbox; the bowl of a P or an R has a stem.
            if checkbox.checked or frame.area > FRAME_SHARE * box.area:
                found.append(checkbox)
    return found


def is_ticked(ink: Pixels, frame: Box) -> bool:
    """Whether the middle of a frame has as much ink as a tick."""
    return _inked_share(ink, frame) > TICK_INK


def _inked_share(ink: Pixels, frame: Box) -> float:
    inside = ink[window(frame.padded(-RIM * frame.width, -RIM * frame.height))]
    return float(inside.mean()) if inside.size else 0.0


def _state(ink: Pixels, frame: Box) -> Checkbox:
    """The checkbox in a frame. A tick is a stroke across the middle; specks or a stray stroke leave it in doubt."""
    share = _inked_share(ink, frame)
    reach, breadth = _largest_mark(_within_frame(ink[window(frame)]))
    stroke = reach >= TICK_REACH and breadth >= TICK_BREADTH
    if share > TICK_INK:
        return Checkbox(frame, True, doubtful=not stroke and share < HEAVY_TICK)
    return Checkbox(frame, False, doubtful=stroke or share > STRAY_INK)


def _largest_mark(ink: Pixels) -> tuple[float, float]:
    """The longer and the shorter side of the largest mark, as shares of the picture's."""
    if not ink.any():
        return 0.0, 0.0
    marks = Marks.of(ink)
    index = marks.area.argmax()
    sides = float(marks.width[index] / ink.shape[1]), float(marks.height[index] / len(ink))
    return max(sides), min(sides)


def _within_frame(square: Pixels) -> Pixels:
    """The inside of a frame, however heavy or shadowed its sides are."""
    spans = []
    for open_lines in (square.mean(axis=1) < SIDE_INK, square.mean(axis=0) < SIDE_INK):
        start, end = max(runs(open_lines), key=lambda run: run[1] - run[0], default=(0, len(open_lines)))
        ragged = max(2, round(len(open_lines) / 10))
        spans.append(slice(start + ragged, max(0, end - ragged)))
    return square[spans[0], spans[1]]


def _square_frame(mark: Pixels, least: float) -> Box | None:
    """The square whose four sides the mark draws."""
    length = max(STRAIGHT * least, STRAIGHT_IN_MARK * min(mark.shape))
    rows = np.flatnonzero(cv2.erode(mark, rectangle(length, 1), borderValue=0).any(axis=1))
    columns = np.flatnonzero(cv2.erode(mark, rectangle(1, length), borderValue=0).any(axis=0))
    if not rows.size or not columns.size:
        return None
    frame = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
    side = min(frame.width, frame.height)
    if side < least or max(frame.width, frame.height) > MAX_ASPECT * side:
        return None
    # The stem of a d or a p carries on past its bowl.
    if cv2.erode(mark, rectangle(1, STEM * frame.height + 1), borderValue=0).any():
        return None
    square = mark[window(frame)]
    if least_drawn_side(square, max(2, round(side / SIDES_TO_THICKNESS))) < SIDE_INK or square.mean() > SOLID:
        return None
    # Round letters such as O and D leave their corners empty.
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(square)))
    return frame if hull >= SQUARENESS * (frame.width - 1) * (frame.height - 1) else None


def _inside_a_word(ink: Pixels, mark: Box) -> bool:
    """Whether the mark has a neighbour closer than a space, as a B, D or 8 that heavy print has squared off does."""
    gap = max(2, LETTER_GAP * min(mark.width, mark.height))
    beside = (mark._replace(x0=mark.x0 - gap, x1=mark.x0), mark._replace(x0=mark.x1, x1=mark.x1 + gap))
    return any(np.count_nonzero(ink[window(strip)]) > NEIGHBOUR_INK * mark.height for strip in beside)
