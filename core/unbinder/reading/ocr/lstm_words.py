"""From the odds that Tesseract's network gives at each step to words, their boxes and how sure it is of them."""

import re

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box
from unbinder.reading.ocr.traineddata import STRIDE, LanguageData
from unbinder.reading.ocr.word_cuts import word_boxes
from unbinder.reading.pixels import own_ink, runs, window
from unbinder.records.reading import Pixels

KNOWN_WORD, NUMBER, OTHER_WORD = 0.6, 1.5, 3.0
"""A word's confidence is the odds of its weakest character, to this power."""
DOUBTFUL = 0.69
"""The most for a word that is to be read again, whatever the odds."""
WIDE_GAP, BARE = 0.42, 160
"""A stretch this many line heights wide with no darker pixel parts two words, whatever the network says."""
_PLAIN_WORD = re.compile(r"[(\"“]?([^\W\d_]{2,})[)\"”.,:;?]{0,2}")


def decode(odds: NDArray[np.float32], strip: Pixels, data: LanguageData) -> list[tuple[str, Box, float]]:
    """The likeliest character at each step stands. The word list changes the confidence, and never a letter."""
    best = odds.argmax(axis=1)
    for start, end in runs(strip[len(strip) // 5 : -len(strip) // 5].min(axis=0) > BARE):
        if end - start >= WIDE_GAP * len(strip) and best[step := (start + end) // 2 // STRIDE] == data.blank:
            best[step] = data.space
    spoken = best != data.blank
    spoken[1:] &= best[1:] != best[:-1]
    places = spoken.nonzero()[0]
    codes = best[places]
    if not (spans := runs(codes != data.space)):
        return []
    sure, middles = _sureness(odds, places, codes, data.blank), ((places + 0.5) * STRIDE).tolist()
    characters = [data.characters[code] for code in codes.tolist()]
    boxes = word_boxes(strip, [(middles[start], middles[end - 1]) for start, end in spans])
    words = []
    for (start, end), box in zip(spans, boxes, strict=True):
        text = "".join(characters[start:end])
        most = DOUBTFUL if text[0].isdigit() and _starts_with_a_sign(strip[window(box)]) else 1
        words.append((text, box, min(most, _confidence(text, sure[start:end], data))))
    return words


def _starts_with_a_sign(word: Pixels) -> bool:
    """The network often passes over a point before the first digit, and is sure of the rest."""
    ink = own_ink(word)
    marks = runs(ink.any(axis=0))
    if len(marks) < 2:
        return False
    rows = np.flatnonzero(ink[:, : marks[0][1]].any(axis=1))
    return bool(rows[0] > len(word) / 3 and rows[-1] - rows[0] < len(word) / 3)


def _sureness(odds: NDArray[np.float32], places: NDArray[np.intp], codes: NDArray[np.intp], blank: int) -> list[float]:
    """For each character, the odds that it is there and that no other stands in its place or beside it.

    The network is often unsure at which step a character falls, which is no doubt about the character.
    """
    steps = np.arange(len(odds))
    latest = np.maximum(places.searchsorted(steps, side="right") - 1, 0)
    own, coming = codes[latest], codes[np.minimum(latest + 1, len(codes) - 1)]
    presence = np.add.reduceat(odds[steps, own], places) + odds[places - 1, codes] * (places > 0)
    odds[steps, own] = odds[steps, coming] = odds[:, blank] = 0
    rivals = np.maximum.reduceat(odds.max(axis=1), np.concatenate([[0], places[1:]]))
    return np.minimum(presence, 1 - rivals).tolist()


def _confidence(word: str, sure: list[float], data: LanguageData) -> float:
    plain = _PLAIN_WORD.fullmatch(word)
    if plain and plain[1] in data.words:
        # A speck after a word is often taken for a colon, which would make a label of it.
        return min(min(sure) ** KNOWN_WORD, sure[-1] ** OTHER_WORD if word.endswith(":") else 1)
    if plain and plain[1].islower():
        # Such a word is more often misread than rare.
        return min(DOUBTFUL, min(sure) ** OTHER_WORD)
    return min(sure) ** (NUMBER if any(map(str.isdigit, word)) else OTHER_WORD)
