"""Parting a scan into what may be text, and the ruling lines, shades, checkboxes and strikes around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.geometry import Box
from unbinder.reading.pixels import runs, window
from unbinder.reading.scans.checkboxes import find_checkboxes
from unbinder.reading.scans.ink import CleanPage, Marks, find_ink, paper_shade, paper_under, whitened
from unbinder.reading.scans.inversion import as_positive, invert_bands
from unbinder.reading.scans.ruling_lines import find_rules
from unbinder.reading.scans.shading import find_halftone, find_shades
from unbinder.reading.scans.strikes import Strike, erase_strikes, find_strikes
from unbinder.records.reading import Checkbox, Pixels

THICKEST_INK = 1.5
"""In glyphs. Whatever is dark and thicker is taken for the paper's shade."""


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
    """Take everything but text off a grey, upright page. The `painted` boxes are made bare paper first."""
    pixels = pixels.copy()
    blank = paper_shade(pixels) if painted else 0
    for box in painted:
        pixels[window(box)] = blank
    pixels, bands = invert_bands(as_positive(pixels), glyph)
    paper = paper_under(pixels, THICKEST_INK * glyph)
    white = whitened(pixels, paper)
    ink = find_ink(white)
    marks = Marks.of(ink)
    if (dots := find_halftone(marks, glyph)) is not None:
        _erase(dots, white, ink)
    checkboxes = find_checkboxes(ink, marks, glyph)
    for checkbox in checkboxes:
        around = window(checkbox.box.padded(2))
        white[around], ink[around] = 255, 0
    strikes = find_strikes(marks, glyph)
    erase_strikes(strikes, white, ink)
    rules, ruled = find_rules(white, ink, marks, glyph)
    shades = bands + find_shades(paper, ink, glyph)
    _erase(ruled, white, ink)
    return Cleaned(
        CleanPage(white, ink, glyph), marks, rules=rules, shades=shades, checkboxes=checkboxes, strikes=strikes
    )


def _erase(mask: Pixels, white: Pixels, ink: Pixels) -> None:
    for top, end in runs(mask.max(axis=1) > 0):
        white[top:end] |= 255 * mask[top:end]
        ink[top:end] &= ~mask[top:end]
