"""Telling a table's titles, header lines and notes from its body.

Tokens alone cannot: a second header line and a first record may both be all text. What sets them apart is merged
cells, blank lines, and the contrast between a cell and the column beneath it.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from unbinder.layex.tokens import DATE, NUMBER, TOTAL, YEAR, TokenGrid
from unbinder.layex.wording import is_placeholder

SAMPLE_LINES = 20
"""How many lines under a header show what its columns hold."""
MAX_HEADER_LINES = 5
NOTE_WORDS = 7
"""A lone cell with this many words is a sentence, and no record or header."""
EARLIEST_YEAR, LATEST_YEAR = 1700, 2100
_NOTE = re.compile(
    r"[*†‡§¹²³#`]|\(\w\)\s|\w[)/]\s|(?:notes?|sources?|footnotes?|data source|legend|page \d+)\b", re.IGNORECASE
)


class CellKind(IntEnum):
    NONE = 0
    TEXT = 1
    NUMBER = 2
    YEAR = 3
    DATE = 4


@dataclass(frozen=True, slots=True)
class Outline:
    """How many of a table's lines are titles and headers at its top, and notes at its foot."""

    titles: int
    headers: int
    notes: int


def outline_of(grid: TokenGrid) -> Outline:
    titles = _titles(grid)
    if titles and grid.width == 2 and not grid.codes[titles - 1, 0] and _is_data(grid, titles):
        titles -= 1  # a header with a blank corner has only one cell
    headers = _header_lines(grid, titles)
    return Outline(titles, headers, _notes(grid, titles + headers))


def cell_kinds(grid: TokenGrid, lines: slice | np.ndarray) -> np.ndarray:
    """The `CellKind` of each cell on those lines. A placeholder has none."""
    tokens, codes = grid.tokens[lines], grid.codes[lines]
    found = np.select(
        [tokens == 0, tokens & YEAR != 0, tokens & NUMBER != 0, tokens & DATE != 0],
        [CellKind.NONE, CellKind.YEAR, CellKind.NUMBER, CellKind.DATE],
        CellKind.TEXT,
    )
    text = found == CellKind.TEXT
    found[text] = [CellKind.NONE if is_placeholder(value) else CellKind.TEXT for value in grid.texts[codes[text]]]
    return found


def column_kinds(grid: TokenGrid, lines: slice | np.ndarray) -> np.ndarray:
    """What each column mostly holds on those lines. Years are numbers unless the column has no others."""
    found = np.where(grid.from_left[lines], CellKind.NONE, cell_kinds(grid, lines))
    text, numbers, years, dates = ((found == kind).sum(axis=0) for kind in list(CellKind)[1:])
    numeric = (numbers + years > 0) & (numbers + years >= np.maximum(text, dates))
    return np.select(
        [numeric & (numbers > 0), numeric, (dates > 0) & (dates >= text), text > 0],
        [CellKind.NUMBER, CellKind.YEAR, CellKind.DATE, CellKind.TEXT],
        CellKind.NONE,
    )


def kinds_below(grid: TokenGrid, line: int) -> np.ndarray:
    """What each column mostly holds under the line."""
    return column_kinds(grid, slice(line + 1, line + 1 + SAMPLE_LINES))


def contrast(grid: TokenGrid, line: int, columns: np.ndarray) -> int:
    """How many columns of numbers or dates the line names; 0 if any of its cells would pass as their data."""
    line_kinds = cell_kinds(grid, slice(line, line + 1))[0]
    over_values = (line_kinds != CellKind.NONE) & (columns > CellKind.TEXT)
    if (line_kinds == CellKind.NUMBER).any() or (over_values & (line_kinds == columns)).any():
        return 0
    return int(over_values.sum())


def gap_before(grid: TokenGrid, line: int) -> bool:
    """Whether the source has a blank line before this one."""
    return 0 < line < grid.height and abs(int(grid.lines[line] - grid.lines[line - 1])) > 1


def reads_as_note(grid: TokenGrid, line: int) -> bool:
    """Whether the line starts as a footnote or a source does."""
    return bool(_NOTE.match(grid.line_texts(line)[0]))


def _titles(grid: TokenGrid) -> int:
    """How many lines are titles: those of one cell, and narrow ones such as `Exported by, Ann` over a wider header."""
    counts = grid.written.sum(axis=1)
    if counts.max() == 1:
        return 0
    line = 0
    while counts[line] == 1 and not _spans_some_columns(grid, line):
        line += 1
    wider = line + int(np.argmax(counts[line:] > 2))
    if not line < wider < min(line + SAMPLE_LINES, grid.height - 1):
        return line
    columns = kinds_below(grid, wider)
    if not contrast(grid, wider, columns) and (columns > CellKind.TEXT).any():
        return line
    details = [
        above
        for above in range(line, wider)
        if gap_before(grid, above + 1)
        or grid.line_texts(above)[0].endswith(":")
        or (grid.written[above, :2].all() and not grid.from_left[above].any() and grid.written[wider, 0])
    ]
    line = details[-1] + 1 if details else line
    while counts[line] == 1 and not _spans_some_columns(grid, line):
        line += 1
    return line


def _spans_some_columns(grid: TokenGrid, line: int) -> bool:
    return not grid.codes[line, 0] and bool(grid.from_left[line, grid.codes[line] != 0].any())


def _header_lines(grid: TokenGrid, first: int) -> int:
    if _is_data(grid, first):
        return 0
    last = first
    while last + 2 < grid.height and last - first + 1 < MAX_HEADER_LINES and _continues_header(grid, first, last + 1):
        last += 1
    return last - first + 1


def _is_data(grid: TokenGrid, line: int) -> bool:
    """Whether the line is of a kind with those beneath it, so that taking it for the header would lose a record."""
    line_kinds, columns = cell_kinds(grid, slice(line, line + 1))[0], kinds_below(grid, line)
    values = np.isin(line_kinds, [CellKind.NUMBER, CellKind.DATE])
    if (
        not values.any()
        or (line_kinds[values] != columns[values]).any()
        or (columns[line_kinds == CellKind.TEXT] > CellKind.TEXT).any()
    ):
        return False
    # Ages, sizes and months head columns as whole numbers that rise in even steps.
    numbers = grid.amounts[0, grid.codes[line, np.isin(line_kinds, [CellKind.NUMBER, CellKind.YEAR])]]
    steps = np.diff(numbers)
    old_years = len(steps) and (steps > 0).all() and EARLIEST_YEAR <= numbers[0] < numbers[-1] < LATEST_YEAR
    return not (old_years or (len(steps) >= 2 and steps[0] > 0 and (steps == steps[0]).all()))


def _continues_header(grid: TokenGrid, first: int, line: int) -> bool:
    """Whether the line belongs to the header that starts on `first`."""
    filled, above = grid.codes[line] != 0, grid.codes[first:line] != 0
    line_kinds, columns = cell_kinds(grid, slice(line, line + 1))[0], kinds_below(grid, line)
    if not grid.written[line, 1:].any():
        return False
    if (grid.from_above[line] & filled).any():
        return True
    named = contrast(grid, line, columns)
    spanned = grid.from_left[line - 1] & above[-1]
    if (spanned & grid.written[line]).any():
        return named > 0 or not ((columns > CellKind.TEXT).any() or (line_kinds > CellKind.TEXT).any())
    # With no merged cells, the line has to supply names that the header lacks, or else units.
    fills_gaps = (filled & ~above.any(axis=0))[1:].any()
    if not (columns > CellKind.TEXT).any():
        return (
            fills_gaps and filled.all() and 2 * above[-1].sum() <= grid.width and not (line_kinds > CellKind.TEXT).any()
        )
    upper = grid.codes[line - 1, grid.written[line - 1]].tolist()
    repeats = len(set(upper)) < len(upper)
    units = not filled[0] or all(text[0] in "([" for text in grid.line_texts(line)[1:])
    return named > 0 and (
        fills_gaps or repeats or (units and not (line_kinds > CellKind.TEXT).any()) or _period_line(grid, line)
    )


def _period_line(grid: TokenGrid, line: int) -> bool:
    """Whether the line is years or dates alone, with nothing in the label column."""
    return not grid.codes[line, 0] and bool((grid.tokens[line, grid.written[line]] & (YEAR | DATE)).all())


def _notes(grid: TokenGrid, body: int) -> int:
    """How many closing lines are notes. A record that has only its first cell is none unless something sets it off."""
    counts = grid.written.sum(axis=1)
    one_column = counts.max() == 1
    first = grid.height
    while first > body + 1 and not grid.tokens[first - 1, 0] & TOTAL:
        labelled = counts[first - 1] == 2 and grid.width > 2 and grid.line_texts(first - 1)[0].endswith(":")
        if not labelled and (counts[first - 1] > 1 or grid.tokens[first - 1].max() & NUMBER):
            break
        first -= 1
    for line in range(first, grid.height):
        if reads_as_note(grid, line) and (gap_before(grid, line) or not one_column):
            return grid.height - line
        if not one_column and (
            gap_before(grid, line)
            or (grid.tokens[line - 1] & TOTAL).any()
            or grid.from_left[line, grid.codes[line] != 0].any()
            or len(grid.line_texts(line)[0].split()) >= NOTE_WORDS
        ):
            return grid.height - line
    return 0
