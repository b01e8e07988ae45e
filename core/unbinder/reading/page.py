"""Reading one page: from its own text where that is sound, and from its pixels where it is not."""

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
from unbinder.reading.pdf import PdfPage
from unbinder.reading.pixels import grey, has_colour, set_upright, window
from unbinder.reading.redactions import Detection, find_redactions
from unbinder.reading.redactions.box_text import BatchReader
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.redactions.corrections import is_removed
from unbinder.reading.redactions.finalising import finalise_redactions
from unbinder.reading.render import draw_safely, may_show_covered_text, upright_image
from unbinder.reading.scans.scan import Scan, batch_reader, crop_reader, prepare, read_scan, without_watermark
from unbinder.reading.source import Source
from unbinder.reading.withheld import sift_layer
from unbinder.records.labels import RedactionLabel
from unbinder.records.reading import CoveredText, PageImage, Reading, Redaction, Word

PICTURE_SCALE = 150 / 72
MAX_PICTURE_SIDE = 4200
MAX_SCAN_PIXELS = 24_000_000
MIN_LAYER_WORDS = 5
MIN_FORM_WORDS = 60
"""A picture with fewer words on a digital page is a chart, and its small squares are keys."""


def describe_engines(settings: ReadingSettings, device: Device) -> str:
    """One sentence on which engine reads scans, and why. Raises UnbinderError when none can."""
    if settings.ocr == "never":
        return "OCR is off, so scans give only the text they already have."
    return choose_engines(settings, device).reason


class PageReader:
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
        given = hocr.read(number) if isinstance(hocr, HocrSource) else None
        upright: PageImage | None
        if isinstance(source, ImageSource):
            frame = Frame(*source.size(number))
            image = source.draw(number, min(1.0, (MAX_SCAN_PIXELS / frame.upright.area) ** 0.5))
            reading, upright = self._read_pixels(Content(Reading("ok", frame), scanned=True), image, labels, given)
            reading = finalise_redactions(reading, labels)
        else:
            with source.page(number) as page:
                reading, upright = self._read_pdf(page, labels, given)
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
        self, page: PdfPage, labels: Sequence[RedactionLabel], given: Reading | None
    ) -> tuple[Reading, PageImage | None]:
        content = read_content(page)
        own = content.reading
        if given or self._settings.ocr == "force":
            content = replace(content, reading=replace(own, words=()), pictured=())
            return self._read_pixels(content, page.draw_scan(text=True), labels, given)
        if content.scanned or content.garbled or not own.words:
            # A stamp is left out of the picture so that it hides nothing, but a code is what makes a box a redaction.
            text = content.garbled or any(exemption_code(word.text) for word in own.words)
            drawn = own.words if text else ()
            reading, upright = self._read_pixels(content, page.draw_scan(text=text), labels, drawn=drawn)
            return reading, upright if text or not own.words else None
        if content.doubtful_boxes:
            scale = min(PICTURE_SCALE, MAX_PICTURE_SIDE / max(page.width, page.height))
            image = set_upright(draw_safely(page, scale, own), own.frame)
            found = self._find_redactions(image, own.frame, labels)
            sure = tuple(_over_scored_words(redaction, content.scored) for redaction in found.sure)
            own = joined(own, Reading("ok", own.frame, redactions=sure, doubtful=found.others))
        if not content.pictured and not content.layer:
            return own, content.shown
        image = _only(page.draw_scan(text=False), [own.frame.to_page(area) for area in content.pictured])
        return self._read_pixels(replace(content, reading=own), image, labels)[0], None

    def _read_pixels(
        self,
        content: Content,
        image: PageImage,
        labels: Sequence[RedactionLabel],
        given: Reading | None = None,
        drawn: Sequence[Word] = (),
    ) -> tuple[Reading, PageImage]:
        """`drawn` are the digital words that `image` shows, which OCR must not read again."""
        reuse = self._reuses_layer(content)
        engines = None if given or reuse else self._engines
        scan = without_watermark(self._prepare(content, image, keep_frame=given is not None), self._engines)
        layer, drawn = (
            reframed(Reading("ok", content.reading.frame, tuple(words)), scan.frame).words
            for words in (content.layer, drawn)
        )
        own = reframed(content.reading, scan.frame)
        found = self._find_redactions(scan.bare, scan.frame, labels, batch_reader(self._engines))
        known = [word.box for word in drawn] + [r.box for r in (*own.redactions, *found.sure)]
        known += [checkbox.box for checkbox in own.checkboxes]
        supplied = stretched(given.words, given.frame, own.frame) if given else layer if reuse else ()
        seen = replace(read_scan(scan, engines, known, supplied), redactions=found.sure, doubtful=found.others)
        if content.pictured and own.words and len(seen.words) < MIN_FORM_WORDS:
            seen = replace(seen, checkboxes=())
        kept, covered = _sift(own, seen, layer, supplied if given else None, scan.image)
        if given or reuse:
            seen = replace(seen, words=tuple(kept), source="hocr" if given else "hidden")
        reading = joined(own, seen)
        has_scanned_text = seen.status == "ok" and (content.scanned or content.garbled or content.pictured)
        unread = has_scanned_text and not (engines or given or reuse)
        return replace(
            reading,
            status="ok" if reading.words or reading.redactions else seen.status,
            covered=covered,
            reason="its scanned text was not read, because OCR is off" if unread else "",
        ), scan.image

    def _find_redactions(
        self, image: PageImage, frame: Frame, labels: Sequence[RedactionLabel], read_batch: BatchReader | None = None
    ) -> Detection:
        """Without those that a person has removed, so that OCR reads what is in them."""
        found = find_redactions(image, crop_reader(self._engines), read_batch)
        return replace(found, sure=tuple(each for each in found.sure if not is_removed(each, frame, labels)))

    def _reuses_layer(self, content: Content) -> bool:
        mode = self._settings.ocr
        return (mode == "reuse" and len(content.layer) >= MIN_LAYER_WORDS) or (mode == "never" and bool(content.layer))

    def _prepare(self, content: Content, image: PageImage, keep_frame: bool) -> Scan:
        """The picture made ready for OCR, with unapplied redactions blacked out so that OCR cannot read under them."""
        own = content.reading
        pixels = image.pixels if has_colour(image.pixels) else grey(image.pixels)
        for mark in content.marks:
            pixels[window(own.frame.to_page(mark.box).scaled(image.scale).padded(1))] = 0
        if keep_frame:
            return prepare(PageImage(pixels, image.scale), Frame(own.frame.width, own.frame.height), None)
        # Where digital text is the body of the page, it says which way is up.
        turner = self._engines.local.first if self._engines and (content.scanned or not own.words) else None
        return prepare(PageImage(pixels, image.scale), own.frame, turner)


def _over_scored_words(redaction: Redaction, scored: Sequence[Box]) -> Redaction:
    """Dense hatching can pass for solid paint. Words that are still drawn in it show that it is not."""
    shows_through = not redaction.code and any(map(redaction.box.holds_centre, scored))
    return replace(redaction, style="obscured") if shows_through else redaction


def _sift(
    own: Reading, seen: Reading, layer: Sequence[Word], hocr: Sequence[Word] | None, image: PageImage
) -> tuple[list[Word], tuple[CoveredText, ...]]:
    """The words of the supplied hOCR, or else of the OCR layer, that still show; and all the page's covered text."""
    redactions = joined(own, seen).redactions
    kept, in_layer = sift_layer(layer, redactions, image, read=seen.words)
    covered = (*own.covered, *in_layer)
    if hocr is None:
        return kept, covered
    kept, in_hocr = sift_layer(hocr, redactions, image, trusted=True)
    covered += tuple(in_hocr)
    return [word for word in kept if not any(word.box.share_inside(each.box) > 0.5 for each in covered)], covered


def _only(image: PageImage, areas: Sequence[Box]) -> PageImage:
    """The picture with everything outside the areas whitened."""
    pixels = np.full_like(image.pixels, 255)
    for area in areas:
        part = window(area.scaled(image.scale).padded(2))
        pixels[part] = image.pixels[part]
    return PageImage(pixels, image.scale)
