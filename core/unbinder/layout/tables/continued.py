"""Tables that carry on from one page to the next."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from unbinder.layout.tables.cells import are_mostly_values
from unbinder.layout.tables.wording import is_caption, is_period, is_value
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import ASIDES, Cell, Line, Table

MARGIN = 0.1
"""The share of the page's height, at top and bottom, that running heads and page numbers keep to."""
RULE_DRIFT = 0.02
"""As a share of the table's width."""
SAME_HEADER = 0.85
"""How alike two readings of one header are, since OCR seldom makes the same mistakes twice."""
_CONTINUED = re.compile(r"\b(?:continue[ds]|cont'?d?\b)", re.IGNORECASE)


def continues(previous: ParsedPage, page: ParsedPage) -> bool:
    """Whether the page's first table carries on the previous page's last.

    It has the same columns and no new header, and nothing but running heads comes between them.
    """
    if not previous.layout.tables or not page.layout.tables:
        return False
    before, after = previous.layout.tables[-1], page.layout.tables[0]
    if before.headed or after.headed:
        names = [[cell.text for cell in _rows(table)[0]] for table in (before, after)]
        return before.headed == after.headed and names[0] == names[1]
    if not _same_columns(before, after):
        return False
    if _is_heading(_rows(after)[0], _value_columns(after)) and not _repeated_rows(before, after):
        return False
    foot, head = _loose_lines(previous), _loose_lines(page)
    under = [line for line in foot if line.box.cy > before.box.y1]
    over = [line for line in head if line.box.cy < after.box.y0]
    if any(_CONTINUED.search(line.text) for line in over):
        return True
    return _all_running(under, previous, head) and _all_running(over, page, foot)


def join_tables(parts: Sequence[Table]) -> Table:
    """One table from its parts in page order, without the header that later parts repeat.

    Each cell keeps the box and word indexes it has on its page; the table's box is that of the first part.
    """
    cells = list(parts[0].cells)
    rows = _height(parts[0])
    for part in parts[1:]:
        repeated = 1 if part.headed else _repeated_rows(parts[0], part)
        cells += [replace(cell, row=cell.row + rows - repeated) for cell in part.cells if cell.row >= repeated]
        rows += _height(part) - repeated
    return replace(parts[0], cells=tuple(cells))


def _height(table: Table) -> int:
    return max(cell.row + cell.row_span for cell in table.cells)


def _rows(table: Table) -> list[list[Cell]]:
    return [list(cells) for _, cells in groupby(table.cells, lambda cell: cell.row)]


def _edges(table: Table) -> list[float]:
    """The left edge of each column and the right edge of the last, measured from the table's left."""
    edges = {cell.col: cell.box.x0 for cell in table.cells}
    edges |= {cell.col + cell.col_span: cell.box.x1 for cell in table.cells}
    return [edges[col] - table.box.x0 for col in sorted(edges)]


def _same_columns(before: Table, after: Table) -> bool:
    first, second = _edges(before), _edges(after)
    if len(first) != len(second) or len({max(c.col + c.col_span for c in t.cells) for t in (before, after)}) > 1:
        return False
    if all(abs(a - b) <= RULE_DRIFT * before.box.width for a, b in zip(first, second, strict=True)):
        return True
    # Without vertical rules the edges move with the longest text on each page.
    pairs = zip(pairwise(first), pairwise(second), strict=True)
    overlap = all(min(a1, b1) - max(a0, b0) > min(a1 - a0, b1 - b0) / 2 for (a0, a1), (b0, b1) in pairs)
    return overlap and _value_columns(before) == _value_columns(after)


def _value_columns(table: Table) -> set[int]:
    body = [cell for cell in table.cells if cell.text and (cell.row or _height(table) == 1)]
    columns = groupby(sorted(body, key=lambda cell: cell.col), lambda cell: cell.col)
    return {col for col, cells in columns if are_mostly_values(cells)}


def _has_values(row: Sequence[Cell]) -> bool:
    return any(cell.state == "redacted" or (is_value(cell.text) and not is_period(cell.text)) for cell in row)


def _is_heading(row: Sequence[Cell], value_columns: set[int]) -> bool:
    """Whether the row has words over columns of values, as no row of data has."""
    over = [cell for cell in row if cell.text and value_columns & set(range(cell.col, cell.col + cell.col_span))]
    worded = any(cell.col and not is_value(cell.text) for cell in over) or sum(is_period(c.text) for c in over) > 1
    return worded and not _has_values(row)


def _repeated_rows(first: Table, part: Table) -> int:
    """How many of the part's top rows repeat the first's header."""
    value_columns = _value_columns(first) | _value_columns(part)
    count = reach = 0
    for header, row in zip(_rows(first), _rows(part), strict=False):
        texts = ["|".join(" ".join(cell.text.casefold().split()) for cell in cells) for cells in (header, row)]
        if _is_heading(header, value_columns) and not _has_values(row):
            alike = SequenceMatcher(None, texts[0], texts[1], autojunk=False).ratio() >= SAME_HEADER
            same = alike and re.findall(r"\d{2,}", texts[0]) == re.findall(r"\d{2,}", texts[1])
        else:
            # Where values do not tell a header from data, only an exact copy at the very top is one.
            same = texts[0] == texts[1] and row[0].row <= max(0, reach - 1) and not _has_values(row)
        if not same:
            break
        reach = max(reach, *(cell.row + cell.row_span for cell in row))
        if reach == row[0].row + 1:
            count = reach
    return count


def _loose_lines(page: ParsedPage) -> list[Line]:
    return [line for region in page.layout.regions if region.kind not in ("table", *ASIDES) for line in region.lines]


def _all_running(lines: Sequence[Line], page: ParsedPage, on_other_page: Sequence[Line]) -> bool:
    """Whether each line is in the margin, or stands on the other page too but for its numbers."""
    height = page.reading.frame.upright.height
    exact = {line.text for line in on_other_page}
    alike = {re.sub(r"\d+", "", text) for text in exact}

    def is_running(line: Line) -> bool:
        if is_caption(line.text):
            return line.text in exact
        in_margin = not MARGIN * height < line.box.cy < (1 - MARGIN) * height
        return in_margin or re.sub(r"\d+", "", line.text) in alike or bool(_CONTINUED.search(line.text))

    return all(map(is_running, lines))
