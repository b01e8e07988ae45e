"""Headings that run up or down the top of an upright table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.records.reading import Word

MIN_HEADINGS = 2
# In text heights.
WORD_GAP = 1.2
LINE_GAP = 0.45
FIRST_ROW = 4.0
"""How far under the headings the table's first row may be."""


class _Heading(NamedTuple):
    box: Box
    words: tuple[int, ...]


def turned_headings(
    words: Sequence[Word], among: Sequence[int], rules: Sequence[Box], h: float
) -> Iterator[tuple[tuple[int, ...], Word]]:
    """Each heading's words in reading order, and one upright word at its foot that can stand for them."""
    if not (turned := [index for index in among if words[index].turn in (90, 270)]):
        return
    dividers = [rule for rule in rules if rule.height > rule.width]
    upright = [words[index].box for index in among if not words[index].turn]
    for row in _rows(_wrapped(_lines(words, turned, h), words, dividers, h)):
        foot = max(heading.box.y1 for heading in row)
        under = [box for box in upright if foot < box.cy < foot + FIRST_ROW * h]
        heading_columns = sum(any(box.x_overlap(heading.box) > -h for box in under) for heading in row)
        # In a table that lies wholly on its side, cells stand over one another.
        stacked = any(a.box.x_overlap(b.box) > 0 for a, b in pairwise(row))
        if heading_columns < max(MIN_HEADINGS, len(row) / 2) or stacked or _under_more(row, words, turned, h):
            continue
        for box, indexes in row:
            text = " ".join(words[index].text for index in indexes)
            place = box._replace(y0=foot - min(h, box.width), y1=foot)
            yield indexes, replace(words[indexes[0]], text=text, box=place, line=-1, turn=0)


def _lines(words: Sequence[Word], turned: Sequence[int], h: float) -> list[_Heading]:
    """The source's lines, cut at wide gaps, from left to right."""
    by_line = defaultdict(list)
    for index in turned:
        by_line[words[index].line].append(index)
    runs: list[list[int]] = []
    for indexes in by_line.values():
        runs.append(indexes[:1])
        for before, index in pairwise(indexes):
            a, b = words[before].box, words[index].box
            if a.y_overlap(b) < -WORD_GAP * h or a.x_overlap(b) <= 0:
                runs.append([])
            runs[-1].append(index)
    return sorted(_Heading(enclose(words[index].box for index in run), tuple(run)) for run in runs)


def _wrapped(lines: Sequence[_Heading], words: Sequence[Word], dividers: Sequence[Box], h: float) -> list[_Heading]:
    """Lines that stand close, with no rule between them, joined. Text that runs down wraps to the left."""
    headings: list[_Heading] = []
    for line in lines:
        last = headings[-1] if headings else None
        if last and _carries_on(last.box, line.box, dividers, h):
            indexes = last.words + line.words if words[line.words[0]].turn == 90 else line.words + last.words
            headings[-1] = _Heading(enclose((last.box, line.box)), indexes)
        else:
            headings.append(line)
    return headings


def _carries_on(left: Box, right: Box, dividers: Sequence[Box], h: float) -> bool:
    if left.y_overlap(right) <= 0 or right.x0 - left.x1 > LINE_GAP * h:
        return False
    return not any(left.cx < divider.cx < right.cx and divider.y0 < right.cy < divider.y1 for divider in dividers)


def _rows(headings: Sequence[_Heading]) -> list[list[_Heading]]:
    """The headings that stand side by side, from left to right."""
    rows: list[list[_Heading]] = []
    bottom = float("-inf")
    for heading in sorted(headings, key=lambda heading: heading.box.y0):
        if heading.box.y0 > bottom:
            rows.append([])
        rows[-1].append(heading)
        bottom = max(bottom, heading.box.y1)
    return [sorted(row) for row in rows]


def _under_more(row: Sequence[_Heading], words: Sequence[Word], turned: Sequence[int], h: float) -> bool:
    """Whether more turned text stands close over the row, which is then one column of a table on its side."""
    box = enclose(heading.box for heading in row)
    over = box._replace(y0=box.y0 - 2 * FIRST_ROW * h, y1=box.y0)
    return sum(over.holds_centre(words[index].box) for index in turned) >= len(row)
