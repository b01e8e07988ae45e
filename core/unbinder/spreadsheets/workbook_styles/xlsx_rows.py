"""The rows of an xlsx worksheet. Parsing them takes longer than reading their values, so few are parsed."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from unbinder.spreadsheets.workbook_styles.appearance import Colour, Style, appearance_of, format_hides, hiding_sections
from unbinder.spreadsheets.workbook_styles.worksheet import ALL, Place, WorksheetStyles, place_of, single
from unbinder.spreadsheets.workbook_styles.xlsx_colours import Stylesheet

Fonts = frozenset[Colour | None]

CHUNK_BYTES = 1 << 18
MAX_LISTED = 200
"""More alternatives than this make a search as slow as parsing."""
LOWEST_ROW = 1.0
"""In points. Anything less shows nothing, and is as good as hidden."""
HEADER_FILL = Style(fills=((68, 114, 196),))
"""Stands for whichever colour a formatted table's style has."""
_ROOT = re.compile(rb"<(\w+:)?\w+[\s>]")
_NUMBERED = re.compile(rb"\s*<[^>]*\sr=")
_UNSAVED = r"""<{0}c(?![^>]*["']str["'])[^>]*>\s*<{0}f(?:[^>]*/>|[^<]*</{0}f>)(?!\s*<{0}v[^>/]*>[^<])"""


@dataclass(frozen=True, slots=True)
class _Chunk:
    xml: bytes
    prefix: bytes
    """Of the sheet's tags, as in `x:row`."""
    whole_rows: bool = False
    """Whether it holds nothing else, so that a parser can do without it."""
    next_is_numbered: bool = False


def outline(file: IO[bytes]) -> ElementTree.Element:
    """The worksheet without most of its rows."""
    parser = ElementTree.XMLParser()
    for chunk in _chunks(file):
        if not chunk.whole_rows:
            parser.feed(chunk.xml)
    return parser.close()


def is_hidden(given: Mapping[str, str], size: str, least: float) -> bool:
    """Whether a row's or a column's attributes hide it, or give it a `size` below `least`."""
    return given.get("hidden") in ("1", "true") or float(given.get(size, least)) < least


@dataclass(slots=True)
class RowScan:
    """Adds what the rows hold to `found`. A row or cell that gives no place of its own follows the one before."""

    found: WorksheetStyles
    stylesheet: Stylesheet
    styles: Mapping[str, Style]
    shared_fonts: Mapping[str, Fonts]
    """For the shared texts whose parts have their own colours, by number."""
    headers: Set[Place]
    noted: Set[str] = frozenset()
    row: int = -1
    column: int = -1
    cell: dict[str, str] = field(default_factory=dict)
    in_row: bool = False
    content: ElementTree.TreeBuilder = field(default_factory=ElementTree.TreeBuilder)
    parser: expat.XMLParserType = field(default_factory=expat.ParserCreate)

    def read(self, file: IO[bytes]) -> None:
        """Go through the worksheet, parsing only the chunks in which a search finds something that matters."""
        formats = {each.style for each in self.found.formats}

        def effects(style: Style) -> object:
            return appearance_of(style), hiding_sections(style), [format_hides(each, style) for each in formats]

        # In the worst case a shape reaches down one row for each point of its height.
        lowest = max((shape.bottom[0] + shape.bottom[1] / LOWEST_ROW for shape in self.found.shapes), default=-1)
        usual = effects(self.found.usual)
        self.noted = {number for number, style in self.styles.items() if effects(style) != usual}
        grounds = {style.fills for style in (*self.styles.values(), *formats, HEADER_FILL)}
        self.shared_fonts = {
            number: fonts
            for number, fonts in self.shared_fonts.items()
            if any(appearance_of(Style((font,), fills)).hides for font in fonts if font for fills in grounds)
        }
        self.parser.StartElementHandler = self._start
        has_signs = None
        for chunk in _chunks(file):
            has_signs = has_signs or self._signs(chunk.prefix.decode())
            # The row after one that is passed over must have its own number, or be found by counting.
            passable = chunk.whole_rows and (chunk.next_is_numbered or b" r=" not in chunk.xml)
            if passable and self.row > lowest and not has_signs(chunk.xml):
                self.row += 1 if chunk.next_is_numbered else chunk.xml.count(b"<%brow" % chunk.prefix)
            else:
                self.parser.Parse(chunk.xml)
        self.parser.Parse(b"", True)

    def _signs(self, prefix: str) -> Callable[[bytes], bool]:
        """A test for signs of a hidden row, a style or text that matters, or a formula with no result."""
        # Each starts with a letter that is rare in a sheet, which makes the search quick.
        signs = [r"""h(?:idden=["'][1t]|t=["']0)""", "Pr(?<=rPr)"]
        if self.noted:
            signs.append(rf"""s=["']{_any_of(self.noted)}["']""")
        if self.shared_fonts:
            signs.append(rf"v>{_any_of(self.shared_fonts.keys())}<")
        searches = [re.compile(sign.encode()).search for sign in signs]
        formula, unsaved = re.compile(rb"f[ >]").search, re.compile(_UNSAVED.format(prefix).encode()).search
        return lambda xml: any(search(xml) for search in searches) or bool(formula(xml) and unsaved(xml))

    def _start(self, tag: str, given: dict[str, str]) -> None:
        match name := tag.rpartition(":")[2]:
            case "c":
                self.row, self.column = place_of(given["r"]) if "r" in given else (self.row, self.column + 1)
                self.cell, self.in_row = given, True
                if self._may_have_parts():
                    self._gather()
                elif given.get("s", "0") in self.noted:
                    self._note_style(frozenset())
            case "f" if self.in_row:
                self._gather()
                self._gather_start(name, given)
            case "row":
                self.row, self.column = int(given.get("r", self.row + 2)) - 1, -1
                if hidden := is_hidden(given, "ht", LOWEST_ROW):
                    self.found.hidden_rows.append(single(self.row))
                if self.found.shapes and (hidden or "ht" in given):
                    self.found.heights.add(single(self.row), 0 if hidden else float(given["ht"]))
                if "s" in given and appearance_of(self.styles.get(given["s"], self.found.usual)).blacked_out:
                    self.found.black.add(single(self.row), ALL)
            case "extLst":  # whose conditional formats have formulas too
                self.in_row = False

    def _may_have_parts(self) -> bool:
        return (kind := self.cell.get("t")) == "inlineStr" or (kind == "s" and bool(self.shared_fonts))

    def _gather(self) -> None:
        """Keep the rest of this cell, which is too slow to do for all."""
        self.content = ElementTree.TreeBuilder()
        self.content.start("c", {})
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._gather_start, self._gather_end
        self.parser.CharacterDataHandler = self.content.data

    def _gather_start(self, tag: str, given: dict[str, str]) -> None:
        self.content.start(tag.rpartition(":")[2], given)

    def _gather_end(self, tag: str) -> None:
        cell = self.content.end(name := tag.rpartition(":")[2])
        if name != "c":
            return
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self.parser.CharacterDataHandler = None
        kind, value = self.cell.get("t"), cell.findtext("v", "").strip()
        if (text := cell.find("is")) is not None:
            fonts = self.stylesheet.run_fonts(text)
        else:
            fonts = self.shared_fonts.get(value, frozenset()) if kind == "s" else frozenset()
            if cell.find("f") is not None and not value and kind != "str":
                self.found.unsaved.add(single(self.row), single(self.column))
        if fonts or (self._may_have_parts() and self.cell.get("s", "0") in self.noted):
            self._note_style(fonts)

    def _note_style(self, fonts: Fonts) -> None:
        style = self.styles.get(self.cell.get("s", "0"), self.found.usual)
        if (self.row, self.column) in self.headers:
            style = style.over(HEADER_FILL)
        if fonts:
            style = replace(style, fonts=tuple(sorted({font or style.fonts[0] for font in fonts})))
        self.found.others[style].add(single(self.row), single(self.column))


def _any_of(numbers: Set[str]) -> str:
    return f"(?:{'|'.join(numbers)})" if len(numbers) <= MAX_LISTED else r"\d+"


def _chunks(file: IO[bytes]) -> Iterator[_Chunk]:
    """The worksheet's XML in pieces that end where rows do."""
    rest, after_row = file.read(CHUNK_BYTES), False
    root = _ROOT.search(rest)
    prefix = (root and root[1]) or b""
    row_end = b"</%brow>" % prefix
    while more := file.read(CHUNK_BYTES):
        xml = rest + more
        at_row = (found := xml.rfind(row_end)) >= 0
        end = found + len(row_end) if at_row else len(xml)
        rest = xml[end:]
        yield _Chunk(xml[:end], prefix, after_row and at_row, bool(_NUMBERED.match(rest)))
        after_row = at_row
    yield _Chunk(rest, prefix)
