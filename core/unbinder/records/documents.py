"""Files, their pages, and the documents that the pages make up."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from unbinder.records.layout import Layout
from unbinder.records.reading import Reading

UNKNOWN = "unknown"
PAGES_HELD = 32


class PageId(NamedTuple):
    fileid: str
    """The first 16 hex digits of the file's SHA-256."""
    number: int
    """Counted from 1."""

    @property
    def docid(self) -> str:
        """The id of a document that starts on this page."""
        return hashlib.sha256(f"{self.fileid}:{self.number}".encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class IndexedFile:
    """A file that the workspace was given, whether or not its pages are counted."""

    name: str
    """What exports call the file: its name, with as much of its folder as tells it from another."""
    path: str
    fileid: str
    sha1: str
    sha256: str
    bytes: int
    pages: int
    status: Literal["ok", "failed", "skipped", "duplicate", "replaced", "unpacked", "table"]
    reason: str = ""
    batch: str = ""
    from_workspace: str = ""
    """The path relative to the workspace, which still holds when both are moved together."""
    ocr: str = ""
    """The OCR mode it was added with, when that overrides the settings."""
    hocr_path: str = ""
    hocr_sha256: str = ""
    attachments: tuple[str, ...] = ()
    """The names of the files inside it, until those are listed themselves."""
    unpacked: bool = False
    parent: str = ""
    """The name of the container that it came out of."""
    parent_id: str = ""

    @property
    def has_pages(self) -> bool:
        """Whether pages are counted under it. A duplicate's are counted under the first copy."""
        return self.pages > 0 and self.status not in ("duplicate", "replaced")

    @property
    def page_ids(self) -> Iterator[PageId]:
        return (PageId(self.fileid, number) for number in range(1, self.pages * self.has_pages + 1))


@dataclass(frozen=True, slots=True)
class ParsedPage:
    id: PageId
    reading: Reading
    layout: Layout


class LazyPages(Sequence[ParsedPage]):
    """Pages that are fetched when they are indexed, since a document can be thousands of pages long."""

    def __init__(self, pages: Sequence[PageId], fetch: Callable[[PageId], ParsedPage | None]) -> None:
        self.pages, self.fetch = pages, fetch

    @classmethod
    def of(cls, pages: Sequence[PageId], fetch: Callable[[PageId], ParsedPage | None]) -> Self:
        return cls(pages, lru_cache(maxsize=PAGES_HELD)(fetch))

    def __len__(self) -> int:
        return len(self.pages)

    def __getitem__(self, at: Any) -> Any:
        return LazyPages(self.pages[at], self.fetch) if isinstance(at, slice) else self.fetch(self.pages[at])


@dataclass(frozen=True, slots=True)
class Failure:
    """A stage's fault on one page, or on the document that starts there."""

    page: PageId
    stage: str
    reason: str
    traceback: str = ""

    def __str__(self) -> str:
        return f"the {self.stage} stage failed: {self.reason}"


@dataclass(frozen=True, slots=True)
class PageVerdict:
    """A page's type and its place in a document."""

    page_type: str
    """`unknown` when the page is like no labelled type."""
    nearest_type: str
    confidence: float
    starts_document: bool
    start_confidence: float
    """The probability that the page starts a document."""
    docid: str
    """Empty for blank pages that have no document to join."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """The probability of each labelled type."""
    labelled: bool = False
    """Whether a person gave the type."""


@dataclass(frozen=True, slots=True)
class Document:
    docid: str
    type: str
    pages: tuple[PageId, ...]
    confidence: float = 0.0
    has_front_page: bool = True
