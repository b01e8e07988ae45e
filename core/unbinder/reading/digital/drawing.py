"""What a PDF page paints besides text, sorted by shape. Boxes are upright."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pymupdf

from unbinder.geometry import Box, Frame, enclose

RULE_THICKNESS = 3.0
STRAIGHT = 0.6
"""In points: how thick a rule may be, and how far it may stray from horizontal or vertical."""
_IMAGE_OPERATOR = re.compile(rb"Do\b(?<![A-Za-z]Do)|BI\b(?<![A-Za-z]BI)|sh\b(?<![A-Za-z]sh)|/Pattern")


class Patch(NamedTuple):
    """An area that hides what was painted before it, unless it turns out to be transparent."""

    box: Box
    order: int
    kind: Literal["rectangle", "shape", "image"]


class Mark(NamedTuple):
    """A redaction that was marked and never applied."""

    box: Box
    code: str


@dataclass(frozen=True, slots=True)
class Drawing:
    patches: list[Patch]
    strokes: list[Box]
    """Horizontal and vertical pieces of line."""
    outlines: list[Box]
    """Rectangles drawn as a line."""
    curves: list[Box]


def find_drawing(page: pymupdf.Page, commands: bytes, frame: Frame) -> Drawing:
    """`commands` is the page's content stream."""
    drawing = Drawing([], [], [], [])
    for path in page.get_cdrawings():
        _add_path(drawing, path, frame)
    for order, (kind, edges) in enumerate(page.get_bboxlog() if _may_paint_images(page, commands) else ()):
        if kind in ("fill-image", "fill-imgmask", "fill-shade"):
            box = _within(frame.to_upright(Box(*edges)), frame.upright)
            if box.area:
                drawing.patches.append(Patch(box, order, "shape" if kind == "fill-shade" else "image"))
                drawing.strokes.extend([box] * (min(box.width, box.height) <= RULE_THICKNESS))
    return drawing


def _add_path(drawing: Drawing, path: dict[str, Any], frame: Frame) -> None:
    filled, stroked = "f" in path["type"] and path.get("fill_opacity") != 0, "s" in path["type"]
    half = max(0.1, path.get("width") or 0) / 2
    for box, sides, closed in _figures(path["items"], filled):
        box = frame.to_upright(box)
        thin = min(box.width, box.height) <= RULE_THICKNESS
        if filled and not thin:
            drawing.patches.append(Patch(box, path["seqno"], "rectangle" if closed else "shape"))
        if sides is None or (filled and not closed and not thin):
            drawing.curves.append(box)
        elif filled and thin:
            drawing.strokes.append(box)
        elif stroked and thin and half > RULE_THICKNESS:
            drawing.patches.append(Patch(_thickened(box, half), path["seqno"], "rectangle"))
        elif stroked:
            drawing.strokes.extend(_thickened(frame.to_upright(side), half) for side in sides)
            if closed:
                drawing.outlines.append(box)


def _may_paint_images(page: pymupdf.Page, commands: bytes) -> bool:
    """Listing them means interpreting the whole page once more, which most pages can be spared."""
    return bool(page.first_annot or page.first_widget or page.get_images() or _IMAGE_OPERATOR.search(commands))


def find_marks(page: pymupdf.Page, frame: Frame) -> list[Mark]:
    marks = []
    for mark in page.annots([pymupdf.PDF_ANNOT_REDACT]):
        kind, overlay = page.parent.xref_get_key(mark.xref, "OverlayText")
        corners = mark.vertices or []
        boxes = [enclose(Box(x, y, x, y) for x, y in corners[i : i + 4]) for i in range(0, len(corners) - 3, 4)]
        code = " ".join(overlay.split()) if kind == "string" else ""
        marks += [Mark(frame.to_upright(box), code) for box in boxes or [Box(*mark.rect)]]
    return marks


def _figures(items: Sequence[Any], filled: bool) -> Iterator[tuple[Box, list[Box] | None, bool]]:
    """Each connected part of a path: its box, its sides if none slants, and whether it is a rectangle."""
    chain: list[Any] = []
    for item in items:
        if chain and (item[0] not in ("l", "c") or item[1] != chain[-1][-1]):
            yield _chained(chain, filled)
            chain = []
        if item[0] == "re":
            x0, y0, x1, y1 = item[1]
            box = Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            yield box, _sides(box), True
        elif item[0] == "qu":
            a, b, c, d = item[1]
            yield _chained([("l", a, b), ("l", b, d), ("l", d, c), ("l", c, a)], filled)
        else:
            chain.append(item)
    if chain:
        yield _chained(chain, filled)


def _chained(chain: Sequence[Any], filled: bool) -> tuple[Box, list[Box] | None, bool]:
    xs, ys = zip(*(point for item in chain for point in item[1:]), strict=True)
    box = Box(min(xs), min(ys), max(xs), max(ys))
    if filled and min(box.width, box.height) <= RULE_THICKNESS < max(box.width, box.height) / 2:
        return box, [box], True
    lines = [item[1:] for item in chain if item[0] == "l"]
    if not lines or any(abs(a[0] - b[0]) > STRAIGHT < abs(a[1] - b[1]) for a, b in lines):
        return box, None, False
    sides = [Box(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])) for a, b in lines]
    drawn = sum(side.width + side.height for side in sides)
    if len(sides) < len(chain):
        # Curves are let pass only as the rounded corners of a rectangle.
        rounded = len(sides) in (3, 4, 5) and drawn > 1.2 * (box.width + box.height)
        return box, _sides(box) if rounded else None, rounded
    return box, sides, len(sides) in (4, 5) or (filled and len(sides) == 3)


def _sides(box: Box) -> list[Box]:
    x0, y0, x1, y1 = box
    return [Box(x0, y0, x1, y0), Box(x0, y1, x1, y1), Box(x0, y0, x0, y1), Box(x1, y0, x1, y1)]


def _thickened(side: Box, half: float) -> Box:
    return side.padded(0, half) if side.width >= side.height else side.padded(half, 0)


def _within(box: Box, page: Box) -> Box:
    return Box(max(box.x0, page.x0), max(box.y0, page.y0), min(box.x1, page.x1), min(box.y1, page.y1))
