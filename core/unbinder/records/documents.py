"""Files, their pages, and the documents that the pages make up."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from unbinder.records.layout import Layout
from unbinder.records.reading import Reading

UNKNOWN = "unknown"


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
    name: str
    """What exports call the file: its name, with as much of its folder as tells it from another."""
    path: str
    fileid: str
    sha1: str
    sha256: str
    bytes: int
    pages: int
    status: Literal["ok", "failed", "skipped", "duplicate"]
    reason: str = ""
    batch: str = ""
    from_workspace: str = ""
    """The path relative to the workspace, which still holds when both are moved together."""
    ocr: str = ""
    """The OCR mode it was added with, when that overrides the settings."""
    hocr_path: str = ""
    hocr_sha256: str = ""
    attachments: tuple[str, ...] = ()

    @property
    def page_ids(self) -> Iterator[PageId]:
        """None for a duplicate, whose pages are counted under the first copy."""
        count = 0 if self.status == "duplicate" else self.pages
        return (PageId(self.fileid, number) for number in range(1, count + 1))


@dataclass(frozen=True, slots=True)
class ParsedPage:
    id: PageId
    reading: Reading
    layout: Layout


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
