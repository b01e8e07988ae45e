"""What typing and splitting need to know of a page, small enough to hold for a whole file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from unbinder.records.stamps import MarginNumber


@dataclass(frozen=True, slots=True)
class Typography:
    """How a page is set. Lengths are shares of the page, and all is 0 where there is too little text to tell."""

    pitch: float = 0.0
    """The width of a character."""
    leading: float = 0.0
    left: float = 0.0
    specks: float = 0.0
    """The logarithm of the number of unread marks."""
    prose: bool = False
    """Whether these were measured on running text."""


@dataclass(frozen=True, slots=True)
class PageCues:
    text: str = ""
    """The start of the text in reading order."""
    head: str = ""
    """The words at the top of the page."""
    foot: str = ""
    number: int = 0
    """The printed page number; 0 when there is none."""
    total: int = 0
    """The 5 of "page 2 of 5"; 0 when there is none."""
    bare: bool = False
    """Whether the number is a numeral alone, with no "page", total or dashes to show what it counts."""
    words: int = 0
    aspect: float = 0.0
    """Width over height, upright."""
    top: float = 0.0
    """Where the text begins and ends, as shares of the page's height."""
    bottom: float = 0.0
    scanned: bool = False
    readable: bool = False
    """False for a blank or failed page."""
    blank: bool = False
    margin_numbers: tuple[MarginNumber, ...] = ()
    ends: Mapping[str, float] = field(default_factory=dict)
    """What it shows of opening or closing a document, such as a salutation, each from 0 to 1."""
    typography: Typography = Typography()
    title: str = ""
    """The few words in the largest type near the top."""


class Thumbnail(bytes):
    """A small grey JPEG of the upright page."""


class Embedding(bytes):
    """Half-precision numbers: the image vector, then the text vector."""
