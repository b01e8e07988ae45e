"""All that a PDF page's own content says of it, before any OCR."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.digital.characters import Characters, find_characters
from unbinder.reading.digital.checkboxes import drawn_checkboxes, glyph_checkboxes, settle_checkboxes, widget_checkboxes
from unbinder.reading.digital.covers import WHITE, find_covers, flat_tone, pasted_over_print
from unbinder.reading.digital.drawing import Drawing, Mark, find_drawing, find_marks
from unbinder.reading.digital.fonts import UNMAPPED, garbled_fonts, lacks_letters, with_ligatures, with_stated_case
from unbinder.reading.digital.marks import with_marks
from unbinder.reading.digital.pictured import left_unread, pictured_lines, shows_text, worth_reading
from unbinder.reading.digital.raised import with_loose_marks
from unbinder.reading.digital.visibility import Visibility, find_visibility
from unbinder.reading.pdf import PdfPage
from unbinder.reading.pixels import set_upright, window
from unbinder.reading.rules import merge_rules
from unbinder.records.reading import Checkbox, CoverCause, CoveredText, PageImage, Reading, Redaction, Word

SCALE = 1.5
MAX_SIDE = 3000
USUAL_SIZE = 10.0
FEW_CHARACTERS = 50
"""So few may be only a stamp, and do not show the size of the page's text."""
SCANNED_SHARE = 0.65
MAX_STAMP_WORDS = 80
"""A page mostly covered by images is a scan unless it has more visible words than stamps and headers do."""
RULE_CONTRAST = 12
BRACKETS = "()[]"
_ZERO = re.compile(r"[$€£]?0(?:[.,]0+)?%?")


@dataclass(frozen=True, slots=True)
class Content:
    reading: Reading
    """The visible digital text and drawing, with no tokens for redactions yet."""
    layer: tuple[Word, ...] = ()
    """Text that is hidden the way OCR layers are."""
    marks: tuple[Mark, ...] = ()
    scanned: bool = False
    garbled: bool = False
    pictured: tuple[Box, ...] = ()
    """The images and outlines of a digital page, if they show text."""
    doubtful_boxes: bool = False
    shown: PageImage | None = None
    """The upright page in grey, if it had to be drawn. Later stages use it rather than draw the page again."""
    scored: tuple[Box, ...] = ()
    """The digital words that lie among strokes or on a pattern."""


@dataclass(frozen=True, slots=True)
class _Painted:
    """What a page's content paints, whether or not it can be seen."""

    page: PdfPage
    frame: Frame
    unrotated: Frame
    """The frame of the content's own coordinates, which ignore the page's rotation."""
    characters: Characters
    drawing: Drawing
    marks: list[Mark]

    @classmethod
    def of(cls, page: PdfPage) -> Self:
        rotation = page.page.rotation
        width, height = (page.height, page.width) if rotation % 180 else (page.width, page.height)
        characters = with_ligatures(find_characters(page.page.get_texttrace(), width, height, rotation), page.page)
        unrotated = Frame(width, height, characters.turn)
        frame = Frame(page.width, page.height, (characters.turn - rotation) % 360)
        drawing, marks = find_drawing(page, unrotated), find_marks(page.page, unrotated)
        return cls(page, frame, unrotated, characters, drawing, marks)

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
        return self.mostly_images and not (
            self.characters.text or self.marks or self.page.page.first_widget or self.pasted
        )

    def marked(self, ground: PageImage) -> Self:
        """With struck words and the watermark marked, and without the strokes that strike words out."""
        sizes = self.characters.size[self.characters.horizontal]
        size = float(np.median(sizes)) if len(sizes) > FEW_CHARACTERS else USUAL_SIZE
        characters, strikes = with_marks(self.characters, self.drawing.strokes, size, lambda rule: _shows(rule, ground))
        strokes = [s for s in self.drawing.strokes if not any(s.share_inside(strike) > 0.9 for strike in strikes)]
        return replace(self, characters=characters, drawing=replace(self.drawing, strokes=strokes))

    def draw(self, *, text: bool = True, paths: bool = True) -> PageImage:
        """The upright page in grey."""
        scale = min(SCALE, MAX_SIDE / max(self.page.width, self.page.height))
        return set_upright(self.page.draw(scale, colour=False, text=text, paths=paths), self.frame)


def read_content(page: PdfPage) -> Content:
    painted = _Painted.of(page)
    if painted.is_bare_scan:
        return Content(Reading("ok", painted.frame), scanned=True)
    shown, ground = painted.draw(), painted.draw(text=False)
    painted = painted.marked(ground)
    characters, drawing = painted.characters, painted.drawing
    visibility = find_visibility(page.page, characters, drawing.patches, painted.marks, shown, ground)
    words, glyphs, garbled = _seen_text(painted, visibility, shown)
    size = float(np.median(characters.size)) if len(words) > 10 else USUAL_SIZE
    scanned = painted.mostly_images and len(words) <= MAX_STAMP_WORDS
    layer, hidden = _unseen(characters, visibility, drawing, words, ground)

    in_place = [word for word in words if word.mark != "watermark"]
    covers = find_covers(drawing, in_place, list(hidden), size, ground)
    marked = [Redaction(mark.box.rounded(), "black", mark.code) for mark in painted.marks]
    covered = [CoveredText(*mark.box, "unapplied_mark") for mark in marked]
    if scanned and (pasted := painted.pasted):
        on_scan = pasted_over_print(pasted, in_place, ground, painted.draw(text=False, paths=False))
        marked += on_scan
        covered += [CoveredText(*redaction.box, "box_on_scan") for redaction in on_scan]
    redactions = marked + [r for r in covers.redactions if not any(m.box.iou(r.box) > 0.5 for m in marked)]
    drawn = drawn_checkboxes(drawing, in_place, size, shown)
    checkboxes = settle_checkboxes([*widget_checkboxes(page.page, painted.unrotated), *drawn, *glyphs], words)
    reading = Reading(
        "ok",
        painted.frame,
        words=tuple(w for w in words if len(w.text) != 1 or not any(c.box.holds_centre(w.box) for c in checkboxes)),
        redactions=tuple(redactions),
        shades=tuple(covers.shades),
        checkboxes=tuple(checkboxes),
        covered=(*covered, *_hidden_text(hidden, redactions, covered)),
        source="digital",
    )
    reading = _with_drawing(reading, drawing, () if scanned else painted.images, size, ground)
    areas = (*painted.images, *drawing.curves)
    lines = [] if scanned else pictured_lines(ground, areas)
    pictured = areas if worth_reading(lines, painted.frame.upright) else ()
    if words and not (pictured or garbled):
        reading = replace(reading, unread=left_unread(lines))
    return Content(
        reading, tuple(layer), tuple(painted.marks), scanned, garbled, pictured, covers.doubtful, shown, covers.scored
    )


def _seen_text(painted: _Painted, visibility: Visibility, shown: PageImage) -> tuple[list[Word], list[Checkbox], bool]:
    """The visible words, the checkboxes that are set as characters, and whether any font is garbled."""
    seen = visibility.seen.copy()
    glyphs = glyph_checkboxes(painted.characters, seen, shown)
    seen[list(glyphs)] = False
    words, garbled = _legible(painted.characters, seen)
    if b"/ActualText" in painted.page.page.read_contents():
        words = with_stated_case(words, painted.page.page, painted.unrotated)
    return with_loose_marks(words), list(glyphs.values()), garbled


def _hidden_text(
    hidden: Mapping[Word, CoverCause], redactions: Sequence[Redaction], marked: Sequence[CoveredText]
) -> Iterator[CoveredText]:
    """The hidden words, which are put down to the redaction that they lie in, if any."""
    for word, cause in hidden.items():
        if any(mark.cause == "unapplied_mark" and word.box.share_inside(mark.box) == 1 for mark in marked):
            continue
        redacted = any(redaction.box.holds_centre(word.box) for redaction in redactions)
        yield CoveredText(*word.box, "under_redaction" if redacted else cause)


def _with_drawing(reading: Reading, drawing: Drawing, images: Sequence[Box], size: float, ground: PageImage) -> Reading:
    """The reading with the rules, pictures and curves that are no part of its checkboxes, redactions or shades."""
    taken = [c.box.padded(2) for c in reading.checkboxes] + [r.box.padded(2) for r in reading.redactions]

    def free(boxes: Sequence[Box]) -> list[Box]:
        left = list(filter(reading.frame.upright.holds_centre, boxes))
        for other in taken:
            left = [box for box in left if not (other.holds_centre(box) and box.share_inside(other) > 0.9)]
        return [box.rounded() for box in left]

    rules = merge_rules(free(drawing.strokes), offset=0.8, gap=size / 4)
    pictures = free([box for box in images if min(box.width, box.height) > size and flat_tone(ground, box) is None])
    boxed = [box for box, _, kind in drawing.patches if kind == "rectangle" and (flat_tone(ground, box) or 0) <= WHITE]
    shades = set(reading.shades)
    return replace(
        reading,
        rules=tuple(rule for rule in rules if max(rule.width, rule.height) > size / 2 and _shows(rule, ground)),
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


def _unseen(
    characters: Characters, visibility: Visibility, drawing: Drawing, seen: Sequence[Word], ground: PageImage
) -> tuple[list[Word], dict[Word, CoverCause]]:
    """The words of an OCR layer, which is never painted or lies under its scan, and other hidden words with why."""
    layer, hidden = list[Word](), dict[Word, CoverCause]()
    body = enclose(word.box for word in seen) if len(seen) > MAX_STAMP_WORDS and not visibility.seen.all() else None
    scans: dict[int, bool] = {-1: False}
    for word, first in zip(*characters.words(~visibility.seen & ~visibility.outside), strict=True):
        if (cover := int(visibility.cover[first])) not in scans:
            patch = drawing.patches[cover]
            scans[cover] = patch.kind == "image" and shows_text(ground, patch.box)
        if scans[cover] or not characters.painted[first]:
            layer.append(word)
        elif any(map(str.isalnum, word.text)) and not _is_unprinted(word, cover, body, ground):
            hidden[word] = "painted_over" if cover >= 0 else "invisible"
    # A page painted twice over, or a shadow behind a heading, hides nothing.
    places: dict[str, list[Box]] = {word.text.strip(BRACKETS): [] for word in (*layer, *hidden)}
    for word in seen if places else ():
        places.get(word.text.strip(BRACKETS), []).append(word.box)

    def unsaid(words: Iterable[Word]) -> list[Word]:
        return [
            word for word in words if not any(word.box.shared_area(box) for box in places[word.text.strip(BRACKETS)])
        ]

    return unsaid(layer), {word: hidden[word] for word in unsaid(hidden)}


def _is_unprinted(word: Word, cover: int, body: Box | None, ground: PageImage) -> bool:
    """Typesetters leave job names in white in the margins, and report writers blank a zero by making it white.

    These are left out, but nothing was withheld.
    """
    in_margin = body and not body.holds_centre(word.box)
    if cover >= 0 or not (in_margin or _ZERO.fullmatch(word.text)):
        return False
    return (flat_tone(ground, word.box) or 0) > WHITE


def _shows(rule: Box, ground: PageImage) -> bool:
    across = rule.padded(-rule.width / 4, 1.5) if rule.width > rule.height else rule.padded(1.5, -rule.height / 4)
    patch = ground.pixels[window(across.scaled(ground.scale))]
    darkest, lightest, _, _ = cv2.minMaxLoc(patch) if patch.size else (0, 0, None, None)
    return lightest - darkest > RULE_CONTRAST
