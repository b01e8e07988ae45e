"""One new PDF page, painted in the units of the original page with the origin at the top left."""

import io
import math
import zlib
from collections.abc import Iterable, Sequence

import pymupdf
from PIL import ExifTags, Image
from pymupdf import mupdf

from unbinder.export.painting import glyphless
from unbinder.export.painting.words import BLACK, Colour, FontName, PlacedWord, is_right_to_left, load_font
from unbinder.geometry import Box

LETTER = (612.0, 792.0)
MAX_CODES = 0xFFFF
CMAP_BLOCK = 100


def points_per_unit(width: float, height: float, *, in_points: bool) -> float:
    """The scale of a new page. One that is measured in pixels gets the long side of letter paper."""
    return 1.0 if in_points else max(LETTER) / max(width, height)


def append_notice(pdf: pymupdf.Document, number: int) -> None:
    """Add a page that stands for one that could not be read, and so could not be checked for covered text."""
    pdf.new_page(width=LETTER[0], height=LETTER[1]).insert_text((72, 90), f"Page {number} could not be read.")


class Canvas:
    def __init__(self, pdf: pymupdf.Document, width: float, height: float, scale: float = 1.0) -> None:
        """`scale` is points to a unit. Nothing is added to the PDF's pages until `finish`."""
        self._pdf = pdf
        self._size = (width * scale, height * scale)
        self._operators = [f"{scale:.6f} 0 0 {-scale:.6f} 0 {height * scale:.3f} cm"]
        self._images: list[int] = []
        self._codes: dict[FontName | None, dict[str, int]] = {}

    def polygon(self, points: Iterable[Sequence[float]], fill: Colour, outlined: bool = False) -> None:
        path = " ".join(f"{x:.2f} {y:.2f} {'l' if index else 'm'}" for index, (x, y) in enumerate(points))
        self._operators.append(f"{_rgb(fill)} rg {path} {'b' if outlined else 'f'}")

    def picture(self, box: Box, compressed: bytes) -> None:
        """Paint the output of `pictures.compress`."""
        place = f"{box.width:.3f} 0 0 {-box.height:.3f} {box.x0:.3f} {box.y1:.3f} cm"
        self._operators.append(f"q {place} /I{len(self._images)} Do Q")
        self._images.append(self._stream(*_image_object(compressed)))

    def words(self, words: Iterable[PlacedWord]) -> None:
        style, operators = None, ["q BT"]
        for word in (word for word in words if word.text):
            if style != (word.font, word.colour):
                style = (word.font, word.colour)
                operators.append(f"/{word.font or 'hidden'} 1 Tf {0 if word.font else 3} Tr {_rgb(word.colour)} rg")
            # Viewers expect characters in the order they stand, from the left.
            text = word.text[::-1] if is_right_to_left(word.text) else word.text
            natural = load_font(word.font).text_length(text, 1) if word.font else len(text) * glyphless.ADVANCE / 1000
            stretch = word.length / natural if natural else word.size
            cos, sin = math.cos(math.radians(word.angle)), math.sin(math.radians(word.angle))
            matrix = (stretch * cos, stretch * sin, word.size * sin, -word.size * cos, word.x, word.y)
            # The space keeps two words apart for a viewer when their boxes touch.
            codes = "".join(f"{self._code(word.font, character):04x}" for character in text + " " * (not word.joined))
            operators.append(f"{' '.join(f'{round(n, 3) + 0:.3f}' for n in matrix)} Tm<{codes}>Tj")
        self._operators += [*operators, "ET Q"]

    def finish(self) -> None:
        fonts = "".join(f"/{name or 'hidden'} {self._font(name, codes)} 0 R" for name, codes in self._codes.items())
        images = "".join(f"/I{index} {xref} 0 R" for index, xref in enumerate(self._images))
        contents = self._deflated("\n".join(self._operators).encode())
        page = self._pdf.new_page(width=self._size[0], height=self._size[1])
        self._pdf.xref_set_key(page.xref, "Resources", f"<</Font<<{fonts}>>/XObject<<{images}>>>>")
        self._pdf.xref_set_key(page.xref, "Contents", f"{contents} 0 R")

    def _code(self, font: FontName | None, character: str) -> int:
        codes = self._codes.setdefault(font, {})
        if character not in codes:
            codes[character] = load_font(font).has_glyph(ord(character)) if font else min(len(codes) + 1, MAX_CODES)
        return codes[character]

    def _font(self, name: FontName | None, codes: dict[str, int]) -> int:
        """The font with this page's own map back to text. MuPDF's would turn a hyphen into a soft one."""
        if name:
            shared = mupdf.pdf_add_cid_font(mupdf.pdf_specifics(self._pdf.this), load_font(name).this)
            base, descendants = (
                self._pdf.xref_get_key(mupdf.pdf_to_num(shared), key)[1] for key in ("BaseFont", "DescendantFonts")
            )
        else:
            base = "/Glyphless"
            descendants = f"[{self._glyphless(len(codes))} 0 R]"
        return self._object(
            f"/Type/Font/Subtype/Type0/BaseFont{base.replace(' ', '#20')}/Encoding/Identity-H"
            f"/DescendantFonts{descendants}/ToUnicode {self._deflated(_unicode_map(codes))} 0 R"
        )

    def _glyphless(self, count: int) -> int:
        font = glyphless.glyphless_font()
        descriptor = self._object(
            f"/Type/FontDescriptor/FontName/Glyphless/Flags 5/ItalicAngle 0/StemV 80/CapHeight {glyphless.ASCENT}"
            f"/Ascent {glyphless.ASCENT}/Descent {glyphless.DESCENT}"
            f"/FontBBox[0 {glyphless.DESCENT} {glyphless.ADVANCE} {glyphless.ASCENT}]"
            f"/FontFile2 {self._stream(f'/Length1 {len(font)}', '/FlateDecode', zlib.compress(font))} 0 R"
        )
        glyphs = self._deflated(b"\0\1" * (count + 1))
        return self._object(
            f"/Type/Font/Subtype/CIDFontType2/BaseFont/Glyphless/DW {glyphless.ADVANCE}/CIDToGIDMap {glyphs} 0 R"
            f"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor {descriptor} 0 R"
        )

    def _object(self, entries: str) -> int:
        xref: int = self._pdf.get_new_xref()
        self._pdf.update_object(xref, f"<<{entries}>>")
        return xref

    def _deflated(self, data: bytes) -> int:
        return self._stream("", "/FlateDecode", zlib.compress(data))

    def _stream(self, entries: str, coding: str, data: bytes, parameters: str = "") -> int:
        """Add a stream object. Its data is stored already compressed, so that a long PDF stays small in memory."""
        xref = self._object(entries)
        self._pdf.update_stream(xref, data, compress=False)
        self._pdf.xref_set_key(xref, "Filter", coding)
        if parameters:
            self._pdf.xref_set_key(xref, "DecodeParms", parameters)
        return xref


def _image_object(compressed: bytes) -> tuple[str, str, bytes, str]:
    """An image's PDF entries, its filter, its data and the filter's parameters."""
    image = Image.open(io.BytesIO(compressed), formats=("TIFF", "PNG", "JPEG"))
    entries = f"/Subtype/Image/Width {image.width}/Height {image.height}/ColorSpace"
    if image.format == "JPEG":
        return (
            f"{entries}/Device{'Gray' if image.mode == 'L' else 'RGB'}/BitsPerComponent 8",
            "/DCTDecode",
            compressed,
            "",
        )
    if image.format == "TIFF":
        tags = image.getexif()
        start, length = (_single(tags[tag]) for tag in (ExifTags.Base.StripOffsets, ExifTags.Base.StripByteCounts))
        parameters = f"<</K -1/Columns {image.width}/Rows {image.height}/BlackIs1 true>>"
        return f"{entries}/DeviceGray/BitsPerComponent 1", "/CCITTFaxDecode", compressed[start:][:length], parameters
    palette = bytes(image.getpalette() or BLACK)
    bits = 4 if len(palette) <= 3 * 16 else 8
    space = f"[/Indexed/DeviceRGB {len(palette) // 3 - 1}<{palette.hex()}>]/BitsPerComponent {bits}"
    return entries + space, "/FlateDecode", zlib.compress(image.tobytes("raw", "P;4" if bits == 4 else "P")), ""


def _single(value: int | tuple[int, ...]) -> int:
    return value if isinstance(value, int) else value[0]


def _rgb(colour: Colour) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in colour)


def _unicode_map(codes: dict[str, int]) -> bytes:
    pairs = [f"<{code:04x}><{text.encode('utf-16-be', 'replace').hex()}>" for text, code in codes.items()]
    blocks = (pairs[start : start + CMAP_BLOCK] for start in range(0, len(pairs), CMAP_BLOCK))
    return "\n".join(
        [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
            *(line for block in blocks for line in (f"{len(block)} beginbfchar", *block, "endbfchar")),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
    ).encode()
