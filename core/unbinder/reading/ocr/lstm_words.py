"""From the odds that Tesseract's network gives at each step to words, their boxes and how sure it is of them."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import ANCHOR, OcrWord, has_digit
from unbinder.reading.ocr.steps import Steps, spoken_steps
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import own_ink, runs, window
from unbinder.records.reading import Pixels

ENGINE = "tesseract-onnx"
KNOWN_WORD, NUMBER, OTHER_WORD = 0.6, 1.5, 3.0
"""A word's confidence is the odds of its weakest character, to this power."""
WIDE_GAP, BARE = 0.42, 160
"""A stretch this many line heights wide with no darker pixel parts two words, whatever the network says."""
LETTER_STEPS = 5
_PLAIN_WORD = re.compile(r"[(\"“]?([^\W\d_]{2,})[)\"”.,:;?]{0,2}")


def decode(steps: Steps, strip: Pixels, data: LanguageData, placed: Callable[[Box], Box]) -> list[OcrWord]:
    """The likeliest character at each step stands. `placed` takes a box from the strip to the page."""
    best = steps.codes[:, 0].copy()
    for start, end in runs(strip[len(strip) // 5 : -len(strip) // 5].min(axis=0) > BARE):
        if end - start >= WIDE_GAP * len(strip) and best[step := (start + end) // 2 // STRIDE] == data.blank:
            best[step] = data.space
    places = spoken_steps(best, data.blank)
    codes = best[places]
    if not (spans := runs(codes != data.space)):
        return []
    sure, at = _sureness(steps, places, codes, data.blank), places.tolist()
    characters = [data.characters[code] for code in codes.tolist()]
    ends = [(at[start], at[end - 1]) for start, end in spans]
    boxes = word_boxes(strip, [((first + 0.5) * STRIDE, (last + 0.5) * STRIDE) for first, last in ends])
    words = []
    for (start, end), box, own in zip(spans, boxes, steps.around(ends, LETTER_STEPS), strict=True):
        text, odds = "".join(characters[start:end]), sure[start:end]
        point = text[0].isdigit() and _starts_with_a_point(strip[window(box)])
        sureness = _confidence(text, odds, data)
        words.append(
            OcrWord(text, placed(box), sureness, engine=ENGINE, odds=min(odds), steps=own, unexplained_ink=point)
        )
    return words


def _starts_with_a_point(word: Pixels) -> bool:
    """The network often passes over a point before the first digit, and is sure of the rest."""
    ink = own_ink(word)
    marks = runs(ink.any(axis=0))
    if len(marks) < 2:
        return False
    rows = np.flatnonzero(ink[:, : marks[0][1]].any(axis=1))
    return bool(rows[0] > len(word) / 3 and rows[-1] - rows[0] < len(word) / 3)


def _sureness(steps: Steps, places: NDArray[np.intp], codes: NDArray[np.int16], blank: int) -> list[float]:
    """For each character, the odds that it is there and that no other stands in its place or beside it.

    The network is often unsure at which step a character falls, which is no doubt about the character.
    """
    latest = np.maximum(places.searchsorted(np.arange(len(steps.codes)), side="right") - 1, 0)
    is_own = steps.codes == codes[latest, None]
    is_coming = steps.codes == codes[np.minimum(latest + 1, len(codes) - 1), None]
    early = (steps.odds[places - 1] * (steps.codes[places - 1] == codes[:, None])).sum(axis=1) * (places > 0)
    presence = np.add.reduceat((steps.odds * is_own).sum(axis=1), places) + early
    others = (steps.odds * ~(is_own | is_coming | (steps.codes == blank))).max(axis=1)
    return np.minimum(presence, 1 - np.maximum.reduceat(others, np.concatenate([[0], places[1:]]))).tolist()


def _confidence(word: str, odds: list[float], data: LanguageData) -> float:
    plain = _PLAIN_WORD.fullmatch(word)
    if plain and plain[1] in data.words:
        return min(odds) ** KNOWN_WORD
    if plain and plain[1].islower():
        # Such a word is more often misread than rare, and is no proof that its line is text.
        return min(ANCHOR - 0.01, min(odds) ** OTHER_WORD)
    return min(odds) ** (NUMBER if has_digit(word) else OTHER_WORD)
