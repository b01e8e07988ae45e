"""The conditional formats of an OpenDocument sheet, with their conditions rewritten as Excel's formulas."""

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
    cells = CellRanges(_areas(group.get(CALC + "target-range-address", "")))
    for rule in group:
        if rule.tag == CALC + "color-scale":
            steps = [colour for entry in rule for colour in colours(entry.get(CALC + "color"))]
            yield from (ConditionalFormat(cells, style, SOME_NUMBERS) for style in scale_styles(steps))
        elif rule.get(CALC + "show-value") == "false":
            yield ConditionalFormat(cells, Style(number_format=NO_VALUE), ANY_NUMBER)
        elif name := rule.get(CALC + "apply-style-name") or rule.get(CALC + "style"):
            style = stylesheet.style("table-cell", name)
            yield _rule(cells, style, rule.get(CALC + "value", ""), rule.get(CALC + "base-cell-address", ""))


def standard_formats(name: str, cells: CellRanges, stylesheet: Stylesheet) -> Iterator[ConditionalFormat]:
    """Those that the cells of a style have, which is all that programs other than LibreOffice write."""
    for rule in stylesheet.conditions(name):
        style = stylesheet.style("table-cell", rule.get(STYLE + "apply-style-name"))
        yield _rule(cells, style, rule.get(STYLE + "condition", ""), rule.get(STYLE + "base-cell-address", ""))


def _rule(cells: CellRanges, style: Style, condition: str, base: str) -> ConditionalFormat:
    origin = next(((rows.start, columns.start) for rows, columns in _areas(base)), None)
    return ConditionalFormat(cells, style, _formula(condition), origin)


def _formula(condition: str) -> str | None:
    condition = re.sub(r"^(?:of:)?(?:cell-content\(\)|cell-content-is-)?", "", condition)
    condition = _SPELLING.sub(lambda part: part[1] or part[2] or ("," if part[3] else "<>"), condition)
    if condition.startswith(("<", ">", "=")):
        return THIS + condition
    name, _, arguments = condition.removesuffix(")").partition("(")
    formula = FORMULAS.get(name)
    return formula and formula.format(*arguments.partition(",")[::2], all=arguments, this=THIS)


def _areas(addresses: str) -> Iterator[tuple[range, range]]:
    return map(area_of, _SHEET_NAME.sub("", addresses).split())
