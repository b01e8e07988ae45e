"""What a style does to the value in its cell, in any kind of workbook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from xlrd.formatting import excel_default_palette_b8 as PALETTE

Colour = tuple[int, ...]
"""Red, green and blue, from 0 to 255."""

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
SAME_COLOUR = 20
"""In each channel. The palest grey on a spreadsheet's menu passes for white."""
NEAR_BLACK = 56
"""The brightest channel of a colour that passes for black."""
SCALE_STEPS = 16
"""Enough that no colour between two steps of a scale is unlike both."""
PADDED = re.compile(r"0{2,}(?:[- ]0+)*")
NO_VALUE = ";;;"
"""The number format that shows nothing."""
THIS = "THIS"
"""In a condition, the value of the cell that is being judged."""
ANY_NUMBER, SOME_NUMBERS = f"ISNUMBER({THIS})", f"AND(ISNUMBER({THIS}),UNKNOWN())"
_COLOUR_NAMES = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")
_SECTION = re.compile(r'(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[0#?@dmyhsge]", re.IGNORECASE)
_TEST = re.compile(r"\[([<>=]+)\s*(-?\d*\.?\d+)\]")
_COLOUR = re.compile(rf"\[(?:({'|'.join(_COLOUR_NAMES)})|color\s*(\d+)|#([0-9a-f]{{6}}))\]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Style:
    """A cell's style, or the part of one that a conditional format changes."""

    fonts: tuple[Colour, ...] = ()
    """Each colour in the text. With none, the text adapts to the fill."""
    fills: tuple[Colour, ...] = ()
    """The colours of a pattern or gradient. With none, the paper is white."""
    number_format: str = ""

    def over(self, under: "Style") -> "Style":
        """This style, with what it lacks taken from the one under it."""
        return Style(self.fonts or under.fonts, self.fills or under.fills, self.number_format or under.number_format)


@dataclass(frozen=True, slots=True)
class Appearance:
    """What a style shows of a cell's value."""

    mask: str
    """A number format with leading zeros, such as `00000` or `000-00-0000`."""
    hides_numbers: bool
    hides_text: bool
    blacked_out: bool
    """Whether the cell looks redacted even when it is empty."""

    @property
    def hides(self) -> bool:
        return self.hides_numbers or self.hides_text

    def padded(self, value: object) -> object:
        """A whole number as the mask shows it, and any other value as it is."""
        if type(value) not in (int, float) or not (digits := f"{value:.15g}").isdigit():
            return value
        digits = digits.zfill(self.mask.count("0"))
        extra = len(digits) - self.mask.count("0")
        return digits[:extra] + self.mask.replace("0", "{}").format(*digits[extra:])


def rgb(digits: str) -> Colour:
    """The colour of hexadecimal digits, with or without a leading `#` or an opacity, which spreadsheets ignore."""
    return tuple(int(digits[-6:], 16).to_bytes(3))


def is_black(colour: Colour) -> bool:
    return max(colour) <= NEAR_BLACK


@lru_cache(maxsize=1 << 14)
def appearance_of(style: Style) -> Appearance:
    """What the style's colours and number format hide."""
    unseen = any(all(_alike(font, fill) for fill in style.fills or [WHITE]) for font in style.fonts)
    # With a light font, an empty black cell is part of a heading's band.
    blacked_out = bool(style.fills) and all(map(is_black, style.fills)) and (unseen or not style.fonts)
    mask = re.sub(r'[\\"]', "", style.number_format)
    sections = [_TEST.sub("", section) for section in _SECTION.findall(style.number_format)]
    # A format that writes the same for every number, be it nothing or XXX, shows none of them.
    no_numbers = bool(style.number_format) and len(set(sections[:3])) == 1 and not _shows_value(sections[0])
    no_text = len(sections) > 3 and not _shows_value(sections[3])
    return Appearance(mask if PADDED.fullmatch(mask) else "", unseen or no_numbers, unseen or no_text, blacked_out)


@lru_cache(maxsize=1 << 10)
def hiding_sections(style: Style) -> tuple[str, ...]:
    """The conditions under which one section of the number format hides a value, as in `[<5]"*";0` or `[White]0`."""
    sections = _SECTION.findall(style.number_format)
    given = [test for test in map(_TEST.search, sections[:2]) if test]
    # Sections for the signs alone write a dash for zero, which withholds nothing.
    by_size = any(float(test[2]) and test[1] != "=" for test in given)
    found = []
    for section, condition in zip(sections, _section_conditions(len(sections), given), strict=False):
        font = _section_font(section)
        unseen = font and appearance_of(Style((font,), style.fills)).hides
        if unseen or (by_size and not _shows_value(section) and not section.startswith("[=")):
            found.append(condition)
    return tuple(found)


def format_hides(applied: Style, style: Style) -> bool:
    """Whether a conditional format's style, laid over a cell's, hides something that shows without it."""
    both = applied.over(style)
    before, after = appearance_of(style), appearance_of(both)
    more = after.hides_numbers > before.hides_numbers or after.hides_text > before.hides_text
    return more or not set(hiding_sections(both)) <= set(hiding_sections(style))


def scale_styles(colours: Sequence[Colour]) -> Iterator[Style]:
    """The fills that a colour scale can give."""
    for first, last in pairwise(colours):
        for step in range(SCALE_STEPS + 1):
            yield Style(fills=(tuple(a + (b - a) * step // SCALE_STEPS for a, b in zip(first, last, strict=True)),))


def _section_conditions(count: int, given: Sequence[re.Match[str]]) -> Iterator[str]:
    """When each section of a number format applies, given the tests that its first sections state."""
    tests = [test[1] + test[2] for test in given] or {1: [], 2: [">=0"]}.get(count, [">0"])
    if count > 2 and len(tests) == 1:
        tests.append("<0")
    earlier = ANY_NUMBER
    for test in tests:
        yield f"AND({earlier},{THIS}{test})"
        earlier += f",NOT({THIS}{test})"
    yield f"AND({earlier})"
    yield f"ISTEXT({THIS})"


def _section_font(section: str) -> Colour | None:
    if not (named := _COLOUR.search(section)):
        return None
    if named[3]:
        return rgb(named[3])
    return PALETTE[_COLOUR_NAMES.index(named[1].lower()) if named[1] else (int(named[2]) - 1) % len(PALETTE)]


def _alike(one: Colour, other: Colour) -> bool:
    return is_black((*one, *other)) or all(abs(a - b) <= SAME_COLOUR for a, b in zip(one, other, strict=True))


def _shows_value(section: str) -> bool:
    return bool(_PLACEHOLDER.search(_LITERAL.sub("", section)))
