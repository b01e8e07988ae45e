"""Learning the collection's printed forms, and deciding when to learn them again."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest

from unbinder.extract.fields import VERSION
from unbinder.extract.forms.learning import learn_templates
from unbinder.extract.forms.templates import Templates
from unbinder.payload import Stage, key_of
from unbinder.pipeline import page_level
from unbinder.progress import Progress
from unbinder.records.documents import PageId, ParsedPage
from unbinder.workspace import Workspace
from unbinder.workspace.results import COLLECTION

SMALL_COLLECTION = 200
GROWTH = 0.1
"""New templates mean reading every page's fields again, so a large collection must change by this share first."""


@dataclass(frozen=True, slots=True)
class Learned:
    templates: Templates = field(default_factory=Templates)
    pages: int = 0
    """The size of the collection at the time."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The files that the sample came from, each with the key of its reading."""
    whole: bool = True
    """False when some pages were still to be read."""


TEMPLATES = Stage("templates", Learned)


def update_templates(ws: Workspace, progress: Progress, again: bool = False) -> Templates:
    settings = ws.settings.fields
    if not settings.templates:
        return Templates()
    read, key = ws.results.finished(page_level.LEVEL), key_of(VERSION, settings.sample)
    files = list(ws.files.with_pages())
    pages = sum(file.pages for file in files if file.fileid in read)
    known = ws.results.get(TEMPLATES, COLLECTION) if ws.results.key(TEMPLATES, COLLECTION) == key else None
    if known and not again and _still_good(known, pages, read):
        return known.templates
    usable = (PageId(*row) for row in ws.db.execute("SELECT fileid, number FROM pages WHERE status = 'ok'"))
    chosen = nsmallest(settings.sample, (page for page in usable if page.fileid in read), key=_shuffled)

    def sample() -> Iterator[ParsedPage]:
        for page in ws.parsed_pages(chosen):
            yield page
            progress.advance()

    progress.start("Learning forms", len(chosen))
    templates = learn_templates(sample(), ws.parsed_pages)
    sources, whole = {page.fileid: read[page.fileid] for page in chosen}, all(file.fileid in read for file in files)
    ws.results.put(TEMPLATES, COLLECTION, key, Learned(templates, pages, sources, whole))
    return templates


def _still_good(known: Learned, pages: int, read: Mapping[str, str]) -> bool:
    # Templates hold text, which must not outlive a file that was forgotten or read again.
    if any(read.get(fileid) != key for fileid, key in known.sources.items()):
        return False
    settled = known.whole and known.pages > SMALL_COLLECTION
    return abs(pages - known.pages) <= (GROWTH * known.pages if settled else 0)


def _shuffled(page: PageId) -> bytes:
    return hashlib.sha256(f"template:{page.fileid}:{page.number}".encode()).digest()
