"""Which words of a digital page can be set again in type, and in what face, colour and direction."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pymupdf

from unbinder.geometry import Frame
from unbinder.layout.printing.words import Colour, FontName, PlacedWord, font_for, place_word
from unbinder.records.reading import Reading, Word

_FAMILIES: dict[str, tuple[FontName, FontName, FontName, FontName]] = {
    "mono|courier|consol|typewriter|cmtt": ("cour", "cobo", "coit", "cobi"),
    "sans|arial|helv|calibri|verdana|tahoma|segoe|trebuchet|gothic|frutiger|univers|myriad": (
        "helv", "hebo", "heit", "hebi",
    ),
    "times|roman|serif|georgia|garamond|cambria|book|palatino|minion|century|cmr": ("tiro", "tibo", "tiit", "tibi"),
}  # fmt: skip
_PICTURE_FONT = re.compile("dings|dingbat", re.IGNORECASE)
_ITALIC_FLAG, _SERIF_FLAG, _MONO_FLAG = 2, 4, 8


def set_words(page: pymupdf.Page, reading: Reading) -> list[PlacedWord]:
    """The reading's words in order. Those that the page does not draw as sound text get no font.

    Only looks are taken from the PDF. The text is the reading's, which holds nothing covered.
    """
    spans = [span for span in page.get_texttrace() if span["type"] < 2 and span["opacity"] > 0.02]
    rows = [(code, *box, index) for index, span in enumerate(spans) for code, _, _, box in span["chars"] if code != 32]
    table = np.array(rows, float).reshape(-1, 6)
    a, b, c, d, e, f = page.rotation_matrix
    centres = (table[:, 1:3] + table[:, 3:5]) / 2 @ np.array([[a, b], [c, d]]) + (e, f)
    by_height = np.argsort(centres[:, 1])
    table, centres = table[by_height], centres[by_height]
    placed = []
    for word in reading.words:
        box = reading.frame.to_page(word.box).padded(0.2)
        near = np.arange(*centres[:, 1].searchsorted((box.y0, box.y1)))
        inside = table[near[(centres[near, 0] >= box.x0) & (centres[near, 0] <= box.x1)]]
        own = inside[np.isin(inside[:, 0], [ord(character) for character in word.text])]
        # On a page read partly by OCR, text under a word may be garbled, or a stamp.
        drawn = own if len(own) >= len(word.text) / 2 or reading.source != "digital" else inside
        if word.redacted or not len(drawn) or (reading.source != "digital" and len(own) < len(word.text)):
            placed.append(place_word(word, reading.frame))
        else:
            numbers, counts = np.unique(drawn[:, 5], return_counts=True)
            placed.append(_styled(word, spans[int(numbers[counts.argmax()])], reading.frame, page.rotation))
    return placed


def _styled(word: Word, span: dict[str, Any], frame: Frame, rotation: int) -> PlacedWord:
    dx, dy = span["dir"]
    placed = place_word(word, frame, math.degrees(math.atan2(dy, dx)) + rotation + frame.turn + frame.skew)
    if _PICTURE_FONT.search(span["font"]) and any(map(str.isalnum, word.text)):
        return placed  # A tick that is coded as "ü" must not come back as that letter.
    font = font_for(word.text, _face(span["font"].lower(), span["flags"], word.bold))
    return placed._replace(font=font, colour=_colour(span["color"], span["opacity"])) if font else placed


def _face(name: str, flags: int, bold: bool) -> FontName:
    mono, sans, serif = _FAMILIES.values()
    by_flags = mono if flags & _MONO_FLAG else serif if flags & _SERIF_FLAG else sans
    family = next((faces for pattern, faces in _FAMILIES.items() if re.search(pattern, name)), by_flags)
    return family[bold + 2 * bool(flags & _ITALIC_FLAG or re.search("ital|obliq", name))]


def _colour(channels: Sequence[float], opacity: float) -> Colour:
    """As it looks on white paper."""
    rgb = channels if len(channels) == 3 else [max(channels, default=0)] * 3
    red, green, blue = (round(255 * min(1, max(0, 1 - opacity * (1 - channel)))) for channel in rgb)
    return red, green, blue
