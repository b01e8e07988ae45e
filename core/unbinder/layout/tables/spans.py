"""Cells that take several columns or rows."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from unbinder.geometry import Box, enclose
from unbinder.layout.tables.cells import Placed
from unbinder.layout.tables.columns import Boundary, Piece
from unbinder.layout.tables.rows import PlacedLine

# In text heights.
UNDERLINE_REACH = 1.3
OFF_CENTRE = 1.0
WIDEST_GROUP = 12
"""Columns that a heading is tried over on each side."""


def column_extents(lines: Sequence[PlacedLine], xs: Sequence[float]) -> list[Box]:
    """Where the text of each column lies."""
    boxes: list[list[Box]] = [[] for _ in xs[1:]]
    for piece in (piece for line in lines for piece in line.pieces if piece.col_end == piece.col + 1):
        boxes[piece.col].append(piece.phrase.box)
    return [enclose(held) if held else Box(x0, 0, x1, 0) for held, (x0, x1) in zip(boxes, pairwise(xs), strict=True)]


def widen_headings(
    header: Sequence[PlacedLine],
    extents: Sequence[Box],
    boundaries: Sequence[Boundary],
    horizontals: Sequence[Box],
    h: float,
) -> list[PlacedLine]:
    """The header, with each heading over the columns that its underline covers, or that it is centred on."""
    widened = []
    for number, line in enumerate(header):
        under = [piece for below in header[number + 1 :] for piece in below.pieces]
        pieces = list(line.pieces)
        for i, piece in enumerate(pieces):
            first = pieces[i - 1].col_end if i else min(1, piece.col)
            last = pieces[i + 1].col if i + 1 < len(pieces) else len(extents)
            first = max([first, *(c + 1 for c in range(first, piece.col) if boundaries[c].divided_at(line.y))])
            last = min([last, *(c + 1 for c in range(piece.col_end - 1, last - 1) if boundaries[c].divided_at(line.y))])
            if under and piece.col and first <= piece.col and last >= piece.col_end:
                room = range(max(first, piece.col - WIDEST_GROUP), min(last, piece.col_end + WIDEST_GROUP))
                underlined = _underlined(piece, line, room, extents, horizontals, h)
                pieces[i] = Piece(piece.phrase, *(underlined or _centred(piece, under, room, extents, h)))
        widened.append(replace(line, pieces=tuple(pieces)))
    return widened


def _underlined(
    piece: Piece, line: PlacedLine, room: range, extents: Sequence[Box], horizontals: Sequence[Box], h: float
) -> tuple[int, int] | None:
    for rule in horizontals:
        if 0 < rule.cy - line.y < UNDERLINE_REACH * h and rule.x0 <= piece.phrase.box.cx <= rule.x1:
            covered = [col for col, extent in enumerate(extents) if rule.x0 <= extent.cx <= rule.x1]
            if covered and covered[0] in room and covered[-1] in room:
                return min(covered[0], piece.col), max(covered[-1] + 1, piece.col_end)
    return None


def _centred(piece: Piece, under: Sequence[Piece], room: range, extents: Sequence[Box], h: float) -> tuple[int, int]:
    box, extent = piece.phrase.box, extents[piece.col]
    if piece.col_end == piece.col + 1 and box.x_overlap(extent) > min(box.width, extent.width) / 2:
        # Squarely over one column, it heads a group only if the headings beneath come round again.
        texts = Counter(other.text for other in under)
        beneath = [other for other in under if other.meets(piece)]
        if not beneath or texts[beneath[0].text] < 2 or len(texts) < 2:
            return piece.col, piece.col_end

    def error(span: tuple[int, int]) -> float:
        return abs((extents[span[0]].x0 + extents[span[1] - 1].x1) / 2 - box.cx)

    spans = [(a, b) for a in range(room.start, piece.col + 1) for b in range(piece.col_end, room.stop + 1)]
    distinct = [(a, b) for a, b in spans if (a, b) == (piece.col, piece.col_end) or _one_group(under, a, b)]
    best = min(map(error, distinct))
    return max((span for span in distinct if error(span) <= best + OFF_CENTRE * h), key=lambda s: s[1] - s[0])


def _one_group(under: Sequence[Piece], col: int, col_end: int) -> bool:
    """Whether each of these columns has a heading unlike those of the others."""
    headings = [tuple(p.text for p in under if p.col <= c < p.col_end) for c in range(col, col_end)]
    return all(headings) and len(set(headings)) == len(headings)


def widen_to_dividers(row: list[Placed], boundaries: Sequence[Boundary], y: float, *, heading: bool) -> list[Placed]:
    """The cells of a row, widened to the vertical rules around them.

    A cell alone between two rules fills the room between them, if rules divide that room in other rows.
    """
    missing = [(d.ruled or (heading and bool(d.dividers))) and not d.divided_at(y) for d in boundaries]
    if not any(missing):
        return row
    edges = [0, *(col for col, gone in enumerate(missing, 1) if not gone), len(boundaries) + 1]
    spans = [(bisect_left(edges, cell.col + 1) - 1, bisect_left(edges, cell.col_end)) for cell in row]
    occupancy = Counter(slot for first, last in spans for slot in range(first, last))
    return [
        cell._replace(col=edges[first], col_end=edges[last])
        if all(occupancy[slot] == 1 for slot in range(first, last))
        else cell
        for cell, (first, last) in zip(row, spans, strict=True)
    ]


def lengthen(
    cells: Sequence[Placed],
    rows: int,
    is_open: Callable[[int, int, int], bool],
    is_one: Callable[[Sequence[Placed], int, int], bool],
) -> list[Placed]:
    """The cells, with those joined that are one cell down their columns.

    `is_open(row, col, col_end)` says that nothing parts that row from the one above in these columns, and
    `is_one(cells, row, row_end)` that the cells found in such a run of rows are one.
    """
    cell_at = {(cell.row, col): cell for cell in cells for col in range(cell.col, cell.col_end)}

    def fits(row: int, cell: Placed) -> bool:
        shape = (cell.col, cell.col_end, 1)
        held = (cell_at.get((row, col)) for col in range(cell.col, cell.col_end))
        return all((other.col, other.col_end, other.row_end - other.row) == shape for other in held if other)

    result = []
    for cell in cells:
        if cell_at[cell.row, cell.col] is not cell:
            continue
        top, end = cell.row, cell.row + 1
        while (
            top and is_open(top, cell.col, cell.col_end) and (top - 1, cell.col) not in cell_at and fits(top - 1, cell)
        ):
            top -= 1
        while end < rows and is_open(end, cell.col, cell.col_end) and fits(end, cell):
            end += 1
        held = (
            [cell_at[row, cell.col] for row in range(top, end) if (row, cell.col) in cell_at] if end - top > 1 else []
        )
        if held and is_one(held, top, end):
            cell = Placed(top, cell.col, end, cell.col_end, tuple(index for part in held for index in part.words))
            cell_at.update({(row, col): cell for row in range(top, end) for col in range(cell.col, cell.col_end)})
        result.append(cell)
    return result
