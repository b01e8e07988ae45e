"""Hebrew and Arabic, which one PDF paints in the order they are read and another from left to right."""

import re
import unicodedata

import numpy as np

from unbinder.reading.digital.trace import Glyphs, Indexes, Styles

LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
NEIGHBOUR = 0.3
"""In font sizes: how far apart two characters may be that follow one another."""
RIGHT_TO_LEFT = re.compile(f"[{LETTERS}]")
_LEFT_TO_RIGHT = re.compile(rf"[^\W{LETTERS}]+(?:[.,:/-][^\W{LETTERS}]+)*|\d+(?:[.,:/-]\d+)*")


def left_to_right(glyphs: Glyphs, styles: Styles) -> Glyphs:
    """The characters with each run that was painted leftward turned round, for `in_reading_order` to spell backwards.

    Inside a ligature or a letter with its vowel marks the first character alone has a width, so there the codes are
    turned round and the places are not.
    """
    codes = glyphs.code
    hebrew_or_arabic = ((codes >= 0x590) & (codes <= 0x8FF)) | ((codes >= 0xFB1D) & (codes <= 0xFEFC))
    if not hebrew_or_arabic.any():
        return glyphs
    dx, dy, size = styles.dx[glyphs.span], styles.dy[glyphs.span], styles.size[glyphs.span]
    along = glyphs.x * dx + glyphs.y * dy
    aside = glyphs.x * dy - glyphs.y * dx
    width = np.abs(glyphs.width * dx + glyphs.height * dy)

    def runs_leftward(last: int, first: int) -> bool:
        gap = max(abs(along[last] - along[first] - width[first]), abs(aside[last] - aside[first]))
        adjoins = along[first] < along[last] and gap < NEIGHBOUR * size[first]
        return adjoins and _may_run_leftward(codes[first]) and _may_run_leftward(codes[last])

    follower = (width == 0) & hebrew_or_arabic
    runs: list[list[Indexes]] = []
    for cluster in np.split(np.arange(len(codes)), np.flatnonzero(~follower[1:]) + 1):
        if not (runs and runs_leftward(runs[-1][-1][0], cluster[0])):
            runs.append([])
        runs[-1].append(cluster)
    clusters = [(cluster, len(run) > 1 or glyphs.glyph[cluster[-1]] < 0) for run in runs for cluster in run[::-1]]
    places = np.concatenate([cluster for cluster, _ in clusters])
    spelling = np.concatenate([cluster[::-1] if backwards else cluster for cluster, backwards in clusters])
    return Glyphs._make(column[places] for column in glyphs)._replace(code=codes[spelling])


def _may_run_leftward(code: float) -> bool:
    return 0 <= code < 0x110000 and unicodedata.bidirectional(chr(int(code))) not in ("L", "EN", "AN")


def is_right_to_left(text: str) -> bool:
    return any(letter.isalpha() for letter in RIGHT_TO_LEFT.findall(text))


def in_reading_order(text: str) -> str:
    """A right-to-left word, given from left to right. Numbers and Latin letters in it keep their order."""
    return unicodedata.normalize("NFKC", _LEFT_TO_RIGHT.sub(lambda run: run[0][::-1], text[::-1]))
