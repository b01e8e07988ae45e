"""Finding the lines of print among the marks of a cleaned scan. Boxes are rows of x0, y0, x1, y1, in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import runs
from unbinder.reading.scans.ink import Marks

Boxes = NDArray[np.float32]
Group = list[int]

# In glyphs.
SHORTEST, TALLEST = 0.42, 7.0
"""Of an ordinary letter. A shorter mark is punctuation or dirt."""
TALL = 1.3
"""A taller mark may be letters of two lines that touch."""
BESIDE = 3
"""How far from such a mark the letters of those lines are looked for."""

# In heights of the letters concerned.
REACH = 2.0
"""The widest gap inside a line."""
PUNCTUATION_REACH = 0.8
SIDEWAYS_GAP = 0.9
OVERLAP, HANGING = 0.55, 0.3
"""How far the marks of a line share their rows; and how far a large comma or a footnote mark does."""
SIZE_RATIO, ALIKE_RATIO, ASCENDER_RATIO = 2.2, 1.6, 1.7
"""The most between two letters of one size of print, two pieces of one line, and a tall letter and a usual one."""
LEADER_REACH = 6.0
EVEN = 0.85

HEADLINE_WIDTH, HEADLINE_HEIGHT = 2, 12
"""The most that each side of a very tall letter is against the other."""
HEADLINE_INK = 0.15
"""Of its box. A very tall mark with less is a frame or a drawing."""
SLOPED_LETTERS, SIDEWAYS_LETTERS, BESIDE_LETTERS, LEADER_DOTS = 12, 4, 4, 5
PART_HEIGHT, DASH_ASPECT, LEAST_RUN = 0.55, 1.5, 10
LEAST_DOT_AREA, LEAST_ASCENT = 3, 3.0
"""In pixels."""
CHUNK = 96
"""Marks are compared with those in the same rows, this many at a time."""


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """Where a line lies, before it is read."""

    x0: float
    x1: float
    baseline: float
    """At `x0`."""
    slope: float
    ascent: float
    """The height of its tall letters."""
    letters: Boxes

    def baseline_at(self, x: float) -> float:
        return self.baseline + self.slope * (x - self.x0)

    @property
    def even(self) -> bool:
        """Whether its letters are all as tall: capitals and digits, or else small letters with no tall one."""
        return bool(self.baseline - self.letters[:, 1].max() > EVEN * self.ascent)


def find_lines(marks: Marks, glyph: float) -> list[PrintedLine]:
    """The page's lines, from top to bottom. Every mark the size of a letter is in one, so many are not text."""
    boxes = np.stack([marks.x, marks.y, marks.x + marks.width, marks.y + marks.height], axis=1).astype(np.float32)
    small = marks.height < SHORTEST * glyph
    letters = _parted(marks, boxes, np.flatnonzero(~small & (marks.height <= TALLEST * glyph)), glyph)
    headline = (marks.height > TALLEST * glyph) & (marks.area > HEADLINE_INK * marks.width * marks.height)
    headline &= (marks.width < HEADLINE_WIDTH * marks.height) & (marks.height < HEADLINE_HEIGHT * marks.width)
    letters = np.concatenate([letters, boxes[headline]])
    groups = _chains(letters, REACH)
    for _ in range(2):
        groups = _merged(groups, letters)
    dots = _without_leaders(boxes[small & (marks.area >= LEAST_DOT_AREA)])
    lines = _with_punctuation([_measured(letters[group]) for group in groups], dots)
    return sorted(lines, key=lambda line: (line.baseline, line.x0))


def find_sideways(lines: Sequence[PrintedLine]) -> list[Box]:
    """Where the letters of lines that made no sense may form lines that run up or down the page."""
    loose = np.concatenate([np.zeros((0, 4), np.float32), *(line.letters for line in lines)])
    loose = loose[:, [1, 0, 3, 2]]
    groups = (loose[group] for group in _merged(_chains(loose, SIDEWAYS_GAP), loose) if len(group) >= SIDEWAYS_LETTERS)
    return [Box(*group.min(axis=0)[[1, 0]].tolist(), *group.max(axis=0)[[3, 2]].tolist()) for group in groups]


def _parted(marks: Marks, boxes: Boxes, chosen: NDArray[np.intp], glyph: float) -> Boxes:
    """The chosen marks' boxes. One that reaches across several lines gives a box for its part in each."""
    boxes = boxes[chosen]
    whole = np.ones(len(chosen), bool)
    pieces = []
    x0, y0, x1, y1 = boxes.T
    height, middle = y1 - y0, (y0 + y1) / 2
    for at in np.flatnonzero(height > TALL * glyph).tolist():
        in_rows = np.flatnonzero((middle > y0[at]) & (middle < y1[at]) & (height < PART_HEIGHT * height[at]))
        beside = in_rows[(x0[in_rows] < x1[at] + BESIDE * glyph) & (x1[in_rows] > x0[at] - BESIDE * glyph)]
        if len(beside) < BESIDE_LETTERS:
            continue
        left, top, _, bottom = boxes[at].astype(int).tolist()
        rows = np.arange(top, bottom)[:, None] + 0.5
        bands = runs((np.abs(rows - middle[beside]) < height[beside] / 3).sum(axis=1) >= 2)
        if len(bands) < 2:
            continue
        whole[at] = False
        mark = marks.pixels(chosen[at])
        for start, end in bands:
            columns = np.flatnonzero(mark[start:end].any(axis=0))
            rim = (end - start) / 4
            pieces.append((left + columns[0], top + start - rim, left + columns[-1] + 1, top + end + rim))
    return np.concatenate([boxes[whole], np.array(pieces, np.float32).reshape(-1, 4)])


def _in_rows_of(boxes: Boxes, others: Boxes) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], Boxes, Boxes]]:
    """Chunks of `boxes` with the `others` near their rows, and for each pair the overlap down and the gap across."""
    order = np.argsort(boxes[:, 1] + boxes[:, 3], kind="stable")
    for start in range(0, len(order), CHUNK):
        chunk = order[start : start + CHUNK]
        x0, y0, x1, y1 = boxes[chunk].T[:, :, None]
        near = np.flatnonzero((others[:, 3] > y0.min()) & (others[:, 1] < y1.max()))
        if near.size:
            left, top, right, bottom = others[near].T
            yield chunk, near, np.minimum(y1, bottom) - np.maximum(y0, top), np.maximum(left - x1, x0 - right)


def neighbours(boxes: Boxes, reach: float) -> NDArray[np.intp]:
    """For each mark, the next in its line if each is the other's best neighbour, or else -1."""
    x0, y0, x1, y1 = boxes.T
    height, across, down = y1 - y0, x0 + x1, (y0 + y1) / 2
    after, before = np.full((2, len(boxes)), -1)
    for chunk, near, overlap, gap in _in_rows_of(boxes, boxes):
        low, high = np.minimum(height[chunk, None], height[near]), np.maximum(height[chunk, None], height[near])
        fits = (overlap >= OVERLAP * low) & (high <= SIZE_RATIO * low) & (gap < reach * (low + high) / 2)
        cost = gap + 2 * np.abs(down[chunk, None] - down[near])
        onward = across[near] - across[chunk, None]
        for best, side in ((after, fits & (onward > 0)), (before, fits & (onward < 0))):
            best[chunk] = np.where(side.any(axis=1), near[np.where(side, cost, np.inf).argmin(axis=1)], -1)
    return np.where((after >= 0) & (before[after] == np.arange(len(boxes))), after, -1)


def _chains(boxes: Boxes, reach: float) -> list[Group]:
    """Runs of marks in which each is the neighbour of the next."""
    following = neighbours(boxes, reach).tolist()
    chains = []
    for first in sorted(set(range(len(boxes))).difference(following)):
        chain = [first]
        while (index := following[chain[-1]]) >= 0:
            chain.append(index)
        chains.append(chain)
    return chains


def _merged(groups: list[Group], letters: Boxes) -> list[Group]:
    """The groups, each joined to the best longer one in its line. Broken letters and stray strokes break chains."""
    if not groups:
        return []
    groups = sorted(groups, key=len, reverse=True)
    rows = letters.tolist()
    bands = np.array([_band([rows[index] for index in group]) for group in groups], np.float32)
    height = bands[:, 3] - bands[:, 1]
    hosts = np.arange(len(groups))
    for chunk, near, overlap, gap in _in_rows_of(bands, bands):
        piece, host = height[chunk, None], height[near]
        alike = (np.maximum(piece, host) <= ALIKE_RATIO * np.minimum(piece, host)) & (gap < REACH * host)
        touching = (piece <= SIZE_RATIO * host) & (gap < PUNCTUATION_REACH * host)
        hanging = touching & (piece < host) & (overlap >= HANGING * piece)
        in_line = (overlap >= OVERLAP * np.minimum(piece, host)) & (alike | touching)
        fits = (near < chunk[:, None]) & (hanging | in_line)
        best = near[np.where(fits, np.maximum(gap, 0) - 2 * overlap, np.inf).argmin(axis=1)]
        hosts[chunk] = np.where(fits.any(axis=1), best, chunk)
    merged: dict[int, Group] = {}
    for at, group in enumerate(groups):
        hosts[at] = hosts[hosts[at]]
        merged.setdefault(int(hosts[at]), []).extend(group)
    return list(merged.values())


def _band(boxes: list[list[float]]) -> tuple[float, float, float, float]:
    """The box of a run of letters, without its descenders and its few tallest."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), sorted(y0)[len(y0) // 4], max(x1), median(y1)


def _measured(letters: Boxes) -> PrintedLine:
    rows = sorted(letters.tolist())
    left, right = rows[0][0], max(row[2] for row in rows)
    slope = _slope(rows) if len(rows) >= SLOPED_LETTERS else 0.0
    baseline = _foot([y1 - slope * (x0 - left) for x0, _, _, y1 in rows])
    rises = sorted(baseline + slope * (x0 - left) - y0 for x0, y0, _, _ in rows)
    tall = [rise for rise in rises if rise <= ASCENDER_RATIO * rises[len(rises) // 2]] or rises
    ascent = max(LEAST_ASCENT, tall[-1 - len(tall) // 12])
    return PrintedLine(left, right, baseline=baseline, slope=slope, ascent=ascent, letters=letters)


def _slope(boxes: list[list[float]]) -> float:
    """How far the letters, which are in order, fall for each pixel across."""
    left, right = boxes[: len(boxes) // 2], boxes[len(boxes) // 2 :]
    run = median(box[0] for box in right) - median(box[0] for box in left)
    fall = _foot([box[3] for box in right]) - _foot([box[3] for box in left])
    # A pixel's difference is rounding.
    return fall / run if abs(fall) > 1 and run > LEAST_RUN * abs(fall) else 0.0


def _foot(bottoms: list[float]) -> float:
    """Where most letters stand. More of them hang below that than float above it."""
    return sorted(bottoms)[len(bottoms) * 2 // 5]


def _without_leaders(dots: Boxes) -> Boxes:
    """The small marks that are not in a dotted leader, whose last dot would be read as a decimal point."""
    round_ones = np.flatnonzero(~_are_dashes(dots))
    rows = (row for row in _chains(dots[round_ones], LEADER_REACH) if len(row) >= LEADER_DOTS)
    return np.delete(dots, round_ones[[index for row in rows for index in row]], axis=0)


def _are_dashes(dots: Boxes) -> NDArray[np.bool_]:
    return dots[:, 2] - dots[:, 0] > DASH_ASPECT * (dots[:, 3] - dots[:, 1])


def _with_punctuation(lines: list[PrintedLine], dots: Boxes) -> list[PrintedLine]:
    """Each line, lengthened to take in the small marks at its ends that no other line has."""
    boxes = [(line.x0, line.baseline - line.ascent, line.x1, line.baseline_at(line.x1)) for line in lines]
    bands = np.array(boxes, np.float32).reshape(-1, 4)
    reach = PUNCTUATION_REACH * np.array([line.ascent for line in lines], np.float32)
    while len(dots):
        waiting = np.ones(len(dots), bool)
        for chunk, near, overlap, gap in _in_rows_of(dots, bands):
            fits = (overlap > 0) & (gap < reach[near])
            taken = fits.any(axis=1)
            hosts = near[np.where(fits, gap, np.inf).argmin(axis=1)][taken]
            np.minimum.at(bands[:, 0], hosts, dots[chunk[taken], 0])
            np.maximum.at(bands[:, 2], hosts, dots[chunk[taken], 2])
            waiting[chunk[taken]] = False
        # A run of dashes belongs to its line. A trail of dirt does not.
        dots = dots[waiting & _are_dashes(dots)] if not waiting.all() else dots[:0]
    return [
        replace(line, x0=x0, x1=x1, baseline=line.baseline_at(x0))
        for line, (x0, _, x1, _) in zip(lines, bands.tolist(), strict=True)
    ]
