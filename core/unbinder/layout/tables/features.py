"""Measures, each from 0 to 1, of how a candidate is shaped and how like a form or a list it is."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from unbinder.geometry import enclose
from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.cells import Column, are_mostly_values, share
from unbinder.layout.tables.strokes import connected
from unbinder.layout.tables.wording import is_label, is_marker, is_value
from unbinder.logistic import Features
from unbinder.records.layout import Cell
from unbinder.records.reading import Reading, Word

FOR_A_TABLE = frozenset(("divided", "value_columns"))
"""Every other measure counts against."""
SMALLER_TYPE = 0.87
MOST = 0.6
FIELD_WORDS = 3
FIELD_ROWS = 6
ONE_KIND = 0.75
MANY_COLUMNS = 4
MIN_LONE_VALUES = 3
# In text heights.
ALIGNED = 0.6
CAPTION_GAP = 1.5


def shape_features(candidate: Candidate) -> Features:
    """Measures of how full and straight its rows and columns are."""
    table, filled, columns = candidate.table, candidate.filled, candidate.columns
    rows = Counter(row for cell in filled for row in range(cell.row, cell.row + cell.row_span))
    full = sum(count > 1 for count in rows.values())
    # Without rules two rows are a table only as a header over several values.
    last_row = max(rows)
    last_values = sum(is_value(cell.text) for cell in filled if cell.row == last_row)
    min_rows = 2 if table.ruled or last_values >= MIN_LONE_VALUES else 3
    body = len({cell.row for cell in filled if cell.col}) - 1
    value_columns = sum(sum(is_value(cell.text) for cell in column) >= max(1, MOST * body) for column in columns[1:])
    loose = (candidate.framed or not table.ruled) and not candidate.divided and value_columns < 2
    straight = [_count_aligned(column, candidate.reading.words, candidate.area.h) for column in columns if loose]
    enough_aligned = max(min(body + 1, 3 - value_columns), MOST * (body + 1))
    return {
        "divided": candidate.divided,
        "value_columns": min(value_columns, MANY_COLUMNS) / MANY_COLUMNS,
        "too_few_rows": candidate.rows > 1 and full < min_rows,
        "rows_of_one_cell": 1 - full / len(rows),
        "unruled_rows_of_one_cell": (1 - full / len(rows)) * (not table.ruled),
        "empty_cells": 1 - len(filled) / (len(rows) * len({cell.col for cell in filled})),
        "ragged": loose and max(0.0, 1 - sum(straight) / max(1, sum(bool(cell.row) for cell in filled))) * 2,
        "no_straight_columns": loose and sum(count >= enough_aligned for count in straight) < 2,
        "two_blocks_of_words": not (table.ruled or len(columns) > 2 or any(map(are_mostly_values, columns))),
    }


def form_features(candidate: Candidate) -> Features:
    """Measures of how like a form it is."""
    filled, columns, reading = candidate.filled, candidate.columns, candidate.reading
    several_values = sum(map(are_mostly_values, columns[1:])) > 1
    divided = candidate.divided and len(columns) > 2
    spanning = share(cell.col_span * cell.row_span > 1 for cell in filled if cell.row > 1)
    return {
        "colons": share(is_label(cell.text) for cell in filled),
        "colons_down_the_side": share(is_label(cell.text) for cell in columns[0]) * (not (several_values or divided)),
        "labels_beside_answers": len(columns) == 2 and _are_fields(columns[0], columns[1], reading),
        "shaded_labels": _labels_shaded(filled, reading),
        # A form's boxes are as wide as their answers need, and each holds a small label over its answer.
        "uneven_boxes": spanning * (not any(map(are_mostly_values, columns))),
        "labels_over_answers": share(_label_over_answer(cell, reading.words) for cell in filled),
        "captions_of_checkboxes": _captions(candidate),
        "in_boxes_of_no_grid": _in_boxes(candidate),
    }


def list_features(candidate: Candidate) -> Features:
    """Measures of how like a list it is: bullets beside text, such lists side by side, or numbered lines."""
    columns, open_sided = candidate.columns, not candidate.divided
    marked = [share(is_marker(cell.text) for cell in column) for column in columns]
    numbered = all(re.fullmatch(r"\d{1,2}(\.\d{1,2})*\.?", cell.text) for cell in columns[0])
    return {
        "bullets": open_sided * marked[0] * (2 * sum(each >= MOST for each in marked) >= len(columns)),
        "numbered_lines": open_sided and numbered and columns[0][0].row <= 1 and not candidate.has_values,
    }


def _count_aligned(column: Column, words: Sequence[Word], h: float) -> int:
    """How many cells share a left edge, a centre or a right edge."""
    boxes = [enclose(words[index].box for index in cell.words) for cell in column if cell.words]
    edges = (sorted(xs) for xs in zip(*((box.x0, box.cx, box.x1) for box in boxes), strict=True))
    return max((bisect(xs, x + ALIGNED * h) - start for xs in edges for start, x in enumerate(xs)), default=0)


def _is_header_styled(filled: Sequence[Cell], reading: Reading) -> bool:
    """Whether the last cell of the top row is bold or shaded, and the last cell of all is not."""
    top = [cell for cell in filled if cell.row == filled[0].row][-1]
    bold, shaded = ([test(cell, reading) for cell in (top, filled[-1])] for test in (_is_bold, _is_shaded))
    return [True, False] in (bold, shaded)


def _are_fields(labels: Column, answers: Column, reading: Reading) -> bool:
    """Whether they are a few short labels with no header, beside anything but a column of values."""
    headed = _is_header_styled(answers[:2], reading) or labels[0].row > answers[0].row
    shown = [cell.text for cell in answers[1:] if cell.state != "redacted"]
    one_kind = share(map(is_value, shown)) >= ONE_KIND and len({"/" in text for text in shown}) == 1
    short = all(len(cell.words) <= FIELD_WORDS and not is_value(cell.text) for cell in labels)
    return short and not headed and len(labels) <= FIELD_ROWS and not one_kind


def _labels_shaded(filled: Sequence[Cell], reading: Reading) -> bool:
    """Whether the first cell of every row is shaded, as in a form. A table shades its top row."""
    if not reading.shades or are_mostly_values(cell for cell in filled if cell.col):
        return False
    labels = [cell for cell in filled if cell.col == 0]
    if filled[0].col or filled[1].row or _is_shaded(filled[1], reading):
        return False
    return len(labels) > 2 and all(_is_shaded(cell, reading) for cell in labels)


def _is_bold(cell: Cell, reading: Reading) -> bool:
    return any(reading.words[index].bold for index in cell.words)


def _is_shaded(cell: Cell, reading: Reading) -> bool:
    return any(shade.holds_centre(reading.words[index].box) for index in cell.words[:1] for shade in reading.shades)


def _label_over_answer(cell: Cell, words: Sequence[Word]) -> bool:
    if len(cell.words) < 2:
        return False
    first, last = words[cell.words[0]], words[cell.words[-1]]
    return last.box.cy > first.box.y1 and 0 < first.size < SMALLER_TYPE * last.size


def _captions(candidate: Candidate) -> float:
    """The share of the cells that have a checkbox close beside their words."""
    reach, words = CAPTION_GAP * candidate.area.h, candidate.reading.words
    near = candidate.table.box.padded(2 * reach, 0)
    boxes = [checkbox.box for checkbox in candidate.reading.checkboxes if near.holds_centre(checkbox.box)]
    if not boxes:
        return 0.0
    texts = (enclose(words[index].box for index in cell.words) for cell in candidate.filled if cell.words)
    return share(any(box.y_overlap(text) > 0 and box.x_overlap(text) > -reach for box in boxes) for text in texts)


def _in_boxes(candidate: Candidate) -> bool:
    """Whether its text stands in drawn boxes, which made no ruled table, and is not mostly values."""
    if candidate.table.ruled or are_mostly_values(cell for cell in candidate.filled if cell.col):
        return False
    return any(part.horizontals and part.verticals for part in connected(candidate.area.strokes, candidate.area.h))
