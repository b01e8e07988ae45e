"""Learning the collection's printed forms, and deciding when to learn them again.

Learning them all again means reading every page's fields again, so a small addition only adds the forms that it brings.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from heapq import nsmallest

from unbinder.extract.fields import VERSION
from unbinder.extract.forms.learning import group_pages, learn_templates
from unbinder.extract.forms.templates import Library, Templates
from unbinder.payload import Stage, key_of
from unbinder.pipeline import page_level
from unbinder.progress import Progress
from unbinder.records.documents import PageId, ParsedPage
from unbinder.workspace import Workspace, stages
from unbinder.workspace.database import transaction
from unbinder.workspace.results import COLLECTION

LEVEL = "templates"
FIELDS_LEVEL = "fields"
DATASET_LEVEL = "dataset"
GROWTH = 0.25
"""The share by which a collection must grow or shrink before all of its forms are learned again."""
STRAYS_KEPT = 40


@dataclass(frozen=True, slots=True)
class Learned:
    templates: Templates = field(default_factory=Templates)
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


TEMPLATES = Stage("templates", Learned)


def update_templates(ws: Workspace, progress: Progress, again: bool = False) -> Learned:
    settings = ws.settings.fields
    if not settings.templates:
        return Learned()
    key, (pages, unread) = key_of(VERSION, settings.sample), ws.results.pages_finished(page_level.LEVEL)
    known = ws.results.get(TEMPLATES, COLLECTION) if ws.results.key(TEMPLATES, COLLECTION) == key else None
    added, adopted = ws.results.behind(LEVEL, page_level.LEVEL), list[PageId]()
    if again or not (known and _still_good(ws, known, pages)):
        learned = replace(_from_scratch(ws, progress), pages=pages, whole=not unread)
        if known and known.identity == learned.identity and known.templates != learned.templates:
            # The forms are as they first were, but some fields were read with others that have now gone.
            learned = replace(learned, identity=key_of(learned.identity))
    elif added:
        learned, adopted = _with_added_forms(ws, known, added)
    else:
        return known
    with transaction(ws.db):
        ws.results.put(TEMPLATES, COLLECTION, key, learned)
        for fileid, read in added.items():
            ws.results.finish(LEVEL, fileid, read)
        for page in adopted:
            _expire_fields(ws, page)
    return learned


def _still_good(ws: Workspace, known: Learned, pages: int) -> bool:
    # Templates hold text, which must not outlive a file that was forgotten or read again.
    if not known.identity or known.sources != _readings(ws, known.sources):
        return False
    return abs(pages - known.pages) <= (GROWTH * known.pages if known.whole else 0)


def _from_scratch(ws: Workspace, progress: Progress) -> Learned:
    chosen = _sample(ws, ws.results.finished(page_level.LEVEL))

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
    library = Library(known.templates)
    unmatched = [page.id for page in ws.parsed_pages(_sample(ws, added)) if not library.match(page.reading)]
    if not unmatched:
        return known, []
    read = _readings(ws, {page.fileid for page in known.strays})
    earlier = [page for page in known.strays if page.fileid in read and page.fileid not in added]
    groups, strays = group_pages(ws.parsed_pages([*earlier, *unmatched]))
    new, old = learn_templates(groups, ws.parsed_pages), known.templates
    copies = {page for group in groups for page in group}
    learned = replace(
        known,
        templates=Templates((*old.forms, *new.forms), {**new.spellings, **old.spellings}),
        sources={**known.sources, **_readings(ws, {page.fileid for page in copies})},
        strays=tuple(strays[-STRAYS_KEPT:]),
    )
    return learned, [page for page in earlier if page in copies]


def _sample(ws: Workspace, fileids: Iterable[str]) -> list[PageId]:
    query = "SELECT fileid, number FROM pages WHERE fileid = ? AND +status = 'ok'"
    usable = (PageId(*row) for fileid in fileids for row in ws.db.execute(query, (fileid,)))
    return nsmallest(ws.settings.fields.sample, usable, key=_shuffled)


def _shuffled(page: PageId) -> bytes:
    return hashlib.sha256(f"template:{page.fileid}:{page.number}".encode()).digest()


def _readings(ws: Workspace, fileids: Iterable[str]) -> dict[str, str]:
    return ws.results.finished(page_level.LEVEL, sorted(fileids))


def _expire_fields(ws: Workspace, page: PageId) -> None:
    if (verdict := ws.pages.get(page).verdict) and (document := ws.pages.document(verdict.docid)):
        ws.results.expire(stages.FIELDS, first := document.pages[0])
        for level in (FIELDS_LEVEL, DATASET_LEVEL):
            ws.results.reopen(level, [first.fileid])
