"""Having doubtful words read by a second engine, and choosing between the two readings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from unbinder.geometry import Box
from unbinder.reading.ocr.calibration import MIN_SCORE, Calibration
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import (
    OcrEngine,
    OcrWord,
    TextLine,
    box_of,
    character_count,
    confidence,
    has_digit,
    joined_text,
    letters,
)
from unbinder.reading.ocr.vocabulary import Vocabulary, unpunctuated
from unbinder.reading.scans.ink import CleanPage

DOUBTFUL_WORD, DOUBTFUL_NUMBER = 0.6, 0.85
"""A word less likely to be right is read again. A wrong number does more harm than a wrong word."""
CLEARLY_SEEN = 0.97
"""With this score a name or a number is not read again. A word in small letters that the list lacks still is."""
_LOOK_ALIKE = re.compile(r":$|^[A-Z]\d+[\d.,]*$")
"""Slips that change what a word means: a speck read as a colon makes a label, and $ read as S spoils an amount."""
UNOPPOSED = 0.35
"""How likely a word must be that only one of the engines saw."""
SURE_ALONE = 0.6
"""The confidence, on the second engine's own scale, from which its punctuation and accents stand."""
ALIKE = 0.75
RUN_GAP = 2
"""In glyphs. Doubted words that are further apart are read separately."""
SIDE_MARGIN, LEAST_HEIGHT, MARGIN_SHARE = 0.4, 1.5, 0.15
"""Of the crop around a run. The first two are in glyphs, and the last is against the run's shorter side."""


@dataclass(frozen=True, slots=True)
class Rereading:
    """Two readings of a run of a line's words. Each word knows whether the other reading bears it out."""

    line: TextLine
    span: slice
    first: TextLine
    second: TextLine

    @property
    def alike(self) -> bool:
        return SequenceMatcher(None, letters(self.first), letters(self.second)).ratio() > ALIKE


def find_doubts(line: TextLine, calibration: Calibration) -> list[bool]:
    """For each word, whether it should be read again."""

    def is_doubtful(word: OcrWord) -> bool:
        text = unpunctuated(word.text)
        if text.isalpha() and text.islower() and calibration.vocabulary.commonness(text) == 0:
            return True
        if word.score >= CLEARLY_SEEN and not word.respelt:
            return False
        (probability,) = calibration.probabilities([word], line)
        return probability < (DOUBTFUL_NUMBER if has_digit(text) else DOUBTFUL_WORD) or bool(
            _LOOK_ALIKE.search(word.text)
        )

    return [word.unexplained_ink or is_doubtful(word) for word in line]


def reread(
    lines: Sequence[TextLine],
    doubts: Sequence[Sequence[bool]],
    page: CleanPage,
    engine: OcrEngine,
    vocabulary: Vocabulary,
) -> list[Rereading]:
    """The engine's reading of each run of doubted words, in order."""
    runs = [(line, span) for line, flags in zip(lines, doubts, strict=True) for span in _runs(line, flags, page.glyph)]
    seconds = read_boxes(engine, page.pixels, [_crop_box(line, span, page.glyph) for line, span in runs], close=True)
    found = []
    for (line, span), read in zip(runs, seconds, strict=True):
        first, second = line[span], [vocabulary.respelt(word) for word in read]
        found.append(Rereading(line, span, _compared(first, second), _compared(second, first)))
    return found


def likelier_reading(rereading: Rereading, calibration: Calibration) -> TextLine:
    """For each stretch of the run, the likelier reading; nothing where neither engine can read it."""
    first, second = rereading.first, rereading.second
    if joined_text(first) == joined_text(second):
        # Either engine drops a space more readily than it invents one.
        return second if len(second) >= len(first) else first
    if not letters(first + second):
        # Stray ink reads as some punctuation or other, but seldom as the same to both engines.
        return []
    return [word for pair in _stretches(first, second) for word in _likelier(*pair, rereading.line, calibration)]


def has_accent(words: Sequence[OcrWord]) -> bool:
    """Whether a word was surely read with a letter that the first engine may lack."""
    return any(not letters([word]).isascii() and len(word.text) > 1 and word.confidence >= SURE_ALONE for word in words)


def _likelier(first: TextLine, second: TextLine, line: TextLine, calibration: Calibration) -> TextLine:
    def likelihood(words: TextLine) -> float:
        judged = zip(calibration.probabilities(words, line), words, strict=True)
        return sum(probability * len(word.text) for probability, word in judged) / character_count(words)

    if not (first and second):
        alone = first or second
        return alone if likelihood(alone) >= UNOPPOSED else []
    if has_accent(second) and confidence(second) >= SURE_ALONE:
        return second
    if letters(first) == letters(second) and len(first) == len(second):
        return second if confidence(second) >= min(SURE_ALONE, confidence(first)) else first
    # The vocabulary must not be what decides between a rare name and a common word.
    if all(any(unpunctuated(word.text)[:1].isupper() for word in words) for words in (first, second)):
        calibration = calibration.without_vocabulary()
    return max(second, first, key=likelihood)


def _stretches(first: TextLine, second: TextLine) -> Iterator[tuple[TextLine, TextLine]]:
    """The two readings, cut wherever both have a gap."""
    if any(word.turn for word in first + second):
        yield first, second
        return
    sided = [(word, 0) for word in first] + [(word, 1) for word in second]
    pair: tuple[TextLine, TextLine] = [], []
    end = None
    for word, side in sorted(sided, key=lambda each: each[0].box.x0):
        if end is not None and word.box.x0 >= end - 1:
            yield pair
            pair = [], []
        pair[side].append(word)
        end = max(end or 0, word.box.x1)
    yield pair


def _compared(words: TextLine, others: TextLine) -> TextLine:
    """The words, each with the score of what the other engine read in its place."""
    same_throughout = joined_text(words) == joined_text(others)
    compared = []
    for word in words:
        rivals = [other for other in others if word.box.shared_area(other.box) > 0]
        agreed = same_throughout or any(_spelling(other) == _spelling(word) for other in rivals)
        score = max(MIN_SCORE, min((other.score for other in rivals), default=0))
        compared.append(replace(word, other_score=score if agreed else -score))
    return compared


def _spelling(word: OcrWord) -> str:
    """The part of a word that two readings must share to agree. In a number, that includes its sign and its point."""
    return word.text.rstrip(".,;:") if has_digit(word.text) else letters([word]).casefold() or word.text


def _runs(line: TextLine, flags: Sequence[bool], glyph: float) -> list[slice]:
    """The runs of flagged words that stand close together."""
    found: list[slice] = []
    for index in (index for index, flag in enumerate(flags) if flag):
        if found and found[-1].stop == index and line[index].box.x0 - line[index - 1].box.x1 < RUN_GAP * glyph:
            found[-1] = slice(found[-1].start, index + 1)
        else:
            found.append(slice(index, index + 1))
    return found


def _crop_box(line: TextLine, span: slice, glyph: float) -> Box:
    """The box of some words with a margin, which stops short of their neighbours."""
    box = box_of(line[span])
    above = max(MARGIN_SHARE * min(box.width, box.height), (LEAST_HEIGHT * glyph - box.height) / 2)
    room = box.padded(SIDE_MARGIN * glyph, above)
    left = min(box.x0, line[span.start - 1].box.x1 + 1) if span.start else 0
    right = max(box.x1, line[span.stop].box.x0 - 1) if span.stop < len(line) else room.x1
    return room._replace(x0=max(room.x0, left), x1=min(room.x1, right))
