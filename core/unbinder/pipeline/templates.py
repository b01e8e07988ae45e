"""Learning the collection's printed forms, and deciding when to learn them again.

Learning them all again means reading every page's fields again, so a small addition only adds the forms that it brings.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import nsmallest

from unbinder.extract.forms.learning import group_pages, learn_templates
from unbinder.extract.forms.templates import FormTemplates, TemplateLibrary
from unbinder.payload import key_of
from unbinder.pipeline.work import Work
from unbinder.progress import Progress
from unbinder.records.documents import PageId, ParsedPage
from unbinder.workspace import Workspace
from unbinder.workspace.results import READ

GROWTH = 0.25
"""The share by which a collection must grow or shrink before all of its forms are learned again."""
STRAYS_KEPT = 40


@dataclass(frozen=True)
class Learned:
    templates: FormTemplates = field(default_factory=FormTemplates)
    pages: int = 0
    """The size of the collection when all were last learned."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The files that the forms came from, each with the key of its reading."""
    whole: bool = True
    """False when some pages were still to be read."""
    identity: str = ""
    """Stays the same when forms are added, since that leaves the fields of other pages as they are."""
    strays: tuple[PageId, ...] = ()
    """The latest pages that had too few copies to make a form. A later addition may bring the rest."""

    @cached_property
    def library(self) -> TemplateLibrary:
        return TemplateLibrary(self.templates)


def are_wanted(ws: Workspace) -> bool:
    return ws.settings.fields.templates


def learn_forms(work: Work) -> None:
    ws, added, adopted = work.ws, work.stale_files(), list[PageId]()
    known: Learned | None = work.previous()
    pages, unread = ws.results.pages_finished(READ)
    if not (known and _still_good(ws, known, pages)):
        learned = replace(_from_scratch(ws, work.progress), pages=pages, whole=not unread)
        if known and known.identity == learned.identity and known.templates != learned.templates:
            # The forms are as they first were, but some fields were read with others that have now gone.
            learned = replace(learned, identity=key_of(learned.identity))
    elif added:
        learned, adopted = _with_added_forms(ws, known, added)
    else:
        return
    with ws.transaction():
        work.store(learned, learned.identity, added.items())
        work.changed_for(adopted)


def _still_good(ws: Workspace, known: Learned, pages: int) -> bool:
    # Templates hold text, which must not outlive a file that was forgotten or read again.
    if not known.identity or known.sources != _readings(ws, known.sources):
        return False
    return abs(pages - known.pages) <= (GROWTH * known.pages if known.whole else 0)


def _from_scratch(ws: Workspace, progress: Progress) -> Learned:
    chosen = _sample(ws, ws.results.finished(READ))

    def sample() -> Iterator[ParsedPage]:
        for page in ws.parsed_pages(chosen):
            yield page
            progress.advance()

    progress.start("Learning forms", len(chosen))
    groups, strays = group_pages(sample())
    templates = learn_templates(groups, ws.parsed_pages)
    sources = _readings(ws, {page.fileid for page in chosen})
    return Learned(templates, sources=sources, identity=key_of(templates), strays=tuple(strays[-STRAYS_KEPT:]))


def _with_added_forms(ws: Workspace, known: Learned, added: Collection[str]) -> tuple[Learned, list[PageId]]:
    """Also gives the earlier pages that have turned out to be copies of a new form."""
    unmatched = [page.id for page in ws.parsed_pages(_sample(ws, added)) if not known.library.match(page.reading)]
    if not unmatched:
        return known, []
    read = _readings(ws, {page.fileid for page in known.strays})
    earlier = [page for page in known.strays if page.fileid in read and page.fileid not in added]
    groups, strays = group_pages(ws.parsed_pages([*earlier, *unmatched]))
    new, old = learn_templates(groups, ws.parsed_pages), known.templates
    copies = {page for group in groups for page in group}
    learned = replace(
        known,
        templates=FormTemplates((*old.forms, *new.forms), {**new.spellings, **old.spellings}),
        sources={**known.sources, **_readings(ws, {page.fileid for page in copies})},
        strays=tuple(strays[-STRAYS_KEPT:]),
    )
    return learned, [page for page in earlier if page in copies]


def _sample(ws: Workspace, fileids: Iterable[str]) -> list[PageId]:
    usable = (page for fileid in fileids for page in ws.pages.readable(fileid))
    return nsmallest(ws.settings.fields.sample, usable, key=_shuffled)


def _shuffled(page: PageId) -> bytes:
    return hashlib.sha256(f"template:{page.fileid}:{page.number}".encode()).digest()


def _readings(ws: Workspace, fileids: Iterable[str]) -> dict[str, str]:
    return ws.results.finished(READ, sorted(fileids))
