"""Hebrew and Arabic, which one PDF paints in the order they are read and another from left to right."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
NEIGHBOUR = 0.3
"""In font sizes: how far apart two characters may be that follow one another."""
_LETTER = re.compile(f"[{LETTERS}]")
_LEFT_TO_RIGHT = re.compile(rf"[^\W{LETTERS}]+(?:[.,:/-][^\W{LETTERS}]+)*|\d+(?:[.,:/-]\d+)*")


def left_to_right(table: NDArray[np.float64], traits: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Two orders for the rows of a page's characters: one for their places, and one for their codes.

    Runs that were painted leftward are turned round, so that every word can be spelt backwards by `in_reading_order`.
    The orders differ inside a ligature or a letter with its vowel marks, where the first row alone has a width.
    `table` has each one's code, glyph, origin and box, and `traits` begins with its direction and size.
    """
    codes = table[:, 0]
    hebrew_or_arabic = ((codes >= 0x590) & (codes <= 0x8FF)) | ((codes >= 0xFB1D) & (codes <= 0xFEFC))
    if not hebrew_or_arabic.any():
        return np.arange(len(table)), np.arange(len(table))
    dx, dy, size = traits[:, :3].T
    along = table[:, 2] * dx + table[:, 3] * dy
    aside = table[:, 2] * dy - table[:, 3] * dx
    width = np.abs((table[:, 6] - table[:, 4]) * dx + (table[:, 7] - table[:, 5]) * dy)
    follower = (width == 0) & hebrew_or_arabic
    clusters = np.split(np.arange(len(table)), np.flatnonzero(~follower[1:]) + 1)
    runs: list[list[NDArray[np.intp]]] = []
    for cluster in clusters:
        first, last = cluster[0], runs[-1][-1][0] if runs else cluster[0]
        gap = max(abs(along[last] - along[first] - width[first]), abs(aside[last] - aside[first]))
        leftward = along[first] < along[last] and gap < NEIGHBOUR * size[first]
        if not (leftward and all(_may_run_leftward(codes[row]) for row in (first, last))):
            runs.append([])
        runs[-1].append(cluster)
    places = [cluster for run in runs for cluster in run[::-1]]
    spelt = [c[::-1] if len(run) > 1 or table[c[-1], 1] < 0 else c for run in runs for c in run[::-1]]
    return np.concatenate(places), np.concatenate(spelt)


def _may_run_leftward(code: float) -> bool:
    return 0 <= code < 0x110000 and unicodedata.bidirectional(chr(int(code))) not in ("L", "EN", "AN")


def is_right_to_left(text: str) -> bool:
    return any(letter.isalpha() for letter in _LETTER.findall(text))


def in_reading_order(text: str) -> str:
    """A right-to-left word, given from left to right. Figures and Latin letters in it keep their order."""
    return unicodedata.normalize("NFKC", _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], text[::-1]))
