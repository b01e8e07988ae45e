"""The shapes, pictures and charts that lie over an xlsx worksheet."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from unbinder.spreadsheets.workbook_styles.appearance import is_black, rgb
from unbinder.spreadsheets.workbook_styles.worksheet import OPAQUE, THICK_LINE, Edge, Shape

UNITS_IN_POINT = 12_700
WHOLE = 100_000
FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
ALWAYS_OPAQUE = ("pic", "graphicFrame", "contentPart")


def xlsx_shapes(drawing: Element) -> Iterator[Shape]:
    """The opaque shapes of a drawing. A group counts as its whole frame."""
    for anchor in (each for each in drawing.iter() if _name(each).endswith("Anchor")):
        parts = [part for part in anchor.iter() if _is_opaque(part)]
        if not parts:
            continue
        if (start := anchor.find("{*}from")) is not None:
            top, left = _edge(start, "row"), _edge(start, "col")
        else:
            top, left = (0, _points(anchor, "pos", "y")), (0, _points(anchor, "pos", "x"))
        if (end := anchor.find("{*}to")) is not None:
            bottom, right = _edge(end, "row"), _edge(end, "col")
        else:
            bottom = top[0], top[1] + _points(anchor, "ext", "cy")
            right = left[0], left[1] + _points(anchor, "ext", "cx")
        spread = max(map(_stroke, parts)) / 2
        yield Shape(
            (top[0], top[1] - spread),
            left,
            (bottom[0], bottom[1] + spread),
            right,
            black=len(parts) == 1 and _is_black(parts[0]),
        )


def _is_opaque(part: Element) -> bool:
    if _name(part) not in ("sp", "cxnSp", *ALWAYS_OPAQUE):
        return False
    if any(about.get("hidden") in ("1", "true") for about in part.iterfind("*/{*}cNvPr")):
        return False
    if _name(part) in ALWAYS_OPAQUE or _stroke(part):
        return True
    if (fill := next((each for each in part.iterfind("{*}spPr/*") if _name(each) in FILLS), None)) is None:
        # A shape as Excel draws it names no fill, and takes the theme's.
        return _name(part) == "sp" and any(each.get("idx") != "0" for each in part.iterfind("{*}style/{*}fillRef"))
    alpha = fill.find("*/{*}alpha")
    return _name(fill) != "noFill" and (alpha is None or int(alpha.attrib["val"]) >= OPAQUE * WHOLE)


def _stroke(part: Element) -> float:
    """The width of a line that is thick enough to hide text."""
    is_line = _name(part) == "cxnSp" or part.find("{*}spPr/{*}custGeom") is not None
    line = part.find("{*}spPr/{*}ln")
    width = int(line.get("w", 0)) / UNITS_IN_POINT if is_line and line is not None else 0
    return width if width >= THICK_LINE else 0


def _is_black(part: Element) -> bool:
    colour = part.find("{*}spPr/{*}solidFill/*")
    if colour is None or colour.find("{*}lumOff") is not None:
        return False
    value = colour.get("val", "")
    return is_black(rgb(value)) if _name(colour) == "srgbClr" else value in ("tx1", "dk1", "black", "windowText")


def _edge(corner: Element, line: str) -> Edge:
    return int(corner.findtext(f"{{*}}{line}", "0")), int(corner.findtext(f"{{*}}{line}Off", "0")) / UNITS_IN_POINT


def _points(anchor: Element, part: str, side: str) -> float:
    return sum(int(each.attrib[side]) for each in anchor.iterfind(f"{{*}}{part}")) / UNITS_IN_POINT


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
