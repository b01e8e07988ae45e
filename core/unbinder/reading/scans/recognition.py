"""Reading a cleaned scan: the fast engine first, and the careful one where that is in doubt or saw nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbinder.reading.ocr.calibration import Calibration
from unbinder.reading.ocr.choice import Engines
from unbinder.reading.ocr.engine import OcrEngine, TextLine, box_of, confidence, is_anchored, letters
from unbinder.reading.ocr.second_reading import better, doubtful, has_accent, reread
from unbinder.reading.ocr.vocabulary import Vocabulary
from unbinder.reading.scans.handwriting import read_handwriting, with_handwriting_marked, without_guesses
from unbinder.reading.scans.ink import PALE_PRINT, CleanPage
from unbinder.reading.scans.missed import is_blot, paint_out, read_phrases, read_tangles
from unbinder.reading.scans.plausible import is_convincing, plausible, with_accents_noticed, without_stray_punctuation
from unbinder.reading.scans.raised import with_raised_marks_parted
from unbinder.reading.scans.signs import lone_signs, with_ranges_parted

# Confidences here are on the engines' own scales.
WELL_READ, WELL_READ_SHARE = 0.75, 0.35
"""Where lines with this confidence hold less than this share of the ink, the page is not print that Tesseract knows."""
LEAST_MARKS = 20
UNCONFIRMED = 0.5
"""With no second engine, the confidence that a line needs if none of its words is sure."""
NOISE, SURE_OF_PUNCTUATION, SURE_OF_SHORT_WORDS = 0.35, 0.6, 0.9
LOOK_ALIKES = frozenset({"", *"1Iil0Oo"})
"""Alone, these may be one another, a piece of a rule or a punched hole."""


@dataclass(frozen=True, slots=True)
class Draft:
    """A page as first read."""

    quick: list[TextLine]
    """The lines that a second engine is still to check."""
    final: list[TextLine]
    engines: tuple[OcrEngine, ...]
    """Those in use for this page. The last is the careful one."""
    searched: bool
    """Whether the careful engine has looked for lines all over the page."""


def recognise(page: CleanPage, engines: Engines, *, coarse: bool) -> tuple[list[TextLine], str]:
    """The page's lines, with calibrated confidences, and the names of the engines that read them."""
    draft = first_reading(page, engines, coarse=coarse)
    careful, local = engines.careful, engines.local.careful
    calibration = Calibration.of(draft.quick + draft.final, engines.word_list)
    vocabulary = calibration.vocabulary
    checked, rejected = _checked(respelt(draft.quick, vocabulary), page, careful, calibration)
    final = with_handwriting_marked(respelt(draft.final, vocabulary), page)
    lines = checked + list(filter(_stands_alone, final))
    missed = _missed(page, lines, rejected, engines, search=not draft.searched)
    lines += with_handwriting_marked(respelt(missed, vocabulary), page)
    lines = [[word for word in line if letters([word]) or word.confidence >= SURE_OF_PUNCTUATION] for line in lines]
    lines = [vocabulary.respaced(with_ranges_parted(line, page.ink)) for line in lines if line]
    lines = with_raised_marks_parted(lines, page, local)
    # On a coarse scan, what is left of a word that was passed over looks just like a dash.
    signs = [] if coarse else lone_signs(page, lines, local)
    lines = [_calibrated(line, calibration) for line in lines]
    if engines.handwriting:
        lines = read_handwriting(lines, page, engines.handwriting)
    names = [engine.name for engine in draft.engines] + [word.engine for line in lines for word in line]
    return list(filter(None, map(without_guesses, lines))) + signs, "+".join(dict.fromkeys(filter(None, names)))


def first_reading(page: CleanPage, engines: Engines, *, coarse: bool) -> Draft:
    """A `coarse` scan, a page in another language and handwriting are for the careful engine."""
    first, second = engines.first, engines.second
    if second and not coarse:
        lines = plausible(first.read_page(page), page)
        if not Vocabulary(engines.word_list, lines).foreign:
            good = [line for line in lines if is_anchored(line) and confidence(line) >= WELL_READ]
            if not engines.handwriting and _covers_the_ink(good, page):
                return Draft(lines, [], (first, second), searched=False)
            return Draft(good, _read_the_rest(page, good, second), (first, second), searched=True)
    only = second or first
    return Draft([], plausible(only.read_page(page), page), (only,), searched=True)


def respelt(lines: Sequence[TextLine], vocabulary: Vocabulary) -> list[TextLine]:
    return [[vocabulary.respelt(word) for word in line] for line in lines]


def _covers_the_ink(lines: Sequence[TextLine], page: CleanPage) -> bool:
    marks = page.marks
    # Handwriting may be far larger than the print beside it. A picture or a frame is larger still.
    text = (marks.height >= 0.5 * page.glyph) & (marks.height <= len(page.ink) / 12) & (marks.width < 8 * marks.height)
    x, y, area = (marks.x + marks.width / 2)[text], (marks.y + marks.height / 2)[text], marks.area[text]
    x0, y0, x1, y1 = np.array([box_of(line) for line in lines]).reshape(-1, 4).T[:, :, None]
    covered = ((x > x0) & (x < x1) & (y > y0) & (y < y1)).any(axis=0)
    return bool((~covered).sum() < LEAST_MARKS or area[covered].sum() >= WELL_READ_SHARE * area.sum())


def _read_the_rest(page: CleanPage, read: Sequence[TextLine], engine: OcrEngine) -> list[TextLine]:
    margin = 0.1 * page.glyph
    rest = CleanPage(paint_out(page.pixels.copy(), read, margin, 255), paint_out(page.ink.copy(), read, margin, 0), 0)
    # Handwriting is mostly larger than the print beside it.
    rest = replace(rest, glyph=max(page.glyph, rest.marks.glyph()))
    return plausible(engine.read_page(rest), page) if rest.ink.any() else []


def _checked(
    lines: list[TextLine], page: CleanPage, engine: OcrEngine, calibration: Calibration
) -> tuple[list[TextLine], list[TextLine]]:
    """The lines once the engine has read their doubtful words again, and those that have proved not to be text."""
    if not lines:
        return [], []
    sure = with_accents_noticed(list(filter(_is_text, lines)), page, calibration.vocabulary)
    weak = [line for line in lines if not _is_text(line)]
    _settle(sure, [doubtful(line, calibration) for line in sure], page, engine, calibration)
    # One accent means that the line may have more, which the first engine drops without a doubt.
    accented = [line for line in sure if has_accent(line)]
    _settle(accented, [[not word.other_odds for word in line] for line in accented], page, engine, calibration)
    hopeful = [line for line in without_stray_punctuation(weak, sure) if not is_blot(box_of(line), page.ink)]
    confirmed = [
        better(each, calibration)
        for each in reread(hopeful, [[True] * len(line) for line in hopeful], page, engine, calibration.vocabulary)
        if is_convincing(each.second) or (each.alike and confidence(each.second) >= NOISE)
    ]
    return with_handwriting_marked(plausible(sure + confirmed, page), page), weak


def _settle(
    lines: list[TextLine], doubts: list[list[bool]], page: CleanPage, engine: OcrEngine, calibration: Calibration
) -> None:
    """Put the likelier reading in place of each run of doubted words."""
    for each in reversed(reread(lines, doubts, page, engine, calibration.vocabulary)):
        each.line[each.span] = better(each, calibration)


def _is_text(line: TextLine) -> bool:
    if is_anchored(line):
        return True
    return letters(line) not in LOOK_ALIKES and all(word.confidence >= SURE_OF_SHORT_WORDS for word in line)


def _stands_alone(line: TextLine) -> bool:
    return is_anchored(line) or confidence(line) >= UNCONFIRMED or any(word.handwritten for word in line)


def _missed(
    page: CleanPage, lines: list[TextLine], tried: list[TextLine], engines: Engines, *, search: bool
) -> list[TextLine]:
    """The text in the ink that `lines` leave over. The engine has already failed on the lines that were `tried`."""
    margin = 0.2 * page.glyph
    unread = paint_out(page.ink | (page.pixels < PALE_PRINT), lines, margin, 0)
    found = without_stray_punctuation(read_phrases(paint_out(unread.copy(), tried, margin, 0), page, engines), lines)
    if search:
        found += read_tangles(paint_out(unread, found, margin, 0), page, lines + found, engines.careful)
    return found


def _calibrated(line: TextLine, calibration: Calibration) -> TextLine:
    probabilities = calibration.probabilities(line, line)
    return [replace(word, confidence=probability) for word, probability in zip(line, probabilities, strict=True)]
