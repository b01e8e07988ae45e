"""Taking a page apart into the rows of its location matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pymupdf

from unbinder.export.archive.matrix import Element, PageMatrix, Payload, PictureFormat, Shape, StoredCell
from unbinder.export.archive.paint import paint_page
from unbinder.export.archive.typeset import set_words
from unbinder.export.painting.pictures import MAX_SIDE, compress, is_fine, safe_picture
from unbinder.export.painting.words import BLACK, Colour, PlacedWord, place_word, printed
from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.pdf import PdfSource
from unbinder.reading.pixels import window
from unbinder.reading.render import corners, draw_safely
from unbinder.reading.source import Source
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Region
from unbinder.records.reading import PageImage, Pixels, Reading

DIGITAL_SCALE = 200 / 72
SHADES, RULES, REDACTIONS, RESIDUAL, FIGURES, TEXT = range(6)
"""The layers, from the bottom."""
FIGURE_KINDS = ("chart", "photo", "drawing")
VISIBLE_CHANGE = 24
OVERHANG = 0.18
"""How far accents and italics reach out of a word's box, in font sizes."""
MAX_RESIDUAL_PIECES = 40
JOINED_WITHIN = 100
"""Marks nearer than the page's long side divided by this go into one residual picture."""
HAIRLINE = 0.4


@dataclass(frozen=True, slots=True)
class SeparatedPage:
    matrix: PageMatrix
    pictures: Mapping[int, bytes]
    """By element id."""
    original: PageImage | None = None
    """What a restored page should look like."""


def separate_page(source: Source, page: ParsedPage) -> SeparatedPage:
    """A page's elements and pictures. Ink that no word, shape or figure accounts for becomes residual pictures."""
    reading, frame = page.reading, page.reading.frame
    if reading.status == "failed":
        return SeparatedPage(PageMatrix(page=page.id.number, status="failed", reason=reading.reason), {})
    words, original, background = _words_and_background(source, page)
    gathered = _Elements(frame, background)
    gathered.add_shapes(reading)
    for order, region in enumerate(page.layout.regions):
        gathered.add_region(region, order, [piece for index in region.words for piece in words[index]])
    blank = PageMatrix(
        page=page.id.number,
        status=reading.status,
        width=frame.width,
        height=frame.height,
        in_points=isinstance(source, PdfSource),
        turn=frame.turn,
        skew=frame.skew,
    )
    gathered.add_residual(blank)
    return SeparatedPage(blank.model_copy(update={"elements": tuple(gathered.elements)}), gathered.pictures, original)


def _words_and_background(
    source: Source, page: ParsedPage
) -> tuple[list[tuple[PlacedWord, ...]], PageImage | None, PageImage | None]:
    """The placed words, the page's picture, and that picture without the words that will be set in type.

    A word that OCR read is a guess, so it stays ink in the picture, and its text stays invisible.
    """
    reading, number = page.reading, page.id.number
    words: list[tuple[PlacedWord, ...]] = [(place_word(word, reading.frame),) for word in reading.words]
    if not isinstance(source, PdfSource):
        original = safe_picture(source, number, reading, MAX_SIDE)
        return words if original else [(printed(pieces[0]),) for pieces in words], original, original
    with source.page(number) as pdf:
        scale = DIGITAL_SCALE if reading.source == "digital" else pdf.scan_scale()
        original = safe_picture(source, number, reading, scale * max(reading.frame.upright))
        if not original or reading.source not in ("digital", "mixed"):
            return words, original, original
        words = set_words(pdf.page, reading)
        bare = draw_safely(pdf, original.scale, reading, text=False)
    typed = np.zeros(original.pixels.shape[:2], np.uint8)
    for word, (placed, *_) in sorted(zip(reading.words, words, strict=True), key=lambda pair: not pair[1][0].font):
        box = reading.frame.to_page(word.box.padded(OVERHANG * placed.size if placed.font else 0))
        typed[window(box.scaled(original.scale))] = bool(placed.font)
    return words, original, PageImage(cv2.copyTo(bare.pixels, typed, original.pixels.copy()), original.scale)


class _Elements:
    """The elements of one page as they are gathered."""

    def __init__(self, frame: Frame, background: PageImage | None) -> None:
        self._frame, self._background = frame, background
        self.elements: list[Element] = []
        self.pictures: dict[int, bytes] = {}

    def add_shapes(self, reading: Reading) -> None:
        for shade in sorted(reading.shades, key=lambda shade: -shade.area):
            self._add("shade", self._frame.to_page(shade), SHADES, Payload(shapes=(self._shape(shade),)))
        if rules := [self._rule(rule) for rule in reading.rules]:
            self._add("rules", self._frame.to_page(enclose(reading.rules)), RULES, Payload(shapes=tuple(rules)))
        for redaction in reading.redactions:
            shape = self._shape(redaction.box, outlined=redaction.style == "outlined")
            payload = Payload(shapes=(shape,), code=redaction.code)
            self._add("redaction", self._frame.to_page(redaction.box), REDACTIONS, payload)

    def add_region(self, region: Region, order: int, words: Sequence[PlacedWord]) -> None:
        box = self._frame.to_page(region.box)
        cells = tuple(
            StoredCell(
                row=cell.row,
                col=cell.col,
                row_span=cell.row_span,
                col_span=cell.col_span,
                box=self._frame.to_page(cell.box).rounded(),
                text=cell.text,
                state=cell.state,
            )
            for cell in (region.table.cells if region.table else ())
        )
        payload = Payload(words=tuple(words), cells=cells, code=region.text if region.kind == "checkbox" else "")
        if region.kind in FIGURE_KINDS and self._background and (pixels := self._on_page(box, self._background)).area:
            self._add_picture(region.kind, pixels, self._background, FIGURES, payload, order)
        elif region.kind != "redaction" or words:
            self._add(region.kind, box, TEXT, payload, order)

    def add_residual(self, blank: PageMatrix) -> None:
        if not self._background:
            return
        scale = self._background.scale
        pixels = self._background.pixels.copy()
        shapes = tuple(element for element in self.elements if element.z < RESIDUAL)
        drawn = picture_of(blank.model_copy(update={"elements": shapes}), {}, pixels.shape)
        unexplained = _differences(pixels, drawn)
        for figure in (element for element in self.elements if element.z == FIGURES):
            # A margin stays, or a viewer would show a seam of paper around the figure.
            inner = window(figure.box.scaled(scale).padded(-2))
            unexplained[window(figure.box.scaled(scale))], pixels[inner] = 0, 255
        for piece in _pieces(unexplained, reach=max(unexplained.shape) // JOINED_WITHIN):
            self._add_picture("residual", piece, PageImage(pixels, scale), RESIDUAL, Payload())

    def _add(self, kind: str, box: Box, z: int, payload: Payload, order: int | None = None) -> None:
        row = {"kind": kind, "box": box.rounded(3), "z": z, "reading_order": order, "payload": payload}
        self.elements.append(Element.model_validate({"id": len(self.elements), **row}))

    def _add_picture(
        self, kind: str, pixels: Box, image: PageImage, z: int, payload: Payload, order: int | None = None
    ) -> None:
        data = compress(np.ascontiguousarray(image.pixels[window(pixels)]), fine=is_fine(image), photo=kind == "photo")
        self.pictures[len(self.elements)] = data
        height, width = image.pixels.shape[:2]
        box = Box(*(np.array(pixels) * ((self._frame.width / width, self._frame.height / height) * 2)).tolist())
        self._add(kind, box, z, payload.model_copy(update={"picture": _format(data)}), order)

    @staticmethod
    def _on_page(box: Box, image: PageImage) -> Box:
        rows, columns = window(box.scaled(image.scale).padded(2))
        height, width = image.pixels.shape[:2]
        return Box(columns.start, rows.start, min(columns.stop, width), min(rows.stop, height))

    def _shape(self, box: Box, outlined: bool = False, colour: Colour | None = None) -> Shape:
        points = tuple(map(tuple, corners(box, self._frame).round(2).tolist()))
        return Shape(corners=points, colour=colour or self._colour(box), outlined=outlined)

    def _rule(self, rule: Box) -> Shape:
        """The shape of a ruling line, as thick and as dark as its ink: its box may be no more than its centre line."""
        box = rule.padded(max(0, HAIRLINE - rule.width) / 2, max(0, HAIRLINE - rule.height) / 2)
        patch = self._patch(box)
        if not patch.size:
            return self._shape(box)
        profile = np.median(patch, axis=int(patch.shape[1] > patch.shape[0]))
        red, green, blue = profile[profile.sum(axis=1).argmin()].astype(int).tolist()
        return self._shape(box, colour=(red, green, blue))

    def _colour(self, box: Box) -> Colour:
        patch = self._patch(box)
        red, green, blue = np.median(patch[::3, ::3], axis=(0, 1)).astype(int).tolist() if patch.size else BLACK
        return red, green, blue

    def _patch(self, box: Box) -> Pixels:
        if not self._background:
            return np.zeros((0, 0, 3), np.uint8)
        return self._background.pixels[window(self._frame.to_page(box).scaled(self._background.scale))]


def picture_of(matrix: PageMatrix, pictures: Mapping[int, bytes], shape: tuple[int, ...]) -> Pixels:
    """The restored page in RGB, at the height and width given."""
    with pymupdf.open() as pdf:
        paint_page(pdf, matrix, pictures)
        page = pdf[0]
        pixmap = page.get_pixmap(matrix=pymupdf.Matrix(shape[1] / page.rect.width, shape[0] / page.rect.height))
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    return np.ascontiguousarray(pixels[: shape[0], : shape[1]])


def _differences(wanted: Pixels, drawn: Pixels) -> Pixels:
    """Where either picture has a colour that the other lacks within a pixel; edges never fall exactly alike."""
    near = np.ones((3, 3), np.uint8)
    excess = np.zeros_like(wanted)
    for one, other in ((wanted, drawn), (drawn, wanted)):
        darker = cv2.subtract(cv2.erode(other, near), one)
        lighter = cv2.subtract(one, cv2.dilate(other, near))
        excess = cv2.max(excess, cv2.max(darker, lighter))
    return cv2.compare(cv2.inRange(excess, (0, 0, 0), (VISIBLE_CHANGE,) * 3), 0, cv2.CMP_EQ)


def _pieces(unexplained: Pixels, reach: int) -> list[Box]:
    """Boxes in pixels around the marks, with near ones joined; a single box if they are many or fill the page."""
    joined = cv2.dilate(unexplained, np.ones((reach | 1,) * 2, np.uint8))
    rects = map(cv2.boundingRect, cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    boxes = sorted(Box(x, y, x + width, y + height) for x, y, width, height in rects)
    if len(boxes) > MAX_RESIDUAL_PIECES or sum(box.area for box in boxes) > 0.5 * unexplained.size:
        return [enclose(boxes)]
    return boxes


def _format(data: bytes) -> PictureFormat:
    return "png" if data.startswith(b"\x89PNG") else "jpeg" if data.startswith(b"\xff\xd8") else "tiff"
