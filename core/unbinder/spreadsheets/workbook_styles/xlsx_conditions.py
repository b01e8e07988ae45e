"""The conditional formats of an xlsx worksheet."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from unbinder.spreadsheets.workbook_styles.appearance import (
    ANY_NUMBER,
    NO_VALUE,
    SOME_NUMBERS,
    THIS,
    Style,
    scale_styles,
)
from unbinder.spreadsheets.workbook_styles.worksheet import CellRanges, ConditionalFormat, area_of
from unbinder.spreadsheets.workbook_styles.xlsx_colours import Stylesheet

COMPARISONS = {
    "equal": "{this}=({0})",
    "notEqual": "{this}<>({0})",
    "lessThan": "{this}<({0})",
    "lessThanOrEqual": "{this}<=({0})",
    "greaterThan": "{this}>({0})",
    "greaterThanOrEqual": "{this}>=({0})",
    # The two bounds may come in either order.
    "between": "OR(AND({this}>=({0}),{this}<=({1})),AND({this}<=({0}),{this}>=({1})))",
    "notBetween": "OR(AND({this}<({0}),{this}<({1})),AND({this}>({0}),{this}>({1})))",
}


def xlsx_conditional_formats(worksheet: Element, stylesheet: Stylesheet) -> Iterator[ConditionalFormat]:
    """The worksheet's conditional formats.

    Those of Excel 2010 and later stand in an extension, with their parts under other names.
    """
    for group in worksheet.iterfind(".//{*}conditionalFormatting"):
        areas = [area_of(name) for name in (group.get("sqref") or group.findtext("{*}sqref", "")).split()]
        corners = [(rows.start, columns.start) for rows, columns in areas]
        # Programs differ on the cell that a formula is written for, unless the first area is both highest and leftmost.
        origin = corners[0] if corners and corners[0] == tuple(map(min, zip(*corners, strict=True))) else None
        cells = CellRanges(areas)
        for element in group.iterfind("{*}cfRule"):
            if (scale := element.find("{*}colorScale")) is not None:
                colours = [stylesheet.colour(each) for each in scale.iterfind("{*}color")]
                yield from (ConditionalFormat(cells, style, SOME_NUMBERS) for style in scale_styles(colours))
            elif any(part.get("showValue") in ("0", "false") for part in element):
                yield ConditionalFormat(cells, Style(number_format=NO_VALUE), ANY_NUMBER)
            else:
                yield ConditionalFormat(cells, stylesheet.conditional_style(element), _condition(element), origin)


def _condition(element: Element) -> str | None:
    """The formula of a conditional format. One about rank or repetition has none."""
    formulas = [each.text or "" for each in element.findall("{*}formula") or element.findall("{*}f")]
    if element.get("type") != "cellIs":
        return formulas[0] if formulas else None
    comparison = COMPARISONS.get(element.get("operator", ""))
    return comparison and comparison.format(*formulas, "", "", this=THIS)
