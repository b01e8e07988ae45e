"""What a PDF page paints besides text, sorted by shape. Boxes are upright."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pymupdf

from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.pdf_page import PdfPage

RULE_THICKNESS = 3.0
STRAIGHT = 0.6
"""In points: how thick a rule may be, and how far it may stray from horizontal or vertical."""
HAIRLINE = 0.1
"""In points."""
STRAIGHT_SHARE = 0.6
"""Of the way round a rectangle with rounded corners."""
_IMAGE_KINDS = ("fill-image", "fill-imgmask", "fill-shade")


class Patch(NamedTuple):
    """An area that hides what was painted before it, unless it turns out to be transparent."""

    box: Box
    order: int
    kind: Literal["rectangle", "shape", "image"]


class RedactionMark(NamedTuple):
    """A redaction that was marked and never applied."""

    box: Box
    code: str


class _Subpath(NamedTuple):
    box: Box
    rectangular: bool = False
    curved: bool = False
    """Whether any of it bends or slants."""
    sides: Sequence[Box] = ()
    """Its straight lines, unless they are the sides of its box."""


@dataclass(frozen=True, slots=True)
class Drawing:
    patches: list[Patch]
    strokes: list[Box]
    """Horizontal and vertical pieces of line."""
    outlines: list[Box]
    """Rectangles drawn as a line."""
    curves: list[Box]


def find_drawing(page: PdfPage, frame: Frame) -> Drawing:
    """The page's paths, images and gradients. `frame` is that of its content, which ignores its rotation."""
    drawing = Drawing([], [], [], [])
    for path in page.page.get_cdrawings():
        _add_path(drawing, path, frame)
    # Listing images means interpreting the whole page once more, which most pages can be spared.
    for order, (kind, edges) in enumerate(page.page.get_bboxlog() if page.paints_images() else ()):
        if kind in _IMAGE_KINDS and (box := frame.to_upright(Box(*edges)).clipped(frame.upright)).area:
            drawing.patches.append(Patch(box, order, "shape" if kind == "fill-shade" else "image"))
            if min(box.width, box.height) <= RULE_THICKNESS:
                drawing.strokes.append(box)
    return drawing


def _add_path(drawing: Drawing, path: Mapping[str, Any], frame: Frame) -> None:
    filled = "f" in path["type"] and path.get("fill_opacity") != 0
    stroked = "s" in path["type"]
    half = max(HAIRLINE, path.get("width") or 0) / 2
    for subpath in _subpaths(path["items"], filled):
        box = frame.to_upright(subpath.box)
        thin = box.width <= RULE_THICKNESS or box.height <= RULE_THICKNESS
        if filled and not thin:
            drawing.patches.append(Patch(box, path["seqno"], "rectangle" if subpath.rectangular else "shape"))
        if subpath.curved or (filled and not subpath.rectangular and not thin):
            drawing.curves.append(box)
        elif filled and thin:
            drawing.strokes.append(box)
        elif stroked and thin and half > RULE_THICKNESS:
            drawing.patches.append(Patch(_thickened(box, half), path["seqno"], "rectangle"))
        elif stroked:
            sides = subpath.sides or _sides(subpath.box)
            drawing.strokes.extend(_thickened(frame.to_upright(side), half) for side in sides)
            if subpath.rectangular:
                drawing.outlines.append(box)


def find_redaction_marks(page: pymupdf.Page, frame: Frame) -> list[RedactionMark]:
    """The page's redaction annotations, a box for each line that they mark."""
    marks = []
    for mark in page.annots([pymupdf.PDF_ANNOT_REDACT]):
        kind, overlay = page.parent.xref_get_key(mark.xref, "OverlayText")
        corners = mark.vertices or []
        boxes = [enclose(Box(x, y, x, y) for x, y in corners[i : i + 4]) for i in range(0, len(corners) - 3, 4)]
        code = " ".join(overlay.split()) if kind == "string" else ""
        marks += [RedactionMark(frame.to_upright(box), code) for box in boxes or [Box(*mark.rect)]]
    return marks


def _subpaths(items: Sequence[Any], filled: bool) -> Iterator[_Subpath]:
    """The connected parts of a path whose items are MuPDF's: lines, curves, rectangles and quadrilaterals."""
    segments: list[Any] = []
    for item in items:
        if segments and (item[0] not in ("l", "c") or item[1] != segments[-1][-1]):
            yield _joined(segments, filled)
            segments = []
        if item[0] == "re":
            yield _Subpath(_between(item[1][:2], item[1][2:]), rectangular=True)
        elif item[0] == "qu":
            a, b, c, d = item[1]
            yield _joined([("l", a, b), ("l", b, d), ("l", d, c), ("l", c, a)], filled)
        else:
            segments.append(item)
    if segments:
        yield _joined(segments, filled)


def _joined(segments: Sequence[Any], filled: bool) -> _Subpath:
    xs, ys = zip(*[point for segment in segments for point in segment[1:]], strict=True)
    box = Box(min(xs), min(ys), max(xs), max(ys))
    if filled and min(box.width, box.height) <= RULE_THICKNESS < max(box.width, box.height) / 2:
        return _Subpath(box, rectangular=True, sides=[box])
    lines = [segment[1:] for segment in segments if segment[0] == "l"]
    if not lines or any(abs(a[0] - b[0]) > STRAIGHT < abs(a[1] - b[1]) for a, b in lines):
        return _Subpath(box, curved=True)
    sides = [_between(a, b) for a, b in lines]
    if len(sides) < len(segments):
        # Curves are let pass only as the rounded corners of a rectangle.
        length = sum(side.width + side.height for side in sides)
        rounded = len(sides) in (3, 4, 5) and length > STRAIGHT_SHARE * 2 * (box.width + box.height)
        return _Subpath(box, rectangular=rounded, curved=not rounded)
    return _Subpath(box, rectangular=len(sides) in (4, 5) or (filled and len(sides) == 3), sides=sides)


def _between(corner: Sequence[float], opposite: Sequence[float]) -> Box:
    (x0, y0), (x1, y1) = corner, opposite
    return Box(x0 if x0 < x1 else x1, y0 if y0 < y1 else y1, x1 if x0 < x1 else x0, y1 if y0 < y1 else y0)


def _sides(box: Box) -> list[Box]:
    x0, y0, x1, y1 = box
    return [Box(x0, y0, x1, y0), Box(x0, y1, x1, y1), Box(x0, y0, x0, y1), Box(x1, y0, x1, y1)]


def _thickened(side: Box, half: float) -> Box:
    return side.padded(0, half) if side.is_wide else side.padded(half, 0)
