"""What finding printouts needs to know of a page, so that a giant file's pages need not be opened to compare them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class PrintoutCues:
    status: str = "ok"
    has_words: bool = False
    divided: bool = False
    """Whether the page is in short phrases, as prose is not."""
    edges: tuple[int, ...] = ()
    """Where each phrase starts, and then where each ends plus the page's width."""
    keys: tuple[str, ...] = ()
    """Its lines, less what changes from page to page."""
    places: Mapping[str, float] = field(default_factory=dict)
    """Where each phrase that stands in just one column starts."""
