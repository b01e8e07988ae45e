"""Laying one copy of a form over another, by the words that each has just once."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from unbinder.geometry import Box
from unbinder.records.reading import Word
from unbinder.spelling import plain

# Distances are in page widths.
IN_PLACE_X = 0.02
IN_PLACE_Y = 0.008
"""How far a word may be from its place on the form."""
LEAST_ANCHORS = 5
LEAST_SPAN = 0.05
"""Anchors closer together than this say nothing about scale."""
SCALES = (0.6, 1.6)
"""The least and the most by which one copy may be scaled from another."""
ANCHOR_LETTERS = 3
"""The fewest in a word that is used as an anchor."""
ANCHORS_PAIRED = 40
"""The most anchors whose every pair is used to find the scale."""

Anchors = Mapping[str, tuple[float, float]]
"""The centre of each word that a page has just once, by its letters."""


@dataclass(frozen=True, slots=True)
class Alignment:
    """The scale and shift that lay a page over a form. `matched` counts the anchors that are then in place."""

    scale: tuple[float, float]
    shift: tuple[float, float]
    matched: int = 0

    def apply(self, box: Box) -> Box:
        (sx, sy), (dx, dy) = self.scale, self.shift
        return Box(box.x0 * sx + dx, box.y0 * sy + dy, box.x1 * sx + dx, box.y1 * sy + dy)

    def undo(self, box: Box) -> Box:
        (sx, sy), (dx, dy) = self.scale, self.shift
        return Box((box.x0 - dx) / sx, (box.y0 - dy) / sy, (box.x1 - dx) / sx, (box.y1 - dy) / sy)

    def from_units(self, width: float) -> "Alignment":
        """The same for boxes in the units of a page of this width."""
        return Alignment((self.scale[0] / width, self.scale[1] / width), self.shift, self.matched)


def in_place(a: Box, b: Box) -> bool:
    """Whether two aligned boxes stand in the same place on the form."""
    return abs(a.cx - b.cx) < IN_PLACE_X and abs(a.cy - b.cy) < IN_PLACE_Y


def anchors_of(words: Iterable[Word], width: float) -> Anchors:
    """The anchors among a page's words, in widths of the page."""
    keyed = [(plain(word.text), word.box) for word in words if not word.redacted]
    counts = Counter(key for key, _ in keyed)
    return {
        key: (box.cx / width, box.cy / width)
        for key, box in keyed
        if counts[key] == 1 and len(key) >= ANCHOR_LETTERS and key.isalpha()
    }


def align(page: Anchors, form: Anchors) -> Alignment | None:
    """The alignment of a page with a form, or None if too few of their anchors agree on one."""
    shared = [key for key in form if key in page]
    if len(shared) < LEAST_ANCHORS:
        return None
    source, target = np.array([page[key] for key in shared]), np.array([form[key] for key in shared])
    (sx, dx), (sy, dy) = (_robust_fit(source[:, axis], target[:, axis]) for axis in (0, 1))
    fits = (abs(source * (sx, sy) + (dx, dy) - target) < (IN_PLACE_X, IN_PLACE_Y)).all(1)
    # Words on one line fit under any vertical shift.
    if fits.sum() < LEAST_ANCHORS or np.ptp(target[fits, 1]) < 2 * IN_PLACE_Y:
        return None
    return Alignment((sx, sy), (dx, dy), int(fits.sum()))


def _robust_fit(source: np.ndarray, target: np.ndarray) -> tuple[float, float]:
    """The scale and shift along one axis, by the Theil-Sen fit, which words that match by chance do not move."""
    step = math.ceil(len(source) / ANCHORS_PAIRED)
    run, rise = (np.subtract.outer(values[::step], values[::step]) for values in (source, target))
    slopes = rise[run > LEAST_SPAN] / run[run > LEAST_SPAN]
    slopes = slopes[(SCALES[0] < slopes) & (slopes < SCALES[1])]
    scale = float(np.median(slopes)) if len(slopes) else 1.0
    return scale, float(np.median(target - scale * source))
