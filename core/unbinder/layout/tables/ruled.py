"""Tables found from their rules: grids of crossing lines, and stacks of horizontal lines of one length."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise, product

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import text_height
from unbinder.layout.tables.blocks import PhraseBlock
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.classifier import TableClassifier
from unbinder.layout.tables.columns import Boundary, find_boundaries
from unbinder.layout.tables.extent import (
    between,
    columns_taken,
    headings_above,
    opens_caption,
    rows_below,
    runs_across,
    without_captions,
)
from unbinder.layout.tables.panes import find_panes
from unbinder.layout.tables.phrases import TextLine, find_lines
from unbinder.layout.tables.sideways import either_way_up
from unbinder.layout.tables.strokes import Strokes, connected, find_strokes
from unbinder.layout.tables.structure import Area, read_table
from unbinder.reading.word_index import WordIndex
from unbinder.records.layout import Table
from unbinder.records.reading import Reading

# In text heights.
NARROWEST = 5.0
SAME_END = 1.5
BLANK_STRIP = 3.0
HEADING_ROOM = 2.2
STRAY = 2.5
GRID_GAP = 1.0
WHOLE_GRID = 6.0
"""A grid taller than this is more than a header."""
HEADER_REACH = 8.0
STUB_REACH = 30.0

FULL_LINE = 0.6
"""The share of the columns that a line beyond the rules must have text in."""
NAMED_SHARE = 0.8
"""Of the lines left of the rules, those that must be level with a row."""
SIMILAR_WIDTH = 0.8
MAX_MEAN_SPAN = 1.2
"""In columns, over the phrases of a row below the rules."""
MIN_WORDS = 3
HEADING_LINES = 3


def find_ruled_tables(reading: Reading, h: float, classifier: TableClassifier | None = None) -> list[Table]:
    """Tables proposed by the page's rules and shading, top to bottom. `h` is the height of the page's text."""
    if not reading.rules and not reading.shades:
        return []
    return either_way_up(_find, reading, range(len(reading.words)), h, classifier or TableClassifier())


def _find(reading: Reading, among: Sequence[int], h: float, classifier: TableClassifier) -> list[Table]:
    strokes = find_strokes(reading, h)
    index = WordIndex(reading.words, among)
    parts = [part for part in connected(strokes, h) if part.horizontals and part.box.width >= NARROWEST * h]
    stacks = _stacks(parts, index, h)
    boxes = [enclose(part.box for part in stack) for stack in stacks]
    others = [box for box in boxes if box.height > h]
    tables: list[Table] = []
    for box, stack in sorted(zip(boxes, stacks, strict=True), key=lambda item: _precedence(item[0], item[1], h)):
        if box.height < h or any(box.shared_area(table.box) > min(box.area, table.box.area) / 2 for table in tables):
            continue
        inner = Strokes(
            strokes.within(box).horizontals,
            _without_strays([rule for part in stack for rule in part.verticals], box, h),
        )
        panes = find_panes(index, box, inner, h)
        for pane in panes:
            area = _area(index, pane, inner.within(pane.padded(h / 2)), [*others, *panes])
            if not area or (not inner.verticals and _starts_further_left(index, area, others)):
                continue
            table = read_table(reading.words, area, ruled=True)
            divided = _has_dividers(area.strokes, pane, h, share=0.5)
            if table and (
                accepted := classifier.accept(Candidate(table, reading, area, divided, bool(inner.verticals)))
            ):
                tables.append(accepted)
    return tables


def _without_strays(verticals: Sequence[Box], box: Box, h: float) -> tuple[Box, ...]:
    """The vertical rules, less the letters and folds of a scan that touch two rules and so pass for short ones.

    A real one has another beside it or in line with it, or stands in the header.
    """
    inner = [rule for rule in verticals if box.x0 + h < rule.cx < box.x1 - h]
    xs, ys = sorted(rule.cx for rule in inner), sorted(rule.cy for rule in inner)

    def is_stray(rule: Box) -> bool:
        if rule.height > STRAY * h or rule.y0 < box.y0 + HEADER_REACH * h or not box.x0 + h < rule.cx < box.x1 - h:
            return False
        return all(bisect(at, mid + h / 2) - bisect(at, mid - h / 2) == 1 for at, mid in ((xs, rule.cx), (ys, rule.cy)))

    return tuple(rule for rule in verticals if not is_stray(rule))


def _precedence(box: Box, stack: Sequence[Strokes], h: float) -> tuple[int, float]:
    """Which of two nested candidates is the table: the innermost grid, else the widest stack, else a bare frame."""
    if any(_has_dividers(part, box, h) for part in stack):
        return 0, box.area
    return (2, box.area) if any(part.verticals for part in stack) else (1, -box.area)


def _starts_further_left(index: WordIndex, area: Area, others: Sequence[Box]) -> bool:
    """Whether the rules run under the values only. The names beside them are then found by alignment."""
    box, h = area.box, area.h
    left = max([box.x0 - STUB_REACH * h, *(o.x1 for o in others if o.x1 <= box.x0 and o.y_overlap(box) > 0)])
    beside = find_lines(index.words, index.inside(box._replace(x0=left, x1=box.x0)), h)
    names = [line.phrases[-1] for line in beside if between(area.lines, line.y - h / 5, line.y + h / 5)]
    return (
        len(names) >= max(2, len(area.lines) / 2, NAMED_SHARE * len(beside)) and not PhraseBlock(tuple(names)).is_prose
    )


def _has_dividers(strokes: Strokes, box: Box, h: float, share: float = 0.0) -> bool:
    """Whether a vertical rule stands inside the box, over at least this share of its height."""
    return any(box.x0 + h < rule.cx < box.x1 - h and rule.height >= share * box.height for rule in strokes.verticals)


def _stacks(parts: list[Strokes], index: WordIndex, h: float) -> list[list[Strokes]]:
    """Parts of one width, joined from top to bottom while the text between them could be rows."""
    stacks: list[list[Strokes]] = []
    latest: dict[tuple[int, int], tuple[Box, list[Strokes]]] = {}
    for box, part in sorted(((part.box, part) for part in parts), key=lambda item: item[0].y0):
        left, right = round(box.x0 / (SAME_END * h)), round(box.x1 / (SAME_END * h))
        keys = product((left - 1, left, left + 1), (right - 1, right, right + 1))
        near = [latest[key] for key in keys if key in latest]
        above, stack = max(near, key=lambda item: item[0].y1, default=(box, []))
        grids = bool(stack) and (
            (_has_dividers(stack[-1], above, h) and (above.height > WHOLE_GRID * h or _has_dividers(part, box, h)))
            or (bool(part.verticals) and box.height > WHOLE_GRID * h)
        )
        if not stack or not _holds_rows(index, above, box, h, grids=grids):
            stack = []
            stacks.append(stack)
        stack.append(part)
        latest[left, right] = box, stack
    return stacks


def _holds_rows(index: WordIndex, above: Box, below: Box, h: float, *, grids: bool) -> bool:
    """Whether the text between two sets of rules could be rows of one table."""
    strip = Box(min(above.x0, below.x0), above.y1, max(above.x1, below.x1), below.y0)
    if strip.height < -h:
        return False
    lines = find_lines(index.words, index.inside(strip), h)
    if not lines:
        return strip.height < (GRID_GAP if grids else BLANK_STRIP) * h
    edges = [strip.y0, *(y for line in lines for y in (line.box.y0, line.box.y1)), strip.y1]
    blanks = [bottom - top for top, bottom in list(pairwise(edges))[::2]]
    if max(blanks) > BLANK_STRIP * h or any(map(opens_caption, lines)):
        return False
    parted = sum(len(line.phrases) > 1 for line in lines)
    sentences = [runs_across(line, strip.width) and line.box.x0 < strip.x0 + strip.width / 5 for line in lines]
    if grids:
        return parted > len(lines) / 2 and parted > 1
    if not parted:
        return len(lines) <= HEADING_LINES and sum(blanks) < HEADING_ROOM * h and sum(sentences) < 2
    return sum(a and b for a, b in pairwise(sentences)) <= parted / 10


def _area(index: WordIndex, box: Box, strokes: Strokes, others: Sequence[Box]) -> Area | None:
    """The lines of the table that these rules suggest, or None if there are too few words."""
    words = index.words
    inside = index.inside(box)
    if len(inside) < MIN_WORDS:
        return None
    h = text_height([words[i] for i in inside])
    found = find_lines(words, inside, h, strokes.verticals)
    lines = without_captions(found, strokes.verticals, box, h)
    if not lines:
        return None
    top, bottom = box.y0, box.y1
    heights = sorted(rule.cy for rule in strokes.horizontals)
    if lines[0] is not found[0]:
        caption = found[found.index(lines[0]) - 1]
        top = next((y for y in reversed(heights) if caption.y < y < lines[0].y), lines[0].box.y0)
    if lines[-1] is not found[-1]:
        note = found[found.index(lines[-1]) + 1]
        bottom = next((y for y in heights if lines[-1].y < y < note.y), lines[-1].box.y1)
    above, below = _beyond_rules(index, box, lines, strokes, others, h)
    lines = [*(above if top == box.y0 else []), *lines, *(below if bottom == box.y1 else [])]
    edges = Box(box.x0, top, box.x1, bottom)
    return Area(enclose([edges, *(line.box for line in lines if not top < line.y < bottom)]), lines, strokes, h)


def _beyond_rules(
    index: WordIndex, box: Box, lines: Sequence[TextLine], strokes: Strokes, others: Sequence[Box], h: float
) -> tuple[list[TextLine], list[TextLine]]:
    """A header above the first rule, and rows below the last."""
    boundaries = find_boundaries(lines, strokes.verticals, h)
    if not boundaries:
        return [], []
    beside = [other for other in others if other.x_overlap(box) > 0 and other.width > SIMILAR_WIDTH * box.width]
    ceiling = max([box.y0 - HEADER_REACH * h, *(other.y1 for other in beside if other.y1 <= box.y0)])
    floor = min([float("inf"), *(other.y0 for other in beside if other.y0 >= box.y1)])
    reach = box.padded(h, 0)
    over = find_lines(index.words, index.inside(reach._replace(y0=ceiling, y1=box.y0)), h)
    above = headings_above(over, box, boundaries, h, spanning=False)
    # Most tables end at their last rule, and a look at the next few lines spares reading the rest of the page.
    for limit in (min(floor, box.y1 + HEADER_REACH * h), floor):
        under = find_lines(index.words, index.inside(reach._replace(y0=box.y1, y1=limit)), h)
        if not (below := rows_below(under, box, boundaries, h)):
            break
    headed = any(len(line.phrases) >= max(2, FULL_LINE * (len(boundaries) + 1)) for line in above)
    return above if headed else [], below if _fills(below, boundaries) else []


def _fills(lines: Sequence[TextLine], boundaries: Sequence[Boundary]) -> bool:
    """Whether one of the lines has a phrase in most columns, and none across a boundary."""
    spans = ([end - col for col, end in set(columns_taken(line, boundaries))] for line in lines)
    return any(
        len(taken) >= max(2, FULL_LINE * (len(boundaries) + 1)) and sum(taken) <= MAX_MEAN_SPAN * len(taken)
        for taken in spans
    )
