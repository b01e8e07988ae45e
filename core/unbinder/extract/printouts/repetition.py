"""What a report prints again and again: whole lines that never vary, and its running heads and feet."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import median

from rapidfuzz import fuzz, process

from unbinder.extract.printouts.lines import WIDTH, ReportLine, ReportPage, is_numeric, is_set_like
from unbinder.extract.wording import TEXTS_REMEMBERED
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

MISREAD = 85
"""How alike two readings of one printed line are, out of 100."""
MOSTLY = 0.7
NUMERIC_SHARE = 0.3
"""The most of a header's names that may be numbers."""
NAME_WORDS = 8
FIRST_LINES = 10
"""Of the first page. A header there counts even if OCR reads it differently each time."""
HEAD_LINES, FOOT_LINES = 8, 4
"""How many lines at the top and bottom of a page may be running ones."""
HEAD_DEPTH = WIDTH / 4
HEAD_PHRASES = 2
"""A running line with more must say the same on each page, as a row does not."""
SAME_INDENT = 2.0
"""In font sizes."""
RUNNING_SHARE = 0.3
"""Of the pages, on which a running line must stand."""
SET_APART = 1.4
"""The least pitch of a running foot, in font sizes. Anything closer is the rest of a value."""
DRIFT = 2.5
"""How far a running head moves between pages, in font sizes."""
_DATA = re.compile(r"\W?\d[\d,]*[/.:-]\d\d[\d/.:-]*|\d{1,2}[/.-]\d[/.-]\d+|\d{5,}")
"""A date, a time, an amount or an identifier. A name can be a number too, but only a short one."""
_PRINT_MARKS = re.compile(r"\d+[/.:-]\d+(?:[/.:-]\d+)?|\b(?:page|pg)\b\W*\w+(?:\s*(?:of|/)\s*\d+)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


def known_key(line: ReportLine, key: str, known: Collection[str]) -> str | None:
    """The known key that this one is, or that OCR misread."""
    if key in known or line.exact:
        return key if key in known else None
    found = process.extractOne(key, list(known), scorer=fuzz.ratio, score_cutoff=MISREAD)
    return found[0] if found else None


def is_worded(line: ReportLine) -> bool:
    """Whether the line could be names alone, with no value among them."""
    texts = [phrase.text for phrase in line.phrases]
    if REDACTED in line.text or any(": " in text or _DATA.fullmatch(text) for text in texts):
        return False
    colons, most = sum(text.endswith(":") for text in texts), NUMERIC_SHARE * len(texts)
    short = all(len(phrase.tokens) <= NAME_WORDS for phrase in line.phrases)
    return short and sum(map(is_numeric, texts)) <= most and (colons <= most or colons == len(texts))


def fixed_lines(pages: Sequence[ReportPage]) -> list[list[ReportLine]]:
    """The copies of each worded line that recurs, with its usual reading first.

    A row of data can recur too, but its phrases also turn up in other company, as names do not.
    """
    lines = [line for page in pages for line in page.lines]
    worded = list(filter(is_worded, lines))
    counts = Counter(line.key for line in worded)
    early = {line.key for line in pages[0].lines[:FIRST_LINES]}
    groups: dict[str, list[ReportLine]] = {}
    for line in sorted(worded, key=lambda line: (-counts[line.key], line.key not in early)):
        if key := known_key(line, line.key, groups):
            groups[key].append(line)
        elif counts[line.key] > 1 or line.key in early:
            groups[line.key] = [line]
    places: defaultdict[str, list[float]] = defaultdict(list)
    for phrase in (phrase for line in lines for phrase in line.phrases):
        places[plain(phrase.text)].append(phrase.box.x0)

    def exclusive(copies: Sequence[ReportLine]) -> bool:
        line = copies[0]
        seen = (sum(abs(x - p.box.x0) < line.size for x in places[plain(p.text)]) for p in line.phrases)
        return len(copies) >= MOSTLY * median(seen)

    placed = (same for copies in groups.values() for same in _by_indent(copies))
    return [_usual_first(copies) for copies in placed if len(copies) > 1 and exclusive(copies)]


def _by_indent(copies: Sequence[ReportLine]) -> list[list[ReportLine]]:
    """The copies grouped by where they are set, since the same names somewhere else head another table."""
    groups: list[list[ReportLine]] = []
    for line in copies:
        for group in groups:
            if sideways_offset(group[0], line) < SAME_INDENT * line.size:
                group.append(line)
                break
        else:
            groups.append([line])
    return groups


def sideways_offset(a: ReportLine, b: ReportLine) -> float:
    """How far apart two copies of a line are set. Where they read differently, OCR may have lost the first word."""
    left, right = abs(a.box.x0 - b.box.x0), abs(a.box.x1 - b.box.x1)
    return left if a.key == b.key else min(left, right)


def _usual_first(copies: Sequence[ReportLine]) -> list[ReportLine]:
    counts = Counter(tuple(phrase.text for phrase in line.phrases) for line in copies)
    return sorted(copies, key=lambda line: -counts[tuple(phrase.text for phrase in line.phrases)])


@dataclass(frozen=True, slots=True)
class RunningLines:
    """A report's running heads and feet."""

    places: dict[str, float]
    """How far down the page each running line is."""

    def holds(self, line: ReportLine) -> bool:
        """Whether the line is one of them."""
        key = known_key(line, masked_key(line), self.places) if self.places else None
        return key is not None and abs(self.places[key] - line.box.cy) < DRIFT * line.size

    def body(self, page: ReportPage) -> list[ReportLine]:
        """The page's lines, less any above its running head and below its running foot."""
        lines, half = page.lines, page.alignment.apply(page.reading.frame.upright).cy
        heads = [at for at, line in enumerate(lines[:2]) if line.box.cy < half and self.holds(line)]
        feet = [at for at in range(len(lines))[-2:] if lines[at].box.cy > half and self.holds(lines[at])]
        return list(lines[min(heads, default=0) : max(feet, default=len(lines)) + 1])


def find_running_lines(pages: Sequence[ReportPage]) -> RunningLines:
    """The lines near the top or bottom that stand at one height on many pages, and seldom anywhere else."""
    if len(pages) < 2:
        return RunningLines({})
    groups: dict[str, list[ReportLine]] = {}
    for page in pages:
        for line in dict.fromkeys([*page.lines[:HEAD_LINES], *page.lines[-FOOT_LINES:]]):
            key = masked_key(line)
            groups.setdefault(known_key(line, key, groups) or key, []).append(line)
    lines = [line for page in pages for line in page.lines]
    everywhere = Counter(map(masked_key, lines))
    labels = Counter(filter(None, map(_first_label, lines)))
    places = {}
    for key, copies in groups.items():
        y = median(line.box.cy for line in copies)
        count = len({line.page for line in copies if abs(line.box.cy - y) < DRIFT * line.size})
        # A label whose value changes from page to page heads a group, though it stays the same for a while.
        rivals = max(everywhere[key], len(copies), labels[_first_label(copies[0])])
        if count < max(2, RUNNING_SHARE * len(pages), MOSTLY * rivals):
            continue
        apart = median(line.pitch for line in copies) > SET_APART or y < HEAD_DEPTH
        unchanging = 2 * len({plain(_PRINT_MARKS.sub("", line.text)) for line in copies}) <= len(copies)
        always = count >= MOSTLY * len(pages) and (len(copies[0].phrases) <= HEAD_PHRASES or unchanging) and apart
        # Two rows can happen to say the same at the top of two pages, but many other lines are set like them.
        if always or sum(is_set_like(copies[0], line) for line in lines) < 2 * len(copies):
            places[key] = y
    return RunningLines(places)


def masked_key(line: ReportLine) -> str:
    """The key, less what changes from page to page. A labelled number is data, unless it is a date or a page's."""
    return _masked(line.text)


@lru_cache(maxsize=TEXTS_REMEMBERED)
def _masked(text: str) -> str:
    masked = _PRINT_MARKS.sub("0", text)
    return plain(masked if ":" in masked and "page" not in plain(text) else _DIGITS.sub("0", masked))


def _first_label(line: ReportLine) -> str:
    name, colon, _ = line.phrases[0].text.partition(":")
    return plain(name) if colon and not name[-1:].isdigit() else ""
