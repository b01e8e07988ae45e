"""The conditional formats of an OpenDocument worksheet, with their conditions rewritten as Excel's formulas."""

import re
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
from unbinder.spreadsheets.workbook_styles.ods_styles import STYLE, Stylesheet, colours
from unbinder.spreadsheets.workbook_styles.worksheet import CellRanges, ConditionalFormat, area_of
from unbinder.spreadsheets.workbook_styles.xlsx_conditions import COMPARISONS

CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
FORMULAS = {
    "formula-is": "{all}",
    "is-true-formula": "{all}",
    "between": COMPARISONS["between"],
    "not-between": COMPARISONS["notBetween"],
    "contains-text": "ISNUMBER(SEARCH({all},{this}))",
    "not-contains-text": "ISERROR(SEARCH({all},{this}))",
    "begins-with": "LEFT({this},LEN({all}))={all}",
    "ends-with": "RIGHT({this},LEN({all}))={all}",
    "is-error": "ISERROR({this})",
    "is-no-error": "NOT(ISERROR({this}))",
}
_SHEET_NAME = re.compile(r"(?:\$?'(?:[^']|'')*'|[^\s:.']*)\.")
_SPELLING = re.compile(r'("[^"]*")|\[\.([$\w]+)\]|(;)|(!=)')


def libreoffice_formats(group: Element, stylesheet: Stylesheet) -> Iterator[ConditionalFormat]:
    """The conditional formats of one of LibreOffice's groups, which share their cells."""
    cells = CellRanges(_areas(group.get(CALC + "target-range-address", "")))
    for element in group:
        if element.tag == CALC + "color-scale":
            steps = [colour for entry in element for colour in colours(entry.get(CALC + "color"))]
            yield from (ConditionalFormat(cells, style, SOME_NUMBERS) for style in scale_styles(steps))
        elif element.get(CALC + "show-value") == "false":
            yield ConditionalFormat(cells, Style(number_format=NO_VALUE), ANY_NUMBER)
        elif name := element.get(CALC + "apply-style-name") or element.get(CALC + "style"):
            style = stylesheet.style("table-cell", name)
            yield _conditional_format(
                cells, style, element.get(CALC + "value", ""), element.get(CALC + "base-cell-address", "")
            )


def standard_formats(name: str, cells: CellRanges, stylesheet: Stylesheet) -> Iterator[ConditionalFormat]:
    """The conditional formats that the cells of a style have, which is all that other programs write."""
    for element in stylesheet.conditions(name):
        style = stylesheet.style("table-cell", element.get(STYLE + "apply-style-name"))
        yield _conditional_format(
            cells, style, element.get(STYLE + "condition", ""), element.get(STYLE + "base-cell-address", "")
        )


def _conditional_format(cells: CellRanges, style: Style, condition: str, base: str) -> ConditionalFormat:
    origin = next(((rows.start, columns.start) for rows, columns in _areas(base)), None)
    return ConditionalFormat(cells, style, _formula(condition), origin)


def _formula(condition: str) -> str | None:
    """The condition as Excel would write it, or None if it is not understood."""
    condition = re.sub(r"^(?:of:)?(?:cell-content\(\)|cell-content-is-)?", "", condition)
    condition = _SPELLING.sub(lambda part: part[1] or part[2] or ("," if part[3] else "<>"), condition)
    if condition.startswith(("<", ">", "=")):
        return THIS + condition
    name, _, arguments = condition.removesuffix(")").partition("(")
    formula = FORMULAS.get(name)
    return formula and formula.format(*arguments.partition(",")[::2], all=arguments, this=THIS)


def _areas(addresses: str) -> Iterator[tuple[range, range]]:
    return map(area_of, _SHEET_NAME.sub("", addresses).split())
