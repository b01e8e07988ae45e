"""Limits on a PDF page, checked before MuPDF draws it, which cannot be interrupted.

A few kilobytes can stand for terabytes.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from pymupdf import mupdf

from unbinder.errors import UnreadablePage

MAX_COMMAND_BYTES = 50_000_000
MAX_SHAPES = 500_000
MAX_LETTERS = 500_000
MAX_NESTING = 50
MAX_IMAGE_BYTES = 300_000_000
MAX_PAGE_IMAGE_BYTES = 1_000_000_000
MAX_PART_BYTES = 100_000_000
"""For a font, a colour profile or the like."""
REMEDY = "print it to a new PDF as an image"

REFERENCE = re.compile(r"(\d+) \d+ R\b")
_NAME = re.compile(rb"/([^\s/<>\[\]()%{}\0]+)")
_PAINTING = re.compile(rb"\s(?:[fFBb]\*?|[Ss]|Do|sh)(?=[\s/]|\Z)")
_STRING = re.compile(rb"\([^()]*\)")
_HEX_STRING = re.compile(rb"<[0-9A-Fa-f]+>")
_INLINE_IMAGE = re.compile(rb"BI(\s*/.{0,2000}?)\sID\s.*?(?:\sEI\s|\Z)", re.DOTALL)
_INLINE_SIDES = [re.compile(rb"/(?:%s)\s+(\d{1,9})" % name) for name in (b"W|Width", b"H|Height")]


@dataclass(frozen=True, slots=True)
class _Load:
    """What a stream draws, once everything that it repeats is written out."""

    commands: int = 0
    shapes: int = 0
    letters: int = 0

    def plus(self, other: "_Load", times: int = 1) -> "_Load":
        return _Load(
            self.commands + times * other.commands,
            self.shapes + times * other.shapes,
            self.letters + times * other.letters,
        ).checked()

    def checked(self) -> "_Load":
        """Itself. Raises UnreadablePage past a limit."""
        for amount, limit, unit in (
            (self.commands, MAX_COMMAND_BYTES, "bytes of drawing commands"),
            (self.shapes, MAX_SHAPES, "shapes"),
            (self.letters, MAX_LETTERS, "letters"),
        ):
            if amount > limit:
                raise UnreadablePage(f"holds more than {limit:,} {unit}; {REMEDY}")
        return self


def decoded_bytes(width: int, height: int, bits: int, grey: bool) -> int:
    """The memory that an image takes once MuPDF has decoded it."""
    # MuPDF shrinks a black-and-white image as it decodes it.
    return width * height // 4 if bits <= 1 else width * height * (1 if grey else 3)


def check_page(document: mupdf.PdfDocument, page: mupdf.PdfObj, checked: set[int]) -> None:
    """Raise UnreadablePage if the page is past a limit.

    `checked` gathers the object numbers of the file's fonts and other parts that are within the limits.
    """
    meter = _Meter(document, checked)
    resources = mupdf.pdf_dict_gets_inheritable(page, "Resources")
    load = meter.content(_get(page, "Contents"), resources, depth=0, repeated=False)
    for annotation in members_of(_get(page, "Annots")):
        look = _get(annotation, "AP/N")
        for state in [look] if mupdf.pdf_is_stream(look) else members_of(look):
            load = load.plus(meter.drawing(state, resources, depth=1, repeated=False))


class _Meter:
    """Adds up what one page draws."""

    def __init__(self, document: mupdf.PdfDocument, checked: set[int]) -> None:
        self._document, self._checked = document, checked
        self._drawings: dict[int, _Load] = {}
        self._image_bytes = 0

    def content(self, streams: mupdf.PdfObj, resources: mupdf.PdfObj, depth: int, repeated: bool) -> _Load:
        """The load of a content stream. `repeated` is true inside a pattern or a mask."""
        if depth > MAX_NESTING:
            raise UnreadablePage(f"its drawings are nested more than {MAX_NESTING} deep; {REMEDY}")
        commands = b""
        with suppress(mupdf.FzErrorBase):  # damage is for the reader to report
            size = mupdf.fz_skip(mupdf.pdf_open_contents_stream(self._document, streams), MAX_COMMAND_BYTES + 1)
            _Load(size).checked()
            opened = mupdf.pdf_open_contents_stream(self._document, streams)
            commands = mupdf.fz_read_all(opened, size).fz_buffer_extract()
        size = len(commands)
        commands = _INLINE_IMAGE.sub(self._inline_image, commands)
        shapes = letters = 0
        # The page's commands are drawn once, and few are long enough to pass a limit.
        if depth or size > MAX_LETTERS:
            shapes = _PAINTING.subn(b"", commands, MAX_SHAPES + 1)[1]
            # Hexadecimal strings mostly spend four digits on a letter.
            letters = _length_of(_STRING, commands) + _length_of(_HEX_STRING, commands) // 4
        load = _Load(size, shapes, letters).checked()
        for kind, resource, uses in _used(resources, commands):
            cell = _get(resource, "SMask/G") if kind == "ExtGState" else resource
            if kind == "XObject" and mupdf.pdf_to_name(_get(resource, "Subtype")) == "Image":
                self._image(resource)
            elif kind == "XObject":
                load = load.plus(self.drawing(resource, resources, depth + 1, repeated), uses)
            elif kind in ("Pattern", "ExtGState") and mupdf.pdf_is_stream(cell):
                # Once chosen, it is drawn for every shape. A map may choose it for only a few of its many.
                load = load.plus(self.drawing(cell, resources, depth + 1, True), max(uses, shapes * repeated))
            elif mupdf.pdf_to_num(resource) not in self._checked:
                self._parts(resource)
                glyphs = _Load()
                for glyph in members_of(_get(resource, "CharProcs")):
                    glyphs = glyphs.plus(self.drawing(glyph, _get(resource, "Resources"), depth + 1, True))
                if number := mupdf.pdf_to_num(resource):
                    self._checked.add(number)
        return load

    def drawing(self, stream: mupdf.PdfObj, outer: mupdf.PdfObj, depth: int, repeated: bool) -> _Load:
        """The load of a form, a pattern or a glyph, measured once however often it is used."""
        if (number := mupdf.pdf_to_num(stream)) not in self._drawings:
            self._drawings[number] = _Load()  # MuPDF leaves out a drawing that is inside itself
            listed = _get(stream, "Resources")
            self._drawings[number] = self.content(
                stream, listed if mupdf.pdf_is_dict(listed) else outer, depth, repeated
            )
        return self._drawings[number]

    def _image(self, image: mupdf.PdfObj) -> None:
        for layer in (image, _get(image, "SMask"), _get(image, "Mask")):
            if not mupdf.pdf_is_stream(layer) or (number := mupdf.pdf_to_num(layer)) in self._drawings:
                continue
            self._drawings[number] = _Load()
            width, height, bits = (
                mupdf.pdf_to_int(_get(layer, key)) for key in ("Width", "Height", "BitsPerComponent")
            )
            self._pixels(width, height, bits, "Gray" in mupdf.pdf_to_name(_get(layer, "ColorSpace")))
            self._parts(_get(layer, "ColorSpace"))

    def _inline_image(self, image: re.Match[bytes]) -> bytes:
        width, height = (int(found[1]) if (found := side.search(image[1])) else 0 for side in _INLINE_SIDES)
        self._pixels(width, height, 8 if re.search(rb"/B\w+\s+(8|16)", image[1]) else 1, grey=True)
        return b" Do "

    def _pixels(self, width: int, height: int, bits: int, grey: bool) -> None:
        size = max(0, decoded_bytes(width, height, bits, grey))
        self._image_bytes += size
        if size > MAX_IMAGE_BYTES:
            raise UnreadablePage(f"holds an image of {width} by {height} pixels; rescan it at a lower resolution")
        if self._image_bytes > MAX_PAGE_IMAGE_BYTES:
            raise UnreadablePage(f"its images unpack to more than {MAX_PAGE_IMAGE_BYTES:,} bytes; {REMEDY}")

    def _parts(self, resource: mupdf.PdfObj) -> None:
        """Check every stream that a resource leads to, since MuPDF unpacks each of them whole."""
        seen: set[int] = set()
        waiting = [resource]
        while waiting:
            part = waiting.pop()
            text = _printed(part)
            if "/Type/Page" in text or "/Subtype/Image" in text:
                continue
            with suppress(mupdf.FzErrorBase):
                size = mupdf.pdf_is_stream(part) and mupdf.fz_skip(mupdf.pdf_open_stream(part), MAX_PART_BYTES + 1)
                if size > MAX_PART_BYTES:
                    raise UnreadablePage(f"holds a font or profile of more than {MAX_PART_BYTES:,} bytes; {REMEDY}")
            new = set(map(int, REFERENCE.findall(text))) - seen - self._checked
            seen |= new
            count = mupdf.pdf_xref_len(self._document)
            waiting += (mupdf.pdf_new_indirect(self._document, number, 0) for number in new if number < count)
        self._checked |= seen


def _used(resources: mupdf.PdfObj, commands: bytes) -> Iterator[tuple[str, mupdf.PdfObj, int]]:
    """Each resource that the commands name, and how often. A file may list every page's resources on each."""
    spelt = Counter(_NAME.findall(commands)).items()
    names = [(unquote_to_bytes(name.replace(b"#", b"%")).decode(errors="replace"), uses) for name, uses in spelt]
    for kind in ("XObject", "Pattern", "ExtGState", "Font", "Shading", "ColorSpace"):
        if not mupdf.pdf_dict_len(listed := _get(resources, kind)):
            continue
        for name, uses in names:
            # Wrapping each miss in an object would cost more than the search.
            if mupdf.ll_pdf_dict_gets(listed.m_internal, name):
                yield kind, mupdf.pdf_dict_gets(listed, name), uses


def _length_of(string: re.Pattern[bytes], commands: bytes) -> int:
    rest, count = string.subn(b"", commands, MAX_LETTERS + 1)
    return len(commands) - len(rest) - 2 * count


def _printed(value: mupdf.PdfObj) -> str:
    buffer = mupdf.FzBuffer(256)
    output = mupdf.FzOutput(buffer)
    mupdf.pdf_print_obj(output, mupdf.pdf_resolve_indirect(value), 1, 1)
    output.fz_close_output()
    return buffer.fz_buffer_extract().decode("latin-1")


def _get(value: mupdf.PdfObj, path: str) -> mupdf.PdfObj:
    return mupdf.pdf_dict_getp(value, path)


def members_of(value: mupdf.PdfObj) -> list[mupdf.PdfObj]:
    """The values of a dictionary or an array."""
    if mupdf.pdf_is_dict(value):
        return [mupdf.pdf_dict_get_val(value, index) for index in range(mupdf.pdf_dict_len(value))]
    return [mupdf.pdf_array_get(value, index) for index in range(mupdf.pdf_array_len(value))]
