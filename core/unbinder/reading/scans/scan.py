"""A picture of a page in, its reading out."""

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
from unbinder.reading.scans.cleaning import positive
from unbinder.reading.scans.faint import on_this_side
from unbinder.reading.scans.ink import Marks, find_ink, paper_under, whitened
from unbinder.reading.scans.orientation import find_turn
from unbinder.reading.scans.recognition import recognise
from unbinder.reading.scans.strikes import with_strikes_marked
from unbinder.reading.scans.typeface import find_typefaces
from unbinder.reading.scans.unread import find_unread
from unbinder.reading.scans.watermarks import lift_watermark
from unbinder.records.reading import PageImage, Pixels, Reading, Word

GLYPH = 16.5
"""Pages are read at the resolution that makes their characters about this many pixels tall."""
COARSE_GLYPH, COARSE_SIDE = 9.0, 1200
SURVEY_SIDE = 1700
MIN_SIDE, MAX_PIXELS = 1650, 16_000_000
MAX_ENLARGEMENT = 3.0
EDGE = 0.08


@dataclass(frozen=True, slots=True)
class Scan:
    """A page set upright, at the resolution its text needs."""

    image: PageImage
    frame: Frame
    glyph: float
    """The size of a typical character, in the image's pixels."""
    coarse: bool
    """Whether the characters had very few pixels before they were enlarged."""
    bare: PageImage
    """The image without its watermark."""
    watermark: Sequence[OcrWord] = ()


def prepare(image: PageImage, frame: Frame, engine: OcrEngine | None) -> Scan:
    """Measure the text and set it upright. With no `engine` to try the turns, `frame` is taken as it is."""
    side = max(image.pixels.shape)
    shrink = max(1, round(side / SURVEY_SIDE))
    small = positive(reduced(grey(image.pixels), shrink))
    white = whitened(small, paper_under(small, max(small.shape) / 40))
    marks = Marks.of(find_ink(white))
    if engine:
        turn, skew = find_turn(white, marks, marks.glyph(), engine)
        frame = replace(frame, turn=turn, skew=skew)
    glyph = marks.glyph() * shrink
    factor = min(MAX_ENLARGEMENT, max(GLYPH / glyph, min(1.0, MIN_SIDE / side)))
    factor = min(factor, math.sqrt(MAX_PIXELS / math.prod(image.pixels.shape[:2])))
    upright = set_upright(PageImage(resized(image.pixels, factor), image.scale * factor), frame)
    return Scan(upright, frame, glyph * factor, coarse=glyph < COARSE_GLYPH or side < COARSE_SIDE, bare=upright)


def without_watermark(scan: Scan, engines: Engines | None) -> Scan:
    """This comes before redactions are looked for, since the strokes of a watermark pass for grey boxes."""
    if not engines:
        return scan
    pixels, words = lift_watermark(scan.image.pixels, scan.glyph, engines.local.careful)
    return replace(scan, bare=PageImage(pixels, scan.image.scale), watermark=words)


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


def read_scan(
    scan: Scan,
    engines: Engines | None,
    known: Sequence[Box],
    supplied: Sequence[Word],
) -> Reading:
    """Everything on the page, or with no `engines` everything but its words, which are `supplied`.

    `known` boxes, such as redactions, are painted out first.
    """
    scale, glyph = scan.image.scale, scan.glyph
    painted = [box.scaled(scale).padded(0.2 * glyph) for box in known]
    cleaned = clean_page(grey(scan.bare.pixels), glyph, painted)
    page = cleaned.page
    lines, engine = recognise(page, engines, coarse=scan.coarse) if engines else ([], "")
    worded = [word.box for line in lines for word in line] + [word.box.scaled(scale) for word in supplied]
    ticks = [checkbox.box.padded(checkbox.box.width / 2) for checkbox in cleaned.checkboxes]
    if cleaned.strikes:
        lines = [with_strikes_marked(line, cleaned.strikes) for line in lines]
    if engines and scan.watermark:
        lines.append(list(scan.watermark))
    unread = find_unread(page.pixels, glyph, painted + worded + ticks, cleaned.rules)
    faint = on_this_side(unread.faint, page.pixels, engines.local.careful if engines else None)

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
    x, y = (marks.x + marks.width / 2) / width, (marks.y + marks.height / 2) / height
    central = (np.abs(x - 0.5) < 0.5 - EDGE) & (np.abs(y - 0.5) < 0.5 - EDGE)
    sizes = np.maximum(marks.width, marks.height)[central]
    return bool(sizes[sizes > 0.7 * glyph].sum() > 3 * glyph)


def _page_words(lines: list[TextLine], ink: Pixels, scale: float) -> tuple[Word, ...]:
    return tuple(
        Word(
            word.text,
            word.box.scaled(1 / scale).rounded(),
            round(word.confidence, 3),
            round(typeface.size / scale, 1),
            typeface.bold,
            number,
            word.mark,
            word.handwritten,
            word.turn,
        )
        for number, (line, typeface) in enumerate(zip(lines, find_typefaces(lines, ink), strict=True))
        for word in line
    )
