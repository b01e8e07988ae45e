"""Documents that were released more than once."""

from dataclasses import dataclass

from unbinder.geometry import Box
from unbinder.records.documents import Document, PageId


class Sketch(bytes):
    """Four-byte hashes of some of a document's phrases."""


@dataclass(frozen=True, slots=True)
class Match:
    """Two documents, each by its first page, that show the same wherever both show anything."""

    one: PageId
    other: PageId
    withholding: tuple[PageId, ...] = ()
    """Those of the two that withhold words which the other shows."""


@dataclass(frozen=True, slots=True)
class Duplicates:
    matches: tuple[Match, ...] = ()
    groups: tuple[tuple[PageId, ...], ...] = ()
    """The first pages of the copies of one document. The first copy leads, and the others are in order."""
    documents: int = 0
    """How many the collection had."""

    @property
    def first_copies(self) -> dict[str, str]:
        """For the docid of each later copy, that of the first."""
        return {page.docid: first.docid for first, *later in self.groups for page in later}


@dataclass(frozen=True, slots=True)
class Disclosure:
    """A redaction in one copy, and the words that another copy shows in its place."""

    page: PageId
    box: Box
    """On the page as a viewer shows it, as is `shown_box`."""
    code: str
    text: str
    shown_on: PageId
    shown_box: Box


@dataclass(frozen=True, slots=True)
class Copy:
    document: Document
    file: str
    redactions: int
    withholds: tuple[Disclosure, ...]
    """What it withholds and another copy shows."""


@dataclass(frozen=True, slots=True)
class CopyGroup:
    copies: tuple[Copy, ...]
    """The first copy first."""

    @property
    def withhold_differently(self) -> bool:
        return any(copy.withholds for copy in self.copies)
