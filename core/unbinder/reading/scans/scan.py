"""Reading a picture of a page: setting it upright, cleaning it, and recognising what is on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.engine import OcrEngine, OcrWord, TextLine
from unbinder.reading.pixels import grey, reduced, resized, set_upright
from unbinder.reading.scans.clean_page import clean_page
from unbinder.reading.scans.ink import Marks, find_ink, paper_under, whitened
from unbinder.reading.scans.inversion import as_positive
from unbinder.reading.scans.orientation import find_turn
from unbinder.reading.scans.recognition import recognise
from unbinder.reading.scans.show_through import without_show_through
from unbinder.reading.scans.strikes import with_strikes_marked
from unbinder.reading.scans.typeface import find_typefaces
from unbinder.reading.scans.unread import find_unread
from unbinder.reading.scans.watermarks import remove_watermark
from unbinder.records.reading import PageImage, Pixels, Reading, Word

GLYPH = 16.5
"""Pages are read at the resolution that makes their characters about this many pixels tall."""
COARSE_GLYPH, COARSE_SIDE = 9.0, 1200
"""In pixels. A scan with smaller characters, or a shorter long side, is coarse."""
MEASURING_SIDE, THICKEST_INK = 1700, 1 / 40
"""Text is measured on a picture of about this many pixels, where nothing thicker than this share of it is ink."""
MIN_SIDE, MAX_PIXELS = 1650, 16_000_000
MAX_ENLARGEMENT = 3.0
EDGE = 0.08
"""The share of each side of a page in which marks do not stop it from being blank."""

# In glyphs.
KNOWN_MARGIN = 0.2
SMALLEST_MARK, LEAST_MARKED = 0.7, 3
"""A page is not blank if the sizes of its marks, leaving out smaller ones, add up to so much."""


@dataclass(frozen=True, slots=True)
class Scan:
    """A page set upright, at the resolution its text needs."""

    image: PageImage
    frame: Frame
    glyph: float
    """The size of a typical character, in the image's pixels."""
    coarse: bool
    """Whether the characters had very few pixels before they were enlarged."""
    unwatermarked: PageImage
    watermark: Sequence[OcrWord] = ()


def prepare(image: PageImage, frame: Frame, engine: OcrEngine | None) -> Scan:
    """Measure the text and set it upright. With no `engine` to try the turns, `frame` is taken as it is."""
    side = max(image.pixels.shape)
    shrink = max(1, round(side / MEASURING_SIDE))
    small = as_positive(reduced(grey(image.pixels), shrink))
    white = whitened(small, paper_under(small, THICKEST_INK * max(small.shape)))
    marks = Marks.of(find_ink(white))
    if engine:
        turn, skew = find_turn(white, marks, marks.glyph(), engine)
        frame = replace(frame, turn=turn, skew=skew)
    glyph = marks.glyph() * shrink
    factor = min(MAX_ENLARGEMENT, max(GLYPH / glyph, min(1.0, MIN_SIDE / side)))
    factor = min(factor, math.sqrt(MAX_PIXELS / math.prod(image.pixels.shape[:2])))
    upright = set_upright(PageImage(resized(image.pixels, factor), image.scale * factor), frame)
    coarse = glyph < COARSE_GLYPH or side < COARSE_SIDE
    return Scan(upright, frame, glyph * factor, coarse=coarse, unwatermarked=upright)


def without_watermark(scan: Scan, engines: Engines | None) -> Scan:
    """The scan with its watermark read and taken off. Do this first, since its strokes pass for grey redactions."""
    if not engines:
        return scan
    pixels, words = remove_watermark(scan.image.pixels, scan.glyph, engines.local.careful)
    return replace(scan, unwatermarked=PageImage(pixels, scan.image.scale), watermark=words)


def crop_reader(engines: Engines | None) -> Callable[[Pixels], str]:
    """A function that reads the one line in a small picture, such as the code in a redaction."""

    def read_text(crop: Pixels) -> str:
        return _texts(engines.local.careful, [crop])[0] if engines else ""

    return read_text


def batch_reader(engines: Engines | None) -> Callable[[Sequence[Pixels]], list[str]] | None:
    """A function that reads many such pictures in one call to a GPU. A CPU gains nothing by that, and has none."""
    return partial(_texts, engines.careful) if engines and engines.beside_gpu else None


def _texts(engine: OcrEngine, crops: Sequence[Pixels]) -> list[str]:
    return [" ".join(word.text for word in line) for line in engine.read_lines([grey(crop) for crop in crops])]


def read_scan(scan: Scan, engines: Engines | None, known: Sequence[Box], supplied: Sequence[Word]) -> Reading:
    """Everything on the page, or with no `engines` everything but its words, which are `supplied`.

    `known` boxes, such as redactions, are painted out first.
    """
    scale, glyph = scan.image.scale, scan.glyph
    painted = [box.scaled(scale).padded(KNOWN_MARGIN * glyph) for box in known]
    cleaned = clean_page(grey(scan.unwatermarked.pixels), glyph, painted)
    page = cleaned.page
    lines, engine = recognise(page, engines, coarse=scan.coarse) if engines else ([], "")
    word_boxes = [word.box for line in lines for word in line] + [word.box.scaled(scale) for word in supplied]
    ticks = [checkbox.box.padded(checkbox.box.width / 2) for checkbox in cleaned.checkboxes]
    if cleaned.strikes:
        lines = [with_strikes_marked(line, cleaned.strikes) for line in lines]
    if engines and scan.watermark:
        lines.append(list(scan.watermark))
    unread = find_unread(page.pixels, glyph, painted + word_boxes + ticks, cleaned.rules)
    faint = without_show_through(unread.faint, page.pixels, engines.local.careful if engines else None)

    def on_page(boxes: Sequence[Box]) -> tuple[Box, ...]:
        return tuple(box.scaled(1 / scale).rounded() for box in boxes)

    return Reading(
        "ok" if lines or _has_marks(cleaned.marks, glyph) else "blank",
        scan.frame,
        words=_page_words(lines, page.ink, scale),
        rules=on_page(cleaned.rules),
        shades=on_page(cleaned.shades),
        checkboxes=tuple(replace(c, box=c.box.scaled(1 / scale).rounded()) for c in cleaned.checkboxes),
        source="ocr" if engines else "none",
        engine=engine,
        unread=on_page(unread.ink + faint),
    )


def _has_marks(marks: Marks, glyph: float) -> bool:
    """Whether there is more on the page than specks, and than the holes and shadows along its edges."""
    height, width = marks.shape
    x, y = marks.centres
    central = (np.abs(x / width - 0.5) < 0.5 - EDGE) & (np.abs(y / height - 0.5) < 0.5 - EDGE)
    sizes = marks.longer[central]
    return bool(sizes[sizes > SMALLEST_MARK * glyph].sum() > LEAST_MARKED * glyph)


def _page_words(lines: list[TextLine], ink: Pixels, scale: float) -> tuple[Word, ...]:
    return tuple(
        Word(
            word.text,
            word.box.scaled(1 / scale).rounded(),
            confidence=round(word.confidence, 3),
            size=round(typeface.size / scale, 1),
            bold=typeface.bold,
            line=number,
            mark=word.mark,
            handwritten=word.handwritten,
            turn=word.turn,
        )
        for number, (line, typeface) in enumerate(zip(lines, find_typefaces(lines, ink), strict=True))
        for word in line
    )
