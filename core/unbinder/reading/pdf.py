"""PDF files: opening them, telling what a damaged one has lost, and drawing their pages."""

import math
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pymupdf
from pymupdf import mupdf

from unbinder.errors import UnreadableFile, UnreadablePage
from unbinder.reading.pdf_limits import REFERENCE, check_page, decoded_bytes, members_of
from unbinder.records.reading import PageImage

MAX_DRAWN_PIXELS = 36_000_000
SCAN_DPI, MAX_SCAN_SIDE = 300, 5200
KEPT_BYTES = 16_000_000
PAGES_BETWEEN_REOPENING = 500
MUPDF_ERRORS = (RuntimeError, ValueError, IndexError, mupdf.FzErrorBase)

_DECODING_FAULT = re.compile(r"error|premature end|truncated|cannot (load|read|decode)", re.IGNORECASE)


class PdfSource:
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """`content` is read in place of the file's own."""
        pymupdf.TOOLS.mupdf_display_errors(False)
        self._path, self._content = path, content
        self._loaded = 0
        self._decoded = 0
        self._whole: set[int] = set()
        self._sound: set[int] = set()
        self._weighed = 0
        try:
            self._document = self._open()
            if not self._document.is_pdf:
                raise UnreadableFile("named as a PDF but holds something else, such as a web page; get another copy")
            if self._document.needs_pass:
                raise UnreadableFile("encrypted; save a copy without the password")
            self.pages: int = self._document.page_count
        except MUPDF_ERRORS as error:
            raise UnreadableFile("not a PDF, or too damaged to open; get another copy") from error
        if not self.pages:
            raise UnreadableFile("no page can be found in it, so it may be cut short; get another copy")

    @cached_property
    def damage(self) -> str:
        if not self._document.is_repaired:
            return ""
        if lost := sum(self._is_lost(number) for number in range(1, self.pages + 1)):
            return f"cut short or damaged: {lost} of {self.pages} pages are lost; get another copy"
        return "cut short; get another copy" if self._cut_object else ""

    def attachments(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        """The name and content of each embedded file, sound and film, wherever in the file it hangs."""
        for xref in range(1, self._document.xref_length()):
            text = self._object(xref)
            if "/EF" in text:
                yield from _embedded(mupdf.pdf_load_object(mupdf.pdf_specifics(self._document.this), xref))
            elif re.search(r"/(Subtype|S)/(Sound|Movie)\b", text):
                yield f"audio or video (object {xref})", ()

    def _open(self) -> pymupdf.Document:
        return pymupdf.open(None if self._content else self._path, self._content, "pdf")

    def close(self) -> None:
        self._document.close()
        pymupdf.TOOLS.store_shrink(100)

    @contextmanager
    def page(self, number: int) -> Iterator["PdfPage"]:
        """The page, with MuPDF's errors inside the block raised as UnreadablePage."""
        # MuPDF keeps every object it has parsed and every image it has decoded.
        self._loaded += 1
        if self._decoded > KEPT_BYTES:
            pymupdf.TOOLS.store_shrink(100)
            self._decoded = 0
        if self._loaded % PAGES_BETWEEN_REOPENING == 0:
            self._document.close()
            self._document = self._open()
        # Unless they are read out, MuPDF passes over a warning that repeats the page before's.
        pymupdf.TOOLS.mupdf_warnings(reset=True)
        try:
            if self._document.is_repaired and self._is_lost(number):
                raise UnreadablePage("its content is missing: the file is cut short or damaged; get another copy")
            if number != self._weighed:
                document = mupdf.pdf_specifics(self._document.this)
                check_page(document, mupdf.pdf_lookup_page_obj(document, number - 1), self._sound)
                self._weighed = number
            page = PdfPage(self._document[number - 1])
            self._decoded += sum(page.image_bytes)
            yield page
        except MUPDF_ERRORS as error:
            if "alloc" in str(error):
                raise UnreadablePage("memory ran out; use fewer --workers, with --retry-failed") from error
            raise UnreadablePage(f"damaged ({error}); get another copy") from error

    def size(self, number: int) -> tuple[float, float]:
        with self.page(number) as page:
            return page.width, page.height

    def draw(self, number: int, scale: float) -> PageImage:
        with self.page(number) as page:
            return page.draw(scale, colour=True)

    @cached_property
    def _cut_object(self) -> int:
        """The number of the object in the middle of which the file ends, or 0."""
        with self._path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = max(0, data.rfind(b"endobj"))
            header = re.search(rb"(\d+)\s+\d+\s+obj\b(?![^>]*/XRef)", data[end : end + 4096])
        return int(header[1]) if header else 0

    def _object(self, xref: int) -> str:
        try:
            return self._document.xref_object(xref, compressed=True)
        except MUPDF_ERRORS:
            return "null"

    def _is_lost(self, number: int) -> bool:
        """Whether the page, or anything that it is drawn from, is missing from a repaired file."""
        try:
            xref = self._document.page_xref(number - 1)
            if self._object(xref) == "null" or xref == self._cut_object:
                return True
            roots = " ".join(self._document.xref_get_key(xref, key)[1] for key in ("Contents", "Resources"))
        except MUPDF_ERRORS:
            return True
        seen: set[int] = set()
        waiting = [roots]
        while waiting:
            for child in set(map(int, REFERENCE.findall(waiting.pop()))) - seen - self._whole:
                text = self._object(child)
                if text == "null" or child == self._cut_object:
                    return True
                seen.add(child)
                if "/Type/Page" not in text:
                    waiting.append(text)
        self._whole |= seen
        return False


class PdfPage:
    """A page parsed once and drawn many times. Coordinates are those of the page as a viewer shows it."""

    def __init__(self, page: pymupdf.Page) -> None:
        self.page = page
        self.width: float = page.rect.width
        self.height: float = page.rect.height
        self._images = [image for image in page.get_images() if image[2] and image[3]]
        self.image_bytes = [
            decoded_bytes(width, height, bits, "Gray" in space) for _, _, width, height, bits, space, *_ in self._images
        ]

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
        """The picture's size and the page's place in it. A scan within a pixel of that size keeps its own pixels.

        MuPDF widens an image to whole pixels, and if it then differs by one, blurs it and takes three times as long.
        """
        across, down = self.width * scale, self.height * scale
        for _, _, *sides in (image[:4] for image in self._images):
            for width, height in (sides, sides[::-1]):
                if abs(width - across) < 1 and abs(height - down) < 1:
                    stretch = (width - 0.5) / self.width, 0, 0, (height - 0.5) / self.height
                    return (width, height), mupdf.FzMatrix(*stretch, 0.25, 0.25)
        return (max(1, round(across)), max(1, round(down))), mupdf.fz_scale(scale, scale)

    def draw_scan(self, *, text: bool) -> PageImage:
        """The page for OCR. A bare black-and-white scan is drawn in grey, which is several times faster."""
        bitonal = self._images and all(image[4] <= 1 for image in self._images) and not self.page.get_cdrawings()
        return self.draw(self.scan_scale(), colour=not bitonal, text=text)

    def scan_scale(self) -> float:
        """The scale at which the page's scan, if it is one image, has its own pixels."""
        usual = min(SCAN_DPI / 72, MAX_SCAN_SIDE / max(self.width, self.height))
        for _, _, width, height, *_ in self._images:
            scale = max(width, height) / max(self.width, self.height)
            if abs(min(width, height) / min(self.width, self.height) / scale - 1) < 0.03 and scale > 0.6:
                return min(scale, MAX_SCAN_SIDE / max(self.width, self.height)) if scale < 1.5 * usual else usual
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


def _embedded(value: mupdf.PdfObj) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Those of the file specifications that an object holds directly."""
    if mupdf.pdf_is_dict(streams := mupdf.pdf_dict_gets(value, "EF")):
        names = (mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(value, key)) for key in ("UF", "F"))
        yield next(filter(None, names), "unnamed attachment"), _blocks(streams)
        return
    for child in members_of(value):
        if not mupdf.pdf_is_indirect(child):
            yield from _embedded(child)


def _blocks(streams: mupdf.PdfObj) -> Iterator[bytes]:
    try:
        stream = mupdf.pdf_open_stream(next(filter(mupdf.pdf_is_stream, members_of(streams))))
        block = bytearray(1 << 20)
        while count := mupdf.fz_read(stream, mupdf.python_mutable_buffer_data(block), len(block)):
            yield bytes(block[:count])
    except (*MUPDF_ERRORS, StopIteration) as error:
        raise UnreadableFile("the PDF names it, but its content is missing or damaged") from error
