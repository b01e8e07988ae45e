"""From words placed on a grid to a table whose cells cover that grid exactly once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unbinder.geometry import Box
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.reading import Word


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
    cells = []
    for row in range(len(ys) - 1):
        for col in range(len(xs) - 1):
            p = starts.get((row, col)) or (None if (row, col) in taken else Placed(row, col, row + 1, col + 1, ()))
            if p:
                held = [words[index] for index in p.words]
                box = Box(xs[col], ys[row], xs[p.col_end], ys[p.row_end])
                text = " ".join(word.text for word in held)
                cells.append(Cell(row, col, p.row_end - row, p.col_end - col, box, p.words, text, _state(held)))
    return Table(Box(xs[0], ys[0], xs[-1], ys[-1]), tuple(cells), ruled)


def _state(words: Sequence[Word]) -> ValueState:
    if not words:
        return "blank"
    return "redacted" if any(word.redacted for word in words) else "present"
