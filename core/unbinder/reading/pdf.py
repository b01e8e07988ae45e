"""PDF files: opening them, telling what a damaged one has lost, and listing their attachments."""

import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from unbinder.errors import UnreadableFile, UnreadablePage
from unbinder.reading.pdf_limits import REFERENCE, check_page, members_of
from unbinder.reading.pdf_page import PdfPage
from unbinder.records.reading import PageImage

MAX_CACHED_BYTES = 16_000_000
PAGES_BETWEEN_REOPENING = 500
TAIL_BYTES = 4096
MUPDF_ERRORS = (RuntimeError, ValueError, IndexError, mupdf.FzErrorBase)


class PdfSource:
    """An open PDF."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """Open the file, or `content` in its place."""
        pymupdf.TOOLS.mupdf_display_errors(False)
        self._path, self._content = path, content
        self._pages_loaded = 0
        self._cached_bytes = 0
        self._intact: set[int] = set()
        self._checked_parts: set[int] = set()
        self._checked_page = 0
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
        """What the file has lost, or ""."""
        if not self._document.is_repaired:
            return ""
        if lost := sum(self._is_lost(number) for number in range(1, self.pages + 1)):
            return f"cut short or damaged: {lost} of {self.pages} pages are lost; get another copy"
        return "cut short; get another copy" if self._cut_object else ""

    def attachments(self) -> Iterator[tuple[str, Iterable[bytes]]]:
        """The name and content of each embedded file, sound and film, wherever in the file it is attached."""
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
    def page(self, number: int) -> Iterator[PdfPage]:
        """The page, with MuPDF's errors inside the block raised as UnreadablePage."""
        # MuPDF keeps every object it has parsed and every image it has decoded.
        self._pages_loaded += 1
        if self._cached_bytes > MAX_CACHED_BYTES:
            pymupdf.TOOLS.store_shrink(100)
            self._cached_bytes = 0
        if self._pages_loaded % PAGES_BETWEEN_REOPENING == 0:
            self._document.close()
            self._document = self._open()
        # Unless they are read out, MuPDF passes over a warning that repeats the page before's.
        pymupdf.TOOLS.mupdf_warnings(reset=True)
        try:
            if self._document.is_repaired and self._is_lost(number):
                raise UnreadablePage("its content is missing: the file is cut short or damaged; get another copy")
            if number != self._checked_page:
                document = mupdf.pdf_specifics(self._document.this)
                check_page(document, mupdf.pdf_lookup_page_obj(document, number - 1), self._checked_parts)
                self._checked_page = number
            page = PdfPage(self._document[number - 1])
            self._cached_bytes += page.image_bytes
            yield page
        except MUPDF_ERRORS as error:
            if "alloc" in str(error):
                raise UnreadablePage("memory ran out; use fewer --workers, with --retry-failed") from error
            raise UnreadablePage(f"damaged ({error}); get another copy") from error

    def size(self, number: int) -> tuple[float, float]:
        """The page's width and height in points, as a viewer shows it."""
        with self.page(number) as page:
            return page.width, page.height

    def draw(self, number: int, scale: float) -> PageImage:
        """The page in RGB, at `scale` pixels a point."""
        with self.page(number) as page:
            return page.draw(scale, colour=True)

    @cached_property
    def _cut_object(self) -> int:
        """The number of the object in the middle of which the file ends, or 0."""
        with self._path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = max(0, data.rfind(b"endobj"))
            header = re.search(rb"(\d+)\s+\d+\s+obj\b(?![^>]*/XRef)", data[end : end + TAIL_BYTES])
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
            for child in set(map(int, REFERENCE.findall(waiting.pop()))) - seen - self._intact:
                text = self._object(child)
                if text == "null" or child == self._cut_object:
                    return True
                seen.add(child)
                if "/Type/Page" not in text:
                    waiting.append(text)
        self._intact |= seen
        return False


def _embedded(value: mupdf.PdfObj) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The files that an object holds directly, and not by reference."""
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
