"""The looks of an xlsx workbook's styles, whose colours are given outright, by index or by theme."""

import colorsys
from xml.etree.ElementTree import Element

from xlrd.formatting import excel_default_palette_b8

from unbinder.tables.workbook_styles.looks import BLACK, WHITE, Colour, Look, look_of, rgb

THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")
"""As cells count them. The theme itself lists each dark colour before its light one."""
INDEXED: tuple[Colour, ...] = (*excel_default_palette_b8[:8], *excel_default_palette_b8, BLACK, WHITE)


class Stylesheet:
    def __init__(self, styles: Element, theme: Element) -> None:
        self._styles = styles
        own = (rgb(each.get("rgb", "0")) for each in styles.iterfind("{*}colors/{*}indexedColors/*"))
        self._indexed = dict(enumerate(INDEXED)) | dict(enumerate(own))
        self._themed = {0: WHITE} | {
            index: rgb(each.get("lastClr") or each.get("val", "0"))
            for index, name in enumerate(THEME_ORDER)
            for each in theme.iterfind(f"{{*}}themeElements/{{*}}clrScheme/{{*}}{name}/*")
            if "lastClr" in each.attrib or each.tag.endswith("srgbClr")
        }

    def cell_looks(self, unfilled: Colour = WHITE) -> dict[str, Look]:
        """By style number, for cells that stand on `unfilled` where they have no fill of their own."""
        fonts = dict(enumerate(self._colour(font.find("{*}color")) for font in self._styles.iterfind("{*}fonts/*")))
        fills = dict(enumerate(map(self._fill, self._styles.iterfind("{*}fills/*"))))
        formats = {each.get("numFmtId"): each.get("formatCode", "") for each in self._styles.iterfind("{*}numFmts/*")}
        return {
            str(number): look_of(
                fonts.get(int(style.get("fontId", 0)), BLACK),
                fills.get(int(style.get("fillId", 0))) or [unfilled],
                formats.get(style.get("numFmtId"), ""),
            )
            for number, style in enumerate(self._styles.iterfind("{*}cellXfs/*"))
        }

    def hiding_conditions(self) -> set[str]:
        """The numbers of the conditional formats that would hide a plain cell's value."""
        found = set()
        for number, style in enumerate(self._styles.iterfind("{*}dxfs/*")):
            # Unlike a cell's, a conditional fill has its colour in the background.
            fills = [self._colour(each) for each in style.iterfind("{*}fill/*/{*}bgColor")]
            code = "".join(each.get("formatCode", "") for each in style.iterfind("{*}numFmt"))
            if look_of(self._colour(style.find("{*}font/{*}color")), fills, code).hides:
                found.add(str(number))
        return found

    def _fill(self, fill: Element) -> list[Colour]:
        if (pattern := fill.find("{*}patternFill")) is None:
            return [self._colour(stop) for stop in fill.iterfind("{*}gradientFill/*/{*}color")]
        if (kind := pattern.get("patternType", "none")) == "none":
            return []
        front = self._colour(pattern.find("{*}fgColor"))
        return [front] if kind == "solid" else [front, self._colour(pattern.find("{*}bgColor"), WHITE)]

    def _colour(self, given: Element | None, automatic: Colour = BLACK) -> Colour:
        if given is None:
            return automatic
        if "theme" in given.attrib:
            colour = self._themed.get(int(given.attrib["theme"]), automatic)
        elif digits := given.get("rgb"):
            colour = rgb(digits)
        else:
            colour = self._indexed.get(int(given.get("indexed", -1)), automatic)
        tint = float(given.get("tint", 0))
        hue, light, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in colour))
        light += tint * (light if tint < 0 else 1 - light)
        return tuple(round(255 * channel) for channel in colorsys.hls_to_rgb(hue, light, saturation))
