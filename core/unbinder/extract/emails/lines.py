"""A document's text as lines that run across the page, without its running heads, stamps and margin codes.

Layout often puts a header's labels and their values in different regions, so the lines are made from the words.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from rapidfuzz.fuzz import ratio

from unbinder.extract.emails.dates import TIME
from unbinder.extract.emails.labels import read_label
from unbinder.geometry import Box, Frame, enclose
from unbinder.reading.redactions.codes import exemption_code
from unbinder.records.documents import PageId
from unbinder.records.reading import REDACTED, Reading, Word
from unbinder.records.stamps import PageStamps
from unbinder.spelling import plain

# Distances are in text heights.
SAME_LINE = 0.55
WIDE_GAP = 2.5
NEXT_LINE = 1.75
"""The most between the centres of two lines with no empty one between them."""
EDGE = 0.12
"""The share of the page, at each side, in which running heads and margin codes stand."""
FULL_LINE = 0.8
"""The share of the page's width that a line reaches before it wraps."""
SAME_TEXT = 88
"""How alike two readings of one running head are, out of 100."""
SHORTEST_HEAD = 10
"""In letters. "Thanks," may well begin two pages."""
PAGES_COMPARED = 2
"""On each side of a page, in looking for its running heads."""
USUAL_TEXT_HEIGHT = 10.0
"""For a page that has only redactions."""
OUTLYING_LINES = 10
"""One line in so many may start outside the left margin."""
CODE_LETTERS = 3

_PAGE_NUMBER = re.compile(r"(?:page )?\d{1,4} ?(?:of|/) ?\d{1,4}|page \d{1,4}|[-–] ?\d{1,3} ?[-–]", re.I)
_QUOTE_MARKS = re.compile(r">+")


@dataclass(frozen=True, slots=True)
class PageContext:
    """What a line needs to know of its page."""

    id: PageId
    frame: Frame
    scanned: bool
    height: float
    """Of the page's usual text."""
    unread: tuple[Box, ...]
    codes: tuple[Box, ...] = ()
    """The exemption codes in its margins."""


@dataclass(frozen=True, slots=True)
class EmailLine:
    """Words that stand side by side across a page. `y` is the height of their centres."""

    page: PageContext
    words: tuple[Word, ...]
    y: float
    quoting: int = 0
    """How many `>` marks stood before it."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Box:
        return enclose(word.box for word in self.words)

    @property
    def is_full(self) -> bool:
        return self.words[-1].box.x1 > FULL_LINE * self.page.frame.upright.width

    def below(self, other: "EmailLine") -> float:
        """How far below the other it is, in text heights. The first line of a page is just below the last before it."""
        return (self.y - other.y) / self.page.height if self.page.id == other.page.id else 1.0

    def parts(self) -> list[tuple[Word, ...]]:
        """Its words, cut at each wide gap."""
        gaps = (after.box.x0 - before.box.x1 for before, after in pairwise(self.words))
        cuts = [at for at, gap in enumerate(gaps, 1) if gap > WIDE_GAP * self.page.height]
        return [self.words[start:stop] for start, stop in pairwise([0, *cuts, len(self.words)])]


def document_lines(pages: Sequence[tuple[PageId, Reading, PageStamps]]) -> list[EmailLine]:
    """The lines of all the pages in order, without running heads, stamps, margin codes and `>` marks."""
    by_page = [_page_lines(page, reading) for page, reading, _ in pages]
    edges = [[line for line in lines if _at_edge(line)] for lines in by_page]
    labels = (read_label(line.words) for lines in by_page for line in lines if not _at_edge(line))
    left = min((label.word.box.x0 for label in labels if label and label.sure), default=0.0)
    body: list[EmailLine] = []
    for at, (lines, (_, reading, stamps)) in enumerate(zip(by_page, pages, strict=True)):
        near = (*edges[max(0, at - PAGES_COMPARED) : at], *edges[at + 1 : at + 1 + PAGES_COMPARED])
        marks = [reading.frame.to_upright(stamp.box) for stamp in stamps.stamps]
        lines = _without_running_heads(lines, [line for others in near for line in others], marks, left)
        body += _unquoted(_without_margins(lines, marks))
    return body


def _page_lines(page_id: PageId, reading: Reading) -> list[EmailLine]:
    """The page's upright words as lines, from the top. A redaction is in each line that it crosses."""
    words = [w for w in reading.words if w.mark in ("", "raised") and not w.turn]
    if not words:
        return []
    text = [word for word in words if not word.redacted]
    height = max(1.0, median(word.size or word.box.height for word in text)) if text else USUAL_TEXT_HEIGHT
    page = PageContext(page_id, reading.frame, reading.source != "digital", height, reading.unread)
    rows: list[list[Word]] = []
    for word in sorted(text, key=lambda word: word.box.cy):
        if rows and word.box.cy - rows[-1][len(rows[-1]) // 2].box.cy < SAME_LINE * height:
            rows[-1].append(word)
        else:
            rows.append([word])
    placed = [(row[len(row) // 2].box.cy, row) for row in rows]
    for token in (word for word in words if word.redacted):
        # One box may cover the values of several lines.
        crossed = [row for y, row in placed if token.box.y0 <= y <= token.box.y1 and _is_text(row, page)]
        for row in crossed:
            row.append(token)
        if not crossed:
            placed.append((min(token.box.cy, token.box.y0 + height / 2), [token]))
    placed.sort(key=lambda each: each[0])
    return [EmailLine(page, tuple(sorted(row, key=lambda word: word.box.x0)), y) for y, row in placed]


def _is_text(row: Sequence[Word], page: PageContext) -> bool:
    return min(word.box.x0 for word in row) < (1 - EDGE) * page.frame.upright.width


def _at_edge(line: EmailLine) -> bool:
    return not EDGE < line.y / line.page.frame.upright.height < 1 - EDGE


def _without_running_heads(
    lines: list[EmailLine], elsewhere: Sequence[EmailLine], stamps: Sequence[Box], left: float
) -> list[EmailLine]:
    """A page's lines, less those at its top and bottom that are no part of a message.

    `left` is where the document's labels begin. What was added to a page often stands outside its margins.
    """
    starts = sorted(line.words[0].box.x0 for line in lines if not _at_edge(line))
    left = min(left, starts[len(starts) // OUTLYING_LINES]) if starts else left

    def is_running(line: EmailLine) -> bool:
        label = read_label(line.words)
        if label and label.sure and label.column != "date":
            return False
        outside = line.words[0].box.x0 < left - WIDE_GAP * line.page.height
        stamped = any(stamp.holds_centre(word.box) for stamp in stamps for word in line.words)
        return (
            outside
            or stamped
            or _is_page_number(line, lines)
            or _recurs(line, elsewhere, exactly=bool(TIME.search(line.text)) or not line.page.scanned)
        )

    return [line for line in lines if not (_at_edge(line) and is_running(line))]


def _is_page_number(line: EmailLine, lines: Sequence[EmailLine]) -> bool:
    parts = [" ".join(word.text for word in part) for part in line.parts()]
    centred = abs(line.box.cx / line.page.frame.upright.width - 0.5) < EDGE
    return any(map(_PAGE_NUMBER.fullmatch, parts)) or (centred and line is lines[-1] and line.text.isdecimal())


def _recurs(line: EmailLine, elsewhere: Sequence[EmailLine], exactly: bool) -> bool:
    """Whether another page has the same words at the same height."""
    if len(plain(line.text.replace(REDACTED, ""))) < SHORTEST_HEAD:
        return False
    same_height = (other for other in elsewhere if abs(other.y - line.y) < line.page.height)
    return any(ratio(plain(line.text), plain(other.text)) >= (100 if exactly else SAME_TEXT) for other in same_height)


def _without_margins(lines: Sequence[EmailLine], stamps: Sequence[Box]) -> list[EmailLine]:
    """A page's lines without the words of its stamps and margin codes. Their `page` then has the codes' boxes."""
    if not lines:
        return []
    remaining: dict[int, list[Word]] = defaultdict(list)
    codes = []
    for at, line in enumerate(lines):
        for part in line.parts():
            if _is_margin_code(part, line):
                codes.append(enclose(word.box for word in part))
            else:
                remaining[at] += (w for w in part if w.redacted or not any(s.holds_centre(w.box) for s in stamps))
    page = replace(lines[0].page, codes=tuple(codes))
    return [EmailLine(page, tuple(words), lines[at].y) for at, words in remaining.items() if words]


def _is_margin_code(part: Sequence[Word], line: EmailLine) -> bool:
    """Whether a part of the line is an exemption code beside the text."""
    width, box = line.page.frame.upright.width, enclose(word.box for word in part)
    near_margin = box.x0 > (1 - 2 * EDGE) * width
    before_text = box.x1 < EDGE * width and len(part) < len(line.words)
    if not (near_margin or before_text) or any(word.redacted for word in part):
        return False
    # In the margin itself OCR may make 86 of B6, so whatever stands alone there is taken for a code.
    in_margin = box.x0 > (1 - EDGE) * width
    stands_alone = line.page.scanned and len(part) == 1 and len(part[0].text) <= CODE_LETTERS
    return (in_margin and stands_alone) or bool(exemption_code(part[0].text))


def _unquoted(lines: Sequence[EmailLine]) -> Iterator[EmailLine]:
    """The lines without their `>` marks. One that has wrapped is quoted as deeply as its start."""
    before = None
    for line in lines:
        words, depth = list(line.words), 0
        while words and (marks := _QUOTE_MARKS.match(words[0].text)):
            depth += marks.end()
            rest = words[0].text[marks.end() :]
            words[:1] = [replace(words[0], text=rest)] if rest else []
        if not depth and before and before.is_full and line.below(before) < NEXT_LINE:
            depth = before.quoting
        if words:
            before = EmailLine(line.page, tuple(words), line.y, depth)
            yield before
