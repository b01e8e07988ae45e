"""What is on a page: the result of the reading stage."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame

REDACTED = "[REDACTED]"
UNREADABLE = "[UNREADABLE]"

PageStatus = Literal["ok", "blank", "failed"]
Pixels = NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Word:
    """A word that a person can see, or the token that stands for a redaction and has its box."""

    text: str
    box: Box
    confidence: float = 1.0
    size: float = 0.0
    """Font size in page units, estimated from the line on scans; 0 when not known."""
    bold: bool = False
    line: int = -1
    """The source's own line number (PDF, OCR engine or hOCR); -1 when it has none."""

    @property
    def redacted(self) -> bool:
        return self.text == REDACTED


@dataclass(frozen=True, slots=True)
class Redaction:
    box: Box
    style: Literal["black", "grey", "coloured", "outlined", "white"]
    code: str = ""
    """The exemption code printed in the box."""


@dataclass(frozen=True, slots=True)
class Checkbox:
    box: Box
    checked: bool


@dataclass(frozen=True, slots=True)
class Reading:
    status: PageStatus
    frame: Frame
    words: tuple[Word, ...] = ()
    """In the source's order. Later stages refer to a word by its index here."""
    redactions: tuple[Redaction, ...] = ()
    rules: tuple[Box, ...] = ()
    """Horizontal and vertical lines, drawn or scanned, as thin boxes."""
    shades: tuple[Box, ...] = ()
    """Filled rectangles behind visible text, such as shaded table cells."""
    pictures: tuple[Box, ...] = ()
    """Images embedded in a PDF page, other than a scan of the page itself."""
    curves: tuple[Box, ...] = ()
    """Vector drawing that is neither a rule nor a shade."""
    checkboxes: tuple[Checkbox, ...] = ()
    covered: tuple[Box, ...] = ()
    """Where the file holds text that must not be shown. Every picture of the page paints these out."""
    source: Literal["digital", "ocr", "mixed", "hidden", "hocr", "none"] = "none"
    engine: str = ""
    reason: str = ""
    unread: tuple[Box, ...] = ()
    """Scanned ink the size of text that no word, rule, checkbox or redaction accounts for."""

    @property
    def covered_text(self) -> bool:
        return bool(self.covered)


@dataclass(frozen=True, slots=True)
class PageImage:
    """A picture of a page with covered text painted out: grey (height, width) or RGB (height, width, 3)."""

    pixels: Pixels
    scale: float
    """Pixels per page unit."""
