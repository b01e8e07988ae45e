"""Where a table's columns part: at vertical rules, and in the corridors that its phrases leave clear."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from unbinder.geometry import Box
from unbinder.layout.tables.phrases import Phrase, TextLine, part_of
from unbinder.layout.tables.strokes import collinear
from unbinder.layout.tables.wording import is_marker, is_value
from unbinder.records.reading import Word

# In text heights.
SAME_DIVIDER = 0.4
NARROWEST_BLANK_COLUMN = 2.5
WIDE_SPACE = 1.5
"""In ordinary spaces."""
CROSSING_SHARE = 0.5
"""The most lines that may cross a corridor, as a share of those in the emptier column beside it."""
OVERRUN = 0.25
"""The share of a wrapped line that may run into the next column without spanning it."""
LINES_TO_PART_RULED = 3
SHARE_TO_PART_RULED = 0.5


@dataclass(frozen=True)
class Boundary:
    """What lies between two columns: a clear corridor, or the rules along one line."""

    x0: float
    x1: float
    dividers: tuple[Box, ...] = ()
    """The vertical rules along it."""
    ruled: bool = False
    """Whether its rules run beside most lines. Those of a ruled header over unruled rows do not."""

    @cached_property
    def x(self) -> float:
        return self.dividers[0].cx if self.dividers else (self.x0 + self.x1) / 2

    def divided_at(self, y: float) -> bool:
        return any(divider.y0 <= y <= divider.y1 for divider in self.dividers)


class Piece(NamedTuple):
    """A phrase and the columns it takes. The end is exclusive."""

    phrase: Phrase
    col: int
    col_end: int

    @property
    def text(self) -> str:
        return self.phrase.text

    def meets(self, other: "Piece") -> bool:
        """Whether the two share a column."""
        return self.col < other.col_end and other.col < self.col_end


def find_boundaries(lines: Sequence[TextLine], verticals: Sequence[Box], h: float) -> list[Boundary]:
    """The boundaries between the columns of these lines, left to right, without the table's outer edges."""
    dividers = _dividers(lines, verticals, h)
    parted = [line for line in lines if len(line.phrases) > 1]
    corridors = []
    for corridor in _corridors(parted):
        within = [i for i, divider in enumerate(dividers) if corridor.x0 - h / 4 <= divider.x <= corridor.x1 + h / 4]
        if not within:
            corridors.append(corridor)
        elif len(within) == 1 and not (divider := dividers[within[0]]).ruled:
            # Where the rule is absent, text may run past its line as far as the next column's text.
            dividers[within[0]] = replace(divider, x0=min(divider.x0, corridor.x0), x1=max(divider.x1, corridor.x1))
    boundaries = sorted(dividers + corridors, key=lambda boundary: boundary.x)
    if corridors:
        boundaries = _with_text_on_both_sides(boundaries, lines)
    return _without_weak_corridors(boundaries, lines) if 0 < len(dividers) < len(boundaries) else boundaries


def place(
    words: Sequence[Word], line: TextLine, boundaries: Sequence[Boundary], space: float, *, headings: bool = False
) -> list[Piece]:
    """The line's phrases in their columns. One that only just touches its neighbour is cut from it.

    `headings` says that the line is the last of the header, which names each column.
    """
    pieces = []
    valued = any(is_value(phrase.text) for phrase in line.phrases)
    xs = [boundary.x for boundary in boundaries]
    for phrase in line.phrases:
        col, col_end = columns_of(phrase.box, boundaries, xs, line.y)
        if col_end == col + 1:
            pieces.append(Piece(phrase, col, col_end))
            continue
        crowded = headings and len(phrase.words) > 2
        for boundary in boundaries[col : col_end - 1]:
            if cut := _cut(words, phrase, boundary, space, valued=valued, crowded=crowded):
                first = part_of(words, phrase, 0, cut)
                phrase = part_of(words, phrase, cut, len(phrase.words))
                pieces.append(Piece(first, *columns_of(first.box, boundaries, xs, line.y)))
                col, col_end = columns_of(phrase.box, boundaries, xs, line.y)
        wrapped = len(line.phrases) == 1 and col and col_end == col + 2
        if wrapped and phrase.box.x1 - xs[col] < OVERRUN * phrase.box.width:
            col_end -= 1
        pieces.append(Piece(phrase, col, col_end))
    return pieces


def columns_of(box: Box, boundaries: Sequence[Boundary], xs: Sequence[float], y: float) -> tuple[int, int]:
    """The columns that a phrase on the line at `y` takes. `xs` holds the middle of each boundary."""
    x0, y0, x1, y1 = box
    col = end = bisect_left(xs, (x0 + x1) * 0.5)
    if (not col or x0 >= boundaries[col - 1].x0) and (col == len(xs) or x1 <= boundaries[col].x1):
        return col, col + 1
    # Text that reaches into a corridor from one side belongs to that side, however far it reaches.
    if col and x0 < boundaries[col - 1].x0 and x1 <= boundaries[col - 1].x1 and not boundaries[col - 1].divided_at(y):
        col = end = col - 1
    elif col < len(xs) and x1 > boundaries[col].x1 and x0 >= boundaries[col].x0 and not boundaries[col].divided_at(y):
        col = end = col + 1
    slack = (y1 - y0) / 4
    while col and x0 < boundaries[col - 1].x0 - slack and not boundaries[col - 1].divided_at(y):
        col -= 1
    while end < len(xs) and x1 > boundaries[end].x1 + slack and not boundaries[end].divided_at(y):
        end += 1
    return col, end + 1


def _cut(
    words: Sequence[Word], phrase: Phrase, boundary: Boundary, space: float, *, valued: bool, crowded: bool
) -> int:
    """How many of the phrase's words lie before a space that can stand for the boundary; 0 if it spans it."""
    for count, (left, right) in enumerate(pairwise(words[index] for index in phrase.words), 1):
        if left.box.x1 <= boundary.x1 + space and right.box.x0 >= boundary.x0 - space:
            wide = right.box.x0 - left.box.x1 > WIDE_SPACE * space or (crowded and right.text[:1].isupper())
            ends = (count == 1 and is_value(left.text)) or (count == len(phrase.words) - 1 and is_value(right.text))
            if wide or left.redacted or right.redacted or (valued and (ends or is_value(left.text + right.text))):
                return count
    return 0


def _dividers(lines: Sequence[TextLine], verticals: Sequence[Box], h: float) -> list[Boundary]:
    """The vertical rules with text on both sides. Two with neither text nor room between them are one."""
    centres = sorted(phrase.box.cx for line in lines for phrase in line.phrases)
    heights = [line.y for line in lines]
    beside_text = [rule for rule in verticals if bisect_left(heights, rule.y0) < bisect_left(heights, rule.y1)]
    dividers: list[Boundary] = []
    for group in collinear(map(Box.transposed, beside_text), SAME_DIVIDER * h):
        rules = tuple(sorted(map(Box.transposed, group), key=lambda rule: -rule.height))
        x = rules[0].cx
        before = bisect_left(centres, x)
        if not 0 < before < len(centres):
            continue
        if (
            dividers
            and before == bisect_left(centres, dividers[-1].x)
            and x - dividers[-1].x1 < NARROWEST_BLANK_COLUMN * h
        ):
            dividers[-1] = Boundary(dividers[-1].x0, x, dividers[-1].dividers + rules)
        else:
            dividers.append(Boundary(x, x, rules))
    return [replace(divider, ruled=sum(map(divider.divided_at, heights)) >= len(heights) / 2) for divider in dividers]


def _corridors(lines: Sequence[TextLine]) -> list[Boundary]:
    """The deep valleys in the count of lines that have text at each x."""
    boxes = [phrase.box for line in lines for phrase in line.phrases]
    starts, ends = Counter([box.x0 for box in boxes]), Counter([box.x1 for box in boxes])
    corridors = []
    depth = peak = 0
    valley: Boundary | None = None
    valley_depth = 0
    for x0, x1 in pairwise(sorted({*starts, *ends})):
        depth += starts.get(x0, 0) - ends.get(x0, 0)
        if valley and depth > valley_depth and valley_depth <= CROSSING_SHARE * min(peak, depth):
            corridors.append(valley)
            peak, valley = depth, None
        elif depth >= peak:
            peak, valley = depth, None
        elif not valley or (depth, x0 - x1) < (valley_depth, valley.x0 - valley.x1):
            valley, valley_depth = Boundary(x0, x1), depth
    return corridors


def _filled(lines: Sequence[TextLine], boundaries: Sequence[Boundary]) -> list[set[int]]:
    """For each column, the lines with a phrase that keeps within it."""
    filled: list[set[int]] = [set() for _ in range(len(boundaries) + 1)]
    xs = [boundary.x for boundary in boundaries]
    for number, line in enumerate(lines):
        for phrase in line.phrases:
            col, col_end = columns_of(phrase.box, boundaries, xs, line.y)
            if col_end == col + 1:
                filled[col].add(number)
    return filled


def _with_text_on_both_sides(boundaries: list[Boundary], lines: Sequence[TextLine]) -> list[Boundary]:
    """Without the corridors that no line has text on both sides of, as between a heading and values set right."""
    filled = _filled(lines, boundaries)
    # One line is enough, unless a phrase of two words bridges the corridor: that gap is in justified text.
    short = [p.box for line in lines for p in line.phrases if len(p.words) <= 2]
    needed = {d: 1 + any(box.x0 < d.x0 and d.x1 < box.x1 for box in short) for d in boundaries if not d.dividers}
    while doubtful := [i for i, d in enumerate(boundaries) if len(filled[i] & filled[i + 1]) < needed.get(d, 0)]:
        i = min(doubtful, key=lambda i: boundaries[i].x1 - boundaries[i].x0)
        filled[i : i + 2] = [filled[i] | filled[i + 1]]
        del boundaries[i]
    return boundaries


def _without_weak_corridors(boundaries: list[Boundary], lines: Sequence[TextLine]) -> list[Boundary]:
    """Without the corridors between rules that only some lines leave clear, as bullets and justified text do."""
    filled = _filled(lines, boundaries)
    xs = [boundary.x for boundary in boundaries]
    markers = Counter(bisect_left(xs, p.box.cx) for line in lines for p in line.phrases if is_marker(p.text))
    values = Counter(bisect_left(xs, p.box.cx) for line in lines for p in line.phrases if is_value(p.text))
    edges = [-1, *(i for i, boundary in enumerate(boundaries) if boundary.dividers), len(boundaries)]
    strong = [boundary for boundary in boundaries if boundary.dividers]
    for first, last in pairwise(edges):
        used = len(set().union(*filled[first + 1 : last + 1]))
        for i in range(first + 1, last):
            both = len(set().union(*filled[first + 1 : i + 1]) & set().union(*filled[i + 1 : last + 1]))
            bullets = markers[i] - values[i] > len(filled[i]) / 2
            if both >= max(LINES_TO_PART_RULED, SHARE_TO_PART_RULED * used) and not bullets:
                strong.append(boundaries[i])
    return sorted(strong, key=lambda boundary: boundary.x)
