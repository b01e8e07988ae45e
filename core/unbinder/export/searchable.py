"""Searchable PDF pages that are safe to pass on: a fresh picture of the page, and its words as invisible text."""

import pymupdf

from unbinder.export.painting.canvas import Canvas, append_notice, points_per_unit
from unbinder.export.painting.pictures import compress, is_fine, safe_picture
from unbinder.export.painting.words import BLACK, place_word, printed
from unbinder.geometry import Box
from unbinder.reading.pdf import PdfSource
from unbinder.reading.render import corners
from unbinder.reading.source import Source
from unbinder.records.documents import ParsedPage


def append_page(pdf: pymupdf.Document, source: Source, page: ParsedPage, dpi: int = 200) -> None:
    """Add one page. No object of the original is copied, so nothing hidden in it can come along.

    `dpi` is for grey and colour; a black-and-white page keeps a finer resolution that it has, at one bit a pixel.
    A failed page becomes a notice. Bare hOCR has no picture, so its words are printed.
    """
    reading, frame = page.reading, page.reading.frame
    if reading.status == "failed":
        append_notice(pdf, page.id.number)
        return
    scale = points_per_unit(frame.width, frame.height, in_points=isinstance(source, PdfSource))
    canvas = Canvas(pdf, frame.width, frame.height, scale)
    order = dict.fromkeys([*(index for line in page.layout.lines for index in line.words), *range(len(reading.words))])
    # Nobody who checks the picture before publishing would see these.
    shown = (word for index in order if (word := reading.words[index]).mark not in ("comment", "form_data"))
    words = [place_word(word, frame) for word in shown]
    wanted = max(frame.upright) * scale * dpi / 72
    if image := safe_picture(source, page.id.number, reading, max(wanted, _scanned_side(source, page))):
        picture = compress(image.pixels, fine=is_fine(image), shrink=wanted / max(image.pixels.shape[:2]))
        canvas.picture(Box(0, 0, frame.width, frame.height), picture)
    else:
        for redaction in reading.redactions:
            canvas.polygon(corners(redaction.box, frame), BLACK)
        words = [printed(word) for word in words]
    canvas.words(words)
    canvas.finish()


def _scanned_side(source: Source, page: ParsedPage) -> float:
    """The page's long side in the pixels it was scanned with."""
    side = max(page.reading.frame.upright)
    if not isinstance(source, PdfSource):
        return side
    with source.page(page.id.number) as pdf:
        return side * pdf.scan_scale()
