"""The operations of OpenCV that the search applies to masks."""

from collections.abc import Sequence
from itertools import compress, repeat

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.records.reading import Pixels

Contour = NDArray[np.int32]


def contours_of(mask: Pixels, *, holes: bool = True) -> Sequence[Contour]:
    """The borders of the mask's areas. Without `holes`, nothing that lies within another area is given."""
    return cv2.findContours(mask, cv2.RETR_LIST if holes else cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def hole_areas(contours: Sequence[Contour]) -> NDArray[np.float64]:
    """The area that each contour encloses: positive for a hole, and negative for an outer border.

    The sign is the way that the contour turns. OpenCV's own nesting takes seconds on a halftone.
    """
    return np.fromiter(map(cv2.contourArea, contours, repeat(True)), np.float64, len(contours))


def holes_of(mask: Pixels, larger_than: float = 0) -> list[Contour]:
    """The borders of the spaces that the mask encloses."""
    contours = contours_of(mask)
    return list(compress(contours, (hole_areas(contours) > larger_than).tolist()))


def filled(contour: Contour, margin: int) -> tuple[Pixels, int, int]:
    """A mask of all that lies within the contour, and the place of its top left corner."""
    x, y, width, height = cv2.boundingRect(contour)
    area = np.zeros((height + 2 * margin, width + 2 * margin), np.uint8)
    cv2.drawContours(area, [contour], 0, 1, cv2.FILLED, offset=(margin - x, margin - y))
    return area, x - margin, y - margin


def opened(mask: Pixels, width: float, height: float) -> Pixels:
    """The mask without the parts in which a rectangle of this size does not fit."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(width, height))


def closed(mask: Pixels, width: float, height: float) -> Pixels:
    """The mask with the gaps filled in which a rectangle of this size does not fit."""
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel(width, height))


def kernel(width: float, height: float) -> Pixels:
    """A rectangle with odd sides, since an even one shifts what it opens or closes."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def crop(pixels: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = box
    return pixels[max(0, round(y0)) : max(0, round(y1)), max(0, round(x0)) : max(0, round(x1))]


def box_around(contour: Contour | Pixels) -> Box:
    x, y, width, height = cv2.boundingRect(contour)
    return Box(x, y, x + width, y + height)
