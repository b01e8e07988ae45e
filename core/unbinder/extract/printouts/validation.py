"""Whether what was learned is a report's template. Letters and forms repeat too, and must give no records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile

from unbinder.extract.printouts.blocks import Block
from unbinder.extract.printouts.lines import ReportPage
from unbinder.extract.printouts.nesting import RecordKind
from unbinder.extract.printouts.repetition import MOSTLY, masked_key
from unbinder.records.documents import PageId
from unbinder.records.printouts import IN_HEADING
from unbinder.spelling import plain

FITTING_SHARE = 0.8
"""Of the blocks in the records of one kind, which must fit their places."""
OF_A_PAGE, OF_A_LONG_REPORT, OF_A_SHORT_REPORT = 0.5, 0.75, 0.93
"""The share of the lines that a template must explain."""
SHORT_REPORT = 2
"""In pages."""
TITLE_LINES = 5
AGAIN_SHARE = 0.2
"""Of a page's labelled lines, which must start as an earlier one does for it to hold several records."""
LEAST_RECORDS = 3
LEAST_NAMES = 3

KindsByBand = dict[str, RecordKind]


def starts_again(page: ReportPage) -> bool:
    """Whether several of the page's lines start as earlier ones do, as the lines of a second record would."""
    divided = (line for line in page.lines if line.phrases[1:] or ":" in line.text)
    starts = [plain(line.phrases[0].text.partition(":")[0]) for line in divided]
    return len(starts) - len(set(starts)) >= max(1, AGAIN_SHARE * len(starts))


def share_explained(blocks: Sequence[Block], kinds: KindsByBand) -> float:
    """The share of the lines that are headers, or fit their places in records. A title does not count."""
    lines = Counter[bool]()
    title = sum(1 for _ in takewhile(lambda block: block.band not in kinds, blocks[:TITLE_LINES]))
    for block in blocks[title:]:
        placed = block.band in kinds or block.role in ("header", "subfooter")
        lines[placed and block.regular] += len(block.lines) if block.role == "row" else min(len(block.lines), 2)
    return lines[True] / (lines.total() or 1)


def share_needed(pages: int) -> float:
    """The share of the lines that a template of so many pages must explain.

    The fewer the pages, the less their repetition proves.
    """
    return OF_A_LONG_REPORT + (OF_A_SHORT_REPORT - OF_A_LONG_REPORT) * SHORT_REPORT / max(pages, SHORT_REPORT)


def structural_blocks(blocks: Sequence[Block]) -> list[Block]:
    """The blocks that show how records nest. Stray text is in the style of a heading too, but heads nothing."""
    data = [block for block in blocks if block.role in ("row", "pairs", "subheader")]
    counts, after = Counter(block.band for block in data), Counter((a.band, b.band) for a, b in pairwise(data))
    shapes = Counter((block.band, len(block.values)) for block in data)
    heads = {band for (band, other), count in after.items() if other != band and count >= max(2, MOSTLY * counts[band])}
    heads &= {band for band, width in shapes if shapes[band, width] + shapes[band, width - 1] >= MOSTLY * counts[band]}
    return [block for block in data if block.role != "subheader" or block.band in heads or block.header]


def rejected_bands(blocks: Sequence[Block], kinds: KindsByBand) -> set[str]:
    """The bands of kinds that read badly, or that say the same each time, as the head of each page of a form does."""
    places = Counter(_place(block) for block in blocks if block.role == "row")
    fitting: defaultdict[RecordKind, Counter[bool]] = defaultdict(Counter)
    said: defaultdict[RecordKind, set[str]] = defaultdict(set)
    kind = None
    for block in (block for block in blocks if block.role not in ("header", "subfooter")):
        if kind := kinds.get(block.band, kind):
            reprinted = bool(block.header and block.header.running) and places[_place(block)] > 1
            fitting[kind][block.band in kinds and block.regular and not reprinted] += 1
            if block.band == kind.opener:
                said[kind].add(block.lines[0].key if block.role != "pairs" else masked_key(block.lines[0]))
    valid = {kind for kind, counts in fitting.items() if counts[True] >= FITTING_SHARE * counts.total()}
    return {band for band, kind in kinds.items() if kind not in valid or (kind.has_children and len(said[kind]) < 2)}


def _place(block: Block) -> tuple[str, int]:
    line = block.lines[0]
    return line.key, round(line.box.cy / line.size)


def lists_records(blocks: Sequence[Block], kinds: KindsByBand) -> bool:
    """Whether a page has several records of a kind. Copies of a form have one each, and a letter's table ends."""
    by_kind: defaultdict[RecordKind, list[Block]] = defaultdict(list)
    for block in (block for block in blocks if block.band in kinds):
        by_kind[kinds[block.band]].append(block)
    return any(_is_listed(kind, each) for kind, each in by_kind.items())


def _is_listed(kind: RecordKind, blocks: Sequence[Block]) -> bool:
    openers = [block for block in blocks if block.band == kind.opener]
    on_page = Counter[PageId](block.lines[0].page for block in openers)
    if len(openers) < LEAST_RECORDS or len(on_page) == len(openers):
        return False
    if header := openers[0].header:
        return header.copies > 1 or len(on_page) > 1
    return len({value.name for block in blocks for value in block.values if value.source != IN_HEADING}) >= LEAST_NAMES
