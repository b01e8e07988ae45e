"""Things that line up like tables and are not: forms, lists, columns of prose and charts."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from unbinder.layout.bands import find_bands, is_prose
from unbinder.records.layout import Cell, Table
from unbinder.records.reading import Reading, Word
from unbinder.tables.wording import is_label, is_marker, is_value

FULL_ROW_SHARE = 0.6
FILLED_SHARE = 0.25
LABEL_SHARE = 0.35
SPANNING_SHARE = 0.4
MOST = 0.6
DRAWN_SHARE = 0.08
UNSURE = 0.5
SHORT_CELL = 4
"""Words."""


def is_table(table: Table, reading: Reading, h: float, *, walled: bool) -> bool:
    """`walled` says that vertical rules part its columns, which is evidence that alignment alone is not."""
    filled = [cell for cell in table.cells if cell.text]
    rows = Counter(row for cell in filled for row in range(cell.row, cell.row + cell.row_span))
    full = sum(count > 1 for count in rows.values())
    if full < (2 if table.ruled else 3) or full < (FULL_ROW_SHARE - 0.2 * table.ruled) * len(rows):
        return False
    columns: dict[int, list[Cell]] = {}
    for cell in sorted(filled, key=lambda cell: cell.col):
        columns.setdefault(cell.col, []).append(cell)
    stacks = [cells for cells in columns.values() if len(cells) > 1]
    if len(stacks) < 2 or len(filled) < FILLED_SHARE * len(rows) * len(columns):
        return False
    if _is_form(filled, stacks, reading.words) or _is_drawing(table, filled, reading):
        return False
    return walled or not (_is_list(stacks) or _is_text(stacks, reading.words, h, ruled=table.ruled))


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags)


def _of_values(cells: Sequence[Cell]) -> bool:
    return _share([is_value(cell.text) or cell.state == "redacted" for cell in cells]) >= 0.5


def _is_form(filled: Sequence[Cell], stacks: Sequence[Sequence[Cell]], words: Sequence[Word]) -> bool:
    if _share([is_label(cell.text) for cell in filled]) >= LABEL_SHARE:
        return True
    if len(stacks) == 2 and _share([cell.text.endswith(":") for cell in stacks[0]]) >= 0.5:
        return True
    # A form's boxes are as wide as their answers need, and each holds a small label over its answer.
    return (
        _share([cell.col_span > 1 for cell in filled]) >= SPANNING_SHARE
        or _share([_label_over_answer(cell, words) for cell in filled]) >= LABEL_SHARE
    )


def _label_over_answer(cell: Cell, words: Sequence[Word]) -> bool:
    if len(cell.words) < 2:
        return False
    first, last = words[cell.words[0]], words[cell.words[-1]]
    return last.box.cy > first.box.y1 and 0 < first.size < 0.87 * last.size


def _is_drawing(table: Table, filled: Sequence[Cell], reading: Reading) -> bool:
    box = table.box
    drawn = sum(
        box.shared_area(curve) for curve in reading.curves if curve.share_inside(box) > MOST and curve.iou(box) < 0.8
    )
    unsure = median(reading.words[index].confidence for cell in filled for index in cell.words) < UNSURE
    return drawn > DRAWN_SHARE * box.area or (unsure and not table.ruled)


def _is_list(stacks: Sequence[Sequence[Cell]]) -> bool:
    """Bullets or numbers beside one column of text, or several such lists side by side."""
    marked = [_share([is_marker(cell.text) for cell in cells]) >= MOST for cells in stacks]
    numbered = len(stacks) == 2 and _share([cell.text.isdigit() and len(cell.text) < 3 for cell in stacks[0]]) > 0.9
    return (marked[0] and sum(marked) >= len(stacks) / 2) or (numbered and not _of_values(stacks[1]))


def _is_text(stacks: Sequence[Sequence[Cell]], words: Sequence[Word], h: float, *, ruled: bool) -> bool:
    """Columns of prose, or two blocks of words that merely stand side by side."""
    if any(map(_of_values, stacks[1:])):
        return False
    prose = 0
    for cells in stacks:
        bands = find_bands(words, (index for cell in cells for index in cell.words), h, gap=float("inf"))
        prose += is_prose([band.fragments[0] for band in bands])
    return prose == len(stacks) or (not ruled and len(stacks) - prose < 3 and not _of_values(stacks[0]))
