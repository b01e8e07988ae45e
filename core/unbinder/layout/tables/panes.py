"""Frames that long rules divide into panes with nothing to do with one another."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from unbinder.geometry import Box
from unbinder.layout.tables.phrases import find_lines
from unbinder.layout.tables.strokes import Strokes
from unbinder.layout.tables.wording import is_amount
from unbinder.reading.word_index import WordIndex

TALL = 0.8
"""As a share of the frame's height."""
ACROSS = 0.95
"""As a share of its width."""
# In text heights.
MARGIN = 2.0
NARROWEST = 10.0
SHORTEST = 15.0
LIST_LINES = 4
LIST_SHARE = 0.3


def find_panes(index: WordIndex, box: Box, strokes: Strokes, h: float) -> list[Box]:
    """The panes of a frame: one, unless it holds a table under a form, a table beside charts, or several lists."""
    return [
        pane
        for band in _stacked(box, strokes, h)
        for pane in _side_by_side(index, band, strokes.within(band.padded(h / 2, -h / 2)), h)
    ]


def _stacked(box: Box, strokes: Strokes, h: float) -> list[Box]:
    """The frame, cut at each rule across it where one set of dividers ends and an unrelated set begins."""
    inner = [rule for rule in strokes.verticals if box.x0 + h < rule.cx < box.x1 - h]
    across = sorted(rule.cy for rule in strokes.horizontals if rule.x_overlap(box) >= ACROSS * box.width)
    cuts = [box.y0]
    above: list[float] = []
    for top, bottom in pairwise([box.y0, *across, box.y1] if inner else []):
        if bottom - top <= h:
            continue
        if dividers := sorted(rule.cx for rule in inner if rule.y0 < bottom - h / 2 and rule.y1 > top + h / 2):
            fewer, more = sorted((above, dividers), key=len)
            shared = sum(bisect(more, x - h / 2) < bisect(more, x + h / 2) for x in fewer)
            if shared < len(fewer) / 2 or shared < min(len(fewer), len(more) / 3):
                cuts.append(top)
            above = dividers
    return [box._replace(y0=top, y1=bottom) for top, bottom in pairwise([*cuts, box.y1])]


def _side_by_side(index: WordIndex, box: Box, strokes: Strokes, h: float) -> list[Box]:
    """The box, cut at the tall rules that part unrelated things."""
    dividers = sorted(
        rule
        for rule in strokes.verticals
        if rule.height >= max(TALL * box.height, SHORTEST * h) and not _is_crossed(rule, strokes.horizontals, h)
        if box.x0 + MARGIN * h < rule.cx < box.x1 - MARGIN * h
    )
    if not dividers:
        return [box]
    top, bottom = max(box.y0, *(divider.y0 for divider in dividers)), min(box.y1, *(divider.y1 for divider in dividers))
    edges = [box.x0, *(divider.cx for divider in dividers), box.x1]
    panes = [Box(x0, top, x1, bottom) for x0, x1 in pairwise(edges) if x1 - x0 > h]
    if any(pane.width < NARROWEST * h for pane in panes):
        return [box]
    parted = all(_ends_rules_of_both_sides(divider, strokes.horizontals, h) for divider in dividers)
    return panes if parted or all(_is_list(index, pane, h) for pane in panes) else [box]


def _meeting(divider: Box, horizontals: Sequence[Box], h: float) -> list[Box]:
    return [
        rule
        for rule in horizontals
        if divider.y0 + h < rule.cy < divider.y1 - h and rule.x0 - h < divider.cx < rule.x1 + h
    ]


def _is_crossed(divider: Box, horizontals: Sequence[Box], h: float) -> bool:
    """Whether many of the rules that meet a divider cross it. Those of two panes may line up by chance."""
    meeting = _meeting(divider, horizontals, h)
    return sum(rule.x0 + h < divider.cx < rule.x1 - h for rule in meeting) > len(meeting) / 3


def _ends_rules_of_both_sides(divider: Box, horizontals: Sequence[Box], h: float) -> bool:
    meeting = _meeting(divider, horizontals, h)
    return any(rule.x1 < divider.cx + h for rule in meeting) and any(rule.x0 > divider.cx - h for rule in meeting)


def _is_list(index: WordIndex, pane: Box, h: float) -> bool:
    """Whether the pane has both names and amounts."""
    lines = find_lines(index.words, index.inside(pane), h)
    entries = sum(
        len(line.phrases) > 1 and line.phrases[0].text[:1].isalpha() and is_amount(line.phrases[-1].text)
        for line in lines
    )
    return entries >= max(LIST_LINES, LIST_SHARE * len(lines))
