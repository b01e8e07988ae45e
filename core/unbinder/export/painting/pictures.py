"""A safe picture of a page, and compression that suits what a picture shows."""

import io

import cv2
import numpy as np
from PIL import Image

from unbinder.reading.pixels import resized
from unbinder.reading.render import flatten_cover, page_image
from unbinder.reading.source import Source
from unbinder.records.reading import PageImage, Pixels, Reading

MAX_SIDE = 5000
JPEG_QUALITY = 70
COLOUR_SPREAD = 24
BLACK_BELOW, INK_BELOW, FAINT_BELOW, PAPER_ABOVE = 50, 150, 215, 245
SPECK_PIXELS = 12
CRISP_EDGES = 0.3
"""The most grey pixels, to each black one, that a coarse picture can do without."""
FINE_SIDE = 2700
"""About 250 dpi on letter paper."""
STRAY_SHARE = 2e-5
"""The share of a picture, a letter or two of a page, that may differ from the kind that it is stored as."""
DRAWN_SHARE = 0.6
"""In a drawing, at least this share of the pixels repeat their neighbour exactly. In a scan or photograph few do."""


def safe_picture(source: Source, number: int, reading: Reading, max_side: float) -> PageImage | None:
    """The page as shown, without covered text, and with no trace of what a black marker failed to blot out."""
    image = page_image(source, number, reading, max(1, min(MAX_SIDE, round(max_side))))
    if image:
        for redaction in reading.redactions:
            if redaction.style == "black":
                flatten_cover(image, redaction.box, reading.frame)
    return image


def is_fine(page: PageImage) -> bool:
    """Whether the picture is sharp enough for letters to do without the grey at their edges."""
    return max(page.pixels.shape) >= FINE_SIDE


def compress(pixels: Pixels, *, fine: bool, photo: bool = False, shrink: float = 1.0) -> bytes:
    """RGB pixels as a fax-coded TIFF if black and white, a PNG with a palette if drawn, or else a JPEG.

    In a `fine` picture, letters are legible without the grey at their edges. Black and white costs little and
    would suffer from resampling, so only the other kinds are resized by `shrink`.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    coloured = _is_coloured(pixels)
    file = io.BytesIO()
    if not coloured and _is_bilevel(grey, fine):
        Image.fromarray(grey >= INK_BELOW).save(file, "TIFF", compression="group4", strip_size=grey.size)
        return file.getvalue()
    if shrink < 1:
        pixels, grey = resized(pixels, shrink), resized(grey, shrink)
    if photo or grey.shape[1] < 2 or np.mean(grey[::4, 1:] == grey[::4, :-1]) < DRAWN_SHARE:
        Image.fromarray(pixels if coloured else grey).save(file, "JPEG", quality=JPEG_QUALITY, optimize=True)
    elif coloured:
        Image.fromarray(pixels).quantize(256, Image.Quantize.MEDIANCUT).save(file, "PNG")
    else:
        image = Image.fromarray(cv2.convertScaleAbs(grey, alpha=1 / 17))
        image.putpalette([17 * level for level in range(16) for _ in "RGB"])
        image.save(file, "PNG", bits=4)
    return file.getvalue()


def _is_coloured(pixels: Pixels) -> bool:
    red, green, blue = cv2.split(pixels)
    spread = cv2.max(cv2.absdiff(red, green), cv2.absdiff(green, blue))
    return bool(np.count_nonzero(spread > COLOUR_SPREAD) > STRAY_SHARE * spread.size)


def _is_bilevel(grey: Pixels, fine: bool) -> bool:
    """Whether grey occurs only at the edges of black, so that no shading or pencil is lost with it."""
    edges = cv2.countNonZero(cv2.inRange(grey, BLACK_BELOW, FAINT_BELOW))
    if not fine and edges > CRISP_EDGES * np.count_nonzero(grey < BLACK_BELOW):
        return False
    around = np.ones((5, 5), np.uint8)
    darkest, lightest = cv2.erode(grey, around), cv2.dilate(grey, around)
    if np.mean((darkest > BLACK_BELOW) & (lightest < PAPER_ABOVE)) > STRAY_SHARE:
        return False
    faint = ((grey < FAINT_BELOW) & (darkest >= INK_BELOW)).view(np.uint8)
    areas = cv2.connectedComponentsWithStats(faint)[2][1:, cv2.CC_STAT_AREA]
    return bool(areas[areas > SPECK_PIXELS].sum() <= STRAY_SHARE * grey.size)
