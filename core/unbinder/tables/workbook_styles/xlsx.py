"""The styled cells, hidden rows and columns and merged cells of an xlsx workbook."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from unbinder.tables.workbook_styles.looks import (
    ALL,
    BLACK_WHERE_EMPTY,
    PLAIN,
    Look,
    Patch,
    SheetStyles,
    single,
)
from unbinder.tables.workbook_styles.xlsx_colours import Stylesheet

WORKBOOK = "xl/workbook.xml"
CHUNK_BYTES = 1 << 20
MERGED = re.compile(rb"""mergeCell\s+ref=["'](\w+):(\w+)""")
LOWEST_ROW, NARROWEST_COLUMN = 1.0, 0.2
"""In points and in characters. Anything less shows nothing, and is as good as hidden."""
FILLED_HEADER = re.compile(r"TableStyle(?:Medium\d+|Dark\d+|Light(?:[89]|1[0-4]))")
HEADER_FILL = (68, 114, 196)
"""Stands for whichever colour the table's style has."""


def xlsx_styles(archive: ZipFile) -> dict[str, SheetStyles]:
    links = {link: (kind, part) for link, kind, part in _links(archive, WORKBOOK)}
    parts = {"styles": "xl/styles.xml", "theme": ""} | dict(links.values())
    stylesheet = Stylesheet(_xml(archive, parts["styles"]), _xml(archive, parts["theme"]))
    looks, header_looks = stylesheet.cell_looks(), stylesheet.cell_looks(HEADER_FILL)
    conditions = stylesheet.hiding_conditions()
    return {
        sheet.get("name", ""): _Scan(looks, header_looks, conditions).read(archive, links[link][1])
        for sheet in _xml(archive, WORKBOOK).iterfind("{*}sheets/*")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in links and links[link][1] in archive.NameToInfo
    }


@dataclass(slots=True)
class _Scan:
    """One pass over a worksheet. A row or cell that gives no place of its own follows the one before."""

    looks: Mapping[str, Look]
    header_looks: Mapping[str, Look]
    conditions: Set[str]
    found: SheetStyles = field(default_factory=SheetStyles)
    headers: set[tuple[int, int]] = field(default_factory=set)
    row: int = -1
    column: int = -1

    def read(self, archive: ZipFile, part: str) -> SheetStyles:
        for _, kind, target in _links(archive, part):
            if kind == "table":
                self.headers.update(_filled_header(_xml(archive, target)))
            elif kind == "drawing" and _xml(archive, target).find(".//{*}sp/{*}spPr/{*}solidFill") is not None:
                self.found.unchecked.add("shapes drawn over the cells")
        # Parsing a sheet as XML takes longer than reading its values. Searching its bytes does not.
        signs, worth_parsing = self._signs(), self.looks.get("0", PLAIN) != PLAIN
        for chunk in _chunks(archive, part):
            worth_parsing = worth_parsing or any(sign.search(chunk) for sign in signs)
            self.found.merges.extend((_place(a.decode()), _place(b.decode())) for a, b in MERGED.findall(chunk))
        if worth_parsing:
            parser = expat.ParserCreate()
            parser.StartElementHandler = self._note
            with archive.open(part) as file:
                parser.ParseFile(file)
        return self.found

    def _signs(self) -> list[re.Pattern[bytes]]:
        """Of a row or column that is hidden or has no height or width, and of the styles that matter."""
        styles = "|".join(number for number, look in self.looks.items() if look != PLAIN)
        signs = [r"""h(?:idden=["'][1t]|t?=["']0)"""]
        signs += [rf"""s(?:tyle)?=["'](?:{styles})["']"""] * bool(styles) + ["dxfId="] * bool(self.conditions)
        return [re.compile(sign.encode()) for sign in signs]

    def _note(self, tag: str, given: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self.row, self.column = _place(given["r"]) if "r" in given else (self.row, self.column + 1)
                looks = self.header_looks if (self.row, self.column) in self.headers else self.looks
                if (look := looks.get(given.get("s", "0"), PLAIN)) != PLAIN:
                    self.found.patches.append(Patch(single(self.row), single(self.column), look))
            case "row":
                self.row, self.column = int(given.get("r", self.row + 2)) - 1, -1
                if _is_hidden(given, "ht", LOWEST_ROW):
                    self.found.hidden_rows.append(single(self.row))
                self._note_default(given.get("s"), single(self.row), ALL)
            case "col":
                columns = range(int(given.get("min", 1)) - 1, int(given.get("max", 0)))
                if _is_hidden(given, "width", NARROWEST_COLUMN):
                    self.found.hidden_columns.append(columns)
                self._note_default(given.get("style"), ALL, columns)
            case "cfRule" if given.get("dxfId") in self.conditions:
                self.found.unchecked.add("conditional formatting")

    def _note_default(self, style: str | None, rows: range, columns: range) -> None:
        """The style of a row or column reaches only the cells that the file does not list, which are empty."""
        if style and self.looks.get(style, PLAIN).blacked_out:
            self.found.patches.append(Patch(rows, columns, BLACK_WHERE_EMPTY))


def _chunks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Cut between tags."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(CHUNK_BYTES):
            whole, _, rest = (rest + more).rpartition(b">")
            yield whole


def _is_hidden(given: Mapping[str, str], size: str, least: float) -> bool:
    return given.get("hidden") in ("1", "true") or float(given.get(size, least)) < least


def _filled_header(table: ElementTree.Element) -> list[tuple[int, int]]:
    """The header cells of a formatted table, which take their fill from its style."""
    style = table.find("{*}tableStyleInfo")
    if style is None or not FILLED_HEADER.fullmatch(style.get("name", "")) or table.get("headerRowCount") == "0":
        return []
    first, _, last = table.get("ref", "A1").partition(":")
    (row, left), (_, right) = _place(first), _place(last or first)
    return [(row, column) for column in ALL[left : right + 1]]


def _place(name: str) -> tuple[int, int]:
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=1 << 14)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def _xml(archive: ZipFile, part: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(part) if part in archive.NameToInfo else "<missing/>")


def _links(archive: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and name of each part that this one refers to."""
    folder, name = posixpath.split(part)
    for link in _xml(archive, f"{folder}/_rels/{name}.rels"):
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), target[1:]
