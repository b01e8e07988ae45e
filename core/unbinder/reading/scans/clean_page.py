"""Parting a scan into what may be text, and the rules, shades, checkboxes and strikes around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.geometry import Box
from unbinder.reading.pixels import window
from unbinder.reading.scans.checkboxes import find_checkboxes
from unbinder.reading.scans.cleaning import find_halftone, find_rules, find_shades, invert_bands, positive
from unbinder.reading.scans.ink import CleanPage, Marks, find_ink, paper_shade, paper_under, whitened
from unbinder.reading.scans.strikes import Strike, erase_strikes, find_strikes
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


def clean_page(pixels: Pixels, glyph: float, painted: Sequence[Box] = ()) -> Cleaned:
    """The `painted` boxes are made bare paper first."""
    pixels = pixels.copy()
    blank = paper_shade(pixels) if painted else 0
    for box in painted:
        pixels[window(box)] = blank
    pixels, bands = invert_bands(positive(pixels), glyph)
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
    return Cleaned(CleanPage(white, ink, glyph), marks, rules, shades, checkboxes, strikes)


def _erase(mask: Pixels, white: Pixels, ink: Pixels) -> None:
    white |= 255 * mask
    ink &= ~mask
