"""Keeping the groups of copies up to date. Only documents in new or changed files are compared with the rest."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

from unbinder.execution.scheduling import Steps
from unbinder.payload import key_of
from unbinder.pipeline.inputs import DocumentInputs, TaskInputs
from unbinder.pipeline.tasks import Task, run_tasks
from unbinder.pipeline.work import Work
from unbinder.predict.duplicates.comparison import withheld_by_each
from unbinder.predict.duplicates.corrections import corrected_groups
from unbinder.predict.duplicates.groups import group_copies
from unbinder.predict.duplicates.sketches import PAGES_SKETCHED, likely_pairs, sketch
from unbinder.records.cues import PageCues
from unbinder.records.documents import PageId
from unbinder.records.duplicates import Duplicates, Match, Sketch
from unbinder.records.reading import Reading
from unbinder.workspace.duplicates import document_sketches, labelled_copies, pages_with_content


def sketch_document(inputs: DocumentInputs) -> Sketch:
    cues = (inputs.get(PageCues, page) for page in inputs.document.pages)
    return sketch(islice((each for each in cues if each.readable), PAGES_SKETCHED))


def find_duplicates(work: Work) -> Steps:
    """Compare the documents of new and changed files with their lookalikes, and group the copies."""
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
    compared = changed if known else {page.fileid for page in sketches}
    yield from run_tasks(work, _comparisons(work, sketches, compared, matches))
    place = {page: at for at, page in enumerate(sketches)}
    groups = corrected_groups(group_copies(matches), labelled_copies(ws), place)
    work.store(Duplicates(tuple(matches), groups, documents), key_of(groups), changed.items())


def _comparisons(
    work: Work, sketches: dict[PageId, bytes], changed: Collection[str], matches: list[Match]
) -> Iterator[Task[Match | None]]:
    """A task for each pair of documents that may be copies. It adds to `matches` if they are."""

    def store(match: Match | None) -> None:
        matches.extend([match] if match else [])
        work.progress.advance()

    firsts = list(sketches)
    pairs = likely_pairs(list(sketches.values()), [at for at, page in enumerate(firsts) if page.fileid in changed])
    if pairs:
        work.progress.start("Comparing lookalikes", len(pairs))
    for one, other in ((firsts[one], firsts[other]) for one, other in sorted(pairs)):
        ours, theirs = pages_with_content(work.ws, one), pages_with_content(work.ws, other)
        if len(ours) == len(theirs):
            yield Task([*ours, *theirs], partial(_match, one, other, list(zip(ours, theirs, strict=True))), store)
        else:
            store(None)


def _match(one: PageId, other: PageId, pages: Sequence[tuple[PageId, PageId]], inputs: TaskInputs) -> Match | None:
    readings = ((inputs.get(Reading, ours), inputs.get(Reading, theirs)) for ours, theirs in pages)
    withheld = withheld_by_each((ours, theirs) for ours, theirs in readings if ours and theirs)
    if withheld is None:
        return None
    return Match(one, other, tuple(page for page, does in zip((one, other), withheld, strict=True) if does))
