"""Learning the collection's printed forms, and deciding when to learn them again.

Learning them all again means reading every page's fields again, so a small addition only adds the forms that it brings.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from heapq import nsmallest
from typing import Any

from unbinder.execution.scheduling import Steps
from unbinder.extract.forms.learning import group_pages, learn_templates
from unbinder.extract.forms.templates import FormTemplates, TemplateLibrary
from unbinder.payload import key_of
from unbinder.pipeline.inputs import TaskInputs
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.records.documents import PageId
from unbinder.workspace import Workspace
from unbinder.workspace.results import READ

GROWTH = 0.25
"""The share by which a collection must grow or shrink before all of its forms are learned again."""
STRAYS_KEPT = 40


@dataclass(frozen=True)
class LearnedForms:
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


@dataclass(frozen=True, slots=True)
class FoundForms:
    templates: FormTemplates
    copies: frozenset[PageId]
    """The pages that they were learned from."""
    strays: tuple[PageId, ...]


def are_wanted(ws: Workspace) -> bool:
    return ws.settings.fields.templates


def learn_forms(work: Work) -> Steps:
    """Learn all the forms afresh, add those of new files, or leave them as they are."""
    ws, added = work.ws, work.stale_files()
    known: LearnedForms | None = work.previous()
    pages, _ = ws.results.pages_finished(READ)
    if not (known and _still_good(ws, known, pages)):
        sample = _sample(ws, ws.results.finished(READ))
        work.progress.start("Learning forms", len(sample))
        task: Task[Any] = Task(sample, partial(_find_forms, sample), partial(_store_all, work, known, added, sample))
    elif added:
        sample, read = _sample(ws, added), _readings(ws, {page.fileid for page in known.strays})
        earlier = [page for page in known.strays if page.fileid in read and page.fileid not in added]
        find = partial(_find_new_forms, known.templates, earlier, sample)
        task = Task([*earlier, *sample], find, partial(_store_added, work, known, added, earlier))
    else:
        return
    yield from run_tasks(work, [task])


def _still_good(ws: Workspace, known: LearnedForms, pages: int) -> bool:
    # Templates hold text, which must not outlive a file that was forgotten or read again.
    if not known.identity or known.sources != _readings(ws, known.sources):
        return False
    return abs(pages - known.pages) <= (GROWTH * known.pages if known.whole else 0)


def _find_forms(pages: Sequence[PageId], inputs: TaskInputs) -> FoundForms:
    groups, strays = group_pages(inputs.parsed_pages(pages))
    copies = frozenset(page for group in groups for page in group)
    return FoundForms(learn_templates(groups, inputs.parsed_pages), copies, tuple(strays[-STRAYS_KEPT:]))


def _find_new_forms(
    known: FormTemplates, strays: Sequence[PageId], added: Sequence[PageId], inputs: TaskInputs
) -> FoundForms | None:
    """None if every added page is a copy of a known form."""
    library = TemplateLibrary(known)
    unmatched = [page.id for page in inputs.parsed_pages(added) if not library.match(page.reading)]
    return _find_forms([*strays, *unmatched], inputs) if unmatched else None


def _store_all(
    work: Work, known: LearnedForms | None, added: Mapping[str, str], sample: Sequence[PageId], found: FoundForms
) -> None:
    pages, unread = work.ws.results.pages_finished(READ)
    identity = key_of(found.templates)
    if known and known.identity == identity and known.templates != found.templates:
        # The forms are as they first were, but some fields were read with others that have now gone.
        identity = key_of(identity)
    sources = _readings(work.ws, {page.fileid for page in sample})
    learned = LearnedForms(found.templates, pages, sources, whole=not unread, identity=identity, strays=found.strays)
    work.store(learned, identity, added.items())
    work.progress.advance(len(sample))


def _store_added(
    work: Work, known: LearnedForms, added: Mapping[str, str], strays: Sequence[PageId], found: FoundForms | None
) -> None:
    """Earlier `strays` that have turned out to be copies of a new form have their fields read again."""
    if not found:
        work.store(known, known.identity, added.items())
        return
    old, new = known.templates, found.templates
    learned = replace(
        known,
        templates=FormTemplates((*old.forms, *new.forms), {**new.spellings, **old.spellings}),
        sources={**known.sources, **_readings(work.ws, {page.fileid for page in found.copies})},
        strays=found.strays,
    )
    with work.ws.transaction():
        work.store(learned, learned.identity, added.items())
        work.changed_for(page for page in strays if page in found.copies)


def _sample(ws: Workspace, fileids: Iterable[str]) -> list[PageId]:
    usable = (page for fileid in fileids for page in ws.pages.readable(fileid))
    return nsmallest(ws.settings.fields.sample, usable, key=_shuffled)


def _shuffled(page: PageId) -> bytes:
    return hashlib.sha256(f"template:{page.fileid}:{page.number}".encode()).digest()


def _readings(ws: Workspace, fileids: Iterable[str]) -> dict[str, str]:
    return ws.results.finished(READ, sorted(fileids))
