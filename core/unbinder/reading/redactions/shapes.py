"""Cutting an area into the rectangles that it is made of."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import runs
from unbinder.reading.redactions.masks import box_around
from unbinder.records.reading import Pixels

Origin = Literal["fill", "pattern", "outline", "broken outline"]

RECTANGULAR = 0.97
EXPLAINED = 0.85
"""Bands stand for an area when they hold this much of it."""
MIN_SIDE, CHARACTER_WIDTH, CHARACTER_HEIGHT = 0.9, 0.6, 1.3
"""In letter heights: the smallest square box, and the smallest over one character."""
ONE_LINE, EDGE_SLACK = 2.5, 0.25
"""In letter heights: the tallest area that cannot be two boxes, and how far the side of one box may wander."""
SLIVER_SPAN = 0.8
"""A sliver joins a band if it runs along this share of it."""


@dataclass(frozen=True, slots=True)
class Shape:
    origin: Origin
    boxes: tuple[Box, ...] = ()
    """Its rectangle, or the several that touch to make it."""
    solidity: float = 0
    """The share of those that the area fills."""

    @property
    def is_outline(self) -> bool:
        return self.origin in ("outline", "broken outline")

    def placed(self, x: float, y: float, scale: int = 1) -> "Shape":
        """The shape shifted and then scaled."""
        return Shape(self.origin, tuple(box.shifted(x, y).scaled(scale) for box in self.boxes), self.solidity)


def could_hide_print(width: float, height: float, letter: float) -> bool:
    """Whether a box of this size is large enough to be a redaction."""
    covers_character = width >= CHARACTER_WIDTH * letter and height >= CHARACTER_HEIGHT * letter
    return covers_character or min(width, height) >= MIN_SIDE * letter


def shape_of(origin: Origin, area: Pixels, letter: float) -> Shape:
    """The rectangles of an area, which is a mask with a bare margin. One that is too small has none."""
    size, around = cv2.countNonZero(area), box_around(area)
    if not could_hide_print(around.width, around.height, letter):
        return Shape(origin)
    if size < RECTANGULAR * around.area or around.height > ONE_LINE * letter:
        bands = _without_slivers(_bands(area, max(2.0, EDGE_SLACK * letter)), MIN_SIDE * letter)
        banded = sum(band.area for band in bands)
        if len(bands) > 1 and banded >= EXPLAINED * size:
            return Shape(origin, tuple(bands), min(size / banded, banded / size))
    return Shape(origin, (around,), size / around.area)


def _bands(area: Pixels, slack: float) -> list[Box]:
    """Rectangles made of consecutive rows that begin and end at the same places."""
    growing: list[Box] = []
    done: list[Box] = []
    inside = area.view(np.bool_)
    for y in (np.flatnonzero((area[1:] != area[:-1]).any(axis=1)) + 1).tolist():
        ended, growing = growing, []
        for x0, x1 in runs(inside[y]):
            for band in ended:
                if abs(band.x0 - x0) <= slack and abs(band.x1 - x1) <= slack:
                    ended.remove(band)
                    growing.append(band)
                    break
            else:
                growing.append(Box(x0, y, x1, y))
        done += [Box(x0, y0, x1, y) for x0, y0, x1, _ in ended]
    return done


def _without_slivers(bands: list[Box], min_side: float) -> list[Box]:
    """The large bands, each extended over the slivers next to it.

    Where two boxes overlap a little, or an edge is ragged, a few rows match neither neighbour exactly.
    """
    large: list[Box] = []
    slivers: list[Box] = []
    for band in bands:
        (large if min(band.width, band.height) >= min_side else slivers).append(band)
    for sliver in slivers:
        for index, band in enumerate(large):
            if abs(band.y_overlap(sliver)) <= 1 and band.x_overlap(sliver) > SLIVER_SPAN * band.width:
                large[index] = band._replace(y0=min(band.y0, sliver.y0), y1=max(band.y1, sliver.y1))
                break
    return large
