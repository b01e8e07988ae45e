"""The styled cells, hidden rows and columns and merged cells of an Excel 97-2003 workbook."""

import io
from pathlib import Path

import xlrd

from unbinder.tables.workbook_styles.looks import BLACK, PLAIN, WHITE, Look, Patch, SheetStyles, look_of, single

NO_PATTERN, SOLID = 0, 1


def xls_styles(path: Path) -> dict[str, SheetStyles]:
    with xlrd.open_workbook(str(path), formatting_info=True, logfile=io.StringIO()) as book:
        looks = [_look(book, style) for style in book.xf_list]
        return {sheet.name: _sheet_styles(sheet, looks) for sheet in book.sheets()}


def _look(book: xlrd.Book, style: xlrd.formatting.XF) -> Look:
    # The library gives None for an automatic colour.
    font = book.colour_map.get(book.font_list[style.font_index].colour_index) or BLACK
    fill = style.background
    front = book.colour_map.get(fill.pattern_colour_index) or BLACK
    back = book.colour_map.get(fill.background_colour_index) or WHITE
    fills = {NO_PATTERN: [], SOLID: [front]}.get(fill.fill_pattern, [front, back])
    return look_of(font, fills, book.format_map[style.format_key].format_str or "")


def _sheet_styles(sheet: xlrd.sheet.Sheet, looks: list[Look]) -> SheetStyles:
    patches = [
        Patch(single(row), single(column), look)
        for row in range(sheet.nrows)
        for column in range(sheet.ncols)
        if (look := looks[sheet.cell_xf_index(row, column)]) != PLAIN
    ]
    rows = [single(row) for row, about in sheet.rowinfo_map.items() if about.hidden or not about.height]
    columns = [single(column) for column, about in sheet.colinfo_map.items() if about.hidden or not about.width]
    merges = [((top, left), (end - 1, right - 1)) for top, end, left, right in sheet.merged_cells]
    return SheetStyles(patches, rows, columns, merges)
