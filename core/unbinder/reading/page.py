"""Reading one page: from its digital text where that is sound, and from its pixels where it is not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import cv2
import numpy as np

from unbinder.config.reading import ReadingSettings
from unbinder.config.run import Device
from unbinder.errors import UnreadablePage
from unbinder.geometry import Box, Frame
from unbinder.reading.digital.annotations import with_annotations
from unbinder.reading.digital.content import Content, read_content
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.joining import joined, reframed, stretched
from unbinder.reading.ocr.choice import Engines, choose_engines
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.reading.pdf_page import PdfPage
from unbinder.reading.pixels import grey, has_colour, set_upright, window
from unbinder.reading.redactions import Detection, find_redactions
from unbinder.reading.redactions.box_text import BatchReader
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.redactions.corrections import is_removed
from unbinder.reading.redactions.finalising import finalise_redactions
from unbinder.reading.render import draw_safely, may_show_covered_text, upright_image
from unbinder.reading.scans.scan import Scan, batch_reader, crop_reader, prepare, read_scan, without_watermark
from unbinder.reading.source import Source
from unbinder.reading.withheld import split_layer
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import CoveredText, PageImage, Reading, Redaction, Word

PICTURE_SCALE = 150 / 72
MAX_PICTURE_SIDE = 4200
MAX_SCAN_PIXELS = 24_000_000
MIN_LAYER_WORDS = 5
COVERED_SHARE = 0.5
MIN_FORM_WORDS = 60
"""A picture with fewer words on a digital page is a chart, and its small squares are keys."""


def describe_engines(settings: ReadingSettings, device: Device) -> str:
    """One sentence on which engine reads scans, and why. Raises UnbinderError when none can."""
    if settings.ocr == "never":
        return "OCR is off, so scans give only the text they already have."
    return choose_engines(settings, device).reason


class PageReader:
    """Reads pages under one set of settings, loading OCR when a page first needs it."""

    def __init__(self, settings: ReadingSettings, device: Device, handwriting: HandwritingReader | None = None) -> None:
        cv2.setNumThreads(1)
        self._settings = settings
        self._device = device
        self._handwriting = handwriting

    def read(
        self, source: Source, number: int, hocr: Source | None = None, labels: Sequence[RedactionLabel] = ()
    ) -> tuple[Reading, Callable[[], PageImage | None]]:
        """The page's reading, and a function that gives its upright picture with covered text painted out."""
        if isinstance(source, HocrSource):
            reading = source.read(number)
            return finalise_redactions(reading, labels) if labels else reading, lambda: None
        from_hocr = hocr.read(number) if isinstance(hocr, HocrSource) else None
        upright: PageImage | None
        if isinstance(source, ImageSource):
            frame = Frame(*source.size(number))
            image = source.draw(number, min(1.0, (MAX_SCAN_PIXELS / frame.upright.area) ** 0.5))
            reading, upright = self._read_pixels(Content(Reading("ok", frame), scanned=True), image, labels, from_hocr)
            reading = finalise_redactions(reading, labels)
        else:
            with source.page(number) as page:
                reading, upright = self._read_pdf(page, labels, from_hocr)
                if not reading.words and (fault := page.fault()):
                    raise UnreadablePage(f"damaged ({fault}); get another copy")
                reading = with_annotations(finalise_redactions(reading, labels), page.page)

        @cache
        def picture() -> PageImage | None:
            if upright and not may_show_covered_text(reading):
                return upright
            side = min(MAX_PICTURE_SIDE, round(PICTURE_SCALE * max(reading.frame.upright)))
            return upright_image(source, number, reading, side)

        return reading, picture

    @cached_property
    def _engines(self) -> Engines | None:
        if self._settings.ocr == "never":
            return None
        return replace(choose_engines(self._settings, self._device), handwriting=self._handwriting)

    def _read_pdf(
        self, page: PdfPage, labels: Sequence[RedactionLabel], from_hocr: Reading | None
    ) -> tuple[Reading, PageImage | None]:
        """The reading of a PDF page, and its upright picture if one with all its text was drawn on the way."""
        content = read_content(page)
        digital = content.reading
        if from_hocr or self._settings.ocr == "force":
            content = replace(content, reading=replace(digital, words=()), pictured=())
            return self._read_pixels(content, page.draw_scan(text=True), labels, from_hocr)
        if content.scanned or content.garbled or not digital.words:
            # A stamp is left out of the picture so that it hides nothing, but a code is what makes a box a redaction.
            text = content.garbled or any(exemption_code(word.text) for word in digital.words)
            drawn = digital.words if text else ()
            reading, upright = self._read_pixels(content, page.draw_scan(text=text), labels, drawn=drawn)
            return reading, upright if text or not digital.words else None
        if content.doubtful_boxes:
            scale = min(PICTURE_SCALE, MAX_PICTURE_SIDE / max(page.width, page.height))
            image = set_upright(draw_safely(page, scale, digital), digital.frame)
            found = self._find_redactions(image, digital.frame, labels)
            sure = tuple(_obscured_if_hatched(redaction, content.hatched) for redaction in found.sure)
            digital = joined(digital, Reading("ok", digital.frame, redactions=sure, doubtful=found.others))
        if not content.pictured and not content.layer:
            return digital, content.shown
        image = _whitened_outside(
            page.draw_scan(text=False), [digital.frame.to_page(area) for area in content.pictured]
        )
        return self._read_pixels(replace(content, reading=digital), image, labels)[0], None

    def _read_pixels(
        self,
        content: Content,
        image: PageImage,
        labels: Sequence[RedactionLabel],
        from_hocr: Reading | None = None,
        drawn: Sequence[Word] = (),
    ) -> tuple[Reading, PageImage]:
        """The page's content joined with what its pixels add, and the upright picture.

        `drawn` are the digital words that `image` shows, which OCR must not read again.
        """
        reuse = self._reuses_layer(content)
        engines = None if from_hocr or reuse else self._engines
        scan = without_watermark(self._prepare(content, image, keep_frame=from_hocr is not None), self._engines)
        layer = _reframed_words(content.layer, content.reading.frame, scan.frame)
        drawn = _reframed_words(drawn, content.reading.frame, scan.frame)
        digital = reframed(content.reading, scan.frame)
        found = self._find_redactions(scan.unwatermarked, scan.frame, labels, batch_reader(self._engines))
        known = [word.box for word in drawn] + [r.box for r in (*digital.redactions, *found.sure)]
        known += [checkbox.box for checkbox in digital.checkboxes]
        supplied = layer if reuse else ()
        if from_hocr:
            supplied = stretched(from_hocr.words, from_hocr.frame, digital.frame)
        from_pixels = replace(read_scan(scan, engines, known, supplied), redactions=found.sure, doubtful=found.others)
        if content.pictured and digital.words and len(from_pixels.words) < MIN_FORM_WORDS:
            from_pixels = replace(from_pixels, checkboxes=())
        visible, covered = _split_earlier_ocr(digital, from_pixels, layer, supplied if from_hocr else None, scan.image)
        if from_hocr or reuse:
            from_pixels = replace(from_pixels, words=tuple(visible), source="hocr" if from_hocr else "hidden")
        reading = joined(digital, from_pixels)
        has_scanned_text = from_pixels.status == "ok" and (content.scanned or content.garbled or content.pictured)
        unread = has_scanned_text and not (engines or from_hocr or reuse)
        return replace(
            reading,
            status="ok" if reading.words or reading.redactions else from_pixels.status,
            covered=covered,
            reason="its scanned text was not read, because OCR is off" if unread else "",
        ), scan.image

    def _find_redactions(
        self, image: PageImage, frame: Frame, labels: Sequence[RedactionLabel], read_batch: BatchReader | None = None
    ) -> Detection:
        """The redactions in a picture, less those that a person has removed, so that OCR reads what is in them."""
        found = find_redactions(image, crop_reader(self._engines), read_batch)
        return replace(found, sure=tuple(each for each in found.sure if not is_removed(each, frame, labels)))

    def _reuses_layer(self, content: Content) -> bool:
        mode = self._settings.ocr
        return (mode == "reuse" and len(content.layer) >= MIN_LAYER_WORDS) or (mode == "never" and bool(content.layer))

    def _prepare(self, content: Content, image: PageImage, keep_frame: bool) -> Scan:
        """The picture made ready for OCR, with unapplied redactions blacked out so that OCR cannot read under them."""
        digital = content.reading
        pixels = image.pixels if has_colour(image.pixels) else grey(image.pixels)
        for mark in content.marks:
            pixels[window(digital.frame.to_page(mark.box).scaled(image.scale).padded(1))] = 0
        if keep_frame:
            return prepare(PageImage(pixels, image.scale), Frame(digital.frame.width, digital.frame.height), None)
        # Where digital text is the body of the page, it says which way is up.
        orienting = self._engines.local.first if self._engines and (content.scanned or not digital.words) else None
        return prepare(PageImage(pixels, image.scale), digital.frame, orienting)


def _reframed_words(words: Sequence[Word], source: Frame, target: Frame) -> Sequence[Word]:
    return reframed(Reading("ok", source, tuple(words)), target).words


def _obscured_if_hatched(redaction: Redaction, hatched: Sequence[Box]) -> Redaction:
    """The redaction, as obscured if words are still drawn in it. Dense hatching can pass for solid paint."""
    shows_through = not redaction.code and any(map(redaction.box.holds_centre, hatched))
    return replace(redaction, style="obscured") if shows_through else redaction


def _split_earlier_ocr(
    digital: Reading, from_pixels: Reading, layer: Sequence[Word], hocr: Sequence[Word] | None, image: PageImage
) -> tuple[list[Word], tuple[CoveredText, ...]]:
    """The words of the supplied hOCR, or else of the OCR layer, that still show; and all the page's covered text."""
    redactions = joined(digital, from_pixels).redactions
    visible, in_layer = split_layer(layer, redactions, image, read=from_pixels.words)
    covered = (*digital.covered, *in_layer)
    if hocr is None:
        return visible, covered
    visible, in_hocr = split_layer(hocr, redactions, image, trusted=True)
    covered += tuple(in_hocr)
    return [
        word for word in visible if not any(word.box.share_inside(each.box) > COVERED_SHARE for each in covered)
    ], covered


def _whitened_outside(image: PageImage, areas: Sequence[Box]) -> PageImage:
    """The picture with everything outside the areas whitened."""
    pixels = np.full_like(image.pixels, 255)
    for area in areas:
        part = window(area.scaled(image.scale).padded(2))
        pixels[part] = image.pixels[part]
    return PageImage(pixels, image.scale)
