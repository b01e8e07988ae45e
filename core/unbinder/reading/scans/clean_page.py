"""Parting a scan into what may be text, and the rules, shades, checkboxes, strikes and watermark around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.geometry import Box
from unbinder.reading.pixels import window
from unbinder.reading.scans.checkboxes import find_checkboxes
from unbinder.reading.scans.cleaning import find_halftone, find_rules, find_shades, invert_bands, positive
from unbinder.reading.scans.ink import CleanPage, Marks, find_ink, paper_under, whitened
from unbinder.reading.scans.strikes import Strike, erase_strikes, find_strikes
from unbinder.reading.scans.watermarks import Watermark, erase_watermark, find_watermark
from unbinder.records.reading import Checkbox, Pixels


@dataclass(frozen=True, slots=True)
class Cleaned:
    """A clean page, and what was taken off it. Boxes are in pixels."""

    page: CleanPage
    marks: Marks
    """All the ink, before any was taken off."""
    rules: list[Box]
    shades: list[Box]
    checkboxes: list[Checkbox]
    strikes: list[Strike]
    watermark: Watermark | None


def clean_page(pixels: Pixels, glyph: float, painted: Sequence[Box] = ()) -> Cleaned:
    """The `painted` boxes are made bare paper first."""
    pixels = pixels.copy()
    blank = _paper_shade(pixels) if painted else 0
    for box in painted:
        pixels[window(box)] = blank
    pixels, bands = invert_bands(positive(pixels), glyph)
    if watermark := find_watermark(pixels, shade := _paper_shade(pixels), glyph):
        erase_watermark(watermark, pixels, shade)
    paper = paper_under(pixels, 1.5 * glyph)
    white = whitened(pixels, paper)
    marks = Marks.of(ink := find_ink(white))
    if (dots := find_halftone(marks, glyph)) is not None:
        _erase(dots, white, ink)
    checkboxes = find_checkboxes(ink, marks, glyph)
    for checkbox in checkboxes:
        around = window(checkbox.box.padded(2))
        white[around], ink[around] = 255, 0
    erase_strikes(strikes := find_strikes(marks, glyph), white, ink)
    rules, ruled = find_rules(white, ink, marks, glyph)
    shades = bands + find_shades(paper, ink, glyph)
    _erase(ruled, white, ink)
    return Cleaned(CleanPage(white, ink, glyph), marks, rules, shades, checkboxes, strikes, watermark)


def _paper_shade(pixels: Pixels) -> float:
    return float(np.percentile(pixels[::16, ::16], 75))


def _erase(mask: Pixels, white: Pixels, ink: Pixels) -> None:
    white |= 255 * mask
    ink &= ~mask
