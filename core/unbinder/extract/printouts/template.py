"""Learning a report's template from some of its pages, or finding that they are no report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from unbinder.config.records import LONGEST_KIND
from unbinder.extract.forms.phrases import Phrase
from unbinder.extract.printouts.assembly import HEADING, Assembler, Habits
from unbinder.extract.printouts.blocks import Block
from unbinder.extract.printouts.headers import Header, find_headers
from unbinder.extract.printouts.labels import Labels, learn_labels
from unbinder.extract.printouts.lines import Line, LinedPage
from unbinder.extract.printouts.nesting import Kind, learn_kinds
from unbinder.extract.printouts.repetition import MOSTLY, Margins, closest, find_margins, fixed_lines
from unbinder.extract.printouts.roles import Caster
from unbinder.records.documents import PageId
from unbinder.spelling import plain

EXPLAINED_SHARE = 0.8
AGAIN_SHARE = 0.2
LEAST_RECORDS = 3
LEAST_NAMES = 3
NAMES_IN_A_KIND = 2
GROUP = "group "


@dataclass(frozen=True, slots=True)
class Template:
    headers: Sequence[Header]
    labels: Labels
    margins: Margins
    titles: frozenset[str]
    habits: Habits
    kinds: dict[str, Kind]
    """By band."""

    def read(self, pages: Iterable[LinedPage]) -> Iterator[tuple[LinedPage, list[Block]]]:
        """A page's last value is complete only once the next page has been read."""
        caster, assembler = Caster(self.headers, self.labels, self.margins), Assembler(self.titles, self.habits)
        for page in pages:
            yield page, [part for block in assembler.blocks(list(caster.cast(page))) for part in _ungrouped(block)]

    def recognises(self, page: LinedPage) -> bool:
        """Whether the page has one of the report's headers or running lines."""
        keys = [header.main.key for header in self.headers]
        return any(closest(line, line.key, keys) or self.margins.holds(line) for line in page.lines)

    def explains(self, blocks: Iterable[Block], share: float = EXPLAINED_SHARE) -> bool:
        """Whether most of the lines are headers, or fit their places in records."""
        lines = Counter[bool]()
        for block in blocks:
            placed = block.band in self.kinds or block.role in ("header", "subfooter")
            lines[placed and block.regular] += len(block.lines) if block.role == "row" else min(len(block.lines), 2)
        return lines[True] >= max(1, share * lines.total())


def learn_template(pages: Sequence[LinedPage], starts_at: Sequence[str] = ()) -> Template | None:
    """None unless the pages are mostly records, several to a page."""
    fixed = fixed_lines(pages)
    candidates = find_headers(pages, fixed)
    if not candidates and not any(map(_starts_again, pages)):
        return None
    margins = find_margins(pages)
    body = [line for page in pages for line in page.lines if not margins.holds(line)]
    if not body:
        return None
    labels = learn_labels(body, {line for copies in fixed for line in copies})
    headers = _with_rows(candidates, pages, labels, margins)
    if not headers and not labels.spellings:
        return None
    template = Template(headers, labels, margins, frozenset(), Habits(), {})
    blocks = _blocks(template, pages)
    if titles := _titles(blocks, fixed):
        blocks = _blocks(template := replace(template, titles=titles), pages)
    data = _structural(blocks)
    kinds = learn_kinds(data, starts_at)
    if unsound := _unsound(blocks, kinds):
        kinds = learn_kinds([block for block in data if block.band not in unsound], starts_at)
    template = replace(template, kinds=kinds)
    if not (template.explains(blocks) and _lists_records(blocks, kinds)):
        return None
    _name_kinds(blocks, kinds)
    return template


def _starts_again(page: LinedPage) -> bool:
    """Whether several of the page's lines start as earlier ones do, as the lines of a second record would."""
    starts = [
        plain(line.phrases[0].text.partition(":")[0]) for line in page.lines if line.phrases[1:] or ":" in line.text
    ]
    return len(starts) - len(set(starts)) >= max(1, AGAIN_SHARE * len(starts))


def _blocks(template: Template, pages: Sequence[LinedPage]) -> list[Block]:
    return [block for _, blocks in template.read(pages) for block in blocks]


def _with_rows(headers: Sequence[Header], pages: Sequence[LinedPage], labels: Labels, margins: Margins) -> list[Header]:
    """A line that is taken for a header keeps rows from the true one, so those are fitted again without it."""
    while headers:
        caster = Caster(headers, labels, margins)
        under: defaultdict[Header, list[tuple[Line, Sequence[Phrase]]]] = defaultdict(list)
        for cast in (cast for page in pages for cast in caster.cast(page)):
            if cast.header and cast.role == "row":
                under[cast.header].append((cast.line, cast.phrases))
        fitted = {header: replace(header) for header in headers}
        kept = [header for header in headers if fitted[header].learn(under[header])]
        if len(kept) == len(headers):
            return list(fitted.values())
        headers = kept
    return []


def _ungrouped(block: Block) -> list[Block]:
    """A row whose first columns are filled only at the start of a group, as a heading and a row."""
    width = block.header.grouping if block.header and block.role == "row" else 0
    group = [value for value in block.values if value.column is not None and value.column < width]
    if not group:
        return [block]
    rest = replace(block, values=[value for value in block.values if not any(value is each for each in group)])
    heading = replace(block, role="subheader", band=GROUP + block.band, values=group)
    return [part for part in (heading, rest) if any(value.tokens for value in part.values)]


def _titles(blocks: Sequence[Block], fixed: Sequence[Sequence[Line]]) -> frozenset[str]:
    """Lines of one phrase that never have a value, and that nearly every copy of the next block comes after."""
    single = {copies[0].key for copies in fixed if len(copies[0].phrases) == 1}
    counts, before = Counter(block.band for block in blocks), Counter[tuple[str, str, str]]()
    headers = Counter(
        block.band
        for block in blocks
        if block.role == "header" and block.header and block.lines[0].key == block.header.main.key
    )
    for block, following in pairwise(blocks):
        if block.lines[0].key in single and len(block.lines) == 1 and block.role in ("subheader", "pairs"):
            before[block.lines[0].key, following.band, following.role] += 1
    answered = {b.lines[0].key for b in blocks if b.role == "pairs" and (b.lines[1:] or b.lines[0].text.endswith(":"))}
    titles = {
        key for (key, band, role), n in before.items() if n >= MOSTLY * (headers if role == "header" else counts)[band]
    }
    return frozenset(titles - answered)


def _structural(blocks: Sequence[Block]) -> list[Block]:
    """The blocks that show how records nest. Stray text is in the style of a heading too, but heads nothing."""
    data = [block for block in blocks if block.role in ("row", "pairs", "subheader")]
    counts, after = Counter(block.band for block in data), Counter((a.band, b.band) for a, b in pairwise(data))
    shapes = Counter((block.band, len(block.values)) for block in data)
    heads = {band for (band, other), count in after.items() if other != band and count >= max(2, MOSTLY * counts[band])}
    heads &= {band for (band, _), count in shapes.items() if count >= MOSTLY * counts[band]}
    return [block for block in data if block.role != "subheader" or block.band in heads or block.header]


def _unsound(blocks: Sequence[Block], kinds: dict[str, Kind]) -> set[str]:
    """The bands of kinds that read badly, or that say the same each time, as the head of each page of a form does."""
    lines: defaultdict[Kind, Counter[bool]] = defaultdict(Counter)
    said: defaultdict[Kind, set[str]] = defaultdict(set)
    kind = None
    for block in (block for block in blocks if block.role not in ("header", "subfooter")):
        if kind := kinds.get(block.band, kind):
            lines[kind][block.band in kinds and block.regular] += 1
            said[kind] |= {block.lines[0].key} if block.band == kind.opener else set()
    sound = {kind for kind, own in lines.items() if own[True] >= EXPLAINED_SHARE * own.total() and len(said[kind]) > 1}
    return {band for band, kind in kinds.items() if kind not in sound}


def _lists_records(blocks: Sequence[Block], kinds: dict[str, Kind]) -> bool:
    """Whether a page has several records of a kind. Copies of a form have one each, and a letter's table ends."""
    on_page, pages = Counter[tuple[Kind, PageId]](), defaultdict[Kind, set[PageId]](set)
    names: defaultdict[Kind, set[str]] = defaultdict(set)
    for block in (block for block in blocks if block.band in kinds):
        kind, page = kinds[block.band], block.lines[0].page
        names[kind].update(value.name for value in block.values if not value.name.startswith(HEADING))
        on_page[kind, page] += block.band == kind.opener
        pages[kind].add(page)
    for kind in names:
        counts = [on_page[kind, page] for page in pages[kind]]
        header = next((block.header for block in blocks if block.band == kind.opener), None)
        recurs = not header or header.copies > 1 or len(counts) > 1
        if (
            recurs
            and max(counts) > 1
            and sum(counts) >= LEAST_RECORDS
            and len(names[kind]) >= LEAST_NAMES - bool(header)
        ):
            return True
    return False


def _name_kinds(blocks: Sequence[Block], kinds: dict[str, Kind]) -> None:
    """By the label beside its rows, or else by its first names. A heading has none, and goes by what it heads."""
    names: defaultdict[Kind, dict[str, None]] = defaultdict(dict)
    titles = {}
    for block in (block for block in blocks if block.band in kinds):
        kind = kinds[block.band]
        if block.band == kind.opener or names[kind]:
            names[kind] |= {value.name: None for value in block.values if value.name != HEADING}
        titles |= {kind: block.title} if block.title and block.band == kind.opener else {}
    for kind in sorted(set(kinds.values()), key=lambda kind: -len(list(kind.lineage()))):
        child = next((other.name for other in kinds.values() if other.parent is kind), "")
        text = titles.get(kind) or " ".join(list(names[kind])[:NAMES_IN_A_KIND]) or f"{GROUP}{child}"
        kind.name = "_".join(re.findall(r"[^\W_]+", text.casefold()))[:LONGEST_KIND] or "record"
