"""The conditional formats and shapes of an Excel 97-2003 worksheet, which xlrd skips. Layouts follow [MS-XLS]."""

from collections.abc import Iterable, Iterator
from struct import iter_unpack, unpack_from

import xlrd

from unbinder.spreadsheets.workbook_styles.appearance import NO_VALUE, Style, is_black
from unbinder.spreadsheets.workbook_styles.worksheet import (
    OPAQUE,
    THICK_LINE,
    CellRanges,
    ConditionalFormat,
    Edge,
    Shape,
    WorksheetStyles,
)
from unbinder.spreadsheets.workbook_styles.xlsx_shapes import UNITS_IN_POINT

Record = tuple[int, bytes]

BOF, EOF, CONTINUE, OBJECT, DRAWING = 0x809, 0x0A, 0x3C, 0x5D, 0xEC
FORMAT_RANGES, FORMAT, NEWER_FORMAT = 0x1B0, 0x1B1, 0x87A
HAS_FORMAT, HAS_FONT, HAS_ALIGNMENT, HAS_BORDER, HAS_PATTERN = (1 << bit for bit in range(25, 30))
KEEPS_FRONT, KEEPS_BACK = 1 << 17, 1 << 18
FONT_BYTES, FONT_COLOUR_AT, BORDER_BYTES, ALIGNMENT_BYTES = 118, 80, 8, 8
PROPERTIES, ANCHOR, CONTAINER = 0xF00B, 0xF010, 0xF
FILL_COLOUR, FILL_OPACITY, FILL_FLAGS, LINE_WIDTH = 0x181, 0x182, 0x1BF, 0x1CB
FILLED, FILLED_IS_GIVEN, FROM_PALETTE, WHOLE = 1 << 4, 1 << 20, 1 << 27, 1 << 16
LINE, CHART, PICTURE = 0x01, 0x05, 0x08
FILLABLE = (0x02, 0x03, 0x06, 0x09, 0x1E)
"""Rectangles, ovals, text boxes, polygons and other shapes, but not notes or the buttons of a filter."""
EXCEL_97 = 80
ROW_PARTS, COLUMN_PARTS = 256, 1024
"""An anchor gives its place in a cell in so many parts of the cell's height and width."""


def sheet_records(book: xlrd.Book) -> Iterator[Iterator[Record]]:
    """The records of each worksheet of a book that was opened on demand, and so still has its bytes."""
    return (_records(book.mem, start) for start in book._sh_abs_posn)


def add_formats_and_shapes(book: xlrd.Book, records: Iterable[Record], found: WorksheetStyles) -> None:
    """Add a worksheet's conditional formats and shapes to `found`. Their compiled conditions are left unknown."""
    cells, drawn, last = CellRanges(), b"", BOF
    corners: tuple[Edge, Edge, Edge, Edge] | None = None
    for kind, data in records:
        if kind == FORMAT_RANGES:
            areas = iter_unpack("<4H", data[14 : 14 + 8 * unpack_from("<H", data, 12)[0]])
            cells = CellRanges((range(top, bottom + 1), range(left, right + 1)) for top, bottom, left, right in areas)
        elif kind == FORMAT:
            found.formats.append(ConditionalFormat(cells, _conditional_style(book, data[6:])))
        elif kind == NEWER_FORMAT:
            found.unjudged = "conditional formats of Excel 2007 or later in an xls file"
        elif kind == DRAWING or (kind == CONTINUE and last in (DRAWING, OBJECT)):
            drawn += data
        elif kind == OBJECT and book.biff_version < EXCEL_97:
            found.unjudged = "drawings of Excel 95 or earlier"
        elif kind == OBJECT:
            (sort,) = unpack_from("<H", data, 4)
            properties, anchor = _drawing(drawn)
            if not properties and _is_opaque(sort, {}):
                found.unjudged = "drawings whose records are split up"
            # The members of a group have no anchor, and count as its whole frame.
            corners, drawn = _corners(anchor, found) if anchor else corners, b""
            if corners and _is_opaque(sort, properties):
                (row, top), left, (last_row, bottom), right = corners
                spread = _stroke(properties) / 2
                black = bool(anchor) and _is_black(book, properties)
                found.shapes.append(Shape((row, top - spread), left, (last_row, bottom + spread), right, black))
        last = last if kind == CONTINUE else kind


def _records(stream: bytes, at: int) -> Iterator[Record]:
    """The records of the worksheet that starts at `at`, without those of the charts that stand in it."""
    depth = 0
    while True:
        kind, length = unpack_from("<2H", stream, at)
        depth += (kind == BOF) - (kind == EOF)
        if not depth:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + length]
        at += 4 + length


def _conditional_style(book: xlrd.Book, data: bytes) -> Style:
    """The style in a conditional format's record, whose flags say which blocks follow."""
    flags, own_format = unpack_from("<IH", data)
    at, code, font, fill = 6, "", None, None
    if flags & HAS_FORMAT and own_format & 1:
        at, code = at + unpack_from("<H", data, at)[0], xlrd.biffh.unpack_unicode(data, at + 2)
    elif flags & HAS_FORMAT:
        known = book.format_map.get(data[at + 1])
        at, code = at + 2, (known.format_str or "") if known else NO_VALUE
    if flags & HAS_FONT:
        at, font = at + FONT_BYTES, book.colour_map.get(unpack_from("<i", data, at + FONT_COLOUR_AT)[0])
    at += ALIGNMENT_BYTES * bool(flags & HAS_ALIGNMENT) + BORDER_BYTES * bool(flags & HAS_BORDER)
    if flags & HAS_PATTERN:
        back, front = divmod(unpack_from("<H", data, at + 2)[0] & 0x3FFF, 1 << 7)
        fill = None if flags & KEEPS_BACK else book.colour_map.get(back)
        fill = fill or (None if flags & KEEPS_FRONT else book.colour_map.get(front))
    return Style((font,) if font else (), (fill,) if fill else (), code)


def _drawing(data: bytes) -> tuple[dict[int, int], bytes]:
    """The properties and the anchor of the last shape in a run of Office Art records."""
    at, properties, anchor = 0, dict[int, int](), b""
    while at + 8 <= len(data):
        head, kind, length = unpack_from("<2HI", data, at)
        at += 8
        if kind == PROPERTIES:
            properties = {key & 0x3FFF: value for key, value in iter_unpack("<HI", data[at : at + 6 * (head >> 4)])}
        elif kind == ANCHOR:
            anchor = data[at : at + length]
        at += 0 if head & CONTAINER == CONTAINER else length
    return properties, anchor


def _corners(anchor: bytes, found: WorksheetStyles) -> tuple[Edge, Edge, Edge, Edge]:
    left, left_part, top, top_part, right, right_part, bottom, bottom_part = unpack_from("<8H", anchor, 2)
    ys, xs = found.heights.starts(max(top, bottom) + 1), found.widths.starts(max(left, right) + 1)
    return (
        (top, (ys[top + 1] - ys[top]) * top_part / ROW_PARTS),
        (left, (xs[left + 1] - xs[left]) * left_part / COLUMN_PARTS),
        (bottom, (ys[bottom + 1] - ys[bottom]) * bottom_part / ROW_PARTS),
        (right, (xs[right + 1] - xs[right]) * right_part / COLUMN_PARTS),
    )


def _is_opaque(kind: int, properties: dict[int, int]) -> bool:
    if kind not in FILLABLE:
        return kind in (CHART, PICTURE) or (kind == LINE and bool(_stroke(properties)))
    flags = properties.get(FILL_FLAGS, 0)
    filled = flags & FILLED or not flags & FILLED_IS_GIVEN
    return bool(filled) and properties.get(FILL_OPACITY, WHOLE) >= OPAQUE * WHOLE


def _stroke(properties: dict[int, int]) -> float:
    width = properties.get(LINE_WIDTH, 0) / UNITS_IN_POINT
    return width if width >= THICK_LINE else 0


def _is_black(book: xlrd.Book, properties: dict[int, int]) -> bool:
    if (given := properties.get(FILL_COLOUR)) is None:
        return False
    colour = book.colour_map.get(given & 0xFF) if given & FROM_PALETTE else tuple(given.to_bytes(4, "little")[:3])
    return bool(colour) and is_black(colour)
