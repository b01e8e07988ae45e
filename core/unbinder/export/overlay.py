"""A picture of a page with its regions, their order and its tables' cells drawn over it."""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import RegionKind
from unbinder.records.reading import PageImage, Pixels

Colour = tuple[int, int, int]

COLOURS: dict[RegionKind, Colour] = {
    "text": (0, 114, 178),
    "title": (213, 94, 0),
    "list": (86, 180, 233),
    "table": (0, 158, 115),
    "chart": (204, 121, 167),
    "photo": (148, 60, 200),
    "drawing": (230, 159, 0),
    "redaction": (220, 20, 20),
    "checkbox": (120, 120, 0),
    "watermark": (130, 130, 130),
    "struck": (150, 75, 0),
    "comment": (190, 160, 0),
    "form_data": (190, 160, 0),
    "line_numbers": (90, 90, 140),
}
WHITE = (255, 255, 255)
ORDER_COLOUR = (150, 150, 150)
LONGEST_SIDE = 1800
"""In pixels. Every overlay has this size, so that its labels are legible whatever the scan's resolution."""
FONT = cv2.FONT_HERSHEY_SIMPLEX
FONT_SCALE = 0.45


def draw_overlay(image: PageImage | None, page: ParsedPage) -> Pixels:
    """The overlay as RGB pixels. `image` is the upright page; with none, the words are drawn as grey bars."""
    upright = page.reading.frame.upright
    scale = LONGEST_SIDE / max(upright.width, upright.height, 1)
    size = (max(1, round(upright.width * scale)), max(1, round(upright.height * scale)))
    if image:
        canvas = cv2.resize(image.pixels, size, interpolation=cv2.INTER_AREA)
        if canvas.ndim == 2:
            canvas = cv2.cvtColor(canvas, cv2.COLOR_GRAY2RGB)
    else:
        canvas = np.full((size[1], size[0], 3), 255, np.uint8)
        for word in page.reading.words:
            _rectangle(canvas, word.box.scaled(scale), (210, 210, 210), cv2.FILLED)

    previous = None
    for number, region in enumerate(page.layout.regions, 1):
        box = region.box.scaled(scale).padded(2)
        colour = COLOURS[region.kind]
        for cell in region.table.cells if region.table else ():
            _rectangle(canvas, cell.box.scaled(scale), colour, 1)
        _rectangle(canvas, box, colour, 2)
        if region.kind in ("redaction", "checkbox"):
            continue
        corner = (round(box.x0), round(box.y0))
        if previous:
            cv2.line(canvas, previous, corner, ORDER_COLOUR, 1, cv2.LINE_AA)
        previous = corner
        _label(canvas, corner, str(number) if region.kind == "text" else f"{number} {region.kind}", colour)
    return canvas


def _rectangle(canvas: Pixels, box: Box, colour: Colour, thickness: int) -> None:
    x0, y0, x1, y1 = map(round, box)
    cv2.rectangle(canvas, (x0, y0), (x1, y1), colour, thickness)


def _label(canvas: Pixels, corner: tuple[int, int], text: str, colour: Colour) -> None:
    (width, height), _ = cv2.getTextSize(text, FONT, FONT_SCALE, 1)
    x = max(corner[0] - width - 4, 0)
    y = max(corner[1], 0)
    _rectangle(canvas, Box(x, y, x + width + 4, y + height + 4), colour, cv2.FILLED)
    cv2.putText(canvas, text, (x + 2, y + height + 2), FONT, FONT_SCALE, WHITE, 1, cv2.LINE_AA)
