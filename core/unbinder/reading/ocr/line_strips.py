"""Cutting lines out of a page as Tesseract's network takes them."""

from dataclasses import dataclass

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.ocr.traineddata import STRIDE
from unbinder.reading.pixels import relative_ink
from unbinder.reading.scans.text_lines import PrintedLine
from unbinder.records.reading import Pixels

ABOVE, BELOW, BEFORE, AFTER = 0.25, 0.48, 0.13, 0.05
"""A line's margins, in heights of its tall letters. The network reads punctuation into wider ones at the ends."""
SQUEEZE = 0.9
"""Narrowed by this much, lines read no worse and take less time."""
MAX_WIDTH = 12_000


@dataclass(frozen=True, slots=True)
class Strip:
    """A line's picture, straightened and scaled to the network's height."""

    pixels: Pixels
    source: Box
    """Where it lies, but for the slope."""
    slope: float

    @classmethod
    def of(cls, pixels: Pixels, source: Box, slope: float, height: int) -> "Strip":
        down = source.height / height
        width = min(MAX_WIDTH, max(STRIDE, round(SQUEEZE * source.width / down)))
        across = source.width / width
        matrix = np.array(
            [[across, 0, source.x0 + (across - 1) / 2], [across * slope, down, source.y0 + (down - 1) / 2]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cls(cv2.warpAffine(pixels, matrix, (width, height), flags=flags, borderValue=255), source, slope)

    def in_source(self, box: Box) -> Box:
        """Where a box of the strip lies in the picture that the strip was cut from."""
        height, width = self.pixels.shape
        left, top, right, bottom = self.source
        across, down = (right - left) / width, (bottom - top) / height
        top += self.slope * across * box.cx
        x0, y0 = round(left + across * box.x0), round(top + down * box.y0)
        return Box(x0, y0, max(x0 + 1, round(left + across * box.x1)), max(y0 + 1, round(top + down * box.y1)))


def line_strip(pixels: Pixels, line: PrintedLine, height: int) -> Strip:
    top, bottom = line.baseline - (1 + ABOVE) * line.ascent, line.baseline + BELOW * line.ascent
    source = Box(line.x0 - BEFORE * line.ascent, top, line.x1 + AFTER * line.ascent, bottom)
    return Strip.of(pixels, source, line.slope, height)


def crop_strip(crop: Pixels, height: int) -> Strip:
    """The strip of a picture of one line, without the bare paper at its ends."""
    ascent = len(crop) / (1 + ABOVE + BELOW)
    inked = relative_ink(crop.min(axis=0))
    left, right = int(inked.argmax()), len(inked) - int(inked[::-1].argmax())
    return Strip.of(crop, Box(left - BEFORE * ascent, 0, right + AFTER * ascent, len(crop)), 0, height)
