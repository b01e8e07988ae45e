"""Pictures of a page that has been read. None of them shows covered text."""

import cv2
import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.pixels import set_upright, window
from unbinder.reading.source import Source
from unbinder.records.reading import PageImage, Reading


def page_image(source: Source, number: int, reading: Reading, max_side: int) -> PageImage | None:
    """The page as a viewer shows it, in RGB; None when the file has no picture. An image is never enlarged."""
    if isinstance(source, HocrSource):
        return None
    scale = max_side / max(source.size(number))
    image = source.draw(number, min(1, scale) if isinstance(source, ImageSource) else scale)
    pixels = image.pixels if image.pixels.ndim == 3 else cv2.cvtColor(image.pixels, cv2.COLOR_GRAY2RGB)
    return without_covered_text(PageImage(pixels, image.scale), reading, reading.frame)


def upright_image(source: Source, number: int, reading: Reading, max_side: int) -> PageImage | None:
    """The page turned and deskewed, so that the reading's boxes fit it as they are."""
    image = page_image(source, number, reading, max_side)
    return image and set_upright(image, reading.frame)


def without_covered_text(image: PageImage, reading: Reading, frame: Frame | None = None) -> PageImage:
    """A copy with `reading.covered` painted out. Give the `frame` when the image is not upright."""
    if not reading.covered:
        return image

    def place(box: Box, margin: float = 0) -> tuple[slice, slice]:
        return window((frame.to_page(box) if frame else box).scaled(image.scale).padded(margin))

    pixels = image.pixels.copy()
    black = [redaction.box for redaction in reading.redactions if redaction.style == "black"]
    for box in reading.covered:
        patch = pixels[place(box, margin=1)]
        if patch.size:
            withheld = any(redaction.holds_centre(box) for redaction in black)
            patch[:] = 0 if withheld else np.median(patch, axis=(0, 1))
    # Text can be hidden just where other text is shown, as with a correction typed over a white box.
    for word in reading.words:
        if not word.redacted and any(box.holds_centre(word.box) for box in reading.covered):
            pixels[place(word.box)] = image.pixels[place(word.box)]
    return PageImage(pixels, image.scale)
