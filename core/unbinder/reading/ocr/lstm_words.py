"""From the scores that Tesseract's network gives at each step to words, their boxes and how sure it is of them."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.engine import SURE_WORD, OcrWord, has_digit
from unbinder.reading.ocr.steps import Steps, character_steps
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import relative_ink, runs, window
from unbinder.records.reading import Pixels

ENGINE = "tesseract-onnx"
KNOWN_WORD, NUMBER, OTHER_WORD = 0.6, 1.5, 3.0
"""A word's confidence is the score of its weakest character, to this power."""
WIDE_GAP, PAPER_LEVEL = 0.42, 160
"""A stretch this many line heights wide with no darker pixel parts two words, whatever the network says."""
LETTER_STEPS = 5
"""About how many steps a letter takes."""
_PLAIN_WORD = re.compile(r"[(\"“]?([^\W\d_]{2,})[)\"”.,:;?]{0,2}")


def decode(steps: Steps, strip: Pixels, data: LanguageData, placed: Callable[[Box], Box]) -> list[OcrWord]:
    """A line's words, from the likeliest character at each step. `placed` takes a box from the strip to the page."""
    best = steps.codes[:, 0].copy()
    for start, end in runs(strip[len(strip) // 5 : -len(strip) // 5].min(axis=0) > PAPER_LEVEL):
        step = (start + end) // 2 // STRIDE
        if end - start >= WIDE_GAP * len(strip) and best[step] == data.blank:
            best[step] = data.space
    places = character_steps(best, data.blank)
    codes = best[places]
    if not (spans := runs(codes != data.space)):
        return []
    scores = _character_scores(steps, places, codes, data.blank)
    at = places.tolist()
    characters = [data.characters[code] for code in codes.tolist()]
    ends = [(at[start], at[end - 1]) for start, end in spans]
    boxes = word_boxes(strip, [((first + 0.5) * STRIDE, (last + 0.5) * STRIDE) for first, last in ends])
    words = []
    for (start, end), box, word_steps in zip(spans, boxes, steps.around(ends, LETTER_STEPS), strict=True):
        text = "".join(characters[start:end])
        score = min(scores[start:end])
        words.append(
            OcrWord(
                text,
                placed(box),
                _confidence(text, score, data),
                engine=ENGINE,
                score=score,
                steps=word_steps,
                unexplained_ink=text[0].isdigit() and _starts_with_a_point(strip[window(box)]),
            )
        )
    return words


def _starts_with_a_point(word: Pixels) -> bool:
    """Whether the first mark is low and small. The network often passes over a point before the first digit."""
    ink = relative_ink(word)
    marks = runs(ink.any(axis=0))
    if len(marks) < 2:
        return False
    rows = np.flatnonzero(ink[:, : marks[0][1]].any(axis=1))
    return bool(rows[0] > len(word) / 3 and rows[-1] - rows[0] < len(word) / 3)


def _character_scores(steps: Steps, places: NDArray[np.intp], codes: NDArray[np.int16], blank: int) -> list[float]:
    """For each character, the probability that it is there and that no other stands in its place or beside it.

    The network is often unsure at which step a character falls, which is no doubt about the character.
    """
    latest = np.maximum(places.searchsorted(np.arange(len(steps.codes)), side="right") - 1, 0)
    is_latest = steps.codes == codes[latest, None]
    is_coming = steps.codes == codes[np.minimum(latest + 1, len(codes) - 1), None]
    early = (steps.scores[places - 1] * (steps.codes[places - 1] == codes[:, None])).sum(axis=1) * (places > 0)
    presence = np.add.reduceat((steps.scores * is_latest).sum(axis=1), places) + early
    others = (steps.scores * ~(is_latest | is_coming | (steps.codes == blank))).max(axis=1)
    return np.minimum(presence, 1 - np.maximum.reduceat(others, np.concatenate([[0], places[1:]]))).tolist()


def _confidence(word: str, score: float, data: LanguageData) -> float:
    plain = _PLAIN_WORD.fullmatch(word)
    if plain and plain[1] in data.words:
        return score**KNOWN_WORD
    if plain and plain[1].islower():
        # Such a word is more often misread than rare, and is no proof that its line is text.
        return min(SURE_WORD - 0.01, score**OTHER_WORD)
    return score ** (NUMBER if has_digit(word) else OTHER_WORD)
