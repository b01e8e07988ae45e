"""Reading chosen boxes of a page."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.engine import OcrEngine, TextLine, confidence
from unbinder.reading.pixels import own_ink, turned, window
from unbinder.records.reading import Pixels

SIDEWAYS_ASPECT = 2.5
SIDEWAYS_STROKES = 4
LONG_ASPECT = 6
SOLID_ROW, SOLID_ROWS = 0.85, 0.3
"""A crop is a bar if rows with this much ink make up this share of it. An underline is fewer."""


def read_boxes(
    engine: OcrEngine, pixels: Pixels, boxes: Sequence[Box], slopes: Sequence[float] = (), *, close: bool = False
) -> list[TextLine]:
    """One line for each box. A tall box, such as a stamp along the margin, is also tried sideways.

    A box with a slope falls by that much for each pixel from its left edge.
    """
    slopes = slopes or [0.0] * len(boxes)
    attempts = [
        (index, Frame(crop.shape[1], crop.shape[0], turn), upright)
        for index, box in enumerate(boxes)
        if (crop := _cut_out(pixels, box, slopes[index])).size
        for turn in ((0, 90, 270) if box.height > SIDEWAYS_ASPECT * box.width else (0,))
        if _has_strokes(upright := turned(crop, turn), SIDEWAYS_STROKES if turn else 0)
    ]
    lines: list[TextLine] = [[] for _ in boxes]
    read = engine.read_lines([crop for *_, crop in attempts], close=close)
    for (index, frame, _), line in zip(attempts, read, strict=True):
        # A lone 1 is tall too, and turned it makes a confident dash.
        if frame.turn and sum(len(word.text) for word in line) < 3:
            continue
        if _weight(line) > _weight(lines[index]):
            rows, columns = window(boxes[index])
            within = [frame.to_page(word.box) for word in line]
            lines[index] = [
                replace(word, box=box.shifted(columns.start, rows.start + slopes[index] * box.cx), turn=frame.turn)
                for word, box in zip(line, within, strict=True)
            ]
    return lines


def _cut_out(pixels: Pixels, box: Box, slope: float) -> Pixels:
    """The box's pixels, sheared so that a line with this slope lies straight."""
    rows, columns = window(box)
    if not slope or not pixels[rows, columns].size:
        return pixels[rows, columns]
    matrix = np.array([[1, 0, columns.start], [slope, 1, rows.start]])
    size = pixels[rows, columns].shape[::-1]
    return cv2.warpAffine(pixels, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=255)


def _has_strokes(crop: Pixels, least: int) -> bool:
    """Whether a row crosses enough strokes for print. A scanner's black edge or a piece of a rule is dear to read."""
    aspect = crop.shape[1] / len(crop)
    if not least and aspect < LONG_ASPECT:
        return True
    ink = own_ink(crop[:: max(1, len(crop) // 12)])
    solid = np.mean(ink.mean(axis=1) > SOLID_ROW) > SOLID_ROWS
    return not solid and np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1).max(initial=0) >= max(least, aspect / 3)


def _weight(line: TextLine) -> float:
    return (0.01 + confidence(line)) * min(3, sum(len(word.text) for word in line))
