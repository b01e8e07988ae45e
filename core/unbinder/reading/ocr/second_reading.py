"""Having doubtful words read by a second engine, and choosing between the two readings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from unbinder.geometry import Box
from unbinder.reading.ocr.calibration import Calibration
from unbinder.reading.ocr.crops import read_boxes
from unbinder.reading.ocr.engine import OcrEngine, OcrWord, TextLine, box_of, confidence, has_digit, letters
from unbinder.reading.ocr.vocabulary import Vocabulary, core
from unbinder.reading.scans.ink import CleanPage

SURE, SURE_OF_DIGITS = 0.6, 0.85
"""A word less likely to be right is read again. A wrong number does more harm than a wrong word."""
CLEARLY_SEEN = 0.97
"""With these odds a name or a figure is not read again. A word in small letters that the list lacks still is."""
_LOOK_ALIKE = re.compile(r":$|^[A-Z]\d+[\d.,]*$")
"""Slips that change what a word means: a speck read as a colon makes a label, and $ read as S spoils an amount."""
UNOPPOSED = 0.35
"""How likely a word must be that only one of the engines saw."""
SURE_ALONE = 0.6
"""The confidence, on the second engine's own scale, from which its punctuation and accents stand."""
ALIKE = 0.75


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


def doubtful(line: TextLine, calibration: Calibration) -> list[bool]:
    def is_doubtful(word: OcrWord) -> bool:
        text = core(word.text)
        if text.isalpha() and text.islower() and calibration.vocabulary.commonness(text) == 0:
            return True
        if word.odds >= CLEARLY_SEEN and not word.respelt:
            return False
        (probability,) = calibration.probabilities([word], line)
        return probability < (SURE_OF_DIGITS if has_digit(text) else SURE) or bool(_LOOK_ALIKE.search(word.text))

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
    seconds = read_boxes(engine, page.pixels, [_room(line, span, page.glyph) for line, span in runs], close=True)
    found = []
    for (line, span), read in zip(runs, seconds, strict=True):
        first, second = line[span], [vocabulary.respelt(word) for word in read]
        found.append(Rereading(line, span, _compared(first, second), _compared(second, first)))
    return found


def better(rereading: Rereading, calibration: Calibration) -> TextLine:
    """For each stretch of the run, the likelier reading; nothing where neither engine can read it."""
    first, second = rereading.first, rereading.second
    if _text(first) == _text(second):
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
        weights = [len(word.text) for word in words]
        return sum(p * w for p, w in zip(calibration.probabilities(words, line), weights, strict=True)) / sum(weights)

    if not (first and second):
        return alone if likelihood(alone := first or second) >= UNOPPOSED else []
    if has_accent(second) and confidence(second) >= SURE_ALONE:
        return second
    if letters(first) == letters(second) and len(first) == len(second):
        return second if confidence(second) >= min(SURE_ALONE, confidence(first)) else first
    # The vocabulary must not be what decides between a rare name and a common word.
    if all(any(core(word.text)[:1].isupper() for word in words) for words in (first, second)):
        calibration = calibration.without_vocabulary()
    return max(second, first, key=likelihood)


def _stretches(first: TextLine, second: TextLine) -> Iterator[tuple[TextLine, TextLine]]:
    """The two readings, cut wherever both have a gap."""
    if any(word.turn for word in first + second):
        yield first, second
        return
    sided = sorted(((word, side) for side, words in enumerate((first, second)) for word in words), key=_left)
    pair, end = (list[OcrWord](), list[OcrWord]()), None
    for word, side in sided:
        if end is not None and word.box.x0 >= end - 1:
            yield pair
            pair = [], []
        pair[side].append(word)
        end = max(end or 0, word.box.x1)
    yield pair


def _left(sided: tuple[OcrWord, int]) -> float:
    return sided[0].box.x0


def _compared(words: TextLine, others: TextLine) -> TextLine:
    """The words, each with the odds of what the other engine read in its place."""
    same_throughout, compared = _text(words) == _text(others), []
    for word in words:
        rivals = [other for other in others if word.box.shared_area(other.box) > 0]
        agreed = same_throughout or any(_spelling(other) == _spelling(word) for other in rivals)
        odds = max(0.05, min((other.odds for other in rivals), default=0))
        compared.append(replace(word, other_odds=odds if agreed else -odds))
    return compared


def _spelling(word: OcrWord) -> str:
    """What must match. In a figure, that includes its sign and its point."""
    return word.text.rstrip(".,;:") if has_digit(word.text) else letters([word]).casefold() or word.text


def _text(words: TextLine) -> str:
    return "".join(word.text for word in words)


def _runs(line: TextLine, flags: Sequence[bool], glyph: float) -> list[slice]:
    found: list[slice] = []
    for index in (index for index, flag in enumerate(flags) if flag):
        if found and found[-1].stop == index and line[index].box.x0 - line[index - 1].box.x1 < 2 * glyph:
            found[-1] = slice(found[-1].start, index + 1)
        else:
            found.append(slice(index, index + 1))
    return found


def _room(line: TextLine, span: slice, glyph: float) -> Box:
    """The box of some words with a margin, which stops short of their neighbours."""
    box = box_of(line[span])
    room = box.padded(0.4 * glyph, max(0.15 * min(box.width, box.height), (1.5 * glyph - box.height) / 2))
    left = min(box.x0, line[span.start - 1].box.x1 + 1) if span.start else 0
    right = max(box.x1, line[span.stop].box.x0 - 1) if span.stop < len(line) else room.x1
    return room._replace(x0=max(room.x0, left), x1=min(room.x1, right))
