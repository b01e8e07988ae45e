"""Finding the lines of print among the marks of a cleaned scan. Boxes are rows of x0, y0, x1, y1, in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.ink import PALE_PRINT, Marks
from unbinder.records.reading import Pixels

Boxes = NDArray[np.float32]
Group = list[int]

# In glyphs.
SHORTEST, TALLEST = 0.42, 7.0
"""Of an ordinary letter. A shorter mark is punctuation or dirt."""
TALL = 1.3
"""A taller mark may be letters of two lines that touch."""

# In heights of the letters concerned.
REACH = 2.0
"""The widest gap inside a line."""
PUNCTUATION_REACH = 0.8
SIDEWAYS_GAP = 0.9
OVERLAP, HANGING = 0.55, 0.3
"""How far the marks of a line share their rows; and how far a large comma or a footnote mark does."""
PALE_GAP, PALE_REACH = 0.45, 2.0
SIZE_RATIO = 2.2
"""Between the tallest and shortest letters of one size of print."""

LEADER_REACH = 6.0
EVEN = 0.85

HEADLINE_INK = 0.15
"""Of its box. A very tall mark with less is a frame or a drawing."""
SLOPED_LETTERS, SIDEWAYS_LETTERS, PALE_LETTERS, LEADER_DOTS = 12, 4, 6, 5
BLOCK = 96
"""Marks are compared with those in the same rows, this many at a time."""


@dataclass(frozen=True, slots=True)
class PrintedLine:
    x0: float
    x1: float
    baseline: float
    """At `x0`."""
    slope: float
    ascent: float
    """The height of its tall letters."""
    letters: Boxes

    @property
    def even(self) -> bool:
        """Whether its letters are all as tall: capitals and digits, or else small letters with no tall one."""
        return bool(self.baseline - self.letters[:, 1].max() > EVEN * self.ascent)


def find_lines(marks: Marks, glyph: float) -> list[PrintedLine]:
    """From top to bottom. Every mark the size of a letter is in one, so many are not text."""
    boxes = np.stack([marks.x, marks.y, marks.x + marks.width, marks.y + marks.height], axis=1).astype(np.float32)
    small = marks.height < SHORTEST * glyph
    letters = _parted(marks, boxes, np.flatnonzero(~small & (marks.height <= TALLEST * glyph)), glyph)
    headline = (marks.height > TALLEST * glyph) & (marks.width < 2 * marks.height) & (marks.height < 12 * marks.width)
    letters = np.concatenate([letters, boxes[headline & (marks.area > HEADLINE_INK * marks.width * marks.height)]])
    groups = _chains(letters, REACH)
    for _ in range(2):
        groups = _merged(groups, letters)
    dots = _without_leaders(boxes[small & (marks.area >= 3)])
    lines = _with_punctuation([_measured(letters[group]) for group in groups], dots)
    return sorted(lines, key=lambda line: (line.baseline, line.x0))


def with_pale_ends(line: PrintedLine, pixels: Pixels) -> PrintedLine:
    """The line, lengthened to take in a first or last letter that was struck too faintly to be ink."""
    if len(line.letters) < PALE_LETTERS:
        return line
    reach = PALE_REACH * line.ascent

    def pale_columns(start: float, end: float, baseline: float) -> NDArray[np.bool_]:
        band = pixels[window(Box(start, baseline - 0.6 * line.ascent, end, baseline - 0.3 * line.ascent))]
        return band.min(axis=0, initial=255) < PALE_PRINT

    before = _letter_reach(pale_columns(line.x0 - reach, line.x0 - 1, line.baseline)[::-1], line.ascent)
    after = _letter_reach(
        pale_columns(line.x1 + 1, line.x1 + reach, line.baseline + line.slope * (line.x1 - line.x0)), line.ascent
    )
    if not (before or after):
        return line
    return replace(line, x0=line.x0 - before, x1=line.x1 + after, baseline=line.baseline - line.slope * before)


def _letter_reach(columns: NDArray[np.bool_], ascent: float) -> int:
    """How far ink runs on from the start of the columns, if it is as wide as a letter and ends within them."""
    end = inked = 0
    for start, stop in runs(columns):
        if start - end > PALE_GAP * ascent:
            break
        end, inked = stop, inked + stop - start
    return end + 1 if inked >= 0.25 * ascent and end < len(columns) else 0


def find_sideways(lines: Sequence[PrintedLine]) -> list[Box]:
    """Where the letters of lines that made no sense may form lines that run up or down the page."""
    loose = np.concatenate([np.zeros((0, 4), np.float32), *(line.letters for line in lines)])
    loose = loose[:, [1, 0, 3, 2]]
    groups = (loose[group] for group in _merged(_chains(loose, SIDEWAYS_GAP), loose) if len(group) >= SIDEWAYS_LETTERS)
    return [Box(*group.min(axis=0)[[1, 0]].tolist(), *group.max(axis=0)[[3, 2]].tolist()) for group in groups]


def _parted(marks: Marks, boxes: Boxes, chosen: NDArray[np.intp], glyph: float) -> Boxes:
    """The chosen marks' boxes. One that reaches across several lines gives a box for its part in each."""
    boxes, pieces, whole = boxes[chosen], [], np.ones(len(chosen), bool)
    x0, y0, x1, y1 = boxes.T
    height, middle = y1 - y0, (y0 + y1) / 2
    for at in np.flatnonzero(height > TALL * glyph).tolist():
        in_rows = np.flatnonzero((middle > y0[at]) & (middle < y1[at]) & (height < 0.55 * height[at]))
        beside = in_rows[(x0[in_rows] < x1[at] + 3 * glyph) & (x1[in_rows] > x0[at] - 3 * glyph)]
        if len(beside) < 4:
            continue
        left, top, _, bottom = boxes[at].astype(int).tolist()
        rows = np.arange(top, bottom)[:, None] + 0.5
        bands = runs((np.abs(rows - middle[beside]) < height[beside] / 3).sum(axis=1) >= 2)
        if len(bands) < 2:
            continue
        whole[at], own = False, marks.pixels(chosen[at])
        for start, end in bands:
            columns, rim = np.flatnonzero(own[start:end].any(axis=0)), (end - start) / 4
            pieces.append((left + columns[0], top + start - rim, left + columns[-1] + 1, top + end + rim))
    return np.concatenate([boxes[whole], np.array(pieces, np.float32).reshape(-1, 4)])


def _in_rows_of(boxes: Boxes, others: Boxes) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], Boxes, Boxes]]:
    """Blocks of `boxes` with the `others` near their rows, and for each pair the overlap down and the gap across."""
    order = np.argsort(boxes[:, 1] + boxes[:, 3], kind="stable")
    for start in range(0, len(order), BLOCK):
        x0, y0, x1, y1 = boxes[block := order[start : start + BLOCK]].T[:, :, None]
        near = np.flatnonzero((others[:, 3] > y0.min()) & (others[:, 1] < y1.max()))
        if near.size:
            left, top, right, bottom = others[near].T
            yield block, near, np.minimum(y1, bottom) - np.maximum(y0, top), np.maximum(left - x1, x0 - right)


def neighbours(boxes: Boxes, reach: float) -> NDArray[np.intp]:
    """For each mark, the next in its line if each is the other's best neighbour, or else -1."""
    height, across, down = boxes[:, 3] - boxes[:, 1], boxes[:, 0] + boxes[:, 2], (boxes[:, 1] + boxes[:, 3]) / 2
    after, before = np.full((2, len(boxes)), -1)
    for block, near, overlap, gap in _in_rows_of(boxes, boxes):
        low, high = np.minimum(height[block, None], height[near]), np.maximum(height[block, None], height[near])
        fits = (overlap >= OVERLAP * low) & (high <= SIZE_RATIO * low) & (gap < reach * (low + high) / 2)
        cost, onward = gap + 2 * np.abs(down[block, None] - down[near]), across[near] - across[block, None]
        for best, side in ((after, fits & (onward > 0)), (before, fits & (onward < 0))):
            best[block] = np.where(side.any(axis=1), near[np.where(side, cost, np.inf).argmin(axis=1)], -1)
    return np.where((after >= 0) & (before[after] == np.arange(len(boxes))), after, -1)


def _chains(boxes: Boxes, reach: float) -> list[Group]:
    """Runs of marks in which each is the neighbour of the next."""
    following, chains = neighbours(boxes, reach).tolist(), []
    for first in sorted(set(range(len(boxes))).difference(following)):
        chains.append(chain := [first])
        while (index := following[chain[-1]]) >= 0:
            chain.append(index)
    return chains


def _merged(groups: list[Group], letters: Boxes) -> list[Group]:
    """Broken letters and stray strokes break a chain. Each piece joins the best longer piece of its line."""
    if not groups:
        return []
    groups, rows = sorted(groups, key=len, reverse=True), letters.tolist()
    bands = np.array([_band([rows[index] for index in group]) for group in groups], np.float32)
    height, hosts = bands[:, 3] - bands[:, 1], np.arange(len(groups))
    for block, near, overlap, gap in _in_rows_of(bands, bands):
        own, other = height[block, None], height[near]
        alike = (np.maximum(own, other) <= 1.6 * np.minimum(own, other)) & (gap < REACH * other)
        touching = (own <= SIZE_RATIO * other) & (gap < PUNCTUATION_REACH * other)
        hanging = touching & (own < other) & (overlap >= HANGING * own)
        fits = (near < block[:, None]) & (hanging | (overlap >= OVERLAP * np.minimum(own, other)) & (alike | touching))
        best = near[np.where(fits, np.maximum(gap, 0) - 2 * overlap, np.inf).argmin(axis=1)]
        hosts[block] = np.where(fits.any(axis=1), best, block)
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
    left, right, slope = rows[0][0], max(row[2] for row in rows), 0.0
    if len(rows) >= SLOPED_LETTERS:
        ends = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        (xa, ya), (xb, yb) = ((median(row[0] for row in end), _foot([row[3] for row in end])) for end in ends)
        # A pixel's difference is rounding.
        slope = (yb - ya) / (xb - xa) if abs(yb - ya) > 1 and xb - xa > 10 * abs(yb - ya) else 0.0
    baseline = _foot([y1 - slope * (x0 - left) for x0, _, _, y1 in rows])
    rises = sorted(baseline + slope * (x0 - left) - y0 for x0, y0, _, _ in rows)
    tall = [rise for rise in rises if rise <= 1.7 * rises[len(rises) // 2]] or rises
    return PrintedLine(left, right, baseline, slope, max(3.0, tall[-1 - len(tall) // 12]), letters)


def _foot(bottoms: list[float]) -> float:
    """Where most letters stand. More of them hang below that than float above it."""
    return sorted(bottoms)[len(bottoms) * 2 // 5]


def _without_leaders(dots: Boxes) -> Boxes:
    """The last of the dots that lead to a number would be read as its decimal point."""
    round_ones = np.flatnonzero(~_are_dashes(dots))
    rows = (row for row in _chains(dots[round_ones], LEADER_REACH) if len(row) >= LEADER_DOTS)
    return np.delete(dots, round_ones[[index for row in rows for index in row]], axis=0)


def _are_dashes(dots: Boxes) -> NDArray[np.bool_]:
    return dots[:, 2] - dots[:, 0] > 1.5 * (dots[:, 3] - dots[:, 1])


def _with_punctuation(lines: list[PrintedLine], dots: Boxes) -> list[PrintedLine]:
    """Each line, lengthened to take in the small marks at its ends that no other line has."""
    bands = np.array(
        [(n.x0, n.baseline - n.ascent, n.x1, n.baseline + n.slope * (n.x1 - n.x0)) for n in lines], np.float32
    ).reshape(-1, 4)
    reach = PUNCTUATION_REACH * np.array([line.ascent for line in lines], np.float32)
    while len(dots):
        waiting = np.ones(len(dots), bool)
        for block, near, overlap, gap in _in_rows_of(dots, bands):
            fits = (overlap > 0) & (gap < reach[near])
            taken = fits.any(axis=1)
            hosts = near[np.where(fits, gap, np.inf).argmin(axis=1)][taken]
            np.minimum.at(bands[:, 0], hosts, dots[block[taken], 0])
            np.maximum.at(bands[:, 2], hosts, dots[block[taken], 2])
            waiting[block[taken]] = False
        # A run of dashes belongs to its line. A trail of dirt does not.
        dots = dots[waiting & _are_dashes(dots)] if not waiting.all() else dots[:0]
    return [
        PrintedLine(x0, x1, line.baseline + line.slope * (x0 - line.x0), line.slope, line.ascent, line.letters)
        for line, (x0, _, x1, _) in zip(lines, bands.tolist(), strict=True)
    ]
