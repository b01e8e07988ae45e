"""What shows of each worksheet of an xlsx workbook."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from xml.etree import ElementTree
from zipfile import ZipFile

from unbinder.spreadsheets.workbook_styles.appearance import Style, appearance_of
from unbinder.spreadsheets.workbook_styles.worksheet import ALL, CHARACTER_POINTS, Place, WorksheetStyles, area_of
from unbinder.spreadsheets.workbook_styles.xlsx_colours import Stylesheet
from unbinder.spreadsheets.workbook_styles.xlsx_conditions import xlsx_conditional_formats
from unbinder.spreadsheets.workbook_styles.xlsx_rows import CHUNK_BYTES, Fonts, RowScan, is_hidden, outline
from unbinder.spreadsheets.workbook_styles.xlsx_shapes import xlsx_shapes

WORKBOOK = "xl/workbook.xml"
NARROWEST_COLUMN = 0.2
"""In characters. Anything less shows nothing, and is as good as hidden."""
FILLED_HEADER = re.compile(r"TableStyle(?:Medium\d+|Dark\d+|Light(?:[89]|1[0-4]))")


def xlsx_styles(archive: ZipFile) -> dict[str, WorksheetStyles]:
    """The styles of each worksheet, by its name."""
    links = {link: (kind, part) for link, kind, part in _links(archive, WORKBOOK)}
    parts = {"styles": "xl/styles.xml", "sharedStrings": "xl/sharedStrings.xml", "theme": ""} | dict(links.values())
    stylesheet = Stylesheet(_xml(archive, parts["styles"]), _xml(archive, parts["theme"]))
    styles, shared_fonts = stylesheet.cell_styles(), _shared_fonts(archive, parts["sharedStrings"], stylesheet)
    workbook = _xml(archive, WORKBOOK)
    worksheets = {
        worksheet.get("name", ""): _worksheet_styles(archive, links[link][1], stylesheet, styles, shared_fonts)
        for worksheet in workbook.iterfind("{*}sheets/*")
        for attribute, link in worksheet.items()
        if attribute.endswith("}id") and link in links and links[link][1] in archive.NameToInfo
    }
    if any(each.get("date1904") in ("1", "true") for each in workbook.iterfind("{*}workbookPr")):
        for found in worksheets.values():  # a condition's numbers would stand for other days
            found.formats = [replace(each, condition=None) for each in found.formats]
    return worksheets


def _worksheet_styles(
    archive: ZipFile, part: str, stylesheet: Stylesheet, styles: Mapping[str, Style], shared_fonts: Mapping[str, Fonts]
) -> WorksheetStyles:
    with archive.open(part) as file:
        worksheet = outline(file)
    found = WorksheetStyles(styles["0"], formats=list(xlsx_conditional_formats(worksheet, stylesheet)))
    for merge in worksheet.iterfind("{*}mergeCells/*"):
        rows, columns = area_of(merge.attrib["ref"])
        found.merges.append(((rows[0], columns[0]), (rows[-1], columns[-1])))
    for usual in worksheet.iterfind("{*}sheetFormatPr"):
        found.heights.usual = float(usual.get("defaultRowHeight", found.heights.usual))
        found.widths.usual = float(usual.get("defaultColWidth", 0)) * CHARACTER_POINTS or found.widths.usual
    for given in (each.attrib for each in worksheet.iterfind("{*}cols/*")):
        columns = range(int(given.get("min", 1)) - 1, int(given.get("max", 0)))
        if hidden := is_hidden(given, "width", NARROWEST_COLUMN):
            found.hidden_columns.append(columns)
        if hidden or "width" in given:
            found.widths.add(columns, 0 if hidden else float(given["width"]) * CHARACTER_POINTS)
        if appearance_of(styles.get(given.get("style", ""), Style())).blacked_out:
            found.black.add(ALL, columns)
    headers: set[Place] = set()
    for _, kind, target in _links(archive, part):
        if kind == "table":
            headers.update(_filled_header(_xml(archive, target)))
        elif kind == "drawing":
            found.shapes.extend(xlsx_shapes(_xml(archive, target)))
    with archive.open(part) as file:
        RowScan(found, stylesheet, styles, shared_fonts, headers).read(file)
    return found


def _shared_fonts(archive: ZipFile, part: str, stylesheet: Stylesheet) -> dict[str, Fonts]:
    """The colours in those shared texts whose parts have their own, by number."""
    if part not in archive.NameToInfo:
        return {}
    with archive.open(part) as file:
        # A run's style has an opening and a closing tag, so a cut through one of them loses nothing.
        if not any(b"rPr" in chunk for chunk in iter(partial(file.read, CHUNK_BYTES), b"")):
            return {}
        file.seek(0)
        texts = (each for _, each in ElementTree.iterparse(file) if each.tag.rpartition("}")[2] == "si")
        found = {}
        for number, text in enumerate(texts):
            if (len(text) != 1 or len(text[0])) and (fonts := stylesheet.run_fonts(text)):
                found[str(number)] = fonts
            text.clear()
        return found


def _filled_header(table: ElementTree.Element) -> Iterator[Place]:
    """The header cells of a formatted table, which take their fill from its style."""
    style = table.find("{*}tableStyleInfo")
    if style is not None and FILLED_HEADER.fullmatch(style.get("name", "")) and table.get("headerRowCount") != "0":
        rows, columns = area_of(table.get("ref", "A1"))
        yield from product(rows[:1], columns)


def _xml(archive: ZipFile, part: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(part) if part in archive.NameToInfo else "<missing/>")


def _links(archive: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and name of each part that this one refers to."""
    folder, name = posixpath.split(part)
    for link in _xml(archive, f"{folder}/_rels/{name}.rels"):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), target[1:]
