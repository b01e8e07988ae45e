"""What shows of each worksheet of an Excel 97-2003 workbook."""

import io
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import xlrd

from unbinder.spreadsheets.workbook_styles.appearance import BLACK, WHITE, Colour, Style
from unbinder.spreadsheets.workbook_styles.worksheet import CHARACTER_POINTS, WorksheetStyles, single
from unbinder.spreadsheets.workbook_styles.xls_records import add_formats_and_shapes, sheet_records

NO_PATTERN, SOLID = 0, 1
HEIGHT_POINTS, WIDTH_POINTS = 1 / 20, CHARACTER_POINTS / 256


def xls_styles(path: Path) -> dict[str, WorksheetStyles]:
    """The styles of each worksheet, by its name."""
    with xlrd.open_workbook(str(path), formatting_info=True, on_demand=True, logfile=io.StringIO()) as book:
        styles = [_style(book, style) for style in book.xf_list]
        worksheets = {}
        for index, records in enumerate(sheet_records(book)):
            worksheet = book.sheet_by_index(index)
            worksheets[worksheet.name] = found = _worksheet_styles(book, worksheet, styles)
            add_formats_and_shapes(book, records, found)
        return worksheets


def _font(book: xlrd.Book, index: int) -> Colour:
    # The library gives None for an automatic colour.
    return book.colour_map.get(book.font_list[index].colour_index) or BLACK


def _style(book: xlrd.Book, style: xlrd.formatting.XF) -> Style:
    fill = style.background
    front = book.colour_map.get(fill.pattern_colour_index) or BLACK
    back = book.colour_map.get(fill.background_colour_index) or WHITE
    fills = {NO_PATTERN: (), SOLID: (front,)}.get(fill.fill_pattern, (front, back))
    return Style((_font(book, style.font_index),), fills, book.format_map[style.format_key].format_str or "")


def _worksheet_styles(book: xlrd.Book, worksheet: xlrd.sheet.Sheet, styles: list[Style]) -> WorksheetStyles:
    found = WorksheetStyles(Style((BLACK,), (), "General"))
    for row in range(worksheet.nrows):
        for column in range(worksheet.ncols):
            style = styles[worksheet.cell_xf_index(row, column)]
            if runs := worksheet.rich_text_runlist_map.get((row, column)):
                text = worksheet.cell_value(row, column)
                changes = [(0, style.fonts[0]), *((at, _font(book, font)) for at, font in runs), (len(text), BLACK)]
                fonts = {font for (start, font), (end, _) in pairwise(changes) if text[start:end].strip()}
                style = replace(style, fonts=tuple(sorted(fonts)))
            if style != found.usual:
                found.others[style].add(single(row), single(column))
    found.heights.usual = (worksheet.default_row_height or 0) * HEIGHT_POINTS or found.heights.usual
    for row, about in worksheet.rowinfo_map.items():
        height = 0 if about.hidden else about.height * HEIGHT_POINTS
        found.heights.add(single(row), height)
        if not height:
            found.hidden_rows.append(single(row))
    for column, about in worksheet.colinfo_map.items():
        width = 0 if about.hidden else about.width * WIDTH_POINTS
        found.widths.add(single(column), width)
        if not width:
            found.hidden_columns.append(single(column))
    found.merges = [((top, left), (end - 1, right - 1)) for top, end, left, right in worksheet.merged_cells]
    return found
