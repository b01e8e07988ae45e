"""Which words of a digital page can be set again in type, and in what face, colour and direction."""

import math
import re
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from unbinder.export.painting.words import Colour, FontName, PlacedWord, font_for, place_word
from unbinder.geometry import Box, Frame, enclose
from unbinder.records.reading import Reading, Word

_FAMILIES: dict[str, tuple[FontName, FontName, FontName, FontName]] = {
    "mono|courier|consol|typewriter|cmtt": ("cour", "cobo", "coit", "cobi"),
    "sans|arial|helv|calibri|verdana|tahoma|segoe|trebuchet|gothic|frutiger|univers|myriad": (
        "helv", "hebo", "heit", "hebi",
    ),
    "times|roman|serif|georgia|garamond|cambria|book|palatino|minion|century|cmr": ("tiro", "tibo", "tiit", "tibi"),
}  # fmt: skip
_PICTURE_FONT = re.compile("dings|dingbat", re.IGNORECASE)
SAME_SIZE = 0.85
LEAST_OPACITY = 0.02
_PAINTED = (0, 1)
"""MuPDF's types of text that is filled or stroked, rather than hidden or used to clip."""
_ITALIC_FLAG, _SERIF_FLAG, _MONO_FLAG = 2, 4, 8


class _Character(NamedTuple):
    text: str
    origin: tuple[float, float]
    box: Box
    span: int


def set_words(page: pymupdf.Page, reading: Reading) -> list[tuple[PlacedWord, ...]]:
    """For each of the reading's words, its pieces. A word that the page does not draw as sound text gets no font.

    Only looks are taken from the PDF. The text is the reading's, which holds nothing covered.
    """
    spans = [span for span in page.get_texttrace() if span["type"] in _PAINTED and span["opacity"] > LEAST_OPACITY]
    traced = ((char, index) for index, span in enumerate(spans) for char in span["chars"] if char[0] > ord(" "))
    characters = [
        _Character(chr(min(code, sys.maxunicode)), origin, Box(*box), span) for (code, _, origin, box), span in traced
    ]
    a, b, c, d, e, f = page.rotation_matrix
    centres = np.reshape([(char.box.cx, char.box.cy) for char in characters], (-1, 2)) @ [[a, b], [c, d]] + (e, f)
    by_height = np.argsort(centres[:, 1])
    heights = centres[by_height, 1]
    placed: list[tuple[PlacedWord, ...]] = []
    for word in reading.words:
        box = reading.frame.to_page(word.box).padded(0.2)
        near = by_height[slice(*heights.searchsorted((box.y0, box.y1)))]
        inside = [characters[i] for i in np.sort(near[(centres[near, 0] >= box.x0) & (centres[near, 0] <= box.x1)])]
        word = _as_painted(word, inside)
        matching = [char for char in inside if char.text in word.text]
        # Where part of a page was read by OCR, the text under a word may be garbled, or a stamp.
        if reading.source == "digital":
            drawn = matching or inside
        else:
            drawn = matching if len(matching) >= len(word.text) else []
        if word.redacted or not drawn:
            placed.append((place_word(word, reading.frame),))
            continue
        whole = _styled(word, spans[mode(char.span for char in drawn)], reading.frame, page.rotation)
        spelled = whole.font and "".join(char.text for char in drawn) == word.text
        placed.append(_in_pieces(whole, drawn, spans, page.rotation_matrix) if spelled else (whole,))
    return placed


def _as_painted(word: Word, inside: Sequence[_Character]) -> Word:
    """The word with ordinary digits where the reading spells raised ones and the page paints them smaller."""
    if word.text.isascii():
        return word
    lowered = unicodedata.normalize("NFKC", word.text)
    return replace(word, text=lowered) if lowered == "".join(char.text for char in inside) else word


def _in_pieces(
    word: PlacedWord, drawn: Sequence[_Character], spans: Sequence[dict[str, Any]], rotation: pymupdf.Matrix
) -> tuple[PlacedWord, ...]:
    """The word cut where its size changes, so that 10 squared does not come back as 102."""
    sizes = [spans[char.span]["size"] for char in drawn]
    if min(sizes) > SAME_SIZE * max(sizes) or word.angle % 90:
        return (word,)
    pieces = []
    for size, group in groupby(drawn, key=lambda char: spans[char.span]["size"]):
        run = list(group)
        x, y = pymupdf.Point(run[0].origin) * rotation
        box = pymupdf.Rect(enclose(char.box for char in run)) * rotation
        length = box.height if word.angle % 180 else box.width
        x, y, length, size = (round(measure, 1) for measure in (x, y, length, size))
        text = "".join(char.text for char in run)
        pieces.append(word._replace(text=text, x=x, y=y, length=length, size=size, joined=True))
    return (*pieces[:-1], pieces[-1]._replace(joined=False))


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
    """The RGB colour as it looks on white paper."""
    rgb = channels if len(channels) == 3 else [max(channels, default=0)] * 3
    red, green, blue = (round(255 * min(1, max(0, 1 - opacity * (1 - channel)))) for channel in rgb)
    return red, green, blue
