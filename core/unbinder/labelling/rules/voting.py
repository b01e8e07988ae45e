"""Which rules vote on each line of a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.config import Settings
from unbinder.config.label_rules import LineRule
from unbinder.labelling.rules.label_model import Fired
from unbinder.predict.pages.page_rules import finds, reads, within
from unbinder.predict.regions.patterns import Patterns
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Line, Region, RegionKind


@dataclass(frozen=True, slots=True)
class PageLine:
    line: Line
    kind: RegionKind
    role: str
    """The Layex role of the table row that it is in, if any."""


def page_lines(page: ParsedPage, settings: Settings) -> list[PageLine]:
    return [
        PageLine(line, region.kind, role)
        for region in page.layout.regions
        for line, role in zip(region.lines, _roles(region, settings), strict=True)
    ]


def line_votes(
    rules: Sequence[LineRule],
    page: ParsedPage,
    lines: Sequence[PageLine],
    around: tuple[Sequence[str], Sequence[str]],
    settings: Settings,
) -> Fired:
    """Which rules vote on each line. `around` holds the lines of the document's pages before and after."""
    before, after = around
    texts = [*before, *(each.line.text for each in lines), *after]
    named = settings.regions.patterns if any(rule.patterns for rule in rules) else {}
    windows = Patterns(named, settings.regions.pattern_reach).windows(texts)

    def holds(rule: LineRule, each: PageLine, at: int) -> bool:
        return (
            rule.kind in (None, each.kind)
            and rule.role in (None, each.role)
            and within(page, rule.within, each.line.box)
            and all(pattern_feature(name) in windows[at] for name in rule.patterns)
            and rule.bold in (None, all(page.reading.words[word].bold for word in each.line.words))
            and reads(rule, each.line.text)
            and (not rule.previous or (at > 0 and finds(rule.previous, texts[at - 1])))
            and (not rule.next or (at + 1 < len(texts) and finds(rule.next, texts[at + 1])))
        )

    votes = [[holds(rule, each, at) for rule in rules] for at, each in enumerate(lines, len(before))]
    return np.array(votes, np.bool_).reshape(len(lines), len(rules))


def pattern_feature(name: str) -> str:
    """The tagger's name for a pattern, which says how many lines away it is found."""
    return name if "@" in name else f"{name}@+0"


def _roles(region: Region, settings: Settings) -> Iterator[str]:
    if not region.table:
        return ("" for _ in region.lines)
    from unbinder.layex.roles import table_roles

    roles = table_roles(region.table, settings.layex)
    role_of = {word: roles[cell.row] for cell in region.table.cells for word in cell.words}
    return (next((role_of[word] for word in line.words if word in role_of), "") for line in region.lines)
