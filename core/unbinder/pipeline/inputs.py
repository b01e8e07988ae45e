"""What a page stage, a document stage or a task is given. None of it holds a workspace, so a worker can have it."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from unbinder.config import Settings
from unbinder.config.run import Device
from unbinder.errors import UnbinderError, UnreadablePage
from unbinder.execution.backend import Backend
from unbinder.extract.printouts.overlay import with_printout_tables
from unbinder.payload import decode
from unbinder.reading.ocr.handwriting import HandwritingReader
from unbinder.records.documents import Document, Failure, LazyPages, PageId, ParsedPage
from unbinder.records.layout import Layout
from unbinder.records.printouts import PrintoutPage
from unbinder.records.reading import PageImage, Reading

T = TypeVar("T")
PayloadSource = Callable[[tuple[type, PageId]], bytes | None]
"""Gives a page's stored result of a type, still encoded."""


@contextmanager
def caught(stage: str, page: PageId, failures: list[Failure]) -> Iterator[None]:
    """Add a fault in the block to `failures`, and go on. A bad setting or a full disk is still raised."""
    try:
        yield
    except UnreadablePage as error:
        failures.append(Failure(page, stage, str(error)))
    except UnbinderError:
        raise
    except Exception as error:
        failures.append(Failure(page, stage, f"{type(error).__name__}: {error}", traceback.format_exc()))


@dataclass
class PageInputs:
    page: PageId
    path: Path
    settings: Settings
    device: Device = "cpu"
    hocr: Path | None = None
    handwriting: HandwritingReader | None = None
    results: dict[type, Any] = field(default_factory=dict)
    picture: Callable[[], PageImage | None] | None = None
    """The upright page with covered text painted out, once a stage has drawn it."""
    labels: Sequence[Any] = ()

    def get(self, kind: type[T]) -> T:
        return self.results[kind]


@dataclass(frozen=True, slots=True)
class TaskInputs:
    payload: PayloadSource
    backend: Backend

    def get(self, kind: type[T], page: PageId) -> T | None:
        """A page's result from one of the stage's needs."""
        payload = self.payload((kind, page))
        return decode(kind, payload) if payload else None

    def parsed_pages(self, pages: Sequence[PageId]) -> Sequence[ParsedPage]:
        """Pages that have been read, decoded as they are indexed."""
        return LazyPages.of(pages, self._parsed)

    def _parsed(self, page: PageId) -> ParsedPage | None:
        reading = self.get(Reading, page)
        return ParsedPage(page, reading, self.get(Layout, page) or Layout()) if reading else None


@dataclass
class DocumentInputs:
    stage: str
    document: Document
    settings: Settings
    payload: PayloadSource
    shared: Mapping[type, bytes] = field(default_factory=dict)
    """The results of collection stages."""
    labels: Sequence[Any] = ()
    model: Path | None = None
    depends_on: Any = None
    """What the stage's function of that name gave."""
    upstream_failures: Sequence[Failure] = ()
    """Where a needed stage failed on the document, so that its result is a fallback or empty."""
    backend: Backend | None = None
    failures: list[Failure] = field(default_factory=list)

    def get(self, kind: type[T], page: PageId | None = None) -> T:
        """A needed result of the collection, the document or one of its pages; empty where there is none."""
        if kind in self.shared:
            return _decoded(kind, self.shared[kind])
        payload = self.payload((kind, page or self.document.pages[0]))
        return decode(kind, payload) if payload else kind()

    def each(self, kind: type[T]) -> list[T]:
        return [self.get(kind, page) for page in self.document.pages]

    @cached_property
    def pages(self) -> Sequence[ParsedPage]:
        """The document's pages. If the stage needs the printouts, they have the tables that a template found."""

        def parsed(page: PageId) -> ParsedPage:
            alone = ParsedPage(page, self.get(Reading, page), self.get(Layout, page))
            return with_printout_tables(alone, self.get(PrintoutPage, page))

        return LazyPages.of(self.document.pages, parsed)

    def labels_of(self, kind: type[T], page: PageId) -> list[T]:
        return [label for label in self._labels_by_page.get(page, ()) if isinstance(label, kind)]

    @cached_property
    def _labels_by_page(self) -> dict[PageId, list[Any]]:
        by_page: dict[PageId, list[Any]] = {}
        for label in self.labels:
            by_page.setdefault(label.page, []).append(label)
        return by_page

    def map_pages(self, function: Callable[[ParsedPage], T]) -> list[T]:
        """What the function gives for each page. A page on which it fails is recorded and left out."""
        results = []
        for at, page in enumerate(self.document.pages):
            with caught(self.stage, page, self.failures):
                results.append(function(self.pages[at]))
        return results


_decoded: Callable[[Any, bytes], Any] = lru_cache(maxsize=4)(decode)
