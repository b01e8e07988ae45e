"""What a workbook shows that the reading library leaves out: leading zeros, and merged cells in OpenDocument."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and last (row, column) of a merged cell, from 0."""

PADDED = re.compile(r"0{2,}(?:[- ]0+)*")
CHUNK_BYTES = 1 << 22
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass(frozen=True, slots=True)
class Padding:
    rows: range
    columns: range
    mask: str
    """A number format such as `00000` or `000-00-0000`."""

    def shown(self, value: object) -> object:
        if type(value) not in (int, float) or not (digits := f"{value:.15g}").isdigit():
            return value
        digits = digits.zfill(self.mask.count("0"))
        extra = len(digits) - self.mask.count("0")
        return digits[:extra] + self.mask.replace("0", "{}").format(*digits[extra:])


@dataclass(frozen=True, slots=True)
class SheetStyles:
    merges: list[Merge] = field(default_factory=list)
    paddings: list[Padding] = field(default_factory=list)


def xlsx_styles(archive: ZipFile) -> dict[str, SheetStyles]:
    if not {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {
        each.get("numFmtId"): re.sub(r'[\\"]', "", each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/*")
    }
    used = (formats.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/*"))
    masks = {str(style).encode(): mask for style, mask in enumerate(used) if PADDED.fullmatch(mask)}
    if not masks:
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    return {
        sheet.get("name", ""): SheetStyles(paddings=list(_padded_cells(archive, parts[link], masks)))
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in parts
    }


def _padded_cells(archive: ZipFile, part: str, masks: dict[bytes, str]) -> Iterator[Padding]:
    # Parsing the sheet as XML a second time would take several times as long as reading it.
    styled = re.compile(rb'<(?:\w+:)?c\b(?=[^>]* s="(%s)")[^>]* r="([A-Z]+)(\d+)"' % b"|".join(masks))
    with archive.open(part) as file:
        rest = b""
        while chunk := file.read(CHUNK_BYTES):
            whole, _, rest = (rest + chunk).rpartition(b">")
            for style, letters, row in styled.findall(whole):
                column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
                yield Padding(range(int(row) - 1, int(row)), range(column - 1, column), masks[style])


def ods_styles(archive: ZipFile) -> dict[str, SheetStyles]:
    sheets: defaultdict[str, SheetStyles] = defaultdict(SheetStyles)
    name, row = "", 0
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if (event, element.tag) == ("start", TABLE + "table"):
                name, row = element.get(TABLE + "name", ""), 0
            elif (event, element.tag) == ("end", TABLE + "table-row"):
                rows = range(row, row + _count(element, "rows-repeated"))
                _note_row(element, rows, sheets[name])
                row = rows.stop
                element.clear()
    return sheets


def _note_row(row: ElementTree.Element, rows: range, styles: SheetStyles) -> None:
    column = 0
    for cell in row:
        columns = range(column, column + _count(cell, "columns-repeated"))
        down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if down > 1 or across > 1:
            styles.merges.append(((rows.start, column), (rows.start + down - 1, column + across - 1)))
        if cell.get(OFFICE + "value-type") == "float" and (shown := "".join(cell.itertext()).strip())[:1] == "0":
            mask = re.sub(r"\d", "0", shown)
            if PADDED.fullmatch(mask):
                styles.paddings.append(Padding(rows, columns, mask))
        column = columns.stop


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
