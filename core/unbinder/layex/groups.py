"""The groups that records belong to: those of subheaders, and those of leading columns left blank to mean "ditto"."""

import numpy as np

from unbinder.layex.figures import Figures
from unbinder.layex.patterns import ROW, SUBFOOTER, SUBHEADER
from unbinder.layex.tokens import TokenGrid
from unbinder.layex.total_rows import TotalRows, latest

# Fewer blanks than this, with no subtotals to vouch for the groups, are missing values.
DITTO_SHARE = 0.2


def subheader_groups(grid: TokenGrid, roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each line, the name of its group and the origin of the subheader's cell, or -1."""
    previous = np.concatenate([[ROW], roles[:-1]])
    opens = ((roles == SUBHEADER) & (previous != SUBHEADER)) | ((roles == ROW) & (previous == SUBFOOTER))
    names, origins = [""], [-1]
    levels: list[str] = []
    for start in np.flatnonzero(opens).tolist():
        stop = start
        while stop < grid.height and roles[stop] == SUBHEADER:
            stop += 1
        # A shorter run of subheaders replaces only the innermost levels.
        fresh = [" ".join(grid.line_texts(line)) for line in range(start, stop)]
        levels = levels[: -len(fresh)] + fresh if fresh else []
        names.append(" / ".join(levels))
        origins.append(grid.origins[stop - 1, grid.written[stop - 1].argmax()] if fresh else -1)
    group = np.cumsum(opens)
    return np.array(names, object)[group], np.array(origins, np.int32)[group]


def ditto_sources(figures: Figures, records: np.ndarray, totals: TotalRows) -> dict[int, np.ndarray]:
    """For each leading group column, the line whose cell stands for each record's."""
    grid = figures.grid
    sources = {}
    outer = np.arange(len(records)) == 0
    for column in range(grid.width - 1 if len(records) else 0):
        codes = grid.codes[records, column]
        stated = (codes != 0) & ~grid.from_above[records, column]
        blank = codes == 0
        if blank[outer].any():
            break
        # Whoever leaves repeats blank never writes one out, and always says what the blank line is about.
        repeats = (codes[1:] == codes[:-1]) & stated[1:] & ~outer[1:]
        if repeats.any() or not grid.codes[records[blank], column + 1 :].any(axis=1).all():
            break
        vouched = len(totals.lines) > 1 and np.isin(totals.labels, (column, column + 1)).any()
        if not vouched and (column in figures.measures or 1 - stated.mean() < DITTO_SHARE):
            break
        if blank.any():
            sources[column] = records[latest(~blank)]
        outer = stated
    return sources
