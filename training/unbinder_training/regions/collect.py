"""A workspace's region labels as examples for each tagger, or a message that says what to label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from unbinder.config.regions import RegionSettings
from unbinder.errors import UnbinderError
from unbinder.payload import key_of
from unbinder.predict.regions.anchoring import misfits
from unbinder.predict.regions.tagger import ANY_TYPE
from unbinder.predict.regions.units import PAGES_PER_CHAIN, cut_page
from unbinder.progress import Progress
from unbinder.records.documents import UNKNOWN
from unbinder.records.labels import OTHER
from unbinder.workspace import Workspace
from unbinder_training.regions.examples import Example, LabelledPage, Unlabelled, choose_level, make_examples

COVERED_SHARE = 0.8
"""With less of the labelled pages' words covered than this, and no `other`, a tagger would label far too much."""


def collect_examples(ws: Workspace, settings: RegionSettings, progress: Progress) -> dict[str, list[Example]]:
    """The examples of each document type that gets a tagger, or all of them under `ANY_TYPE`."""
    by_type = _labelled_pages(ws, settings.per_type, progress)
    if not by_type:
        raise UnbinderError(
            "there are no region labels on pages that have been read; run `unbinder run` on the files, label the "
            "regions of at least two documents (a dozen is good), and store them with `unbinder labels import`"
        )
    examples, problems = {}, []
    for kind, pages in sorted(by_type.items()):
        prefix = f"{kind}: " if kind else ""
        if lacking := _what_to_label(pages):
            problems.append(prefix + lacking)
            continue
        if len({page.document for page in pages}) == 1:
            progress.note(f"{prefix}All the labels are in one document, so scores come from held-out pages of it.")
            pages = [replace(page, document=f"{page.document}, page {page.page.id.number}") for page in pages]
        seen = Counter(label for _, label in {(p.document, region.label) for p in pages for region in p.gold.regions})
        if rare := sorted(label for label in seen if seen[label] == 1 and label != OTHER):
            progress.note(f"{prefix}Label more documents that have these, seen in only one: {', '.join(rare)}")
        examples[kind] = make_examples(pages, choose_level(pages) if settings.level == "auto" else settings.level)
    if not examples:
        raise UnbinderError("; ".join(problems))
    for lacking in problems:
        progress.note(f"No tagger for {lacking}")
    return examples


def sample_unlabelled(ws: Workspace, kind: str, examples: Sequence[Example], lines: int) -> Unlabelled:
    """Runs of pages with about this many lines, of the types that have labels. Only section taggers gain from them."""
    if examples[0].marks_starts:
        return []
    labelled = {label.page for label in ws.labels.regions()}
    documents = list(ws.documents())
    types = {kind} if kind else {document.type for document in documents if labelled.intersection(document.pages)}
    runs = [
        document.pages[start : start + PAGES_PER_CHAIN]
        for document in documents
        if document.type in types
        for start in range(0, len(document.pages), PAGES_PER_CHAIN)
    ]
    level, sample = examples[0].pages[0].level, []
    for run in sorted(filter(labelled.isdisjoint, runs), key=key_of):
        if lines <= 0:
            break
        every_cut = (cut_page(page, level) for page in filter(None, map(ws.parsed, run)))
        if cuts := tuple(cut for cut in every_cut if cut.units):
            sample.append(cuts)
            lines -= sum(len(cut.units) for cut in cuts)
    return sample


def _labelled_pages(ws: Workspace, per_type: bool, progress: Progress) -> dict[str, list[LabelledPage]]:
    labelled = {label.page for label in ws.labels.regions()}
    names = ws.files.names()
    by_type, copies, strays = defaultdict(list), dict[str, str](), 0
    for document in ws.documents():
        pages = [page for id in document.pages if id in labelled and (page := ws.parsed(id))]
        if not pages:
            continue
        first = document.pages[0]
        name = names[first.fileid] + (f" from page {first.number}" if first.number > 1 else "")
        # A document that was released twice must not be tested on its own copy.
        name = copies.setdefault(" ".join(word.text for page in pages for word in page.reading.words), name)
        for page in pages:
            regions = ws.labels.regions(*page.id)
            strays += len(misfits(page, regions))
            if (found := LabelledPage.of(page, regions, ws.labels.links(*page.id), name)).gold.regions:
                by_type[document.type if per_type else ANY_TYPE].append(found)
    if strays:
        progress.note(f"{strays:,} labels fit no word and teach nothing. They are kept, and listed for review.")
    if set(by_type) == {UNKNOWN}:
        raise UnbinderError("a tagger for each type needs typed documents; run `unbinder train pages` and `run` first")
    return by_type


def _what_to_label(pages: Sequence[LabelledPage]) -> str:
    """What must still be labelled before a tagger can learn from these pages; nothing if it can."""
    labels = {region.label for page in pages for region in page.gold.regions}
    covered = sum(len(region.words) for page in pages for region in page.gold.regions)
    share = covered / sum(len(page.page.reading.words) for page in pages)
    if len(pages) < 2:
        return f"only one page of {pages[0].document} has region labels; label at least one more document like it"
    if labels == {OTHER}:
        return f"every region is labelled `{OTHER}`; label the regions that you want found too"
    if OTHER not in labels and (share < COVERED_SHARE or len(labels) == 1):
        return (
            f"the labels ({', '.join(sorted(labels))}) cover {share:.0%} of the words on their pages, and "
            f"nothing shows what to leave alone; label the rest `{OTHER}` (one box around each finished page will do)"
        )
    return ""
