"""Identifiers stamped on pages, such as Bates numbers."""

import re
from dataclasses import dataclass
from typing import Literal

from unbinder.geometry import Box

StampRole = Literal["page", "document", "constant", "other"]
"""It counts pages, names documents, is the same throughout, or is too seldom seen to tell."""

_SERIAL = re.compile(r"(.*?)(\d+)(\D*)", re.S)


@dataclass(frozen=True, slots=True)
class Stamp:
    text: str
    box: Box
    """On the page as a viewer shows it."""
    role: StampRole = "other"
    read_as: str = ""
    """What was read, where the neighbouring pages have shown that to be wrong."""

    @property
    def shape(self) -> str:
        """The text with every digit a 9."""
        return re.sub(r"\d", "9", self.text)

    @property
    def serial(self) -> tuple[str, int]:
        """The text around its last run of digits, as a format string, and the number in that run."""
        match = _SERIAL.fullmatch(self.text.replace("{", "{{").replace("}", "}}"))
        assert match, "every stamp has a digit"
        before, digits, after = match.groups()
        return f"{before}{{:0{len(digits)}}}{after}", int(digits)

    def advanced_by(self, pages: int) -> str:
        """The text that a counter would have this many pages later."""
        series, number = self.serial
        return series.format(number + pages)


@dataclass(frozen=True, slots=True)
class MarginNumber:
    """Something near the edge of a page that may be a stamp."""

    stamp: Stamp
    x: float
    y: float
    """The centre, as shares of the upright page."""
    apart: bool = False
    """Whether it stands where only a stamp or a running head would."""


@dataclass(frozen=True, slots=True)
class PageStamps:
    stamps: tuple[Stamp, ...] = ()
    """Page counters first, then document numbers."""

    @property
    def text(self) -> str:
        """As tables give it."""
        return ";".join(stamp.text for stamp in self.stamps)
