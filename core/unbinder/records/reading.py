"""What is on a page: the result of the reading stage."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbinder.geometry import Box, Frame

REDACTED = "[REDACTED]"
UNREADABLE = "[UNREADABLE]"

PageStatus = Literal["ok", "blank", "failed"]
RedactionStyle = Literal["black", "grey", "coloured", "outlined", "white", "obscured"]
"""What is obscured, by a marker, hatching or pixelation, leaves traces that might be read."""
Pixels = NDArray[np.uint8]

WordMark = Literal["", "raised", "struck", "watermark", "comment", "form_data"]
"""What sets a word apart from the running text.

- `raised`: a footnote mark or an exponent. It is a word of its own, spelt by `superscript`.
- `struck`: a line is drawn through it.
- `watermark`: it is printed across the page, over or under the text.
- `comment`: it is part of a note attached to a PDF page.
- `form_data`: it is part of an XFA form, which prints nothing. Each value is a line, with its name in bold.

Layout leaves a raised word in its line, and gives the others regions of their own.
"""

_SUPERSCRIPTS = str.maketrans("0123456789+-−=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")


def superscript(text: str) -> str:
    """The text in raised characters, where Unicode has them, so that it cannot be taken for part of a number."""
    return text.translate(_SUPERSCRIPTS)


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
    mark: WordMark = ""
    handwritten: bool = False
    turn: int = 0
    """Degrees clockwise that would set the word upright: 90 if it runs up the page, 270 if down; 0 when not known."""

    @property
    def redacted(self) -> bool:
        return self.text == REDACTED


@dataclass(frozen=True, slots=True)
class Redaction:
    box: Box
    style: RedactionStyle
    code: str = ""
    """Its exemption codes, joined by commas."""
    confidence: float = 1.0
    code_source: Literal["box", "margin", "nearest margin code", "person"] = "box"
    labelled: bool = False
    """Whether a person has added, confirmed or recoded it."""
    drawn: Box | None = None
    """The box that a person withheld, on the page as shown. Every picture of the page blacks it out."""

    def shown(self, frame: Frame) -> Box:
        """Its box on the page as a viewer shows it."""
        return self.drawn or frame.to_page(self.box).rounded()


CoverCause = Literal[
    "under_redaction",
    "unapplied_mark",
    "box_on_scan",
    "layer_under_redaction",
    "layer_erased",
    "painted_over",
    "invisible",
    "unknown",
]


class CoveredText(NamedTuple):
    """Where a file holds text that must not be shown, and why. The words themselves are never kept."""

    x0: float
    y0: float
    x1: float
    y1: float
    cause: CoverCause = "unknown"

    @property
    def box(self) -> Box:
        return Box(self.x0, self.y0, self.x1, self.y1)


@dataclass(frozen=True, slots=True)
class Checkbox:
    box: Box
    checked: bool
    doubtful: bool = False
    """The ink does not settle it, and `checked` is only the likelier answer."""

    @property
    def state(self) -> Literal["checked", "unchecked", "unreadable"]:
        return "unreadable" if self.doubtful else "checked" if self.checked else "unchecked"


@dataclass(frozen=True, slots=True)
class FormEntry:
    """A fillable text field of a PDF. Its value is the visible words in its box."""

    name: str
    """The file's own name for it: its tooltip if it has one."""
    box: Box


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
    covered: tuple[CoveredText, ...] = ()
    """No picture of the page holds a trace of these."""
    source: Literal["digital", "ocr", "mixed", "hidden", "hocr", "none"] = "none"
    engine: str = ""
    reason: str = ""
    unread: tuple[Box, ...] = ()
    """Scanned ink the size of text that no word, rule, checkbox or redaction accounts for."""
    entries: tuple[FormEntry, ...] = ()
    doubtful: tuple[Redaction, ...] = ()
    """Boxes that may be redactions, and wait for a person. They have no token, and are `unread` too."""

    @property
    def covered_text(self) -> bool:
        return bool(self.covered)


@dataclass(frozen=True, slots=True)
class PageImage:
    """A picture of a page with covered text painted out: grey (height, width) or RGB (height, width, 3)."""

    pixels: Pixels
    scale: float
    """Pixels per page unit."""
