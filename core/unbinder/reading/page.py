"""Reading one page: from its own text where that is sound, and from its pixels where it is not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import cv2
import numpy as np

from unbinder.backend import Device
from unbinder.config.reading import ReadingSettings
from unbinder.errors import UnreadablePage
from unbinder.geometry import Box, Frame
from unbinder.reading.digital.content import Content, read_content
from unbinder.reading.hocr import HocrSource
from unbinder.reading.images import ImageSource
from unbinder.reading.ocr.choice import Engines, choose_engines
from unbinder.reading.pdf import PdfPage
from unbinder.reading.pixels import grey, has_colour, set_upright, window
from unbinder.reading.redactions import find_redactions
from unbinder.reading.redactions.codes import exemption_code
from unbinder.reading.render import upright_image, without_covered_text
from unbinder.reading.rules import merge_rules
from unbinder.reading.scans.scan import crop_reader, prepare, read_scan
from unbinder.reading.source import Source
from unbinder.reading.withheld import sift_layer, with_tokens
from unbinder.records.reading import PageImage, Reading, Word

VERSION = 3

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
    def __init__(self, settings: ReadingSettings, device: Device) -> None:
        cv2.setNumThreads(1)
        self._settings = settings
        self._device = device

    def read(
        self, source: Source, number: int, hocr: Source | None = None
    ) -> tuple[Reading, Callable[[], PageImage | None]]:
        """The page's reading, and a function that gives its upright picture with covered text painted out."""
        if isinstance(source, HocrSource):
            return source.read(number), lambda: None
        given = hocr.read(number) if isinstance(hocr, HocrSource) else None
        if isinstance(source, ImageSource):
            frame = Frame(*source.size(number))
            image = source.draw(number, min(1.0, (MAX_SCAN_PIXELS / frame.upright.area) ** 0.5))
            reading, upright = self._read_pixels(Content(Reading("ok", frame), scanned=True), image, given)
        else:
            with source.page(number) as page:
                reading, upright = self._read_pdf(page, given)
                if not reading.words and (fault := page.fault()):
                    raise UnreadablePage(f"damaged ({fault}); get another copy")
        reading = with_tokens(reading)

        @cache
        def picture() -> PageImage | None:
            if upright:
                return without_covered_text(upright, reading)
            side = min(MAX_PICTURE_SIDE, round(PICTURE_SCALE * max(reading.frame.upright)))
            return upright_image(source, number, reading, side)

        return reading, picture

    @cached_property
    def _engines(self) -> Engines | None:
        return None if self._settings.ocr == "never" else choose_engines(self._settings, self._device)

    def _read_pdf(self, page: PdfPage, given: Reading | None) -> tuple[Reading, PageImage | None]:
        content = read_content(page)
        own = content.reading
        replaced = given is not None or self._settings.ocr == "force"
        if replaced or content.garbled or content.scanned or content.pictured_text or content.layer or not own.words:
            # A stamp is left out of the picture so that it hides nothing, but a code is what makes a box a redaction.
            text = replaced or content.garbled or any(map(exemption_code, {word.text for word in own.words}))
            image = page.draw(page.scan_scale(), colour=page.may_have_colour(), text=text)
            if replaced:
                content = replace(content, reading=replace(own, words=()))
            reading, upright = self._read_pixels(
                content, image, given, drawn=own.words if text and not replaced else ()
            )
            return reading, upright if text or not own.words else None
        if not content.doubtful_boxes:
            return own, None
        scale = min(PICTURE_SCALE, MAX_PICTURE_SIDE / max(page.width, page.height))
        image = set_upright(page.draw(scale, colour=True), own.frame)
        found = find_redactions(without_covered_text(image, own), crop_reader(self._engines))
        # The page's own text is exact, so a box with other words than a code in it is no redaction.
        found = [r for r in found if _holds_only_a_code(r.box, own.words)]
        return _joined(own, Reading("ok", own.frame, redactions=tuple(found))), image

    def _read_pixels(
        self, content: Content, image: PageImage, given: Reading | None, drawn: Sequence[Word] = ()
    ) -> tuple[Reading, PageImage]:
        """`drawn` are the digital words that `image` shows, which OCR must not read again."""
        own, mode = content.reading, self._settings.ocr
        pixels = image.pixels if has_colour(image.pixels) else grey(image.pixels)
        for mark in content.marks:
            pixels[window(own.frame.to_page(mark.box).scaled(image.scale).padded(1))] = 0
        reuse = mode in ("reuse", "never") and len(content.layer) >= (MIN_LAYER_WORDS if self._engines else 1)
        engines = None if given or reuse else self._engines
        frame = Frame(own.frame.width, own.frame.height) if given else own.frame
        # Where digital text is the body of the page, it says which way is up.
        turner = engines.first if engines and (content.scanned or not own.words) else None
        scan = prepare(PageImage(pixels, image.scale), frame, turner)

        def moved(box: Box) -> Box:
            return box if scan.frame == own.frame else scan.frame.to_upright(own.frame.to_page(box)).rounded()

        own = _reframed(own, scan.frame, moved)
        known = [moved(word.box) for word in drawn] + [found.box for found in (*own.redactions, *own.checkboxes)]
        seen = read_scan(scan, crop_reader(self._engines), engines, known)
        if content.pictured_text and len(seen.words) < MIN_FORM_WORDS:
            seen = replace(seen, checkboxes=())
        reading = _joined(own, seen)
        layer = [replace(word, box=moved(word.box)) for word in content.layer]
        kept, covered = sift_layer(layer, reading.redactions, scan.image)
        if given:
            supplied = _fitted(given, scan.frame)
            hidden = sift_layer(supplied, reading.redactions, scan.image, trusted=True)
            words = [word for word in hidden[0] if not any(word.box.share_inside(box) > 0.5 for box in own.covered)]
            reading, covered = replace(reading, words=tuple(words), source="hocr"), covered + hidden[1]
        elif reuse:
            reading = replace(reading, words=_after(own.words, kept), source="hidden")
        elif not engines and seen.status == "ok" and (content.scanned or content.garbled or content.pictured_text):
            reading = replace(reading, reason="its scanned text was not read, because OCR is off")
        inked = reading.words or reading.redactions or seen.status == "ok"
        return replace(reading, status="ok" if inked else "blank", covered=(*own.covered, *covered)), scan.image


def _holds_only_a_code(box: Box, words: Sequence[Word]) -> bool:
    text = " ".join(word.text for word in words if box.holds_centre(word.box))
    return len(text) <= 2 or bool(exemption_code(text))


def _fitted(given: Reading, frame: Frame) -> list[Word]:
    """The words of an hOCR page, scaled to the page it was made from."""
    stretch = np.array([frame.width / given.frame.width, frame.height / given.frame.height] * 2)
    return [replace(word, box=Box(*(stretch * word.box).tolist())) for word in given.words]


def _reframed(reading: Reading, frame: Frame, moved: Callable[[Box], Box]) -> Reading:
    return replace(
        reading,
        frame=frame,
        words=tuple(replace(word, box=moved(word.box)) for word in reading.words),
        redactions=tuple(replace(redaction, box=moved(redaction.box)) for redaction in reading.redactions),
        checkboxes=tuple(replace(checkbox, box=moved(checkbox.box)) for checkbox in reading.checkboxes),
        rules=tuple(map(moved, reading.rules)),
        shades=tuple(map(moved, reading.shades)),
        pictures=tuple(map(moved, reading.pictures)),
        curves=tuple(map(moved, reading.curves)),
        covered=tuple(map(moved, reading.covered)),
    )


def _after(first: Sequence[Word], second: Sequence[Word]) -> tuple[Word, ...]:
    """Both sources' words, with line numbers that do not collide."""
    offset = max((word.line + 1 for word in first), default=0)
    return (*first, *(replace(word, line=word.line + offset) for word in second))


def _joined(own: Reading, seen: Reading) -> Reading:
    """What the page's content says, and what its pixels add."""

    def is_new(box: Box, known: Sequence[Box]) -> bool:
        return not any(max(box.share_inside(other), other.share_inside(box)) > 0.5 for other in known)

    boxes = [found.box for found in (*own.redactions, *own.checkboxes)]
    return replace(
        own,
        words=_after(own.words, seen.words),
        redactions=(*own.redactions, *(r for r in seen.redactions if is_new(r.box, boxes))),
        checkboxes=(*own.checkboxes, *(c for c in seen.checkboxes if is_new(c.box, boxes))),
        rules=tuple(merge_rules(own.rules + seen.rules, offset=1.5, gap=3)) if own.rules else seen.rules,
        shades=(*own.shades, *(shade for shade in seen.shades if is_new(shade, own.shades))),
        source=("mixed" if seen.words else "digital") if own.words else seen.source,
        engine=seen.engine,
    )
