"""Things that line up like tables and are not: forms, lists and columns of prose."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from unbinder.geometry import enclose
from unbinder.layout.bands import find_bands, is_prose
from unbinder.layout.tables.cells import Column, of_values, share
from unbinder.layout.tables.charts import is_figure
from unbinder.layout.tables.wording import is_label, is_marker, is_value
from unbinder.records.layout import Cell, Table
from unbinder.records.reading import Reading, Word

FULL_ROWS_UNRULED = 0.6
FULL_ROWS_RULED = 0.4
FILLED_SHARE = 0.25
LABEL_SHARE = 0.35
SPANNING_SHARE = 0.4
SMALLER_TYPE = 0.87
MID_SENTENCE = 0.4
RUNNING_WORDS = 2.5
TOP_OF_PAGE = 0.2
SOLID = 0.7
ALIGNED = 0.6
"""In text heights."""
ALIGNED_SHARE = 0.85
FEWEST_ALIGNED = 3
MOST = 0.6
FIELD_WORDS = 3
FIELD_ROWS = 6
ONE_KIND = 0.75


def is_table(table: Table, reading: Reading, h: float, *, walled: bool = False, framed: bool = False) -> bool:
    """`walled` says that vertical rules part its columns, which is strong evidence.

    `framed` says that it has any vertical rules at all: a frame alone is none, since forms have them too.
    """
    filled = [cell for cell in table.cells if cell.text]
    if walled and table.cells[-1].row == 0:
        # The last row of a long table can be alone at the top of its page.
        first = table.box.y0 < TOP_OF_PAGE * reading.frame.upright.height
        return first and len(filled) > 2 and sum(is_value(cell.text) for cell in filled) > 1
    by_column = groupby(sorted(filled, key=lambda cell: cell.col), lambda cell: cell.col)
    columns = [column for _, cells in by_column if len(column := list(cells)) > 1]
    if len(columns) < 2 or not _is_populated(table, filled):
        return False
    if _is_form(filled, columns, reading) or is_figure(table, columns, reading, h):
        return False
    if (framed or not table.ruled) and not walled and not _is_regular(table, columns, reading.words, h):
        return False
    return walled or not (_is_list(columns) or _is_text(columns, reading.words, h, ruled=table.ruled))


def _is_populated(table: Table, filled: Sequence[Cell]) -> bool:
    rows = Counter(row for cell in filled for row in range(cell.row, cell.row + cell.row_span))
    full = sum(count > 1 for count in rows.values())
    # Without rules two rows are a table only as a header over several figures.
    fewest = 2 if table.ruled or sum(is_value(cell.text) for cell in filled if cell.row == max(rows)) >= 3 else 3
    if full < max(fewest, (FULL_ROWS_RULED if table.ruled else FULL_ROWS_UNRULED) * len(rows)):
        return False
    return len(filled) >= FILLED_SHARE * len(rows) * len({cell.col for cell in filled})


def _is_regular(table: Table, columns: Sequence[Column], words: Sequence[Word], h: float) -> bool:
    """Whether it has columns of figures, or else full and straight columns. The blanks of a form line up loosely."""
    rows = len({cell.row for cell in table.cells if cell.text and cell.col})
    figures = sum(sum(is_value(cell.text) for cell in column) >= max(1, MOST * (rows - 1)) for column in columns[1:])
    if figures > 1:
        return True
    if share(is_label(cell.text) for cell in columns[0]) >= LABEL_SHARE:
        return False
    straight = [_count_aligned(column, words, h) for column in columns]
    full = sum(count >= max(min(rows, FEWEST_ALIGNED - figures), MOST * rows) for count in straight)
    return full >= 2 and sum(straight) >= ALIGNED_SHARE * sum(bool(cell.text) for cell in table.cells if cell.row)


def _count_aligned(column: Column, words: Sequence[Word], h: float) -> int:
    """How many cells share a left edge, a centre or a right edge."""
    boxes = [enclose(words[index].box for index in cell.words) for cell in column if cell.words]
    edges = (sorted(xs) for xs in zip(*((box.x0, box.cx, box.x1) for box in boxes), strict=True))
    return max((bisect(xs, x + ALIGNED * h) - start for xs in edges for start, x in enumerate(xs)), default=0)


def _is_form(filled: Sequence[Cell], columns: Sequence[Column], reading: Reading) -> bool:
    if share(is_label(cell.text) for cell in filled) >= LABEL_SHARE:
        return True
    if (len(columns) == 2 and _are_fields(columns[0], columns[1], reading)) or _labels_shaded(filled, reading):
        return True
    # A form's boxes are as wide as their answers need, and each holds a small label over its answer.
    uneven = share(cell.col_span * cell.row_span > 1 for cell in filled if cell.row > 1) >= SPANNING_SHARE
    boxed = share(_label_over_answer(cell, reading.words) for cell in filled) >= LABEL_SHARE
    return boxed or (uneven and not any(map(of_values, columns)))


def _are_fields(labels: Column, answers: Column, reading: Reading) -> bool:
    """Labels that end in colons, or a few short ones with no header beside anything but a column of figures."""
    if share(cell.text.endswith(":") for cell in labels) >= 0.5:
        return True
    first, second = (any(reading.words[index].bold for index in cell.words) for cell in answers[:2])
    shaded = [_is_shaded(cell, reading) for cell in answers[:2]]
    headed = (first and not second) or shaded == [True, False] or labels[0].row > answers[0].row
    shown = [cell.text for cell in answers[1:] if cell.state != "redacted"]
    one_kind = share(map(is_value, shown)) >= ONE_KIND and len({"/" in text for text in shown}) == 1
    short = all(len(cell.words) <= FIELD_WORDS and not is_value(cell.text) for cell in labels)
    return short and not headed and len(labels) <= FIELD_ROWS and not one_kind


def _labels_shaded(filled: Sequence[Cell], reading: Reading) -> bool:
    """A table shades its top row. A form shades the label in every row, the top one no more than the rest."""
    if not reading.shades or of_values(cell for cell in filled if cell.col):
        return False
    labels = [cell for cell in filled if cell.col == 0]
    if filled[0].col or filled[1].row or _is_shaded(filled[1], reading):
        return False
    return len(labels) > 2 and all(_is_shaded(cell, reading) for cell in labels)


def _is_shaded(cell: Cell, reading: Reading) -> bool:
    return any(shade.holds_centre(reading.words[index].box) for index in cell.words[:1] for shade in reading.shades)


def _label_over_answer(cell: Cell, words: Sequence[Word]) -> bool:
    if len(cell.words) < 2:
        return False
    first, last = words[cell.words[0]], words[cell.words[-1]]
    return last.box.cy > first.box.y1 and 0 < first.size < SMALLER_TYPE * last.size


def _is_list(columns: Sequence[Column]) -> bool:
    """Bullets beside text, several such lists side by side, or numbered lines and headings."""
    marked = [share(is_marker(cell.text) for cell in column) >= MOST for column in columns]
    numbered = all(re.fullmatch(r"\d{1,2}(\.\d{1,2})*\.?", cell.text) for cell in columns[0])
    if marked[0] and sum(marked) >= len(columns) / 2:
        return True
    return numbered and columns[0][0].row <= 1 and not any(map(of_values, columns[1:]))


def _is_text(columns: Sequence[Column], words: Sequence[Word], h: float, *, ruled: bool) -> bool:
    """Columns of prose, or two blocks of words that merely stand side by side."""
    if any(map(of_values, columns[1:])):
        return False
    cells = [cell for column in columns for cell in column]
    wordy = sum(len(cell.words) for cell in cells) >= RUNNING_WORDS * len(cells)
    mid_sentence = share(cell.text[:1].islower() for cell in cells) >= MID_SENTENCE
    if mid_sentence and ((wordy and not ruled) or _is_solid(cells, words, h)):
        return True
    prose = 0
    for column in columns:
        bands = find_bands(words, (index for cell in column for index in cell.words), h, gap=float("inf"))
        prose += is_prose([band.fragments[0] for band in bands])
    return prose == len(columns) or (not ruled and len(columns) < 3 and not of_values(columns[0]))


def _is_solid(cells: Sequence[Cell], words: Sequence[Word], h: float) -> bool:
    """Whether words fill the cells from side to side, as they do when a paragraph's spaces happen to line up."""
    inked = sum(words[index].box.width for cell in cells for index in cell.words)
    lines = sum(cell.box.width * len(find_bands(words, cell.words, h)) for cell in cells)
    return inked > SOLID * lines
