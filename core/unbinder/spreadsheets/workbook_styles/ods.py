"""What shows of each worksheet of an OpenDocument workbook."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from unbinder.spreadsheets.workbook_styles.appearance import PADDED, Style, appearance_of, is_black
from unbinder.spreadsheets.workbook_styles.ods_conditions import CALC, libreoffice_formats, standard_formats
from unbinder.spreadsheets.workbook_styles.ods_styles import (
    DRAW,
    OFFICE,
    STYLE,
    SVG,
    TABLE,
    TEXT,
    Stylesheet,
    colours,
    points,
)
from unbinder.spreadsheets.workbook_styles.worksheet import (
    ALL,
    OPAQUE,
    THICK_LINE,
    CellRanges,
    Place,
    Shape,
    WorksheetStyles,
)

DEFAULT = "Default"
_SHIFT = re.compile(r"translate\s*\(\s*(\S+?)[ ,]+(\S+?)\s*\)")


def ods_styles(archive: ZipFile) -> dict[str, WorksheetStyles]:
    """The styles of each worksheet, by its name."""
    stylesheet = Stylesheet()
    if "styles.xml" in archive.NameToInfo:
        for styles in ElementTree.fromstring(archive.read("styles.xml")).iterfind(OFFICE + "styles"):
            stylesheet.add(styles)
    worksheets, scan = {}, _WorksheetScan(stylesheet)
    with archive.open("content.xml") as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag == OFFICE + "automatic-styles":
                stylesheet.add(element)
            elif element.tag == TABLE + "table-column":
                scan.note_column(element)
            elif element.tag == TABLE + "table-row":
                scan.note_row(element)
                element.clear()
            elif element.tag == TABLE + "table":
                worksheets[element.get(TABLE + "name", "")] = scan.finish(element)
                scan = _WorksheetScan(stylesheet)
    return worksheets


@dataclass(slots=True)
class _WorksheetScan:
    """Gathers the styles of one worksheet, whose columns all come before its rows."""

    stylesheet: Stylesheet
    found: WorksheetStyles = field(default_factory=WorksheetStyles)
    column_styles: list[tuple[range, str]] = field(default_factory=list)
    conditional: defaultdict[str, CellRanges] = field(default_factory=lambda: defaultdict(CellRanges))
    rows: int = 0
    columns: int = 0

    def __post_init__(self) -> None:
        self.found.usual = self.stylesheet.style("table-cell", DEFAULT)

    def note_column(self, column: Element) -> None:
        columns = range(self.columns, self.columns + _count(column, "columns-repeated"))
        self.columns = columns.stop
        if _is_hidden(column):
            self.found.hidden_columns.append(columns)
        self.found.widths.add(columns, self._size(column, "table-column", "column-width", self.found.widths.usual))
        name = column.get(TABLE + "default-cell-style-name", DEFAULT)
        if self.column_styles and self.column_styles[-1][1] == name:
            columns = range(self.column_styles.pop()[0].start, columns.stop)
        self.column_styles.append((columns, name))

    def note_row(self, row: Element) -> None:
        rows, column = range(self.rows, self.rows + _count(row, "rows-repeated")), 0
        self.rows = rows.stop
        if _is_hidden(row):
            self.found.hidden_rows.append(rows)
        self.found.heights.add(rows, self._size(row, "table-row", "row-height", self.found.heights.usual))
        for cell in row:
            columns = range(column, column + _count(cell, "columns-repeated"))
            column = columns.stop
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down > 1 or across > 1:
                last = rows.start + down - 1, columns.start + across - 1
                self.found.merges.append(((rows.start, columns.start), last))
            if TABLE + "formula" in cell.attrib and OFFICE + "value-type" not in cell.attrib and not len(cell):
                self.found.unsaved.add(rows, columns)
            style_name = cell.get(TABLE + "style-name") or row.get(TABLE + "default-cell-style-name")
            for reach, name in (
                [(columns, style_name)] if style_name else [*self.column_styles, (ALL[self.columns :], DEFAULT)]
            ):
                if shared := range(max(reach.start, columns.start), min(reach.stop, columns.stop)):
                    self._note_style(cell, rows, shared, name)
            for part in cell:
                if part.tag.startswith(DRAW):
                    self.found.shapes.extend(self._shapes(part, (rows.start, columns.start)))

    def finish(self, table: Element) -> WorksheetStyles:
        found = self.found
        for drawn in table.iterfind(TABLE + "shapes/*"):
            found.shapes.extend(self._shapes(drawn, (0, 0)))
        groups = table.findall(f"{CALC}conditional-formats/*")
        found.formats = [each for group in groups for each in libreoffice_formats(group, self.stylesheet)]
        if not groups:
            for name, cells in self.conditional.items():
                found.formats.extend(standard_formats(name, cells, self.stylesheet))
        return found

    def _note_style(self, cell: Element, rows: range, columns: range, name: str) -> None:
        """Note the style of a run of cells, with the colours of their text's parts and any leading zeros."""
        style = self.stylesheet.style("table-cell", name)
        if self.stylesheet.conditions(name):
            self.conditional[name].add(rows, columns)
        lines = cell.findall(TEXT + "p")
        if any(map(len, lines)):
            runs = [run for line in lines for run in self._run_styles(line, style)]
            fonts = tuple(sorted({font for run in runs if run.fills == style.fills for font in run.fonts}))
            style = next((run for run in runs if appearance_of(run).hides), replace(style, fonts=fonts))
        elif lines and cell.get(OFFICE + "value-type") == "float" and (shown := lines[0].text or "")[:1] == "0":
            mask = re.sub(r"\d", "0", shown.strip())
            style = replace(style, number_format=mask) if PADDED.fullmatch(mask) else style
        if style != self.found.usual:
            self.found.others[style].add(rows, columns)

    def _run_styles(self, text: Element, style: Style) -> Iterator[Style]:
        if any((piece or "").strip() for piece in (text.text, *(part.tail for part in text))):
            yield style
        for part in text:
            yield from self._run_styles(part, self.stylesheet.style("text", part.get(TEXT + "style-name")).over(style))

    def _shapes(self, drawn: Element, anchor: Place) -> Iterator[Shape]:
        """The opaque shapes of a drawing that is anchored to a cell."""
        if drawn.tag in (DRAW + "g", DRAW + "a"):
            yield from (shape for member in drawn for shape in self._shapes(member, anchor))
            return
        given = self.stylesheet.properties("graphic", drawn.get(DRAW + "style-name"))
        x, y, width, height = (points(drawn.get(SVG + side)) for side in ("x", "y", "width", "height"))
        if SVG + "x1" in drawn.attrib:
            x1, y1, x2, y2 = (points(drawn.get(SVG + side)) for side in ("x1", "y1", "x2", "y2"))
            stroke = points(given.get(SVG + "stroke-width"))
            x, y, width, height = min(x1, x2), min(y1, y2) - stroke / 2, abs(x2 - x1), abs(y2 - y1) + stroke
            opaque = stroke >= THICK_LINE
        else:
            shows_through = float(given.get(DRAW + "opacity", "100%").rstrip("%")) < 100 * OPAQUE
            pictured = any(part.tag in (DRAW + "image", DRAW + "object") for part in drawn)
            opaque = pictured or (given.get(DRAW + "fill") != "none" and not shows_through)
        if turned := _SHIFT.search(drawn.get(DRAW + "transform", "")):
            # A turned shape stays within its diagonal of the corner that it is turned about.
            reach = (width**2 + height**2) ** 0.5
            x, y, width, height = points(turned[1]) - reach, points(turned[2]) - reach, 2 * reach, 2 * reach
        if opaque and width:
            row, column = anchor
            black = not turned and any(map(is_black, colours(given.get(DRAW + "fill-color"))))
            yield Shape((row, y), (column, x), (row, y + height), (column, x + width), black)

    def _size(self, line: Element, family: str, side: str, usual: float) -> float:
        given = self.stylesheet.properties(family, line.get(TABLE + "style-name")).get(STYLE + side)
        return 0 if _is_hidden(line) else points(given) or usual


def _is_hidden(line: Element) -> bool:
    return line.get(TABLE + "visibility") in ("collapse", "filter")


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
