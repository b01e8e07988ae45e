"""Boxes with a top-left origin, and the turn between a page as shown and the same page upright.

Layout uses boxes many thousand times a page, so the operations compare edges directly: `min` and `max` are slower.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle, by its left, top, right and bottom edges."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        x0, y0, x1, y1 = self
        return (x1 - x0) * (y1 - y0) if x1 > x0 and y1 > y0 else 0.0

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) * 0.5

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) * 0.5

    @property
    def is_wide(self) -> bool:
        """Whether it is at least as wide as it is high, as a horizontal line is."""
        return self.x1 - self.x0 >= self.y1 - self.y0

    def x_overlap(self, other: "Box") -> float:
        """The width both boxes share; when negative, the gap between them."""
        return (self.x1 if self.x1 < other.x1 else other.x1) - (self.x0 if self.x0 > other.x0 else other.x0)

    def y_overlap(self, other: "Box") -> float:
        """The height both boxes share; when negative, the gap between them."""
        return (self.y1 if self.y1 < other.y1 else other.y1) - (self.y0 if self.y0 > other.y0 else other.y0)

    def shared_area(self, other: "Box") -> float:
        height = self.y_overlap(other)
        return max(0.0, self.x_overlap(other)) * height if height > 0 else 0.0

    def share_inside(self, other: "Box") -> float:
        """How much of this box lies in the other, from 0 to 1."""
        return self.shared_area(other) / self.area if self.area else float(other.holds_centre(self))

    def iou(self, other: "Box") -> float:
        """The area both boxes share, over the area that either covers."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def holds_centre(self, other: "Box") -> bool:
        """Whether the other box's centre lies in this one, edges included."""
        x0, y0, x1, y1 = other
        return self.y0 <= (y0 + y1) * 0.5 <= self.y1 and self.x0 <= (x0 + x1) * 0.5 <= self.x1

    def padded(self, dx: float, dy: float | None = None) -> "Box":
        """The box grown by `dx` at each side, and by `dy`, or else `dx`, at the top and bottom."""
        dy = dx if dy is None else dy
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def scaled(self, factor: float) -> "Box":
        return Box(self.x0 * factor, self.y0 * factor, self.x1 * factor, self.y1 * factor)

    def shifted(self, dx: float, dy: float) -> "Box":
        return Box(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def transposed(self) -> "Box":
        """The box with its axes swapped, so that code for horizontal lines serves for vertical ones."""
        return Box(self.y0, self.x0, self.y1, self.x1)

    def clipped(self, other: "Box") -> "Box":
        """The part of this box that lies in the other. It has no area if they do not meet."""
        return Box(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))

    def rounded(self, digits: int = 2) -> "Box":
        x0, y0, x1, y1 = map(float, self)
        return Box(round(x0, digits), round(y0, digits), round(x1, digits), round(y1, digits))


def enclose(boxes: Iterable[Box]) -> Box:
    """The smallest box around one or more boxes."""
    first, *rest = boxes
    if not rest:
        return first
    left, top, right, bottom = first
    for x0, y0, x1, y1 in rest:
        left = x0 if x0 < left else left
        top = y0 if y0 < top else top
        right = x1 if x1 > right else right
        bottom = y1 if y1 > bottom else bottom
    return Box(left, top, right, bottom)


@dataclass(frozen=True, slots=True)
class Frame:
    """How a page as a viewer shows it is turned and deskewed so that its text is upright.

    Every stage works in upright coordinates. Exports and labels use the page's own, and convert here.
    Both have the page's units: points for a PDF, pixels for an image or hOCR.
    """

    width: float
    height: float
    turn: int = 0
    """Degrees clockwise that set the page upright: 0, 90, 180 or 270."""
    skew: float = 0.0
    """Further degrees clockwise, about the centre. The canvas does not grow for them."""

    @property
    def upright(self) -> Box:
        """The whole page, upright."""
        return Box(0, 0, self.height, self.width) if self.turn % 180 else Box(0, 0, self.width, self.height)

    def to_upright(self, box: Box) -> Box:
        """The box around where a box of the page as shown lies once the page is upright."""
        return _rotated(box, self.turn + self.skew, Box(0, 0, self.width, self.height), self.upright)

    def to_page(self, box: Box) -> Box:
        """The box around where an upright box lies on the page as shown."""
        return _rotated(box, -self.turn - self.skew, self.upright, Box(0, 0, self.width, self.height))


def _rotated(box: Box, degrees: float, source: Box, target: Box) -> Box:
    """The box around `box` once `source` is rotated clockwise and centred on `target`."""
    if not degrees:
        return box
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    dx, dy = box.cx - source.cx, box.cy - source.cy
    centre_x, centre_y = target.cx + dx * cos - dy * sin, target.cy + dx * sin + dy * cos
    half_width = (box.width * abs(cos) + box.height * abs(sin)) / 2
    half_height = (box.width * abs(sin) + box.height * abs(cos)) / 2
    return Box(centre_x - half_width, centre_y - half_height, centre_x + half_width, centre_y + half_height)
