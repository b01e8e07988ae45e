"""The user's own region labels on a page: the result of the tagging stage."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TaggedRegion:
    label: str
    words: tuple[int, ...]
    """Indexes into `Reading.words`, in reading order. A word is in at most one tagged region."""
    confidence: float
    labelled: bool = False
    """Whether a person gave the label."""


@dataclass(frozen=True, slots=True)
class Link:
    """A key and its value, as indexes into `Tags.regions`."""

    key: int
    value: int
    confidence: float


@dataclass(frozen=True, slots=True)
class Tags:
    regions: tuple[TaggedRegion, ...] = ()
    links: tuple[Link, ...] = ()
