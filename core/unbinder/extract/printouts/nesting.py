"""Learning how a report's blocks nest, from the order in which they come."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from unbinder.extract.printouts.blocks import Block
from unbinder.extract.wording import name_key

REPEATING_SHARE = 0.02
"""Of the parent's records, in which a band must repeat to be a kind."""
WIDER_GAP = 1.2
"""The ratio by which the room above one band must exceed that above the others."""
LONGEST_PITCH = 10.0
"""In font sizes: what the room above a page's first line counts as."""
LISTED_SHARE = 0.1
"""A band is a list if this share of its blocks come straight after another of them."""
FIRST_WEIGHT, LIST_WEIGHT = 1.2, -2.0
"""Of coming first and of being a list, where the other signs of a record's first block count 1."""

Stretch = Sequence[Block]


@dataclass(eq=False, slots=True)
class RecordKind:
    """A kind of record."""

    opener: str
    """The band that starts one."""
    parent: "RecordKind | None"
    bands: set[str] = field(default_factory=set)
    """Those that it has once at most."""
    name: str = ""
    has_children: bool = False

    def lineage(self) -> Iterator["RecordKind"]:
        yield self
        yield from self.parent.lineage() if self.parent else ()


def learn_kinds(blocks: Stretch, starts_at: Sequence[str] = ()) -> dict[str, RecordKind]:
    """The kind that each band belongs to. A block with a name in `starts_at` is taken to start a record."""
    keys = list(map(name_key, starts_at))
    asked: dict[str, int] = {}
    for block in blocks if keys else ():
        for key in {name_key(value.name) for value in block.values}.intersection(keys):
            asked[block.band] = len(keys) - keys.index(key)
    return {band: kind for kind in _kinds([blocks], None, asked) for band in kind.bands}


def _kinds(stretches: Sequence[Stretch], parent: RecordKind | None, asked: dict[str, int]) -> Iterator[RecordKind]:
    """The kinds of record in the stretches, each followed by those nested in it.

    Each stretch is what one record of the parent holds, or the whole report.
    """
    while repeating := _repeating(stretches, asked):
        scores = _opener_scores(stretches, repeating)
        opener = max(repeating, key=lambda band: (asked.get(band, 0), scores[band]))
        inner = _between(stretches, opener)
        kind = RecordKind(opener, parent, {opener})
        records = [record for stretch in stretches for record in _records(stretch, opener, inner)]
        nested = list(_kinds(records, kind, asked))
        kind.bands |= inner.difference(*(each.bands for each in nested))
        kind.has_children = bool(nested)
        yield from (kind, *nested)
        stretches = [[b for b in stretch if b.band != opener and b.band not in inner] for stretch in stretches]


def _repeating(stretches: Sequence[Stretch], asked: dict[str, int]) -> list[str]:
    """The bands that some stretches have more than once. One slip of OCR in a long report does not make a kind."""
    counts = [Counter(block.band for block in stretch) for stretch in stretches]
    twice = Counter(band for count in counts for band in count if count[band] > 1 or band in asked)
    return [band for band, count in twice.items() if count >= REPEATING_SHARE * len(stretches)]


def _opener_scores(stretches: Sequence[Stretch], bands: Sequence[str]) -> dict[str, float]:
    """How likely each band is to start a record.

    A record's first block comes first, is a heading, has room above it or stands furthest left, and is no list.
    """
    by_band: defaultdict[str, list[Block]] = defaultdict(list)
    firsts, tops, lists = Counter[str](), Counter[str](), Counter[str]()
    for stretch in stretches:
        candidates = [block for block in stretch if block.band in bands]
        firsts.update(block.band for block in candidates[:1])
        tops.update(b.band for a, b in pairwise(candidates) if a.lines[0].page != b.lines[0].page)
        lists.update(a.band for a, b in pairwise(candidates) if a.band == b.band)
        for block in candidates:
            by_band[block.band].append(block)
    gaps = {band: median(map(_room_above, by_band[band])) for band in bands}
    lefts = {band: median(block.lines[0].box.x0 for block in by_band[band]) for band in bands}

    def score(band: str) -> float:
        others, first = [other for other in bands if other != band], by_band[band][0]
        roomiest = all(gaps[band] > WIDER_GAP * gaps[other] for other in others)
        leftmost = all(lefts[band] < lefts[other] - first.lines[0].size for other in others)
        signs = FIRST_WEIGHT * firsts[band] / firsts.total() + tops[band] / (tops.total() + 2)
        signs += roomiest + leftmost + (first.role == "subheader")
        return signs + LIST_WEIGHT * (lists[band] > LISTED_SHARE * len(by_band[band]))

    return {band: score(band) for band in bands}


def _room_above(block: Block) -> float:
    """The pitch above the block. A row counts from the top of its header, where that is straight above it."""
    line = block.lines[0]
    if block.header and line.above and line.above.key == block.header.lines[-1].key:
        for _ in block.header.lines:
            line = line.above or line
    return min(line.pitch, LONGEST_PITCH)


def _between(stretches: Sequence[Stretch], opener: str) -> set[str]:
    """The bands that come between two of the opener, and so are inside its records."""
    inner = set[str]()
    for stretch in stretches:
        at = [number for number, block in enumerate(stretch) if block.band == opener]
        inner.update(block.band for block in (stretch[at[0] : at[-1]] if at else ()))
    return inner - {opener}


def _records(stretch: Stretch, opener: str, inner: set[str]) -> list[list[Block]]:
    records: list[list[Block]] = []
    for block in stretch:
        if block.band == opener:
            records.append([])
        elif records and block.band in inner:
            records[-1].append(block)
    return records
