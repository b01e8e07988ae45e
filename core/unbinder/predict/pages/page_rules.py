"""Whether a user's rule holds on a page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from unbinder.config.label_rules import MOST_RULES, LabelRule, PageRule
from unbinder.geometry import Box
from unbinder.records.cues import PageCues
from unbinder.records.documents import ParsedPage
from unbinder.user_regex import UserRegex

_compiled = lru_cache(maxsize=8 * MOST_RULES)(UserRegex)


@dataclass(frozen=True, slots=True)
class RuledPage:
    text: str
    cues: PageCues
    parsed: Callable[[], ParsedPage]
    """Called only for rules that look at the layout."""


def holds(rule: PageRule, page: RuledPage) -> bool:
    """Whether the page meets every condition of the rule but `changes`, which takes two pages."""
    cues, parsed = page.cues, page.parsed
    if not cues.readable or rule.printed_number not in (None, cues.number):
        return False
    if rule.orientation and (rule.orientation == "landscape") != (cues.aspect > 1):
        return False
    return reads(rule, _seen(rule, page)) and (
        not rule.has
        or any(r.kind == rule.has and within(parsed(), rule.within, r.box) for r in parsed().layout.regions)
    )


def watched_value(rule: PageRule, page: RuledPage) -> str:
    """The letters and digits of what `changes` first finds, or of its first group. Empty where it finds nothing."""
    if not rule.changes or not holds(rule, page):
        return ""
    text = _seen(rule, page)
    start, stop = next(iter(_compiled(rule.changes).spans(text, grouped=True)), (0, 0))
    return "".join(filter(str.isalnum, text[start:stop].casefold()))


def reads(rule: LabelRule, text: str) -> bool:
    """Whether the text meets the rule's conditions on wording and length."""
    return (
        (not rule.text or finds(rule.text, text))
        and not (rule.unless and finds(rule.unless, text))
        and (rule.min_words is None or len(text.split()) >= rule.min_words)
        and (rule.max_words is None or len(text.split()) <= rule.max_words)
    )


def finds(pattern: str, text: str) -> bool:
    """Whether a user's regex matches anywhere in the text."""
    return _compiled(pattern).is_in(text)


def within(page: ParsedPage, area: Box | None, box: Box) -> bool:
    """Whether the box's centre is in the area, which is given in shares of the page. None is the whole page."""
    whole = page.reading.frame.upright
    return not area or (area.x0 <= box.cx / whole.width <= area.x1 and area.y0 <= box.cy / whole.height <= area.y1)


def _seen(rule: PageRule, page: RuledPage) -> str:
    """The text of the part of the page that the rule looks at."""
    if not rule.within:
        return page.text
    parsed = page.parsed()
    words = ([parsed.reading.words[at] for at in line.words] for line in parsed.layout.lines)
    lines = (" ".join(word.text for word in line if within(parsed, rule.within, word.box)) for line in words)
    return "\n".join(filter(None, lines))
