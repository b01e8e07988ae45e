"""Pictures of a page that has been read. None holds a trace of covered text, and each keeps what a person could see."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.pdf_page import PdfPage
from unbinder.reading.pixels import set_upright, window
from unbinder.reading.source import Source
from unbinder.records.reading import CoveredText, PageImage, Pixels, Reading

TRACE = 64
"""In grey levels: the most that covered text shows through its cover. Anything stronger is print."""
DARK = 128
ACCENT_REACH = 0.1
"""In heights of a word: how far accents and the tails of letters reach beyond its box."""
_NEVER_DRAWN = ("layer_under_redaction", "layer_erased")


def page_image(source: Source, number: int, reading: Reading, max_side: int) -> PageImage | None:
    """The page as a viewer shows it, in RGB; None when the file has no picture. An image is never enlarged."""
    if isinstance(source, HocrSource):
        return None
    scale = max_side / max(source.size(number))
    if not isinstance(source, ImageSource):
        with source.page(number) as page:
            return draw_safely(page, scale, reading)
    image = source.draw(number, min(1, scale))
    pixels = image.pixels.copy() if image.pixels.ndim == 3 else cv2.cvtColor(image.pixels, cv2.COLOR_GRAY2RGB)
    image = PageImage(pixels, image.scale)
    black_out(image, reading)
    return image


def upright_image(source: Source, number: int, reading: Reading, max_side: int) -> PageImage | None:
    """The page turned and deskewed, so that the reading's boxes fit it as they are."""
    image = page_image(source, number, reading, max_side)
    return image and set_upright(image, reading.frame)


def may_show_covered_text(reading: Reading) -> bool:
    """Whether a plain drawing of the page can hold traces of its covered text. An OCR layer leaves none."""
    drawn = any(redaction.drawn for redaction in reading.redactions)
    return drawn or any(covered.cause not in _NEVER_DRAWN for covered in reading.covered)


def draw_safely(page: PdfPage, scale: float, reading: Reading, *, text: bool = True) -> PageImage:
    """The page in RGB without its covered text. Its other digital text can be left out too."""
    image = page.draw(scale, colour=True, text=text)
    causes = [(covered.box, _cause(covered, reading)) for covered in reading.covered]
    hidden = [box for box, cause in causes if cause not in (*_NEVER_DRAWN, "unapplied_mark", "box_on_scan")]
    if hidden and text:
        _erase_text(image, page.draw(scale, colour=True, text=False), hidden, reading)
    for box, cause in causes:
        if cause == "unapplied_mark":
            image.pixels[window(reading.frame.to_page(box).scaled(image.scale).padded(1))] = 0
        elif cause == "box_on_scan":
            flatten_cover(image, box, reading.frame)
    black_out(image, reading)
    return image


def black_out(image: PageImage, reading: Reading, *, upright: bool = False) -> None:
    """Paints over, in place, the boxes that people have drawn and the redactions that print shows through."""
    frame = reading.frame
    for redaction in reading.redactions:
        if drawn := redaction.drawn:
            image.pixels[window((frame.to_upright(drawn) if upright else drawn).scaled(image.scale).padded(1))] = 0
        elif redaction.style == "obscured":
            box = redaction.box.padded(1 / image.scale)
            outline = corners(box, Frame(frame.width, frame.height) if upright else frame) * image.scale - 0.5
            cv2.fillConvexPoly(image.pixels, outline.round().astype(np.int32), (0, 0, 0))


def flatten_cover(image: PageImage, box: Box, frame: Frame) -> None:
    """Gives a cover one tone, in place, so that nothing shows through it. Print on the cover stays."""
    outline = corners(box.padded(-1 / image.scale), frame) * image.scale - 0.5
    rows, columns = window(frame.to_page(box).scaled(image.scale))
    patch = image.pixels[rows, columns]
    inside = np.zeros(patch.shape[:2], np.uint8)
    if inside.size:
        cv2.fillConvexPoly(inside, (outline - (columns.start, rows.start)).round().astype(np.int32), 1)
    if not inside.any():
        return
    tone = np.median(patch[inside > 0], axis=0).astype(np.int16)
    # What is darker than a dark cover is the print under a marker.
    contrast = patch - tone if tone.max() < DARK else np.abs(patch - tone)
    patch[(inside > 0) & ~_with_edges(contrast.max(axis=2) > TRACE)] = tone


def corners(box: Box, frame: Frame) -> NDArray[np.float64]:
    """An upright box's corners on the page as shown, where it may be tilted."""
    points = ((box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1))
    return np.array([frame.to_page(Box(x, y, x, y))[:2] for x, y in points], float)


def _cause(covered: CoveredText, reading: Reading) -> str:
    """Why the text is covered. With no stored cause, the very box of a redaction may be an unapplied mark."""
    unsure = covered.cause == "unknown" and any(r.box == covered.box for r in reading.redactions)
    return "unapplied_mark" if unsure else covered.cause


def _erase_text(image: PageImage, bare: PageImage, hidden: Iterable[Box], reading: Reading) -> None:
    """Takes the hidden words' places from `bare`, the page without text, except for print that shows there.

    Text can be hidden just where other text is shown, as with a code on a box or a correction typed over one.
    """

    def mask(boxes: Iterable[Box], margin: float) -> NDArray[np.bool_]:
        marked = np.zeros(image.pixels.shape[:2], bool)
        for box in boxes:
            marked[window(reading.frame.to_page(box.padded(margin * box.height)).scaled(image.scale))] = True
        return marked

    shown = [word.box for word in reading.words if not word.redacted]
    shown += [checkbox.box for checkbox in reading.checkboxes] + [r.box for r in reading.redactions if r.code]
    on_black = mask((r.box for r in reading.redactions), 0) & (_largest_channel(bare.pixels) < DARK)
    strong = _largest_channel(cv2.absdiff(image.pixels, bare.pixels)) > TRACE
    printed = _with_edges((mask(shown, 0) | on_black) & strong)
    erased = mask(hidden, ACCENT_REACH) & ~printed
    image.pixels[erased] = bare.pixels[erased]


def _largest_channel(pixels: Pixels) -> Pixels:
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


def _with_edges(ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The ink and the pixels around it, where its edges fade out."""
    return np.asarray(cv2.dilate(ink.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)
