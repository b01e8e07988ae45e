"""The styles of an OpenDocument workbook, which inherit from one another by name."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from unbinder.spreadsheets.workbook_styles.appearance import Colour, Style, rgb

TABLE, OFFICE, STYLE, TEXT, DRAW, NUMBER, FO, SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "style", "text", "drawing", "datastyle", "xsl-fo-compatible", "svg-compatible")
)
POINTS = {"pt": 1, "pc": 12, "px": 0.75, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
VALUELESS = {NUMBER + "text", NUMBER + "fill-character", STYLE + "map", STYLE + "text-properties"}
"""The parts of a number format that show nothing of the value."""


class Stylesheet:
    """A workbook's styles by family and name, with what they inherit."""

    def __init__(self) -> None:
        self._styles: dict[tuple[str | None, str | None], Element] = {}
        self._formats: dict[str | None, Element] = {}
        self.properties, self.style = cache(self._properties), cache(self._style)
        self.conditions = cache(self._conditions)

    def add(self, styles: Element) -> None:
        for style in styles:
            if style.tag.startswith(NUMBER):
                self._formats[style.get(STYLE + "name")] = style
            else:
                # The style that all others of a family fall back on has no name.
                for name in {style.get(STYLE + "name"), style.get(STYLE + "display-name", style.get(STYLE + "name"))}:
                    self._styles[style.get(STYLE + "family"), name] = style

    def _conditions(self, name: str) -> list[Element]:
        return [each for style in self._lineage("table-cell", name) for each in style.iterfind(STYLE + "map")]

    def _properties(self, family: str, name: str | None) -> dict[str, str]:
        given: dict[str, str] = {}
        for style in reversed(list(self._lineage(family, name))):
            given |= style.attrib
            for part in style:
                attributes = dict(part.attrib)
                if part.tag == STYLE + "text-properties" and family != "text":
                    attributes.pop(FO + "background-color", None)  # only a part of a text has a background of its own
                if attributes.get(STYLE + "use-window-font-color") == "true":
                    attributes[FO + "color"] = ""
                given |= attributes
        return given

    def _style(self, family: str, name: str | None) -> Style:
        given = self.properties(family, name)
        element = self._formats.get(given.get(STYLE + "data-style-name", ""))
        code = "" if element is None else self._number_format(element)
        return Style(colours(given.get(FO + "color")), colours(given.get(FO + "background-color")), code)

    def _number_format(self, element: Element) -> str:
        """The number format as Excel would write it. Here a format is its last section, with a map to each other."""
        sections = [
            f"[{each.get(STYLE + 'condition', '').removeprefix('value()').replace('!=', '<>')}]"
            + _section(self._formats.get(each.get(STYLE + "apply-style-name"), element))
            for each in element.iterfind(STYLE + "map")
        ]
        if element.tag == NUMBER + "text-style":
            sections = sections or [_section(element)]
            sections += sections[-1:] * (3 - len(sections))
        return ";".join([*sections, _section(element)])

    def _lineage(self, family: str, name: str | None) -> Iterator[Element]:
        seen = set()
        while name not in seen:
            seen.add(name)
            if (style := self._styles.get((family, name))) is not None:
                yield style
            name = None if style is None else style.get(STYLE + "parent-style-name")


def colours(given: str | None) -> tuple[Colour, ...]:
    """The colour of an attribute, or none if it is absent or transparent."""
    return (rgb(given),) if given and given.startswith("#") else ()


def points(length: str | None) -> float:
    """A length such as `2cm` in points; 0 if there is none."""
    found = re.fullmatch(r"(-?[\d.]+)([a-z]{2})", length or "")
    return float(found[1]) * POINTS[found[2]] if found else 0


def _section(section: Element) -> str:
    colour = "".join(f"[{each.get(FO + 'color')}]" for each in section if FO + "color" in each.attrib)
    literal = "".join(section.itertext()).strip().replace('"', "'")
    return colour + ("0" if any(part.tag not in VALUELESS for part in section) else f'"{literal}"')
