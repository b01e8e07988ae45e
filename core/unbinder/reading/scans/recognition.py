"""Reading a cleaned scan: the fast engine first, and the careful one where that is in doubt or saw nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbinder.reading.ocr.calibration import Calibration
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.engine import OcrEngine, TextLine, box_of, confidence, has_sure_word, letters
from unbinder.reading.ocr.second_reading import find_doubts, has_accent, likelier_reading, reread
from unbinder.reading.ocr.vocabulary import Vocabulary
from unbinder.reading.scans.accents import with_accents_flagged
from unbinder.reading.scans.handwriting import read_handwriting, with_handwriting_marked, without_guesses
from unbinder.reading.scans.ink import PALE_PRINT, CleanPage, Marks
from unbinder.reading.scans.missed import is_blot, paint_out, read_patches, read_phrases
from unbinder.reading.scans.plausible import is_convincing, plausible_lines, without_stray_punctuation
from unbinder.reading.scans.raised import with_raised_marks_parted
from unbinder.reading.scans.signs import find_lone_signs, with_ranges_parted

# Confidences here are on the engines' own scales.
WELL_READ, WELL_READ_SHARE = 0.75, 0.35
"""Where lines with this confidence hold less than this share of the ink, the page is not print that Tesseract knows."""
LEAST_MARKS = 20
UNCONFIRMED = 0.5
"""With no second engine, the confidence that a line needs if none of its words is sure."""
NOISE, SURE_OF_PUNCTUATION, SURE_OF_SHORT_WORDS = 0.35, 0.6, 0.9
LOOK_ALIKES = frozenset({"", *"1Iil0Oo"})
"""Alone, these may be one another, a piece of a rule or a punched hole."""
TALLEST_WRITING, WRITING_ASPECT = 1 / 12, 8
"""Against the page's height, and the mark's. Handwriting may be far larger than print, and a picture larger yet."""

# In glyphs.
SHORTEST_MARK = 0.5
TIGHT_MARGIN, WIDE_MARGIN = 0.1, 0.2
"""Around the words that are painted out."""


@dataclass(frozen=True, slots=True)
class Draft:
    """A page as first read."""

    unchecked: list[TextLine]
    """The lines that a second engine is still to check."""
    final: list[TextLine]
    engines: tuple[OcrEngine, ...]
    """Those in use for this page."""
    searched: bool
    """Whether the careful engine has looked for lines all over the page."""


def recognise(page: CleanPage, engines: Engines, *, coarse: bool) -> tuple[list[TextLine], str]:
    """The page's lines, with calibrated confidences, and the names of the engines that read them."""
    draft = first_reading(page, engines, coarse=coarse)
    careful, local = engines.careful, engines.local.careful
    calibration = Calibration.of(draft.unchecked + draft.final, engines.word_list)
    vocabulary = calibration.vocabulary
    checked, rejected = _checked(respelt(draft.unchecked, vocabulary), page, careful, calibration)
    final = with_handwriting_marked(respelt(draft.final, vocabulary), page)
    lines = checked + list(filter(_stands_alone, final))
    missed = _missed(page, lines, rejected, engines, search=not draft.searched)
    lines += with_handwriting_marked(respelt(missed, vocabulary), page)
    lines = [[word for word in line if letters([word]) or word.confidence >= SURE_OF_PUNCTUATION] for line in lines]
    lines = [vocabulary.respaced(with_ranges_parted(line, page.ink)) for line in lines if line]
    lines = with_raised_marks_parted(lines, page, local)
    # On a coarse scan, what is left of a word that was passed over looks just like a dash.
    signs = [] if coarse else find_lone_signs(page, lines, local)
    lines = [_calibrated(line, calibration) for line in lines]
    if engines.handwriting:
        lines = read_handwriting(lines, page, engines.handwriting)
    names = [engine.name for engine in draft.engines] + [word.engine for line in lines for word in line]
    lines = list(filter(None, map(without_guesses, lines)))
    return lines + signs, "+".join(dict.fromkeys(filter(None, names)))


def first_reading(page: CleanPage, engines: Engines, *, coarse: bool) -> Draft:
    """The page as first read. A `coarse` scan, another language and handwriting go to the careful engine."""
    first, second = engines.first, engines.second
    if second and not coarse:
        lines = plausible_lines(first.read_page(page), page)
        if not Vocabulary(engines.word_list, lines).foreign:
            good = [line for line in lines if has_sure_word(line) and confidence(line) >= WELL_READ]
            if not engines.handwriting and _covers_the_ink(good, page):
                return Draft(lines, [], (first, second), searched=False)
            return Draft(good, _read_the_rest(page, good, second), (first, second), searched=True)
    return Draft([], plausible_lines(engines.careful.read_page(page), page), (engines.careful,), searched=True)


def respelt(lines: Sequence[TextLine], vocabulary: Vocabulary) -> list[TextLine]:
    return [[vocabulary.respelt(word) for word in line] for line in lines]


def _covers_the_ink(lines: Sequence[TextLine], page: CleanPage) -> bool:
    """Whether the lines hold enough of the page's writing."""
    marks = page.marks
    text = (marks.height >= SHORTEST_MARK * page.glyph) & (marks.height <= TALLEST_WRITING * len(page.ink))
    text &= marks.width < WRITING_ASPECT * marks.height
    x, y = (centres[text] for centres in marks.centres)
    area = marks.area[text]
    x0, y0, x1, y1 = np.array([box_of(line) for line in lines]).reshape(-1, 4).T[:, :, None]
    covered = ((x > x0) & (x < x1) & (y > y0) & (y < y1)).any(axis=0)
    return bool((~covered).sum() < LEAST_MARKS or area[covered].sum() >= WELL_READ_SHARE * area.sum())


def _read_the_rest(page: CleanPage, read: Sequence[TextLine], engine: OcrEngine) -> list[TextLine]:
    """The lines that the engine finds once those already `read` are painted out."""
    margin = TIGHT_MARGIN * page.glyph
    ink = paint_out(page.ink.copy(), read, margin, 0)
    if not ink.any():
        return []
    # Handwriting is mostly larger than the print beside it.
    glyph = max(page.glyph, Marks.of(ink).glyph())
    rest = CleanPage(paint_out(page.pixels.copy(), read, margin, 255), ink, glyph)
    return plausible_lines(engine.read_page(rest), page)


def _checked(
    lines: list[TextLine], page: CleanPage, engine: OcrEngine, calibration: Calibration
) -> tuple[list[TextLine], list[TextLine]]:
    """The lines once the engine has read their doubtful words again, and those that have proved not to be text."""
    if not lines:
        return [], []
    sure = with_accents_flagged(list(filter(_is_text, lines)), page, calibration.vocabulary)
    weak = [line for line in lines if not _is_text(line)]
    _reread_in_place(sure, [find_doubts(line, calibration) for line in sure], page, engine, calibration)
    # One accent means that the line may have more, which the first engine drops without a doubt.
    accented = [line for line in sure if has_accent(line)]
    read_once = [[not word.other_score for word in line] for line in accented]
    _reread_in_place(accented, read_once, page, engine, calibration)
    possible = [line for line in without_stray_punctuation(weak, sure) if not is_blot(box_of(line), page.ink)]
    confirmed = [
        likelier_reading(each, calibration)
        for each in reread(possible, [[True] * len(line) for line in possible], page, engine, calibration.vocabulary)
        if is_convincing(each.second) or (each.alike and confidence(each.second) >= NOISE)
    ]
    return with_handwriting_marked(plausible_lines(sure + confirmed, page), page), weak


def _reread_in_place(
    lines: list[TextLine], doubts: list[list[bool]], page: CleanPage, engine: OcrEngine, calibration: Calibration
) -> None:
    """Put the likelier reading in place of each run of doubted words."""
    for each in reversed(reread(lines, doubts, page, engine, calibration.vocabulary)):
        each.line[each.span] = likelier_reading(each, calibration)


def _is_text(line: TextLine) -> bool:
    if has_sure_word(line):
        return True
    return letters(line) not in LOOK_ALIKES and all(word.confidence >= SURE_OF_SHORT_WORDS for word in line)


def _stands_alone(line: TextLine) -> bool:
    """Whether a line that no second engine will check can be taken for text."""
    return has_sure_word(line) or confidence(line) >= UNCONFIRMED or any(word.handwritten for word in line)


def _missed(
    page: CleanPage, lines: list[TextLine], tried: list[TextLine], engines: Engines, *, search: bool
) -> list[TextLine]:
    """The text in the ink that `lines` leave over. The engine has already failed on the lines that were `tried`."""
    margin = WIDE_MARGIN * page.glyph
    unread = paint_out(page.ink | (page.pixels < PALE_PRINT), lines, margin, 0)
    untried = paint_out(unread.copy(), tried, margin, 0) if tried else unread
    found = without_stray_punctuation(read_phrases(untried, page, engines), lines)
    if search:
        found += read_patches(paint_out(unread, found, margin, 0), page, lines + found, engines.careful)
    return found


def _calibrated(line: TextLine, calibration: Calibration) -> TextLine:
    probabilities = calibration.probabilities(line, line)
    return [replace(word, confidence=probability) for word, probability in zip(line, probabilities, strict=True)]
