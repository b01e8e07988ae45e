"""A picture of a page, or of a part of it, with some boxes outlined."""

from collections.abc import Sequence
from contextlib import closing

import cv2

from unbinder.geometry import Box
from unbinder.reading.pixels import set_upright, window
from unbinder.reading.render import page_image
from unbinder.reading.source import open_source
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace

LONGEST_SIDE = 1600
MARGIN = 0.07
"""What a crop shows above and below its box, as a share of the page's height. It has the whole width, for a label."""
OUTLINE = (20, 40, 220)
OUTLINE_GAP, OUTLINE_WIDTH = 4, 2
QUALITY = 70


def page_crop(ws: Workspace, page: PageId, outlined: Sequence[Box], around: Box | None = None) -> bytes:
    """An upright JPEG without covered text; empty when the file has no picture. Boxes are as a viewer shows them."""
    if not (parsed := ws.parsed(page)) or parsed.reading.status == "failed":
        return b""
    with closing(open_source(ws.files.original(page.fileid))) as source:
        if not (image := page_image(source, page.number, parsed.reading, LONGEST_SIDE)):
            return b""
    frame = parsed.reading.frame
    pixels = cv2.cvtColor(set_upright(image, frame).pixels, cv2.COLOR_RGB2BGR)
    for box in outlined:
        x0, y0, x1, y1 = map(round, frame.to_upright(box).scaled(image.scale).padded(OUTLINE_GAP))
        cv2.rectangle(pixels, (x0, y0), (x1, y1), OUTLINE, OUTLINE_WIDTH)
    if around:
        margins = (frame.upright.width, MARGIN * frame.upright.height)
        part = pixels[window(frame.to_upright(around).padded(*margins).scaled(image.scale))]
        pixels = part if part.size else pixels
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
