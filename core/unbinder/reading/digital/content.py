"""All that a PDF page's digital content says of it, before any OCR."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from unbinder.geometry import Box, Frame
from unbinder.reading.digital.characters import Characters, find_characters
from unbinder.reading.digital.checkboxes import drawn_checkboxes, glyph_checkboxes, merge_checkboxes, widget_checkboxes
from unbinder.reading.digital.covers import WHITE, find_covers, flat_tone, pasted_over_print
from unbinder.reading.digital.drawing import Drawing, RedactionMark, find_drawing, find_redaction_marks
from unbinder.reading.digital.fonts import UNMAPPED, garbled_fonts, lacks_letters, with_ligatures, with_stated_case
from unbinder.reading.digital.hidden import MAX_STAMP_WORDS, covered_texts, find_hidden
from unbinder.reading.digital.pictured import left_unread, pictured_lines, worth_reading
from unbinder.reading.digital.raised import with_loose_marks
from unbinder.reading.digital.visibility import Visibility, find_visibility
from unbinder.reading.digital.word_marks import with_marks
from unbinder.reading.line_pieces import SAME_LINE, merge_rules
from unbinder.reading.pdf_page import PdfPage
from unbinder.reading.pixels import set_upright, window
from unbinder.records.reading import Checkbox, CoveredText, PageImage, Reading, Redaction, Word

SCALE = 1.5
MAX_SIDE = 3000
USUAL_SIZE = 10.0
FEW_CHARACTERS = 50
"""So few may be only a stamp, and do not show the size of the page's text."""
SCANNED_SHARE = 0.65
"""A page with more under images is a scan, unless it has more visible words than stamps and headers do."""
RULE_CONTRAST = 12
"""In grey levels, within `RULE_REACH` points of a rule that shows."""
RULE_REACH = 1.5
FEW_WORDS = 10
SAME_REDACTION, INSIDE = 0.5, 0.9
"""The overlap of two redactions that are one, and the share of a box that lies inside another."""
BORDER = 2
"""In points, around a checkbox or a redaction."""


@dataclass(frozen=True, slots=True)
class Content:
    reading: Reading
    """The visible digital text and drawing, with no tokens for redactions yet."""
    layer: tuple[Word, ...] = ()
    """Text that is hidden the way OCR layers are."""
    marks: tuple[RedactionMark, ...] = ()
    scanned: bool = False
    garbled: bool = False
    """Whether some words are in a font whose characters do not say what they show."""
    pictured: tuple[Box, ...] = ()
    """The images and outlines of a digital page, if they show text."""
    doubtful_boxes: bool = False
    """Whether it has a box that only the redaction detector can judge."""
    shown: PageImage | None = None
    """The upright page in grey, if it had to be drawn. Later stages use it rather than draw the page again."""
    hatched: tuple[Box, ...] = ()
    """The digital words that lie among strokes or on a pattern."""


@dataclass(frozen=True, slots=True)
class _Painted:
    """What a page's content paints, whether or not it can be seen."""

    page: PdfPage
    frame: Frame
    unrotated: Frame
    """The frame of the content's coordinates, which ignore the page's rotation."""
    characters: Characters
    drawing: Drawing
    marks: list[RedactionMark]

    @classmethod
    def of(cls, page: PdfPage) -> Self:
        rotation = page.page.rotation
        width, height = (page.height, page.width) if rotation % 180 else (page.width, page.height)
        characters = with_ligatures(find_characters(page.page.get_texttrace(), width, height, rotation), page.page)
        unrotated = Frame(width, height, characters.turn)
        frame = Frame(page.width, page.height, (characters.turn - rotation) % 360)
        return cls(
            page,
            frame,
            unrotated,
            characters,
            find_drawing(page, unrotated),
            find_redaction_marks(page.page, unrotated),
        )

    @property
    def images(self) -> list[Box]:
        return [patch.box for patch in self.drawing.patches if patch.kind == "image"]

    @property
    def mostly_images(self) -> bool:
        return sum(box.area for box in self.images) > SCANNED_SHARE * self.frame.upright.area

    @property
    def pasted(self) -> list[Box]:
        """The shapes that are drawn after an image, and so may lie on it."""
        first_image = min((patch.order for patch in self.drawing.patches if patch.kind == "image"), default=math.inf)
        return [patch.box for patch in self.drawing.patches if patch.kind != "image" and patch.order > first_image]

    @property
    def is_bare_scan(self) -> bool:
        overlaid = self.characters.text or self.marks or self.page.page.first_widget or self.pasted
        return self.mostly_images and not overlaid

    def marked(self, background: PageImage) -> Self:
        """The same with struck words and the watermark marked, and without the strokes that strike words out."""
        sizes = self.characters.size[self.characters.horizontal]
        size = float(np.median(sizes)) if len(sizes) > FEW_CHARACTERS else USUAL_SIZE
        characters, strikes = with_marks(
            self.characters, self.drawing.strokes, size, lambda rule: _shows(rule, background)
        )
        strokes = [s for s in self.drawing.strokes if not any(s.share_inside(strike) > INSIDE for strike in strikes)]
        return replace(self, characters=characters, drawing=replace(self.drawing, strokes=strokes))

    def draw(self, *, text: bool = True, paths: bool = True) -> PageImage:
        """The upright page in grey."""
        scale = min(SCALE, MAX_SIDE / max(self.page.width, self.page.height))
        return set_upright(self.page.draw(scale, colour=False, text=text, paths=paths), self.frame)


def read_content(page: PdfPage) -> Content:
    """The page's visible text and drawing, the places of its hidden text, and what is left for OCR."""
    painted = _Painted.of(page)
    if painted.is_bare_scan:
        return Content(Reading("ok", painted.frame), scanned=True)
    shown, background = painted.draw(), painted.draw(text=False)
    painted = painted.marked(background)
    characters, drawing = painted.characters, painted.drawing
    visibility = find_visibility(page.page, characters, drawing.patches, painted.marks, shown, background)
    words, glyphs, garbled = _seen_text(painted, visibility, shown)
    size = float(np.median(characters.size)) if len(words) > FEW_WORDS else USUAL_SIZE
    scanned = painted.mostly_images and len(words) <= MAX_STAMP_WORDS
    layer, hidden = find_hidden(characters, visibility, drawing, words, background)

    in_place = [word for word in words if word.mark != "watermark"]
    covers = find_covers(drawing, in_place, list(hidden), size, background)
    marked, covered = _failed_redactions(painted, in_place, background, scanned=scanned)
    redactions = marked + [r for r in covers.redactions if not any(m.box.iou(r.box) > SAME_REDACTION for m in marked)]
    drawn = drawn_checkboxes(drawing, in_place, size, shown)
    checkboxes = merge_checkboxes([*widget_checkboxes(page.page, painted.unrotated), *drawn, *glyphs], words)
    reading = Reading(
        "ok",
        painted.frame,
        words=tuple(w for w in words if len(w.text) != 1 or not any(c.box.holds_centre(w.box) for c in checkboxes)),
        redactions=tuple(redactions),
        shades=tuple(covers.shades),
        checkboxes=tuple(checkboxes),
        covered=(*covered, *covered_texts(hidden, redactions, covered)),
        source="digital",
    )
    reading = _with_drawing(reading, drawing, () if scanned else painted.images, size, background)
    areas = (*painted.images, *drawing.curves)
    lines = [] if scanned else pictured_lines(background, areas)
    pictured = areas if worth_reading(lines, painted.frame.upright) else ()
    if words and not (pictured or garbled):
        reading = replace(reading, unread=left_unread(lines))
    return Content(
        reading=reading,
        layer=tuple(layer),
        marks=tuple(painted.marks),
        scanned=scanned,
        garbled=garbled,
        pictured=pictured,
        doubtful_boxes=covers.doubtful,
        shown=shown,
        hatched=covers.hatched,
    )


def _failed_redactions(
    painted: _Painted, words: Sequence[Word], background: PageImage, *, scanned: bool
) -> tuple[list[Redaction], list[CoveredText]]:
    """The redactions that were never applied or are only drawn on a scan, and what each leaves in the file."""
    redactions = [Redaction(mark.box.rounded(), "black", mark.code) for mark in painted.marks]
    covered = [CoveredText(*redaction.box, "unapplied_mark") for redaction in redactions]
    if scanned and (pasted := painted.pasted):
        on_scan = pasted_over_print(pasted, words, background, painted.draw(text=False, paths=False))
        redactions += on_scan
        covered += [CoveredText(*redaction.box, "box_on_scan") for redaction in on_scan]
    return redactions, covered


def _seen_text(painted: _Painted, visibility: Visibility, shown: PageImage) -> tuple[list[Word], list[Checkbox], bool]:
    """The visible words, the checkboxes that are set as characters, and whether any font is garbled."""
    seen = visibility.seen.copy()
    glyphs = glyph_checkboxes(painted.characters, seen, shown)
    seen[list(glyphs)] = False
    words, garbled = _legible(painted.characters, seen)
    if b"/ActualText" in painted.page.page.read_contents():
        words = with_stated_case(words, painted.page.page, painted.unrotated)
    return with_loose_marks(words), list(glyphs.values()), garbled


def _with_drawing(
    reading: Reading, drawing: Drawing, images: Sequence[Box], size: float, background: PageImage
) -> Reading:
    """The reading with the rules, pictures and curves that are no part of its checkboxes, redactions or shades."""
    taken = [c.box.padded(BORDER) for c in reading.checkboxes] + [r.box.padded(BORDER) for r in reading.redactions]

    def free(boxes: Sequence[Box]) -> list[Box]:
        left = list(filter(reading.frame.upright.holds_centre, boxes))
        for other in taken:
            left = [box for box in left if not (other.holds_centre(box) and box.share_inside(other) > INSIDE)]
        return [box.rounded() for box in left]

    rules = merge_rules(free(drawing.strokes), offset=SAME_LINE, gap=size / 4)
    pictures = free([box for box in images if min(box.width, box.height) > size and flat_tone(background, box) is None])
    boxed = [
        box for box, _, kind in drawing.patches if kind == "rectangle" and (flat_tone(background, box) or 0) <= WHITE
    ]
    shades = set(reading.shades)
    return replace(
        reading,
        rules=tuple(rule for rule in rules if max(rule.width, rule.height) > size / 2 and _shows(rule, background)),
        pictures=tuple(pictures),
        curves=tuple(free(drawing.curves + [box for box in boxed if box.rounded() not in shades])),
    )


def _legible(characters: Characters, seen: np.ndarray) -> tuple[list[Word], bool]:
    """The words whose characters are known, and whether there are others. A lone unmapped character is a bullet."""
    words, firsts = characters.words(seen)
    fonts = [characters.fonts[font] for font in characters.font[firsts].tolist()]
    garbled = garbled_fonts(words, fonts)
    if not garbled and not UNMAPPED.search(characters.text):
        return words, False
    known = [w for w, font in zip(words, fonts, strict=True) if font not in garbled and not lacks_letters(w, font)]
    spelt = [replace(w, text=UNMAPPED.sub("•" if len(w.text) == 1 else "\ufffd", w.text)) for w in known]
    return spelt, len(known) < len(words)


def _shows(rule: Box, background: PageImage) -> bool:
    """Whether a rule stands out from what is beside it."""
    padding = (-rule.width / 4, RULE_REACH) if rule.width > rule.height else (RULE_REACH, -rule.height / 4)
    patch = background.pixels[window(rule.padded(*padding).scaled(background.scale))]
    if not patch.size:
        return False
    darkest, lightest, _, _ = cv2.minMaxLoc(patch)
    return lightest - darkest > RULE_CONTRAST
