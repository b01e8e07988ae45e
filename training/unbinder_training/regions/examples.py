"""Labelled pages as sequences of tags, cut the way the labels were drawn."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from unbinder.predict.regions.anchoring import apply_labels
from unbinder.predict.regions.scheme import Scheme, Tag
from unbinder.predict.regions.units import PAGES_PER_CHAIN, CutPage, Level, cut_page, runs_across_pages
from unbinder.records.documents import ParsedPage
from unbinder.records.labels import OTHER, LinkLabel, RegionLabel
from unbinder.records.tags import Tags
from unbinder_training.folds import grouped_folds

MIXED_UNIT_SHARE = 0.015
"""A level suits the labels while no more of its units than this straddle two regions."""


@dataclass(frozen=True, slots=True)
class LabelledPage:
    page: ParsedPage
    gold: Tags
    document: str
    """What reports call the page's document. Pages that share it are held out together."""
    whole_regions: bool
    """Whether the labels say where regions end, by numbering or linking them, and not only what each line is."""

    @classmethod
    def of(
        cls, page: ParsedPage, regions: Sequence[RegionLabel], links: Sequence[LinkLabel], document: str
    ) -> "LabelledPage":
        whole = bool(links) or any(region.number or len(region.boxes) > 1 for region in regions)
        return cls(page, apply_labels(page, Tags(), regions, links), document, whole)


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """One chain: a page, or consecutive pages where tagging runs on across them."""

    document: str
    pages: tuple[CutPage, ...]
    gold: tuple[Tags, ...]
    tags: tuple[Tag | None, ...]
    """One for each unit; None where nobody has said."""
    marks_starts: bool


Unlabelled = Sequence[tuple[CutPage, ...]]
"""Runs of consecutive pages that nobody has labelled."""


def choose_level(pages: Sequence[LabelledPage]) -> Level:
    """The coarsest units that the labels do not cut through; of two kinds of line, the one with longer runs."""
    lines: list[Level] = ["source-lines", "lines"]
    fits = {level: _fit(pages, level) for level in (*lines, "segments")}
    suited = [level for level in lines if fits[level][0] <= MIXED_UNIT_SHARE]
    if suited:
        return min(suited, key=lambda level: fits[level][1])
    return "segments" if fits["segments"][0] <= MIXED_UNIT_SHARE else "words"


def _fit(pages: Sequence[LabelledPage], level: Level) -> tuple[float, int]:
    """The share of labelled units that straddle regions, and how often the label changes from unit to unit."""
    units = mixed = changes = 0
    for page in pages:
        names = {
            word: (region.label, number if page.whole_regions and region.label != OTHER else 0)
            for number, region in enumerate(page.gold.regions)
            for word in region.words
        }
        last = ""
        for unit in cut_page(page.page, level).units:
            if found := Counter(names[word] for word in unit.words if word in names):
                label = found.most_common(1)[0][0][0]
                units += 1
                mixed += len(found) > 1
                changes += label != last
                last = label
    return mixed / max(units, 1), changes


def make_examples(pages: Sequence[LabelledPage], level: Level) -> list[Example]:
    """The pages as chains of tagged units. Consecutive pages of a document share one where the level allows."""
    marks_starts = level == "words" or any(page.whole_regions for page in pages)
    runs: list[list[LabelledPage]] = []
    for page in sorted(pages, key=lambda page: (page.document, page.page.id)):
        last = runs[-1][-1] if runs and len(runs[-1]) < PAGES_PER_CHAIN and runs_across_pages(level) else None
        if not last or (last.document, last.page.id.number + 1) != (page.document, page.page.id.number):
            runs.append([])
        runs[-1].append(page)
    examples = []
    for run in runs:
        cuts = tuple(cut_page(page.page, level) for page in run)
        gold = tuple(page.gold for page in run)
        tags = (tag for cut, truth in zip(cuts, gold, strict=True) for tag in _unit_tags(cut, truth, marks_starts))
        examples.append(Example(run[0].document, cuts, gold, tuple(tags), marks_starts))
    return examples


def unit_regions(page: CutPage, tags: Tags) -> list[int | None]:
    """The region that has most of each unit's words."""
    region_of = {word: number for number, region in enumerate(tags.regions) for word in region.words}
    votes = (Counter(region_of[word] for word in unit.words if word in region_of) for unit in page.units)
    return [vote.most_common(1)[0][0] if vote else None for vote in votes]


def _unit_tags(page: CutPage, gold: Tags, marks_starts: bool) -> list[Tag | None]:
    owners, begun = unit_regions(page, gold), set()
    tags: list[Tag | None] = []
    for unit, owner in enumerate(owners):
        if owner is None:
            tags.append(None)
            continue
        label = gold.regions[owner].label
        if not marks_starts or label == OTHER or (not page.starts_span(unit) and owners[unit - 1] == owner):
            tags.append(Tag(label))
        else:
            tags.append(Tag(label, "resumes" if owner in begun else "begins"))
        begun.add(owner)
    return tags


def scheme_of(examples: Sequence[Example]) -> Scheme:
    """The tags and the linked labels that the examples use."""
    linked = {
        (gold.regions[link.key].label, gold.regions[link.value].label)
        for example in examples
        for gold in example.gold
        for link in gold.links
    }
    tags = {tag for example in examples for tag in example.tags if tag}
    labels = {tag.label for tag in tags}
    known = sorted(pair for pair in linked if labels.issuperset(pair))
    return Scheme(examples[0].pages[0].level, tuple(sorted(tags)), tuple(known))


def split(examples: Sequence[Example], folds: int | None = None) -> list[tuple[list[Example], list[Example]]]:
    """What each fold learns from and what it holds out. No document is on both sides."""
    held_out = map(set, grouped_folds([example.document for example in examples], folds))
    return [
        ([example for n, example in enumerate(examples) if n not in held], [examples[n] for n in sorted(held)])
        for held in held_out
    ]
