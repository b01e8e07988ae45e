"""Columns as separators of the interval graph: corridors that no fragment crosses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment, group_rows
from unbinder.layout.lines import FRAGMENT_GAP
from unbinder.layout.page_text import PageText
from unbinder.layout.separators import MIN_BANDS, NARROWEST_COLUMN, Sides, separates
from unbinder.layout.whitespace import find_gutters

# Distances are in text heights.
ALIGNED = 0.5
HANGING = 3
SLACK = 0.21
"""A scanned column's edge wavers, so a fragment may reach this far into a corridor."""
MARGIN_GAP = 1.2
"""Running heads and feet stand at least this far from the body."""
MARGIN_BANDS = 2
MAX_SLICES = 200
MAX_WHITESPACE_WORK = 60_000
"""Steps times obstacles that one search for gutters may take."""
MAX_SCREENED = 500
"""Fragments. Screening them for a gutter takes memory by the square of their number."""
ROUNDING = 1e-6


@dataclass(frozen=True, slots=True)
class Part:
    """A column, or the stretch above or below some columns: what is read from top to bottom."""

    fragments: tuple[Fragment, ...]
    obstacles: tuple[int, ...]
    """Indexes of the tables and figures that stand in it."""


@dataclass(frozen=True, slots=True)
class _Zone:
    """Consecutive bands that leave a corridor clear."""

    x: float
    """The corridor's right edge."""
    start: int
    stop: int


Rows = list[list[Fragment]]


def find_columns(text: PageText, fragments: Sequence[Fragment], obstacles: Sequence[Box] = ()) -> list[Part]:
    """The page's parts in reading order. The `obstacles`, which are tables and figures, are never divided."""
    slices = [_slices(obstacle, text.h) for obstacle in obstacles]
    obstacle_at = {id(stack[0]): index for index, stack in enumerate(slices)}
    everything = [*fragments, *(piece for stack in slices for piece in stack)]
    if not everything:
        return []
    content = enclose(fragment.box for fragment in everything)
    parts = []
    pending = [everything]
    while pending:
        members = pending.pop()
        if pieces := _split(members, text, content):
            pending += filter(None, reversed(pieces))
        else:
            inside = tuple(obstacle_at[id(member)] for member in members if id(member) in obstacle_at)
            parts.append(Part(tuple(member for member in members if member.words), inside))
    return parts


def _slices(obstacle: Box, h: float) -> list[Fragment]:
    """A table or figure as wordless lines, so that it blocks corridors, and fills its column, over its whole height."""
    count = min(max(1, round(obstacle.height / h)), MAX_SLICES)
    step = obstacle.height / count
    return [
        Fragment(obstacle._replace(y0=obstacle.y0 + i * step, y1=obstacle.y0 + (i + 1) * step), ())
        for i in range(count)
    ]


def _split(members: list[Fragment], text: PageText, content: Box) -> list[list[Fragment]] | None:
    """What lies above, on either side of and below the best separator, if there is one."""
    h = text.h
    starts, ends = sorted(member.box.x0 for member in members), sorted(member.box.x1 for member in members)
    if len(members) < 2 * MIN_BANDS or ends[MIN_BANDS - 1] >= starts[-MIN_BANDS]:
        return None
    boxes = [member.box for member in members]
    rows = [sorted((members[i] for i in row), key=lambda f: f.box.x0) for row in group_rows(boxes, h)]
    middle = (starts[0] + ends[-1]) / 2
    for edges in _proposals(boxes, rows, starts, h):
        for zone in sorted(_zones(rows, edges, text), key=lambda zone: (zone.start - zone.stop, abs(zone.x - middle))):
            zone = _trimmed(zone, rows, content, h)
            sides = [_sides(row, zone.x) for row in rows[zone.start : zone.stop]]
            if separates(sides, text, content):
                left, right = _flat(side.left for side in sides), _flat(side.right for side in sides)
                columns = [right, left] if text.right_to_left else [left, right]
                return [_flat(rows[: zone.start]), *columns, _flat(rows[zone.stop :])]
    return None


def _flat(rows: Iterable[Sequence[Fragment]]) -> list[Fragment]:
    return [fragment for row in rows for fragment in row]


def _proposals(boxes: list[Box], rows: Rows, starts: list[float], h: float) -> Iterator[list[float]]:
    """Right edges of corridors: first where fragments start in line, then where whitespace ends, which is slower."""
    margins = [x for place, x in enumerate(starts) if bisect_right(starts, x + ALIGNED * h) - place >= MIN_BANDS]
    edges: list[float] = []
    for x in starts:
        # One heading or number that hangs out of a column must not cut its gutter short.
        near_margin = bisect_right(margins, x + HANGING * h) > bisect_left(margins, x)
        if near_margin and (not edges or x - edges[-1] > SLACK * h):
            edges.append(x)
    yield edges
    if len(boxes) > MAX_SCREENED or _may_have_gutter(rows, h):
        gutters = find_gutters(boxes, h, MAX_WHITESPACE_WORK // len(boxes))
        yield sorted({x for gutter in gutters for x in (gutter.x0 + FRAGMENT_GAP * h, gutter.x1)})


def _may_have_gutter(rows: Rows, h: float) -> bool:
    """Whether any corridor has enough bands on each side of it, between two bands that cross it.

    A corridor can be moved right until it meets a fragment, so only those that end at one are tried.
    """
    boxes = np.array([fragment.box for row in rows for fragment in row])
    firsts = np.cumsum([0, *map(len, rows[:-1])])
    edges = np.unique(boxes[:, 0])[:, None]
    is_left, is_right = boxes[:, 2] <= edges - (FRAGMENT_GAP - 2 * SLACK) * h + ROUNDING, boxes[:, 0] >= edges
    blocked: NDArray[np.bool_] = np.logical_or.reduceat(~is_left & ~is_right, firsts, axis=1)

    def populated(side: NDArray[np.bool_]) -> NDArray[np.bool_]:
        bands = np.cumsum(np.logical_or.reduceat(side, firsts, axis=1) & ~blocked, axis=1)
        return np.asarray(bands - np.maximum.accumulate(bands * blocked, axis=1) >= MIN_BANDS)

    return bool((populated(is_left) & populated(is_right)).any())


def _zones(rows: Rows, edges: list[float], text: PageText) -> list[_Zone]:
    """For each corridor, the longest runs of consecutive bands that leave it clear, with no rule across it."""
    h = text.h
    boxes = np.array([fragment.box for row in rows for fragment in row])
    band = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    heights = sorted(row[0].box.cy for row in rows)
    slack, reach = SLACK * h, NARROWEST_COLUMN * h
    zones = []
    for x in edges:
        blocked = set(band[(boxes[:, 0] < x - slack) & (boxes[:, 2] > x - FRAGMENT_GAP * h + slack)].tolist())
        if len(rows) - len(blocked) < MIN_BANDS:
            continue
        ruled = {
            bisect_left(heights, y)
            for y in text.horizontal_rules.spanning(heights[0], heights[-1], x - reach, x + reach)
        }
        for start, stop in pairwise(sorted({0, len(rows), *ruled, *blocked})):
            start += start in blocked
            if stop - start >= MIN_BANDS:
                zones.append(_Zone(x - 2 * slack, start, stop))
    return zones


def _sides(row: list[Fragment], x: float) -> Sides:
    cut = bisect_right(row, x, key=lambda fragment: fragment.box.x0)
    return Sides(row[:cut], row[cut:])


def _trimmed(zone: _Zone, rows: Rows, content: Box, h: float) -> _Zone:
    """The zone without the bands at its ends that leave the corridor clear but belong to no column."""

    def gap_above(index: int) -> float:
        return min(f.box.y0 for f in rows[index]) - max(f.box.y1 for f in rows[index - 1])

    def short(index: int) -> bool:
        return rows[index][-1].box.x0 <= zone.x and all(fragment.words for fragment in rows[index])

    start, stop = zone.start, zone.stop
    if start > 0:
        # The last line of a paragraph that spans the columns.
        start += short(start) and gap_above(start) + h / 3 < gap_above(start + 1)
    elif min(fragment.box.y0 for fragment in rows[0]) <= content.y0:
        start = next((i for i in range(1, MARGIN_BANDS + 1) if gap_above(i) > MARGIN_GAP * h), start)
    if stop < len(rows):
        heading = short(stop - 1) and gap_above(stop) + h / 3 < gap_above(stop - 1)
        over_obstacle = len(rows[stop - 1]) == 1 and not all(fragment.words for fragment in rows[stop])
        # The heading of what follows, or the title of a table or figure that spans the columns.
        stop -= heading or (over_obstacle and gap_above(stop - 1) > h / 2)
    elif max(fragment.box.y1 for fragment in rows[-1]) >= content.y1:
        stop = next((i for i in range(stop - 1, stop - 1 - MARGIN_BANDS, -1) if gap_above(i) > MARGIN_GAP * h), stop)
    return _Zone(zone.x, start, stop)
