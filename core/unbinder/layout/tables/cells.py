"""From words placed on a grid to a table whose cells cover that grid exactly once."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from unbinder.geometry import Box
from unbinder.layout.tables.phrases import without_leader
from unbinder.layout.tables.wording import is_value
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.reading import REDACTED, Word

Column = Sequence[Cell]
"""The cells of one column that hold text, top to bottom."""


class Placed(NamedTuple):
    """Words, in reading order, and the grid positions they take. Ends are exclusive."""

    row: int
    col: int
    row_end: int
    col_end: int
    words: tuple[int, ...]


def build_table(
    words: Sequence[Word], placed: Iterable[Placed], xs: Sequence[float], ys: Sequence[float], *, ruled: bool
) -> Table:
    """The table with grid lines at `xs` and `ys`. Positions that nothing takes become blank cells."""
    starts = {(cell.row, cell.col): cell for cell in placed}
    spanning = [cell for cell in starts.values() if (cell.row_end - cell.row) * (cell.col_end - cell.col) > 1]
    spanned = {at for cell in spanning for at in product(range(cell.row, cell.row_end), range(cell.col, cell.col_end))}
    hidden = _hidden(words, starts.values(), xs, ys)
    cells = []
    for row, col in product(range(len(ys) - 1), range(len(xs) - 1)):
        if not (start := starts.get((row, col))) and (row, col) in spanned:
            continue
        _, _, row_end, col_end, indexes = start or Placed(row, col, row + 1, col + 1, ())
        texts = [words[index].text for index in indexes] or ([REDACTED] if (row, col) in hidden else [])
        text = without_leader(" ".join(texts))
        state: ValueState = "blank" if not text else "redacted" if REDACTED in texts else "present"
        box = Box(xs[col], ys[row], xs[col_end], ys[row_end])
        cells.append(Cell(row, col, row_end - row, col_end - col, box, indexes, text, state))
    return Table(Box(xs[0], ys[0], xs[-1], ys[-1]), tuple(cells), ruled)


def share(flags: Iterable[bool]) -> float:
    """The share of the flags that are true; 0 if there are none."""
    listed = list(flags)
    return listed.count(True) / (len(listed) or 1)


def are_mostly_values(cells: Iterable[Cell]) -> bool:
    """Whether half or more of the cells that can be read hold numbers, sums or dates."""
    return share(is_value(cell.text) for cell in cells if cell.state != "redacted") >= 0.5


def _hidden(
    words: Sequence[Word], placed: Iterable[Placed], xs: Sequence[float], ys: Sequence[float]
) -> set[tuple[int, int]]:
    """The positions whose middle lies under a redaction. One box over several cells withholds them all."""
    across, down = ([(a + b) / 2 for a, b in pairwise(edges)] for edges in (xs, ys))
    redactions = [words[index].box for cell in placed for index in cell.words if words[index].text == REDACTED]
    return {
        (row, col)
        for box in redactions
        for row in range(bisect(down, box.y0), bisect(down, box.y1))
        for col in range(bisect(across, box.x0), bisect(across, box.x1))
    }
