"""Drawing one page of a PDF."""

import math
import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from unbinder.reading.pdf_limits import decoded_bytes
from unbinder.records.reading import PageImage

MAX_DRAWN_PIXELS = 36_000_000
SCAN_DPI = 300
MAX_SCAN_SIDE = 5200
SAME_ASPECT = 0.03
MIN_SCAN_SCALE = 0.6
"""In pixels a point. A coarser image of the page's shape is a background."""
MAX_OVERSAMPLING = 1.5
"""A scan with more than this many times `SCAN_DPI` is drawn at `SCAN_DPI`."""

_DECODING_FAULT = re.compile(r"error|premature end|truncated|cannot (load|read|decode)", re.IGNORECASE)


class _Image(NamedTuple):
    width: int
    height: int
    bits: int
    grey: bool


class PdfPage:
    """A page parsed once and drawn many times. Coordinates are those of the page as a viewer shows it."""

    def __init__(self, page: pymupdf.Page) -> None:
        self.page = page
        self.width: float = page.rect.width
        self.height: float = page.rect.height
        self._images = [
            _Image(width, height, bits, "Gray" in space)
            for _, _, width, height, bits, space, *_ in page.get_images()
            if width and height
        ]
        self.image_bytes = sum(decoded_bytes(*image) for image in self._images)

    @cached_property
    def _display_list(self) -> pymupdf.DisplayList:
        return self.page.get_displaylist()

    def draw(self, scale: float, *, colour: bool, text: bool = True, paths: bool = True) -> PageImage:
        """The page at `scale` pixels a point, or fewer if it is huge. Its digital text or paths can be left out."""
        scale = min(scale, math.sqrt(MAX_DRAWN_PIXELS / (self.width * self.height)))
        (width, height), matrix = self._fit(scale)
        pixels = np.full((height, width, 3) if colour else (height, width), 255, np.uint8)
        space = mupdf.fz_device_rgb() if colour else mupdf.fz_device_gray()
        area, samples = mupdf.FzIrect(0, 0, width, height), mupdf.python_mutable_buffer_data(pixels)
        pixmap = mupdf.fz_new_pixmap_with_bbox_and_data(space, area, mupdf.FzSeparations(), 0, samples)
        device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
        if not text:
            device.m_internal.fill_text = device.m_internal.stroke_text = None
        if not paths:
            device.m_internal.fill_path = device.m_internal.stroke_path = None
        self._run(device, matrix)
        return PageImage(pixels, scale)

    def paints_images(self) -> bool:
        """Whether the page draws any image or gradient."""
        spotter = _ImageSpotter()
        self._run(spotter, mupdf.FzMatrix())
        return spotter.found

    def _run(self, device: mupdf.FzDevice, matrix: mupdf.FzMatrix) -> None:
        everywhere = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
        mupdf.fz_run_display_list(self._display_list.this, device, matrix, everywhere, mupdf.FzCookie())
        mupdf.fz_close_device(device)

    def _fit(self, scale: float) -> tuple[tuple[int, int], mupdf.FzMatrix]:
        """The picture's size and the page's place in it. A scan within a pixel of that size is not resampled.

        MuPDF widens an image to whole pixels, and if it then differs by one, blurs it and takes three times as long.
        """
        across, down = self.width * scale, self.height * scale
        for image in self._images:
            for width, height in ((image.width, image.height), (image.height, image.width)):
                if abs(width - across) < 1 and abs(height - down) < 1:
                    stretch = (width - 0.5) / self.width, 0, 0, (height - 0.5) / self.height
                    return (width, height), mupdf.FzMatrix(*stretch, 0.25, 0.25)
        return (max(1, round(across)), max(1, round(down))), mupdf.fz_scale(scale, scale)

    def draw_scan(self, *, text: bool) -> PageImage:
        """The page for OCR. A bare black-and-white scan is drawn in grey, which is several times faster."""
        bitonal = self._images and all(image.bits <= 1 for image in self._images) and not self.page.get_cdrawings()
        return self.draw(self.scan_scale(), colour=not bitonal, text=text)

    def scan_scale(self) -> float:
        """The scale at which the page's scan, if it is one image, is drawn without resampling."""
        shorter, longer = sorted((self.width, self.height))
        usual = min(SCAN_DPI / 72, MAX_SCAN_SIDE / longer)
        for image in self._images:
            scale = max(image.width, image.height) / longer
            fills_page = abs(min(image.width, image.height) / shorter / scale - 1) < SAME_ASPECT
            if fills_page and scale > MIN_SCAN_SCALE:
                return min(scale, MAX_SCAN_SIDE / longer) if scale < MAX_OVERSAMPLING * usual else usual
        return usual

    def fault(self) -> str:
        """What MuPDF could not decode on this page so far, or ""."""
        warnings = pymupdf.TOOLS.mupdf_warnings(reset=False).splitlines()
        return next(filter(_DECODING_FAULT.search, warnings), "")


class _ImageSpotter(mupdf.FzDevice2):
    """A MuPDF device that draws nothing, and notes whether it is given an image or a gradient."""

    def __init__(self) -> None:
        super().__init__()
        self.found = False
        self.use_virtual_fill_image()
        self.use_virtual_fill_image_mask()
        self.use_virtual_fill_shade()

    def fill_image(self, *_: object) -> None:
        self.found = True

    fill_image_mask = fill_shade = fill_image
