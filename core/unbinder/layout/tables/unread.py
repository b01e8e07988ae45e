"""The cells and rows of a table that hold ink which was not read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import group_rows
from unbinder.records.layout import Cell, Table
from unbinder.records.reading import Reading

CELL_EDGE = 0.25
"""In text heights. Ink that lies along a cell's edge is what is left of its rule."""
ROW_REACH = 1.25
"""In rows: how far under a table the middle of one more row may lie."""


def with_unreadable(table: Table, reading: Reading, h: float) -> Table:
    """The table with each cell that holds unread ink marked so, and with the unruled rows of which nothing was read.

    A cell that was read in part keeps that part as its text. Writing that spans several blank cells marks them all.
    """
    if not reading.unread:
        return table
    if not table.ruled:
        table = _with_unread_rows(table, reading, h)
    inks = [box for box in reading.unread if box.shared_area(table.box)]

    def is_inked(cell: Cell) -> bool:
        room = cell.box.padded(-CELL_EDGE * h)
        return cell.state == "blank" and any(
            ink.x_overlap(room) > min(ink.width, room.width) / 2
            and ink.y_overlap(room) > min(ink.height, room.height) / 2
            for ink in inks
        )

    cells = (replace(c, state="unreadable") if is_inked(c) or is_read_in_part(c, inks, h) else c for c in table.cells)
    return replace(table, cells=tuple(cells)) if inks else table


def is_read_in_part(cell: Cell, unread: Sequence[Box], h: float) -> bool:
    """Whether a cell has both words and ink that was not read."""
    return cell.state == "present" and any(map(cell.box.padded(-CELL_EDGE * h).holds_centre, unread))


def _with_unread_rows(table: Table, reading: Reading, h: float) -> Table:
    """The table with a blank row for each line in or just under it of which nothing was read."""
    columns = {cell.col: cell.box for cell in table.cells if cell.col_span == 1}
    sideways = len({box.x0 for box in columns.values()}) < len(columns)
    if sideways or len(columns) != max(cell.col + cell.col_span for cell in table.cells):
        return table
    pitch = median(cell.box.height for cell in table.cells)
    for band in _unread_lines(reading, table.box, list(columns.values()), h):
        if table.box.y0 < band.cy < table.box.y1 + ROW_REACH * pitch:
            table = _with_row(table, band, columns, reading)
    return table


def _unread_lines(reading: Reading, table: Box, columns: Sequence[Box], h: float) -> Iterator[Box]:
    """From the top, the lines that have no word, and ink in half of the columns or more."""
    inks = [ink for ink in reading.unread if table.x0 < ink.cx < table.x1]
    for group in group_rows(inks, h) if inks else ():
        band = enclose(inks[at] for at in group)._replace(x0=table.x0, x1=table.x1)
        inked = sum(any(column.x0 < inks[at].cx < column.x1 for at in group) for column in columns)
        if inked >= max(2, len(columns) / 2) and not any(band.holds_centre(word.box) for word in reading.words):
            yield band


def _with_row(table: Table, band: Box, columns: dict[int, Box], reading: Reading) -> Table:
    """The table with a blank row at `band`, unless that would cut a cell."""

    def is_above(cell: Cell) -> bool:
        return (reading.words[cell.words[0]].box if cell.words else cell.box).cy < band.cy

    worded = {cell.row for cell in table.cells if cell.words}
    row = 1 + max((c.row for c in table.cells if (c.words or c.row not in worded) and is_above(c)), default=-1)
    above, below = [c for c in table.cells if c.row < row], [c for c in table.cells if c.row >= row]
    if not above or any(
        cell.row + cell.row_span > row or any(reading.words[index].box.cy > band.cy for index in cell.words)
        for cell in above
    ):
        return table
    top = max(band.y0, *(cell.box.y0 for cell in above))
    new = (
        Cell(row, col, 1, 1, Box(box.x0, top, box.x1, band.y1), (), "", "blank") for col, box in sorted(columns.items())
    )
    cells = (
        *(replace(c, box=c.box._replace(y1=top)) if c.row + c.row_span == row else c for c in above),
        *new,
        *(replace(c, row=c.row + 1, box=c.box._replace(y0=band.y1) if c.row == row else c.box) for c in below),
    )
    return replace(table, box=enclose((table.box, band)), cells=cells)
