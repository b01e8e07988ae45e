"""An xlsx workbook's styles, whose colours are given outright, by index or by theme."""

import colorsys
from xml.etree.ElementTree import Element

from unbinder.spreadsheets.workbook_styles.appearance import BLACK, PALETTE, WHITE, Colour, Style, rgb

THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")
"""As cells count them. The theme itself lists each dark colour before its light one."""
INDEXED: tuple[Colour, ...] = (*PALETTE[:8], *PALETTE, BLACK, WHITE)


class Stylesheet:
    """A workbook's styles, with their colours looked up in its palette and its theme."""

    def __init__(self, styles: Element, theme: Element) -> None:
        self._styles = styles
        self._conditional_styles = styles.findall("{*}dxfs/*")
        custom = (rgb(each.get("rgb", "0")) for each in styles.iterfind("{*}colors/{*}indexedColors/*"))
        self._indexed = dict(enumerate(INDEXED)) | dict(enumerate(custom))
        self._themed = {0: WHITE} | {
            index: rgb(each.get("lastClr") or each.get("val", "0"))
            for index, name in enumerate(THEME_ORDER)
            for each in theme.iterfind(f"{{*}}themeElements/{{*}}clrScheme/{{*}}{name}/*")
            if "lastClr" in each.attrib or each.tag.endswith("srgbClr")
        }

    def cell_styles(self) -> dict[str, Style]:
        """The cells' styles, by their numbers."""
        fonts = dict(enumerate(self.colour(font.find("{*}color")) for font in self._styles.iterfind("{*}fonts/*")))
        fills = dict(enumerate(map(self._fill, self._styles.iterfind("{*}fills/*"))))
        formats = {each.get("numFmtId"): each.get("formatCode", "") for each in self._styles.iterfind("{*}numFmts/*")}
        return {"0": Style((BLACK,))} | {
            str(number): Style(
                (fonts.get(int(style.get("fontId", 0)), BLACK),),
                tuple(fills.get(int(style.get("fillId", 0)), ())),
                formats.get(style.get("numFmtId"), ""),
            )
            for number, style in enumerate(self._styles.iterfind("{*}cellXfs/*"))
        }

    def conditional_style(self, element: Element) -> Style:
        """The style of a conditional format, which either holds it or gives its number."""
        style = (
            self._conditional_styles[int(element.attrib["dxfId"])]
            if "dxfId" in element.attrib
            else element.find("{*}dxf")
        )
        if style is None:
            return Style()
        fills = [self.colour(stop) for stop in style.iterfind("{*}fill/{*}gradientFill/*/{*}color")]
        if (pattern := style.find("{*}fill/{*}patternFill")) is not None:
            # Unlike a cell's, its plain fill is its background colour, though some programs write the other.
            colours = pattern.findall("{*}bgColor") or pattern.findall("{*}fgColor")
            without = {"none": [WHITE], "solid": [BLACK]}.get(pattern.get("patternType", ""), [])
            fills = [self.colour(each, WHITE) for each in colours] or [*without]
        code = "".join(each.get("formatCode", "") for each in style.iterfind("{*}numFmt"))
        return Style(tuple(map(self.colour, style.iterfind("{*}font/{*}color"))), tuple(fills), code)

    def run_fonts(self, text: Element) -> frozenset[Colour | None]:
        """The colours of a text's parts. None is the cell's own."""
        return frozenset(
            None if (font := run.find("{*}rPr")) is None else self.colour(font.find("{*}color"))
            for run in text.iterfind("{*}r")
            if run.findtext("{*}t", "").strip()
        )

    def colour(self, given: Element | None, automatic: Colour = BLACK) -> Colour:
        """The colour that an element gives, with its tint; `automatic` if it gives none."""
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

    def _fill(self, fill: Element) -> list[Colour]:
        if (pattern := fill.find("{*}patternFill")) is None:
            return [self.colour(stop) for stop in fill.iterfind("{*}gradientFill/*/{*}color")]
        if (kind := pattern.get("patternType", "none")) == "none":
            return []
        front = self.colour(pattern.find("{*}fgColor"))
        return [front] if kind == "solid" else [front, self.colour(pattern.find("{*}bgColor"), WHITE)]
