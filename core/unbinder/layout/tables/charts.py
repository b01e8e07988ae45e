"""Charts and pictures, whose grid lines and labels line up like a table."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from unbinder.geometry import Box
from unbinder.layout.tables.cells import Column, of_values, share
from unbinder.layout.tables.sideways import is_sideways_word
from unbinder.layout.tables.wording import is_legible
from unbinder.records.layout import Table
from unbinder.records.reading import Reading, Word

MOST = 0.6
DRAWN_SHARE = 0.08
DENSE = 0.75
UNSURE = 0.75
UNSURE_SHARE = 0.15
LEGIBLE_SHARE = 0.8
SIDEWAYS_SHARE = 0.1
TICKS = 4
# In text heights.
AXIS_ABOVE = 5.0
AXIS_BELOW = 2.0
EMPTY_PLOT = 6.0


def is_figure(table: Table, columns: Sequence[Column], reading: Reading, h: float) -> bool:
    words = reading.words
    if _has_bottom_axis(table.box, words, h):
        return True
    rows = table.cells[-1].row + 1
    axes = [_is_scale([words[i] for cell in reversed(column) for i in reversed(cell.words)]) for column in columns]
    figures = [c for c, axis in zip(columns, axes, strict=True) if not axis and of_values(c) and len(c) > MOST * rows]
    if any(axes) and not figures:
        return True
    dense = share(bool(cell.text) for cell in table.cells) >= DENSE
    if sum(len(column) >= TICKS for column in figures) > 1:
        return not dense and _is_drawn_over(table.box, reading)
    cells = [cell for cell in table.cells if cell.words]
    held = [words[index] for cell in cells for index in cell.words]
    if share(is_sideways_word(words[i]) for cell in cells if cell.row > 1 for i in cell.words) > SIDEWAYS_SHARE:
        return True
    heights = sorted([table.box.y0, *(words[index].box.cy for cell in table.cells for index in cell.words)])
    if max(lower - upper for upper, lower in pairwise(heights)) > max(EMPTY_PLOT * h, table.box.height / 2):
        return True
    legible = share(is_legible(cell.text) for cell in cells) >= LEGIBLE_SHARE
    if any(table.box.share_inside(picture) > MOST for picture in reading.pictures) and any(
        w.confidence < 1 for w in held
    ):
        return not (dense and legible and rows > (2 if figures else 3))
    unsure = share(word.confidence < UNSURE for word in held) > UNSURE_SHARE
    return (unsure and not legible and not (dense and table.ruled)) or (
        not dense and _is_drawn_over(table.box, reading)
    )


def _is_drawn_over(box: Box, reading: Reading) -> bool:
    """A curve as large as the table is its rounded frame."""
    curves = [curve for curve in reading.curves if curve.share_inside(box) > MOST and curve.iou(box) < 0.8]
    return sum(map(box.shared_area, curves)) > DRAWN_SHARE * box.area


def _has_bottom_axis(box: Box, words: Sequence[Word], h: float) -> bool:
    """A scale along the bottom edge. One that does not start at zero may be the header of the next table."""
    edge = Box(box.x0 - h, max(box.cy, box.y1 - AXIS_ABOVE * h), box.x1 + h, box.y1 + AXIS_BELOW * h)
    near = sorted((word for word in words if edge.y0 < word.box.y1 < edge.y1 + h), key=lambda word: word.box.x0)
    near = [word for word in near if edge.holds_centre(word.box)]
    zeros = [word for word in near if _number(word) == 0][:TICKS]
    return any(
        _is_scale([word for word in near if abs(word.box.cy - zero.box.cy) < h / 2 and word.box.x0 >= zero.box.x0])
        for zero in zeros
    )


def _number(word: Word) -> float | None:
    """OCR reads the tick beside a number as a dash."""
    text = re.sub("[,%$]", "", word.text).rstrip("-–—")
    return float(text) if re.fullmatch(r"-?\d{1,12}(\.\d+)?", text) else None


def _is_scale(words: Sequence[Word]) -> bool:
    """Numbers that rise in equal steps. Years and ranks do too, by one."""
    ticks = [number for word in words if (number := _number(word)) is not None]
    steps = Counter(round(second - first, 6) for first, second in pairwise(ticks))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    return step > 0 and (step != 1 or 0 in ticks) and count >= max(TICKS - 1, MOST * steps.total())
