"""The cells of an area taken for a table, from whatever rules it has and the alignment of its words."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from unbinder.geometry import Box
from unbinder.layout.tables.cells import Placed, build_table
from unbinder.layout.tables.columns import Boundary, find_boundaries, place
from unbinder.layout.tables.phrases import TextLine, usual_space
from unbinder.layout.tables.rows import PlacedLine, Row, body_rows, count_header_lines, header_rows
from unbinder.layout.tables.spans import column_extents, lengthen, widen_headings, widen_to_dividers
from unbinder.layout.tables.strokes import Strokes, collinear
from unbinder.layout.tables.wording import is_value, runs_on
from unbinder.records.layout import Table
from unbinder.records.reading import Word

# In text heights.
SAME_RULE = 0.4
DIVIDER_REACH = 0.4
SHORTEST_BLANK_ROW = 1.1
# As shares of the table's width.
ROW_RULE = 0.4
FULL_RULE = 0.93
LONGEST_NAME = 3
"""Rows that a name can wrap over when every line of it starts with a capital."""


@dataclass(frozen=True, slots=True)
class Area:
    """Part of a page that may be a table."""

    box: Box
    lines: Sequence[TextLine]
    strokes: Strokes
    h: float
    """The height of the text in it."""


def read_table(words: Sequence[Word], area: Area, *, ruled: bool) -> Table | None:
    """The area's cells, or None if its text makes a single column."""
    box, h = area.box, area.h
    boundaries = find_boundaries(area.lines, area.strokes.verticals, h)
    if not boundaries:
        return None
    xs = [box.x0, *(boundary.x for boundary in boundaries), box.x1]
    space = usual_space(words, area.lines, h)
    lines = [PlacedLine(line.y, line.box, tuple(place(words, line, boundaries, space))) for line in area.lines]
    horizontals = [rule for rule in area.strokes.horizontals if lines[0].y < rule.cy < lines[-1].y]
    rules = _row_rules(horizontals, boundaries, box, h)
    count = count_header_lines(lines, [y for y, share in rules.items() if share >= FULL_RULE])
    if count:
        lowest = place(words, area.lines[count - 1], boundaries, space, headings=True)
        lines[count - 1] = replace(lines[count - 1], pieces=tuple(lowest))
    extents = column_extents(lines[count:], xs)
    header = widen_headings(lines[:count], extents, boundaries, horizontals, h)
    middles = sorted(extent.cx for extent in extents)
    spanning = [rule.cy for rule in horizontals if bisect_left(middles, rule.x1) - bisect_right(middles, rule.x0) > 1]
    head = header_rows(header, sorted([*rules, *spanning]))
    divided = any(boundary.dividers for boundary in boundaries)
    body = body_rows(lines[count:], list(rules), h, divided=divided)
    rows, ys = _grid_rows(head + body, list(rules), box, h if divided else None)
    cells: list[Placed] = []
    for number, row in enumerate(rows):
        middle = (ys[number] + ys[number + 1]) / 2
        cells += widen_to_dividers(_row_cells(number, row), boundaries, middle, heading=number < len(head))
    ruled_over = _ruled_columns(horizontals, ys, extents, h)

    def is_ruled(row: int, col: int, col_end: int) -> bool:
        return any(ruled_over[row][col:col_end])

    def is_open(row: int, col: int, col_end: int) -> bool:
        return (row < len(head) or ys[row] in rules) and not is_ruled(row, col, col_end)

    def is_one(held: Sequence[Placed], row: int, row_end: int) -> bool:
        if row_end <= len(head):
            return True
        closed = all(edge in (0, len(rows)) or is_ruled(edge, held[0].col, held[0].col_end) for edge in (row, row_end))
        return closed and _one_text([[words[index] for index in cell.words] for cell in held], row_end - row)

    return build_table(words, lengthen(cells, len(rows), is_open, is_one), xs, ys, ruled=ruled)


def _row_rules(horizontals: Sequence[Box], boundaries: Sequence[Boundary], box: Box, h: float) -> dict[float, float]:
    """The height of each rule between rows, with the share of the table's width that it covers.

    A short one counts if it runs from divider to divider, as an underline does not.
    """
    rules = {}
    for group in collinear(horizontals, SAME_RULE * h):
        y = max(group, key=lambda rule: rule.width).cy
        covered, right = 0.0, box.x0
        for rule in sorted(group):
            covered += max(0.0, min(rule.x1, box.x1) - max(rule.x0, right))
            right = max(right, rule.x1)
        if covered >= ROW_RULE * box.width or _joins_dividers(group, y, boundaries, box, h):
            rules[y] = covered / box.width
    return rules


def _joins_dividers(rules: Sequence[Box], y: float, boundaries: Sequence[Boundary], box: Box, h: float) -> bool:
    """Whether one of the rules at the height `y` has a vertical rule, or the table's edge, at each end."""
    dividers = [
        boundary.x for boundary in boundaries if boundary.divided_at(y - h / 2) or boundary.divided_at(y + h / 2)
    ]

    def is_at_divider(x: float) -> bool:
        return any(abs(x - divider) <= DIVIDER_REACH * h for divider in (box.x0, *dividers, box.x1))

    return bool(dividers) and any(is_at_divider(rule.x0) and is_at_divider(rule.x1) for rule in rules)


def _ruled_columns(
    horizontals: Sequence[Box], ys: Sequence[float], extents: Sequence[Box], h: float
) -> list[list[bool]]:
    """For each grid line at `ys` and each column, whether a rule along that line passes the column's text."""
    rules = np.array(horizontals).reshape(-1, 4)
    middles = np.array([extent.cx for extent in extents])
    along = np.abs((rules[:, 1] + rules[:, 3]) * 0.5 - np.array(ys)[:, None]) <= SAME_RULE * h
    over = (rules[:, :1] <= middles) & (middles <= rules[:, 2:3])
    return (along @ over).tolist()


def _grid_rows(rows: list[Row], rules: list[float], box: Box, h: float | None) -> tuple[list[Row], list[float]]:
    """The rows and the lines between them. Given `h`, rules with room for text between them make a blank row."""
    grid, ys = rows[:1], [box.y0]
    for above, below in pairwise(rows):
        between = rules[bisect_left(rules, above[-1].y) : bisect_left(rules, below[0].y)]
        ys.append(between[0] if between else (above[-1].y + below[0].y) / 2)
        for y in between[1:]:
            if h and y - ys[-1] >= SHORTEST_BLANK_ROW * h:
                grid.append([])
                ys.append(y)
        grid.append(below)
    return grid, [*ys, box.y1]


def _row_cells(number: int, row: Row) -> list[Placed]:
    """The row's pieces, joined where they share a column."""
    pieces = [piece for line in row for piece in line.pieces]
    if all(left.col_end <= right.col for left, right in pairwise(pieces)):
        return [Placed(number, col, number + 1, col_end, phrase.words) for phrase, col, col_end in pieces]
    groups: list[list[int]] = []
    ends: list[int] = []
    for at in sorted(range(len(pieces)), key=lambda at: pieces[at].col):
        if not groups or pieces[at].col >= ends[-1]:
            groups.append([])
            ends.append(0)
        groups[-1].append(at)
        ends[-1] = max(ends[-1], pieces[at].col_end)
    cells = []
    for group, col_end in zip(groups, ends, strict=True):
        words = tuple(index for at in sorted(group) for index in pieces[at].phrase.words)
        cells.append(Placed(number, pieces[group[0]].col, number + 1, col_end, words))
    return cells


def _one_text(parts: Sequence[Sequence[Word]], rows: int) -> bool:
    """Whether texts that no rule parts are one wrapped text, rather than one entry for each row."""
    texts = [" ".join(word.text for word in part) for part in parts]
    if len(texts) == 1:
        return True
    if sum(map(is_value, texts)) > 1 or any(word.redacted for part in parts for word in part):
        return False
    wraps = sum(runs_on(above, below) for above, below in pairwise(texts))
    return len(texts) <= min(LONGEST_NAME, max(2, rows - 1)) or wraps >= (len(texts) - 1) / 2
