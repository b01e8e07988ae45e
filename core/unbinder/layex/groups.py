"""The groups that records belong to: those of subheaders, and those of leading columns left blank to mean "ditto"."""

from collections.abc import Collection, Iterator

import numpy as np

from unbinder.layex.patterns import ROW, SUBFOOTER, SUBHEADER
from unbinder.layex.tokens import TokenGrid
from unbinder.layex.total_rows import TotalRows, latest
from unbinder.layex.value_columns import NumberColumns

DITTO_SHARE = 0.2
"""Fewer blanks than this share of a column look like missing values, and earn no remark."""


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


def subtotal_groups(grid: TokenGrid, records: np.ndarray, totals: TotalRows) -> tuple[np.ndarray, np.ndarray] | None:
    """As `subheader_groups`, where unnamed totals give their groups' names in the column of the records' own."""
    groups = totals.unnamed.innermost()
    lines, starts, stops = groups.lines, groups.starts, groups.stops
    if not len(lines):
        return None
    nearest = lines[starts.searchsorted(np.arange(grid.height), "right") - 1]
    owner = np.where(_inside(starts, stops, grid.height), nearest, -1)
    members = records[owner[records] >= 0]
    names, given = grid.codes[members, 0], grid.codes[owner[members], 0]
    if not given.any() or not names.all() or (names == given).any():
        return None
    return np.where(owner >= 0, grid.texts[grid.codes[owner, 0]], ""), np.where(owner >= 0, grid.origins[owner, 0], -1)


def ditto_sources(
    numbers: NumberColumns, records: np.ndarray, totals: TotalRows, asked: Collection[int]
) -> tuple[dict[int, np.ndarray], list[int]]:
    """The line whose cell stands for each record's, by column; and the columns that look like groups but stay blank.

    A blank may as well be a missing value, so it is filled only inside a subtotal's group, or in an `asked` column.
    """
    grid = numbers.grid
    may_state = np.zeros(grid.height, bool)
    may_state[records] = may_state[totals.unnamed.lines[totals.unnamed.lines == totals.unnamed.starts]] = True
    leading = list(_group_columns(numbers, records, may_state))
    sources, unsure = {}, []
    for column in sorted({*leading, *asked}):
        blank = grid.codes[records, column] == 0
        above = latest(may_state & (grid.codes[:, column] != 0))
        vouched = above >= 0 if column in asked else _under_subtotals(above, records, totals, column)
        if (filled := blank & vouched[records]).any():
            sources[column] = np.where(filled, above[records], records)
        elif column not in numbers.measures and blank.mean() >= DITTO_SHARE:
            unsure.append(column)
    return sources, unsure


def _group_columns(numbers: NumberColumns, records: np.ndarray, may_state: np.ndarray) -> Iterator[int]:
    """The leading columns whose blanks could mean "ditto"."""
    grid, lines = numbers.grid, np.flatnonzero(may_state)
    is_record, outer = np.isin(lines, records), np.arange(len(lines)) == 0
    for column in range(grid.width - 1 if len(records) else 0):
        codes = grid.codes[lines, column]
        stated, blank = (codes != 0) & ~grid.from_above[lines, column], (codes == 0) & is_record
        # Whoever leaves repeats blank never writes one out, and always says what the blank line is about.
        repeats = (codes[1:] == codes[:-1]) & stated[1:] & ~outer[1:]
        if blank[outer].any() or repeats.any() or not grid.codes[lines[blank], column + 1 :].any(axis=1).all():
            return
        yield column
        if stated[is_record].all():
            return
        outer = stated


def _under_subtotals(above: np.ndarray, records: np.ndarray, totals: TotalRows, column: int) -> np.ndarray:
    """The lines that a subtotal sums, where its group states the column once, at the top."""
    if len(totals.lines) < 2:
        return np.zeros(len(above), bool)
    # A bare "Total" in an inner column may belong to the column before it.
    own_level = totals.names_group | (column == 0) | ((totals.labels < column).sum() > 1)
    states_it = np.isin(totals.lines, totals.unnamed.lines) & (above[totals.lines] == totals.lines)
    groups = totals.groups.only((totals.labels == column + 1) | ((totals.labels == column) & own_level) | states_it)
    first = records[records.searchsorted(groups.starts).clip(max=len(records) - 1)]
    groups = groups.only((above[first] >= groups.starts) & (above[first] == above[groups.stops - 1]))
    return _inside(groups.starts, groups.stops, len(above))


def _inside(starts: np.ndarray, stops: np.ndarray, height: int) -> np.ndarray:
    """Which lines lie in any of the ranges."""
    opened, closed = (np.bincount(ends, minlength=height + 1) for ends in (starts, stops))
    return np.cumsum(opened - closed)[:height] > 0
