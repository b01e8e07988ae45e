"""Keeping the groups of copies up to date. Only documents in new or changed files are compared with the rest."""

from collections.abc import Collection, Iterator
from itertools import islice

from unbinder.payload import key_of
from unbinder.pipeline.inputs import DocumentInputs
from unbinder.pipeline.work import Work
from unbinder.predict.duplicates.comparison import withheld_by_each
from unbinder.predict.duplicates.groups import group_copies
from unbinder.predict.duplicates.sketches import PAGES_SKETCHED, likely_pairs, sketch
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.duplicates import Duplicates, Match, Sketch
from unbinder.records.reading import Reading
from unbinder.workspace.duplicates import document_sketches, pages_with_content


def sketch_document(inputs: DocumentInputs) -> Sketch:
    cues = (inputs.get(PageCues, page) for page in inputs.document.pages)
    return sketch(islice((each for each in cues if each.readable), PAGES_SKETCHED))


def find_duplicates(work: Work) -> None:
    ws, changed = work.ws, work.stale_files()
    known: Duplicates | None = work.previous()
    documents = sum(ws.pages.documents_by_type().values())
    if known and not changed and known.documents == documents:
        return
    sketches = document_sketches(ws)
    matches = [
        match
        for match in (known.matches if known else ())
        if all(page in sketches and page.fileid not in changed for page in (match.one, match.other))
    ]
    matches += _new_matches(work, sketches, changed if known else {page.fileid for page in sketches})
    place = {page: at for at, page in enumerate(sketches)}
    ordered = (tuple(sorted(group, key=place.__getitem__)) for group in group_copies(matches))
    groups = tuple(sorted(ordered, key=lambda group: place[group[0]]))
    work.store(Duplicates(tuple(matches), groups, documents), key_of(groups), changed.items())


def _new_matches(work: Work, sketches: dict[PageId, bytes], changed: Collection[str]) -> Iterator[Match]:
    firsts = list(sketches)
    pairs = likely_pairs(list(sketches.values()), [at for at, page in enumerate(firsts) if page.fileid in changed])
    if pairs:
        work.progress.start("Comparing lookalikes", len(pairs))
    for one, other in sorted(pairs):
        if match := _match(work, firsts[one], firsts[other]):
            yield match
        work.progress.advance()


def _match(work: Work, one: PageId, other: PageId) -> Match | None:
    ours, theirs = pages_with_content(work.ws, one), pages_with_content(work.ws, other)
    if len(ours) != len(theirs):
        return None
    readings = ((work.get(Reading, a), work.get(Reading, b)) for a, b in zip(ours, theirs, strict=True))
    withheld = withheld_by_each((a, b) for a, b in readings if a and b)
    if withheld is None:
        return None
    return Match(one, other, tuple(page for page, does in zip((one, other), withheld, strict=True) if does))
