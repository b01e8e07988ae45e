"""Measures, each from 0 to 1, of how like a chart or a picture a candidate is."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from unbinder.geometry import Box
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.cells import are_mostly_values, share
from unbinder.layout.tables.wording import is_legible
from unbinder.layout.word_shapes import is_sideways_word
from unbinder.logistic import Features
from unbinder.records.reading import Reading, Word

MOST = 0.6
DENSE = 0.75
UNSURE = 0.75
TICKS = 4
RARE = 3
"""Scales up the shares that tell against a table while they are still small."""
FRAME_OVERLAP = 0.8
"""A curve that overlaps the table this well is its rounded frame."""
MIN_PICTURED_ROWS = 4
# In text heights.
AXIS_ABOVE = 5.0
AXIS_BELOW = 2.0
EMPTY_PLOT = 6.0

_NUMBER = re.compile(r"-?\d{1,12}(\.\d+)?")


def chart_features(candidate: Candidate) -> Features:
    table, reading, columns = candidate.table, candidate.reading, candidate.columns
    words, h = reading.words, candidate.area.h
    cells = [cell for cell in candidate.filled if cell.words]
    scales = [_is_scale([words[i] for cell in reversed(column) for i in reversed(cell.words)]) for column in columns]
    others = [column for column, scale in zip(columns, scales, strict=True) if not scale]
    full = [column for column in others if len(column) > MOST * candidate.rows]
    valued = [column for column in full if are_mostly_values(column)]
    dense = len(candidate.filled) >= DENSE * len(table.cells)
    side_axis = any(scales) and not valued
    # A picture's scraps do not make several columns of values.
    scraps = sum(len(column) >= TICKS for column in valued) < 2
    illegible = 1 - share(is_legible(cell.text) for cell in cells)
    unsure = share(words[index].confidence < UNSURE for index in candidate.words)
    drawn = RARE * _drawn_share(table.box, reading)
    pictured = any(table.box.share_inside(picture) > MOST for picture in reading.pictures)
    pictured &= any(words[index].confidence < 1 for index in candidate.words)
    heights = sorted([table.box.y0, *(words[index].box.cy for index in candidate.words)])
    blank = max(lower - upper for upper, lower in pairwise([*heights, heights[-1]]))
    sideways = share(is_sideways_word(words[index]) for cell in cells if cell.row > 1 for index in cell.words)
    return {
        "bottom_axis": _has_bottom_axis(table.box, words, h),
        # A table's even steps each have a name beside them, in a separate row.
        "side_axis": side_axis and not (dense and any(len(column) >= candidate.rows - 1 for column in full)),
        "drawn_over": drawn,
        "gaps_drawn_over": not dense and drawn,
        "sideways_labels": scraps and RARE * sideways,
        "empty_plot": scraps and blank > EMPTY_PLOT * h and blank / table.box.height,
        "scraps_in_a_picture": scraps
        and pictured
        and (not dense or candidate.rows < MIN_PICTURED_ROWS or RARE * illegible),
        "scraps": scraps and not (dense and table.ruled) and 2 * min(unsure, illegible),
    }


def _drawn_share(box: Box, reading: Reading) -> float:
    """The share of the box that curves are drawn over."""
    curves = [curve for curve in reading.curves if curve.share_inside(box) > MOST and curve.iou(box) < FRAME_OVERLAP]
    return sum(map(box.shared_area, curves)) / (box.area or 1)


def _has_bottom_axis(box: Box, words: Sequence[Word], h: float) -> bool:
    """Whether a scale from zero runs along the bottom edge. Any other may be the header of the next table."""
    edge = Box(box.x0 - h, max(box.cy, box.y1 - AXIS_ABOVE * h), box.x1 + h, box.y1 + AXIS_BELOW * h)
    near = sorted((word for word in words if edge.y0 < word.box.y1 < edge.y1 + h), key=lambda word: word.box.x0)
    near = [word for word in near if edge.holds_centre(word.box)]
    zeros = [word for word in near if _number(word) == 0][:TICKS]
    return any(
        _is_scale([word for word in near if abs(word.box.cy - zero.box.cy) < h / 2 and word.box.x0 >= zero.box.x0])
        for zero in zeros
    )


def _number(word: Word) -> float | None:
    """The value of a label on a scale, if the word can be one. OCR reads the tick beside it as a dash."""
    text = word.text.replace(",", "").replace("%", "").replace("$", "").rstrip("-–—")
    return float(text) if _NUMBER.fullmatch(text) else None


def _is_scale(words: Sequence[Word]) -> bool:
    """Whether the words are numbers that rise in equal steps. Years and ranks, which rise by one, do not count."""
    ticks = [number for word in words if (number := _number(word)) is not None]
    steps = Counter(round(second - first, 6) for first, second in pairwise(ticks))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    return step > 0 and (step != 1 or 0 in ticks) and count >= max(TICKS - 1, MOST * steps.total())
