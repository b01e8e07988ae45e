"""Small operations on pictures of pages."""

import math
import re

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.records.reading import PageImage, Pixels

COLOUR_SPREAD = 24
"""In levels, between the channels of a coloured pixel."""
COLOURED_SHARE = 0.0001
MILD_SHRINK = 0.7
_TRUE_BYTES = re.compile(b"\x01+")
_QUARTER_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def window(box: Box) -> tuple[slice, slice]:
    """The rows and columns that a box in pixels touches."""
    x0, y0, x1, y1 = box
    rows = slice(int(y0) if y0 > 0 else 0, math.ceil(y1) if y1 > 0 else 0)
    return rows, slice(int(x0) if x0 > 0 else 0, math.ceil(x1) if x1 > 0 else 0)


def runs(flags: NDArray[np.bool_] | np.bool_) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values."""
    return [found.span() for found in _TRUE_BYTES.finditer(flags.tobytes())]


def relative_ink(patch: Pixels) -> NDArray[np.bool_]:
    """Which pixels are nearer to the patch's darkest than to white. Grey print has ink by this measure too."""
    return patch < (int(patch.min(initial=255)) + 255) // 2


def emptiest_column(ink: NDArray[np.integer], start: float, end: float, slack: int = 0) -> int:
    """The middle of the widest run of the emptiest columns between two positions.

    `ink` is the amount in each column, and those within `slack` of the least count as emptiest.
    """
    first = max(0, int(start))
    columns = ink[first : int(end) + 1]
    if not columns.size:
        return min(first, len(ink))
    return first + sum(max(runs(columns <= columns.min() + slack), key=lambda run: run[1] - run[0])) // 2


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def has_colour(pixels: Pixels) -> bool:
    """Whether a picture has more than a few coloured pixels."""
    return pixels.ndim == 3 and np.mean(np.ptp(pixels[::8, ::8], axis=2) > COLOUR_SPREAD) > COLOURED_SHARE


def resized(pixels: Pixels, factor: float) -> Pixels:
    """The picture scaled by a factor."""
    size = (max(1, round(pixels.shape[1] * factor)), max(1, round(pixels.shape[0] * factor)))
    # Shrinking by a little skips no pixel, and interpolating is then twice as fast as averaging.
    method = cv2.INTER_CUBIC if factor >= 1 else cv2.INTER_LINEAR if factor >= MILD_SHRINK else cv2.INTER_AREA
    return cv2.resize(pixels, size, interpolation=method)


def shrunk(pixels: Pixels, width: int, height: int) -> Pixels:
    """The picture averaged down by halving: several times as fast as `resized`, but hairlines come out paler."""
    halvings = max(0, round(math.log2(min(pixels.shape[1] / width, len(pixels) / height))))
    pixels = cv2.resize(pixels, (width << halvings, height << halvings))
    for left in reversed(range(halvings)):
        pixels = cv2.resize(pixels, (width << left, height << left), interpolation=cv2.INTER_AREA)
    return pixels


def reduced(pixels: Pixels, times: int) -> Pixels:
    """The picture averaged down by a whole number, the fastest way. A few last rows and columns may be lost."""
    if times > 2 and times % 2 == 0:
        return reduced(reduced(pixels, 2), times // 2)
    height, width = (max(1, side // times) for side in pixels.shape[:2])
    return cv2.resize(pixels[: height * times, : width * times], (width, height), interpolation=cv2.INTER_AREA)


def horizontal_runs(mask: Pixels, length: float) -> Pixels:
    """The pixels of a mask that lie in an unbroken stretch of a row, of about this length or more."""
    length = int(length) | 1
    step = max(1, length // 8)
    # Few rows have any, and a look at some of their pixels rules out the rest.
    sampled = np.ascontiguousarray(mask[:, ::step])
    rows = np.flatnonzero(cv2.erode(sampled, np.ones((1, length // step), np.uint8), borderValue=0).any(axis=1))
    found = np.zeros(mask.shape, np.uint8)
    if rows.size:
        found[rows] = cv2.morphologyEx(mask[rows], cv2.MORPH_OPEN, np.ones((1, length), np.uint8), borderValue=0)
    return found


def turned(pixels: Pixels, turn: int) -> Pixels:
    """The picture turned clockwise by 0, 90, 180 or 270 degrees."""
    return cv2.rotate(pixels, _QUARTER_TURNS[turn]) if turn else pixels


def set_upright(image: PageImage, frame: Frame) -> PageImage:
    """A picture of the page as shown, turned and deskewed as the frame says."""
    pixels = turned(image.pixels, frame.turn)
    if frame.skew:
        height, width = pixels.shape[:2]
        matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -frame.skew, 1)
        paper = np.atleast_1d(np.median(pixels[::16, ::16], axis=(0, 1))).tolist()
        pixels = cv2.warpAffine(pixels, matrix, (width, height), flags=cv2.INTER_LINEAR, borderValue=paper)
    return PageImage(pixels, image.scale)
