"""Which rules vote on a page, and on each of its lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from unbinder.config import Settings
from unbinder.geometry import Box
from unbinder.labelling.rules.label_model import Fired
from unbinder.labelling.rules.schema import MOST_RULES, LineRule, PageRule, Rule
from unbinder.predict.regions.patterns import Patterns
from unbinder.records.cues import PageCues
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import Line, Region, RegionKind
from unbinder.user_regex import UserRegex

_compiled = lru_cache(maxsize=8 * MOST_RULES)(UserRegex)


@dataclass(frozen=True, slots=True)
class PageLine:
    line: Line
    kind: RegionKind
    role: str
    """The Layex role of the table row that it is in, if any."""


def page_votes(rules: Sequence[PageRule], text: str, cues: PageCues, parsed: Callable[[], ParsedPage]) -> list[bool]:
    """`parsed` is called only for rules that look at the layout."""

    def holds(rule: PageRule) -> bool:
        if rule.orientation and (rule.orientation == "landscape") != (cues.aspect > 1):
            return False
        if rule.printed_number not in (None, cues.number):
            return False
        seen = _text_within(parsed(), rule.within) if rule.within else text
        return _reads(rule, seen) and (
            not rule.has
            or any(r.kind == rule.has and _within(parsed(), rule.within, r.box) for r in parsed().layout.regions)
        )

    return [holds(rule) for rule in rules]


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
    """`around` holds the lines of the pages before and after, where those are in the same document."""
    before, after = around
    texts = [*before, *(each.line.text for each in lines), *after]
    named = settings.regions.patterns if any(rule.patterns for rule in rules) else {}
    windows = Patterns(named, settings.regions.pattern_reach).windows(texts)

    def holds(rule: LineRule, each: PageLine, at: int) -> bool:
        return (
            rule.kind in (None, each.kind)
            and rule.role in (None, each.role)
            and _within(page, rule.within, each.line.box)
            and all(feature(name) in windows[at] for name in rule.patterns)
            and rule.bold in (None, all(page.reading.words[word].bold for word in each.line.words))
            and _reads(rule, each.line.text)
            and (not rule.previous or (at > 0 and _finds(rule.previous, texts[at - 1])))
            and (not rule.next or (at + 1 < len(texts) and _finds(rule.next, texts[at + 1])))
        )

    votes = [[holds(rule, each, at) for rule in rules] for at, each in enumerate(lines, len(before))]
    return np.array(votes, np.bool_).reshape(len(lines), len(rules))


def feature(name: str) -> str:
    return name if "@" in name else f"{name}@+0"


def _roles(region: Region, settings: Settings) -> Iterator[str]:
    if not region.table:
        return ("" for _ in region.lines)
    from unbinder.layex.roles import table_roles

    roles = table_roles(region.table, settings.layex)
    role_of = {word: roles[cell.row] for cell in region.table.cells for word in cell.words}
    return (next((role_of[word] for word in line.words if word in role_of), "") for line in region.lines)


def _reads(rule: Rule, text: str) -> bool:
    return (
        (not rule.text or _finds(rule.text, text))
        and not (rule.unless and _finds(rule.unless, text))
        and (rule.min_words is None or len(text.split()) >= rule.min_words)
        and (rule.max_words is None or len(text.split()) <= rule.max_words)
    )


def _finds(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).spans(text))


def _within(page: ParsedPage, area: Box | None, box: Box) -> bool:
    whole = page.reading.frame.upright
    return not area or (area.x0 <= box.cx / whole.width <= area.x1 and area.y0 <= box.cy / whole.height <= area.y1)


def _text_within(page: ParsedPage, area: Box) -> str:
    words = page.reading.words
    lines = ([words[at].text for at in line.words if _within(page, area, words[at].box)] for line in page.layout.lines)
    return "\n".join(" ".join(line) for line in lines if line)
