"""What a style does to the value in its cell, in any kind of workbook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and last (row, column) of a merged cell, from 0."""
Colour = tuple[int, ...]
"""Red, green and blue, from 0 to 255."""

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
SAME_COLOUR = 20
"""In each channel. The palest grey on a spreadsheet's menu passes for white."""
NEAR_BLACK = 56
ALL = range(1 << 20)
"""Every row, or every column."""
PADDED = re.compile(r"0{2,}(?:[- ]0+)*")
_SECTION = re.compile(r'(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[0#?@dmyhsge]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Look:
    mask: str = ""
    """A number format with leading zeros, such as `00000` or `000-00-0000`."""
    hides_numbers: bool = False
    hides_text: bool = False
    blacked_out: bool = False
    """Whether the cell looks redacted even when it is empty."""

    @property
    def hides(self) -> bool:
        return self.hides_numbers or self.hides_text

    def padded(self, value: object) -> object:
        if type(value) not in (int, float) or not (digits := f"{value:.15g}").isdigit():
            return value
        digits = digits.zfill(self.mask.count("0"))
        extra = len(digits) - self.mask.count("0")
        return digits[:extra] + self.mask.replace("0", "{}").format(*digits[extra:])


PLAIN, BLACK_WHERE_EMPTY = Look(), Look(blacked_out=True)


@dataclass(frozen=True, slots=True)
class Patch:
    """Cells of one look, counted from 0."""

    rows: range
    columns: range
    look: Look


@dataclass(frozen=True, slots=True)
class SheetStyles:
    patches: list[Patch] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)
    """What may hide cells on this sheet, but could not be judged."""


def single(index: int) -> range:
    return range(index, index + 1)


def rgb(digits: str) -> Colour:
    """From hexadecimal, with or without a leading `#` or an opacity, which spreadsheets ignore."""
    return tuple(int(digits[-6:], 16).to_bytes(3))


def look_of(font: Colour | None, fills: Sequence[Colour], number_format: str = "") -> Look:
    """`fills` are the colours of a pattern or gradient; none is white paper. A `font` of None adapts to the fill."""
    unseen = font is not None and all(_alike(font, fill) for fill in fills or [WHITE])
    # With a light font, an empty black cell is part of a heading's band.
    blacked_out = bool(fills) and max(map(max, fills)) <= NEAR_BLACK and (unseen or font is None)
    mask = re.sub(r'[\\"]', "", number_format)
    sections = _SECTION.findall(number_format)
    # A format that writes the same for every number, be it nothing or XXX, shows none of them.
    no_numbers = bool(number_format) and len(set(sections[:3])) == 1 and not _shows_value(sections[0])
    no_text = len(sections) > 3 and not _shows_value(sections[3])
    return Look(mask if PADDED.fullmatch(mask) else "", unseen or no_numbers, unseen or no_text, blacked_out)


def _alike(one: Colour, other: Colour) -> bool:
    return max(*one, *other) <= NEAR_BLACK or all(abs(a - b) <= SAME_COLOUR for a, b in zip(one, other, strict=True))


def _shows_value(section: str) -> bool:
    return bool(_PLACEHOLDER.search(_LITERAL.sub("", section)))
