"""From words placed on a grid to a table whose cells cover that grid exactly once."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from unbinder.geometry import Box
from unbinder.layout.tables.phrases import without_leader
from unbinder.layout.tables.wording import is_value
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.reading import REDACTED, Word

Column = Sequence[Cell]
"""The cells of one column that hold text, top to bottom."""


@dataclass(frozen=True, slots=True)
class Placed:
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
    starts = {(p.row, p.col): p for p in placed}
    taken = {(r, c) for p in starts.values() for r in range(p.row, p.row_end) for c in range(p.col, p.col_end)}
    hidden = _hidden(words, starts.values(), xs, ys)
    cells = []
    for row in range(len(ys) - 1):
        for col in range(len(xs) - 1):
            p = starts.get((row, col)) or (None if (row, col) in taken else Placed(row, col, row + 1, col + 1, ()))
            if p:
                held = [words[index] for index in p.words]
                box = Box(xs[col], ys[row], xs[p.col_end], ys[p.row_end])
                text = without_leader(" ".join(word.text for word in held))
                state = _state(held, text)
                if not held and (row, col) in hidden:
                    text, state = REDACTED, "redacted"
                cells.append(Cell(row, col, p.row_end - row, p.col_end - col, box, p.words, text, state))
    return Table(Box(xs[0], ys[0], xs[-1], ys[-1]), tuple(cells), ruled)


def share(flags: Iterable[bool]) -> float:
    counts = Counter(flags)
    return counts[True] / (counts.total() or 1)


def of_values(cells: Iterable[Cell]) -> bool:
    """Whether half or more of the cells that can be read hold numbers, sums or dates."""
    return share(is_value(cell.text) for cell in cells if cell.state != "redacted") >= 0.5


def _hidden(
    words: Sequence[Word], placed: Iterable[Placed], xs: Sequence[float], ys: Sequence[float]
) -> set[tuple[int, int]]:
    """The positions whose middle lies under a redaction. One box over several cells withholds them all."""
    across, down = ([(a + b) / 2 for a, b in pairwise(edges)] for edges in (xs, ys))
    return {
        (row, col)
        for box in (words[index].box for p in placed for index in p.words if words[index].redacted)
        for row in range(bisect(down, box.y0), bisect(down, box.y1))
        for col in range(bisect(across, box.x0), bisect(across, box.x1))
    }


def _state(words: Sequence[Word], text: str) -> ValueState:
    if not text:
        return "blank"
    return "redacted" if any(word.redacted for word in words) else "present"
