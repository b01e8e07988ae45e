"""Learning a report's template from some of its pages, or finding that they are no report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from unbinder.config.records import LONGEST_KIND
from unbinder.extract.forms.phrases import Phrase
from unbinder.extract.printouts.assembly import HEADING, BlockAssembler, SeenStyles
from unbinder.extract.printouts.blocks import Block
from unbinder.extract.printouts.headers import ColumnHeader, find_headers
from unbinder.extract.printouts.labels import ReportLabels, learn_labels
from unbinder.extract.printouts.lines import ReportLine, ReportPage
from unbinder.extract.printouts.nesting import RecordKind, learn_kinds
from unbinder.extract.printouts.repetition import MOSTLY, RunningLines, find_running_lines, fixed_lines, known_key
from unbinder.extract.printouts.roles import LineClassifier
from unbinder.extract.printouts.validation import (
    OF_A_PAGE,
    KindsByBand,
    lists_records,
    rejected_bands,
    share_explained,
    share_needed,
    starts_again,
    structural_blocks,
)

NAMES_IN_A_KIND = 2
"""How many of its values' names make up the name of a kind that has no title."""
GROUP = "group "


@dataclass(frozen=True, slots=True)
class ReportTemplate:
    """What has been learned of one report's design."""

    headers: Sequence[ColumnHeader]
    labels: ReportLabels
    running_lines: RunningLines
    titles: frozenset[str]
    habits: SeenStyles
    kinds: KindsByBand
    """By band."""

    def read(self, pages: Iterable[ReportPage]) -> Iterator[tuple[ReportPage, list[Block]]]:
        """Each page with its blocks. A page's last value is complete only once the next page has been read."""
        classifier, assembler = (
            LineClassifier(self.headers, self.labels, self.running_lines),
            BlockAssembler(self.titles, self.habits),
        )
        for page in pages:
            yield (
                page,
                [part for block in assembler.blocks(list(classifier.classify(page))) for part in _ungrouped(block)],
            )

    def recognises(self, page: ReportPage) -> bool:
        """Whether the page has one of the report's headers or running lines."""
        keys = [header.main.key for header in self.headers]
        return any(known_key(line, line.key, keys) or self.running_lines.holds(line) for line in page.lines)


def learn_template(pages: Sequence[ReportPage], starts_at: Sequence[str] = ()) -> ReportTemplate | None:
    """The template of the pages, or None unless they are mostly records, several to a page."""
    fixed = fixed_lines(pages)
    candidates = find_headers(pages, fixed)
    if not candidates and not any(map(starts_again, pages)):
        return None
    running_lines = find_running_lines(pages)
    body = [line for page in pages for line in page.lines if not running_lines.holds(line)]
    if not body:
        return None
    labels = learn_labels(body, {line for copies in fixed for line in copies})
    headers = _with_rows(candidates, pages, labels, running_lines)
    if not headers and not labels.spellings:
        return None
    template = ReportTemplate(headers, labels, running_lines, frozenset(), SeenStyles(), {})
    by_page = _blocks(template, pages)
    if titles := _titles(list(chain(*by_page)), fixed):
        template = replace(template, titles=titles)
        by_page = _blocks(template, pages)
    if not (kinds := _valid_kinds(by_page, starts_at)):
        return None
    _name_kinds(list(chain(*by_page)), kinds)
    return replace(template, kinds=kinds)


def _valid_kinds(pages: Sequence[Sequence[Block]], starts_at: Sequence[str]) -> KindsByBand:
    """The kinds of record on the pages; none unless most pages are explained.

    The other pages, such as a cover or a summary, are not learned from.
    """
    kinds = learn_kinds(structural_blocks(list(chain(*pages))), starts_at)
    fitting = [blocks for blocks in pages if share_explained(blocks, kinds) >= OF_A_PAGE]
    blocks = list(chain(*fitting))
    data = structural_blocks(blocks)
    kinds = learn_kinds(data, starts_at)
    if rejected := rejected_bands(blocks, kinds):
        kinds = learn_kinds([block for block in data if block.band not in rejected], starts_at)
    is_report = len(fitting) >= MOSTLY * len(pages) and share_explained(blocks, kinds) >= share_needed(len(fitting))
    return kinds if is_report and lists_records(blocks, kinds) else {}


def _blocks(template: ReportTemplate, pages: Sequence[ReportPage]) -> list[list[Block]]:
    return [blocks for _, blocks in template.read(pages)]


def _with_rows(
    headers: Sequence[ColumnHeader], pages: Sequence[ReportPage], labels: ReportLabels, running_lines: RunningLines
) -> list[ColumnHeader]:
    """The headers that have rows, with their columns fitted.

    A line that is taken for a header keeps rows from the true one, so those are fitted again without it.
    """
    while headers:
        classifier = LineClassifier(headers, labels, running_lines)
        under: defaultdict[ColumnHeader, list[tuple[ReportLine, Sequence[Phrase]]]] = defaultdict(list)
        for item in (item for page in pages for item in classifier.classify(page)):
            if item.header and item.role == "row":
                under[item.header].append((item.line, item.phrases))
        fitted = {header: replace(header) for header in headers}
        with_rows = [header for header in headers if fitted[header].learn(under[header])]
        if len(with_rows) == len(headers):
            return list(fitted.values())
        headers = with_rows
    return []


def _ungrouped(block: Block) -> list[Block]:
    """The block, or a heading and a row for a row whose first columns are filled only at the start of a group."""
    width = block.header.grouping if block.header and block.role == "row" else 0
    group = [value for value in block.values if value.column is not None and value.column < width]
    if not group:
        return [block]
    rest = replace(block, values=[value for value in block.values if not any(value is each for each in group)])
    heading = replace(block, role="subheader", band=GROUP + block.band, values=group)
    return [part for part in (heading, rest) if any(value.tokens for value in part.values)]


def _titles(blocks: Sequence[Block], fixed: Sequence[Sequence[ReportLine]]) -> frozenset[str]:
    """The keys of one-phrase lines that never have a value, and that nearly every copy of the next block follows."""
    single = {copies[0].key for copies in fixed if len(copies[0].phrases) == 1}
    counts = Counter(block.band for block in blocks)
    before = Counter[tuple[str, str, str]]()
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


def _name_kinds(blocks: Sequence[Block], kinds: KindsByBand) -> None:
    """Name each kind by the label beside its rows or their title, else by its first names or its children."""
    names: defaultdict[RecordKind, dict[str, None]] = defaultdict(dict)
    titles: dict[RecordKind, str] = {}
    title = ""
    for block in blocks:
        if (kind := kinds.get(block.band)) and block.role != "header":
            if block.band == kind.opener:
                titles.setdefault(kind, block.title or (title if kind.parent else ""))
            if kind in titles:
                names[kind] |= {value.name: None for value in block.values if value.name != HEADING}
        title = (block.title or title) if block.role == "header" else ""
    for kind in sorted(set(kinds.values()), key=lambda kind: -len(list(kind.lineage()))):
        child = next((other.name for other in kinds.values() if other.parent is kind), "")
        text = titles.get(kind) or " ".join(list(names[kind])[:NAMES_IN_A_KIND]) or f"{GROUP}{child}"
        kind.name = "_".join(re.findall(r"[^\W_]+", text.casefold()))[:LONGEST_KIND] or "record"
