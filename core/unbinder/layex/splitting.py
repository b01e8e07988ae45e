"""Finding the separate tables on a worksheet, stacked or side by side."""

from itertools import pairwise

import numpy as np

from unbinder.layex.outline import SAMPLE_LINES, CellKind, cell_kinds, column_kinds, contrast, gap_before, reads_as_note
from unbinder.layex.tokens import NUMBER, TOTAL, YEAR, TokenGrid

MAX_DETAIL_LINES = 4
MAX_YEAR_STEP = 10
MAX_NESTING = 4
"""How often a part may be cut again."""


def split_tables(grid: TokenGrid, depth: int = 0) -> list[TokenGrid]:
    """The tables of a trimmed grid, each with its titles and notes. A blank line or column alone divides nothing."""
    if depth < MAX_NESTING:
        if cuts := _column_cuts(grid):
            parts = [grid.part(slice(None), slice(*ends)) for ends in pairwise([0, *cuts, grid.width])]
            return [table for part in parts for table in split_tables(part.trimmed(), depth + 1)]
        if cuts := _line_cuts(grid):
            parts = [grid.part(slice(*ends)) for ends in pairwise([0, *cuts, grid.height])]
            return [table for part in parts for table in split_tables(part.trimmed(), depth + 1)]
    return [grid]


def _column_cuts(grid: TokenGrid) -> list[int]:
    """The columns at which another table starts, after a blank one."""
    wide = grid.written.sum(axis=1) > 1
    used = grid.written.any(axis=0) | grid.codes[wide].any(axis=0)
    edges = np.flatnonzero(np.diff(used, prepend=False, append=False)).reshape(-1, 2).tolist()
    cuts: list[int] = []
    for (start, stop), right in pairwise(edges):
        # A table with spacer columns is judged as far as it has come.
        left = slice(cuts[-1] if cuts else 0, stop) if stop - start == 1 else slice(start, stop)
        if _stand_apart(grid.part(slice(None), left), grid.part(slice(None), slice(*right))):
            cuts.append(right[0])
    return cuts


def _stand_apart(left: TokenGrid, right: TokenGrid) -> bool:
    """Whether the grids on each side of a blank column are separate tables."""
    bodies = [np.flatnonzero(side.written.sum(axis=1) > 1) for side in (left, right)]
    if min(map(len, bodies)) < 2:
        return False
    if left.codes[bodies[0][0], 0] == right.codes[bodies[1][0], 0] != 0 and right.codes[bodies[1][1], 0]:
        return column_kinds(right, bodies[1][1:SAMPLE_LINES])[0] != CellKind.NUMBER
    columns = [column_kinds(side, body[1:SAMPLE_LINES]) for side, body in zip((left, right), bodies, strict=True)]
    if columns[1][0] == CellKind.NUMBER and (columns[1] != CellKind.TEXT).all():
        return False  # numbers with no labels of their own belong to the labels on their left
    uneven = bodies[0][0] != bodies[1][0] or bodies[0][-1] != bodies[1][-1]
    titled = all(side.written[: body[0]].any() for side, body in zip((left, right), bodies, strict=True))
    return uneven or titled or all(each[-1] == CellKind.NUMBER for each in columns)


def _line_cuts(grid: TokenGrid) -> list[int]:
    """The lines at which another table starts, with its titles."""
    counts = grid.written.sum(axis=1)
    wide = np.flatnonzero(counts > 1)
    if len(wide) < 3:
        return []
    gaps = abs(np.diff(grid.lines[wide])) > 1  # a blank line or a title lies between two wide lines
    after_total = (grid.tokens[wide[:-1]] & TOTAL).any(axis=1) & (grid.tokens[wide[:-1]] & NUMBER).any(axis=1)
    wordy = ~(grid.tokens[wide[1:]] & (NUMBER | YEAR) == NUMBER).any(axis=1)
    cuts: list[int] = []
    header = 0
    for index in (np.flatnonzero((gaps | after_total) & wordy) + 1).tolist():
        if header + 2 <= index < len(wide) - 1 and _opens_table(grid, wide, header, index):
            if not _is_details(grid, wide[header:index], wide[index]):
                cuts.append(_titles_start(grid, wide[index - 1] + 1, wide[index]))
            header = index
    return cuts


def _opens_table(grid: TokenGrid, wide: np.ndarray, header: int, index: int) -> bool:
    """Whether the wide line at `index` is the header of a new table, under the one whose header is at `header`."""
    first, previous, line = wide[header], wide[index - 1], wide[index]
    spaced = abs(grid.lines[line] - grid.lines[previous]) > line - previous
    titled = line - previous > 1
    after_total = bool((grid.tokens[previous] & TOTAL).any())
    if (grid.codes[line] == grid.codes[first]).all():
        return True
    more_of_the_same = not titled and (grid.tokens[[previous, wide[index + 1]]] == grid.tokens[line]).all()
    if more_of_the_same or grid.tokens[line, 0] & TOTAL:
        return False
    before, after = wide[max(header + 1, index - SAMPLE_LINES) : index], wide[index + 1 : index + 1 + SAMPLE_LINES]
    if len(breaks := np.flatnonzero(abs(np.diff(grid.lines[after])) > 1)):
        after = after[: breaks[0] + 1]
    old, new = column_kinds(grid, before), column_kinds(grid, after)
    line_kinds = cell_kinds(grid, slice(line, line + 1))[0]
    same_corner = grid.codes[line, 0] == grid.codes[first, 0] != 0
    if named := max(contrast(grid, line, old), contrast(grid, line, new)):
        if (
            not (line_kinds[np.maximum(old, new) > CellKind.TEXT] == CellKind.TEXT).any()
            and not (line_kinds == CellKind.DATE).any()
        ):
            return same_corner or _run_of_years(grid.amounts[0, grid.codes[line, line_kinds == CellKind.YEAR]])
        return spaced or same_corner or named > 1 or (titled and after_total)
    if not spaced or (line_kinds > CellKind.TEXT).any() or (np.maximum(old, new) > CellKind.TEXT).any():
        return False
    # Between two tables of text there is no contrast, only a change of shape or a title like the last one's.
    reach, old_reach = grid.codes[[line, *after]].any(axis=0), grid.codes[[first, *before]].any(axis=0)
    reshaped = (reach & ~old_reach).any() or ((reach != old_reach).any() and grid.codes[before][:, old_reach].all())
    had_title = first > 0 and grid.written[first - 1].sum() == 1
    return bool(reshaped or (titled and had_title and wide[header + 1] == first + 1))


def _run_of_years(years: np.ndarray) -> bool:
    """Whether the numbers are a run of years.

    Counts near two thousand look like years, but they do not advance in small steps.
    """
    steps = np.diff(years)
    return len(steps) > 0 and (steps == steps[0]).all() and 0 < abs(steps[0]) <= MAX_YEAR_STEP


def _is_details(grid: TokenGrid, lines: np.ndarray, header: int) -> bool:
    """Whether the lines are a few names and values that describe the wider table under them."""
    if len(lines) > MAX_DETAIL_LINES or grid.written[header].sum() <= 2 or grid.written[lines].sum(axis=1).max() > 2:
        return False
    return not ((grid.tokens[lines[1:]] & NUMBER).any(axis=1).all() and not (grid.tokens[lines[0]] & NUMBER).any())


def _titles_start(grid: TokenGrid, start: int, header: int) -> int:
    """Where, among the one-cell lines between two tables, the notes of one end and the titles of the next begin."""
    start = max((line + 1 for line in range(start, header) if reads_as_note(grid, line)), default=start)
    return next((line for line in range(start, header) if gap_before(grid, line)), start)
