"""The styled cells, hidden rows and columns and merged cells of an OpenDocument workbook."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from unbinder.tables.workbook_styles.looks import PADDED, PLAIN, Look, Patch, SheetStyles, look_of, rgb

TABLE, OFFICE, STYLE, NUMBER, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "style", "datastyle", "xsl-fo-compatible")
)
DEFAULT = "Default"
NO_VALUE = {NUMBER + "text", NUMBER + "fill-character", STYLE + "map", STYLE + "text-properties"}
"""The parts of a number format that show nothing of the value."""


class _Stylesheet:
    def __init__(self) -> None:
        self._styles: dict[str | None, Element] = {}
        self._formats: dict[str | None, Element] = {}
        self._looks: dict[str, Look] = {}

    def add(self, styles: Element) -> None:
        for style in styles:
            if style.tag.startswith(NUMBER):
                self._formats[style.get(STYLE + "name")] = style
            elif style.get(STYLE + "family") == "table-cell":
                # The style that all others fall back on has no name.
                self._styles[style.get(STYLE + "name")] = style

    def look(self, name: str) -> Look:
        if name not in self._looks:
            self._looks[name] = self._look(name)
        return self._looks[name]

    def _look(self, name: str) -> Look:
        given: dict[str, str] = {}
        for style in reversed(list(self._lineage(name))):
            given |= style.attrib
            for part in style.iterfind(STYLE + "table-cell-properties"):
                given["fill"] = part.get(FO + "background-color", given.get("fill", ""))
            for part in style.iterfind(STYLE + "text-properties"):
                automatic = part.get(STYLE + "use-window-font-color") == "true"
                given["font"] = "" if automatic else part.get(FO + "color", given.get("font", ""))
        font, fill = (rgb(given[key]) if given.get(key, "").startswith("#") else None for key in ("font", "fill"))
        look = look_of(font, [fill] if fill else [])
        if look.hides or (own := self._formats.get(given.get(STYLE + "data-style-name", ""))) is None:
            return look
        # A format of several sections is its last one, with a map to each of the others.
        mapped = [self._formats.get(each.get(STYLE + "apply-style-name"), own) for each in own.iterfind(STYLE + "map")]
        for_text = own.tag == NUMBER + "text-style"
        for_numbers = mapped if mapped and for_text else [*mapped, own]
        alike = len({"".join(section.itertext()).strip() for section in for_numbers}) == 1
        no_numbers = alike and not any(map(_shows_value, for_numbers))
        return replace(look, hides_numbers=no_numbers, hides_text=for_text and not _shows_value(own))

    def _lineage(self, name: str | None) -> Iterator[Element]:
        seen = set()
        while name not in seen:
            seen.add(name)
            if (style := self._styles.get(name)) is not None:
                yield style
            name = None if style is None else style.get(STYLE + "parent-style-name")


def ods_styles(archive: ZipFile) -> dict[str, SheetStyles]:
    stylesheet = _Stylesheet()
    if "styles.xml" in archive.NameToInfo:
        for styles in ElementTree.fromstring(archive.read("styles.xml")).iterfind(OFFICE + "styles"):
            stylesheet.add(styles)
    sheets: defaultdict[str, SheetStyles] = defaultdict(SheetStyles)
    name, row, column = "", 0, 0
    styled_columns: list[tuple[range, Look]] = []
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start":
                if element.tag == TABLE + "table":
                    name, row, column, styled_columns = element.get(TABLE + "name", ""), 0, 0, []
            elif element.tag == OFFICE + "automatic-styles":
                stylesheet.add(element)
            elif element.tag == TABLE + "table-column":
                columns = range(column, column := column + _count(element, "columns-repeated"))
                sheets[name].hidden_columns.extend([columns] * _is_hidden(element))
                if (look := stylesheet.look(element.get(TABLE + "default-cell-style-name", DEFAULT))) != PLAIN:
                    styled_columns.append((columns, look))
            elif element.tag == TABLE + "table-row":
                rows = range(row, row := row + _count(element, "rows-repeated"))
                sheets[name].hidden_rows.extend([rows] * _is_hidden(element))
                _note_row(element, rows, styled_columns, stylesheet, sheets[name])
                element.clear()
    return sheets


def _note_row(
    row: Element, rows: range, styled_columns: list[tuple[range, Look]], stylesheet: _Stylesheet, found: SheetStyles
) -> None:
    column = 0
    for cell in row:
        columns = range(column, column + _count(cell, "columns-repeated"))
        down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if down > 1 or across > 1:
            found.merges.append(((rows.start, column), (rows.start + down - 1, column + across - 1)))
        if cell.get(OFFICE + "value-type") == "float" and (shown := "".join(cell.itertext()).strip())[:1] == "0":
            mask = re.sub(r"\d", "0", shown)
            if PADDED.fullmatch(mask):
                found.patches.append(Patch(rows, columns, Look(mask)))
        own = cell.get(TABLE + "style-name") or row.get(TABLE + "default-cell-style-name")
        for reach, look in [(columns, stylesheet.look(own))] if own else styled_columns:
            if look != PLAIN and (shared := range(max(reach.start, column), min(reach.stop, columns.stop))):
                found.patches.append(Patch(rows, shared, look))
        column = columns.stop


def _shows_value(section: Element) -> bool:
    return any(part.tag not in NO_VALUE for part in section)


def _is_hidden(line: Element) -> bool:
    return line.get(TABLE + "visibility") in ("collapse", "filter")


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
