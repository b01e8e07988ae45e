"""Where a word stands on the page as a viewer shows it, and in which font it can be set."""

import math
import unicodedata
from functools import cache
from typing import Literal, NamedTuple

import pymupdf

from unbinder.geometry import Box, Frame
from unbinder.records.reading import REDACTED, Word

Colour = tuple[int, int, int]
FontName = Literal[
    "helv", "hebo", "heit", "hebi", "tiro", "tibo", "tiit", "tibi", "cour", "cobo", "coit", "cobi",
    "symb", "zadb", "cjk",
]  # fmt: skip
"""MuPDF's own fonts: Helvetica, Times and Courier in four styles each, Symbol, Dingbats and a CJK face."""

BLACK: Colour = (0, 0, 0)
BASELINE = 0.3
"""How far the baseline lies below the middle of a word's box, in font sizes."""
SMALLEST = 0.1
NEARLY_SQUARE = 0.02
"""The sine of the largest angle at which a word still counts as horizontal or vertical."""


class PlacedWord(NamedTuple):
    """A word with its place and font. It is a tuple, so that an archive stores it without its field names."""

    text: str
    x: float
    y: float
    """Where the baseline starts."""
    length: float
    size: float
    angle: float = 0.0
    """Degrees clockwise."""
    font: FontName | None = None
    """None for a word that can be found and copied but is not drawn, because a picture shows it."""
    colour: Colour = BLACK
    joined: bool = False
    """Whether the next piece belongs to the same word, as a raised or lowered digit does."""


def place_word(word: Word, frame: Frame, angle: float | None = None) -> PlacedWord:
    """The word stretched over its box. `angle` is its direction on the upright page, where that is known."""
    box = word.box
    if angle is None:
        angle = -90 if _runs_upwards(word) else 0
    across, down = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    along, thickness = (box.width, box.height) if across >= down else (box.height, box.width)
    size = thickness if min(across, down) < NEARLY_SQUARE else word.size or thickness
    length = (along - size * min(across, down)) / max(across, down)
    centre = frame.to_page(Box(box.cx, box.cy, box.cx, box.cy))
    shown = (angle - frame.turn - frame.skew) % 360
    cos, sin = math.cos(math.radians(shown)), math.sin(math.radians(shown))
    x = centre.cx - cos * length / 2 - sin * BASELINE * size
    y = centre.cy - sin * length / 2 + cos * BASELINE * size
    length, size = (round(max(measure, SMALLEST), 1) for measure in (length, size))
    return PlacedWord(word.text, round(x, 1), round(y, 1), length, size, round(shown, 2))


@cache
def load_font(name: FontName) -> pymupdf.Font:
    return pymupdf.Font(name)


def font_for(text: str, preferred: FontName) -> FontName | None:
    """The first font that has all of the text's characters."""
    names: tuple[FontName, ...] = (preferred, "symb", "zadb", "cjk")
    if is_right_to_left(text):
        return None  # Its letters change shape with their neighbours, which these fonts cannot do.
    return next((name for name in names if all(load_font(name).has_glyph(ord(c)) for c in text)), None)


def printed(word: PlacedWord) -> PlacedWord:
    """The word made visible, for a page that has no picture. A redaction's token stays hidden over its box."""
    return word if word.text == REDACTED else word._replace(font=font_for(word.text, "helv"))


def is_right_to_left(text: str) -> bool:
    return sum(unicodedata.bidirectional(character) in ("R", "AL") for character in text) > len(text) / 2


def _runs_upwards(word: Word) -> bool:
    return not word.redacted and len(word.text) > 3 and word.box.height > 2 * word.box.width
