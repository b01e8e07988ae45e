"""Reading chosen boxes of a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.engine import OcrEngine, TextLine, character_count, confidence
from unbinder.reading.pixels import relative_ink, turned, window
from unbinder.records.reading import Pixels

SIDE_MARGIN, TOP_MARGIN = 0.4, 0.2
"""Against a line's height."""
SIDEWAYS_ASPECT = 2.5
SIDEWAYS_STROKES, SIDEWAYS_CHARACTERS = 4, 3
LONG_ASPECT, SAMPLED_ROWS = 6, 12
HEIGHTS_TO_A_STROKE = 3
"""A row through print crosses a stroke at least once in this many of the line's heights."""
SOLID_ROW, SOLID_ROWS = 0.85, 0.3
"""A crop is a bar if rows with this much ink make up this share of it. An underline is fewer."""


class _Attempt(NamedTuple):
    """One way up to read a box."""

    box_index: int
    frame: Frame
    crop: Pixels


def read_boxes(
    engine: OcrEngine, pixels: Pixels, boxes: Sequence[Box], slopes: Sequence[float] = (), *, close: bool = False
) -> list[TextLine]:
    """One line for each box. A tall box, such as a stamp along the margin, is also tried sideways.

    A box with a slope falls by that much for each pixel from its left edge.
    """
    slopes = slopes or [0.0] * len(boxes)
    attempts = [attempt for at, box in enumerate(boxes) for attempt in _attempts(pixels, at, box, slopes[at])]
    lines: list[TextLine] = [[] for _ in boxes]
    read = engine.read_lines([attempt.crop for attempt in attempts], close=close)
    for (index, frame, _), line in zip(attempts, read, strict=True):
        # A lone 1 is tall too, and turned it makes a confident dash.
        if frame.turn and character_count(line) < SIDEWAYS_CHARACTERS:
            continue
        if _weight(line) > _weight(lines[index]):
            rows, columns = window(boxes[index])
            within = [frame.to_page(word.box) for word in line]
            lines[index] = [
                replace(word, box=box.shifted(columns.start, rows.start + slopes[index] * box.cx), turn=frame.turn)
                for word, box in zip(line, within, strict=True)
            ]
    return lines


def with_margins(box: Box) -> Box:
    """The box of a line's ink, with the paper around it that an engine expects."""
    return box.padded(SIDE_MARGIN * box.height, TOP_MARGIN * box.height)


def _attempts(pixels: Pixels, box_index: int, box: Box, slope: float) -> Iterator[_Attempt]:
    crop = _cut_out(pixels, box, slope)
    if not crop.size:
        return
    for turn in (0, 90, 270) if box.height > SIDEWAYS_ASPECT * box.width else (0,):
        upright = turned(crop, turn)
        if _has_strokes(upright, SIDEWAYS_STROKES if turn else 0):
            yield _Attempt(box_index, Frame(crop.shape[1], crop.shape[0], turn), upright)


def _cut_out(pixels: Pixels, box: Box, slope: float) -> Pixels:
    """The box's pixels, sheared so that a line with this slope lies straight."""
    rows, columns = window(box)
    if not slope or not pixels[rows, columns].size:
        return pixels[rows, columns]
    matrix = np.array([[1, 0, columns.start], [slope, 1, rows.start]])
    size = pixels[rows, columns].shape[::-1]
    return cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=255)


def _has_strokes(crop: Pixels, least: int) -> bool:
    """Whether a row crosses enough strokes for print. A scanner's black edge or a piece of a rule is slow to read."""
    aspect = crop.shape[1] / len(crop)
    if not least and aspect < LONG_ASPECT:
        return True
    ink = relative_ink(crop[:: max(1, len(crop) // SAMPLED_ROWS)])
    solid = np.mean(ink.mean(axis=1) > SOLID_ROW) > SOLID_ROWS
    strokes = np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1).max(initial=0)
    return not solid and strokes >= max(least, aspect / HEIGHTS_TO_A_STROKE)


def _weight(line: TextLine) -> float:
    """How strongly a reading counts against those of the other turns. An empty one counts for nothing."""
    return (0.01 + confidence(line)) * min(SIDEWAYS_CHARACTERS, character_count(line))
