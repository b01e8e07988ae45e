"""A document as tokens in lines, each line knowing its neighbours."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from statistics import median

import numpy as np

from unbinder.geometry import Box, Frame, enclose
from unbinder.records.documents import PageId, ParsedPage
from unbinder.records.fields import Field
from unbinder.records.reading import REDACTED, UNREADABLE, Word
from unbinder.spelling import plain

MARKS = (REDACTED, UNREADABLE)
NONE = -1
FIRST_PAGES, LAST_PAGES = 30, 10
"""All that is read of a longer document."""
ROW_OVERLAP = 0.45
"""The share of the lower line's height that two lines of one row have in common."""

_TOKEN = re.compile(
    "|".join(map(re.escape, MARKS))
    + r"|\d{1,4}([/.-])\d\d?\1\d{2,4}(?!\d)|\d+(?:[.,:]\d+)+|[^\W\d_]+(?=\d+[.,/]\d)|[^\W_]+(?:['’][^\W\d_]+)?"
)

Words = Mapping[PageId, Collection[int]]
"""Some of the words of some pages, by their indexes in `Reading.words`."""


@dataclass(slots=True)
class Token:
    """A run of letters and digits, or a whole date or number. A word may hold several, as a range does."""

    text: str
    plain: str
    line: int
    start: int
    """In the line's text."""
    box: Box
    word: Word
    before: str
    """The punctuation and spaces since the line's last token."""
    after: str
    field: Field | None
    """The field whose value it is part of."""
    in_label: bool


@dataclass(slots=True)
class TextLine:
    """A line of tokens, and the index of its nearest neighbour on each side."""

    page: int
    """Counted from 0 in the document."""
    text: str
    box: Box
    tokens: range
    kind: str
    left: int = NONE
    right: int = NONE
    above: int = NONE
    below: int = NONE
    row: int = 0
    """Counted from 0 in the document."""


@dataclass(frozen=True, slots=True)
class TextPage:
    id: PageId
    frame: Frame
    extent: Box
    """Around the text, which is where positions are measured from: a scan's margins are chance."""
    text_height: float
    first_row: int
    unread: tuple[Box, ...]


@dataclass
class DocumentText:
    """The searched words of a document, or of a part of one."""

    pages: list[TextPage] = field(default_factory=list)
    lines: list[TextLine] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=list)
    """Lines that stand side by side, from the top of the first page down."""
    whole: bool = True
    """False where a page failed, or was left out of a very long document."""

    def stacks(self) -> Iterator[list[int]]:
        """Lines that stand one under another. Every line is in one stack."""
        return _chains(self.lines, range(len(self.lines)), "below", "above")

    def quote(self, tokens: Sequence[int]) -> str:
        """The tokens as they are written, with the punctuation between them."""
        runs = [[self.tokens[at] for at in run] for _, run in groupby(tokens, lambda at: self.tokens[at].line)]
        parts = []
        for run in runs:
            start = run[0].start if run is runs[0] else 0
            end = run[-1].start + len(run[-1].text) if run is runs[-1] else None
            parts.append(self.lines[run[0].line].text[start:end])
        return " ".join(parts)

    def rows_in(self, tokens: Sequence[int]) -> int:
        return len({self.lines[self.tokens[at].line].row for at in tokens})

    def place(self, tokens: Sequence[int]) -> tuple[PageId, Box]:
        """The tokens' page, and their box on it as a viewer shows it."""
        page = self.pages[self.lines[self.tokens[tokens[0]].line].page]
        return page.id, page.frame.to_page(enclose(self.tokens[at].box for at in tokens)).rounded()


def document_text(pages: Sequence[ParsedPage], fields: Sequence[Field], only: Words | None = None) -> DocumentText:
    """The pages as linked lines of tokens. `only` narrows them to a part, such as a record or a message."""
    if only is None and len(pages) > FIRST_PAGES + LAST_PAGES:
        text = DocumentText(whole=False)
        pages = [*pages[:FIRST_PAGES], *pages[-LAST_PAGES:]]
    else:
        text = DocumentText()
    for page in pages:
        if only is None or page.id in only:
            text.whole &= page.reading.status != "failed"
            _add_page(text, page, [each for each in fields if each.page == page.id], only[page.id] if only else None)
    return text


def _add_page(text: DocumentText, page: ParsedPage, fields: Sequence[Field], only: Collection[int] | None) -> None:
    reading, first_line = page.reading, len(text.lines)
    named = {at: (each, reading.frame.to_upright(each.box)) for each in fields for at in each.words}
    for region in page.layout.regions:
        for line in region.lines:
            words = {at: reading.words[at] for at in line.words if only is None or at in only}
            _add_line(text, list(words.values()), [named.get(at) for at in words], region.kind)
    if not (page_lines := range(first_line, len(text.lines))):
        return
    _link(text.lines, page_lines, page_lines)
    extent = enclose(text.lines[at].box for at in page_lines)
    height = median(text.lines[at].box.height for at in page_lines)
    text.pages.append(TextPage(page.id, reading.frame, extent, max(height, 1e-3), len(text.rows), reading.unread))
    for row in sorted(_chains(text.lines, page_lines, "right", "left"), key=lambda row: text.lines[row[0]].box.cy):
        for at in row:
            text.lines[at].row = len(text.rows)
        text.rows.append(row)
    for box in reading.unread if only is None else (box for box in reading.unread if extent.holds_centre(box)):
        _add_line(text, [Word(UNREADABLE, box, confidence=0)], [None], "text")
        nearest = min((text.lines[at] for at in page_lines), key=lambda line: abs(line.box.cy - box.cy))
        text.lines[-1].page, text.lines[-1].row = nearest.page, nearest.row
    # Unread ink may be a value, but is as often a speck, so it is no line's neighbour.
    _link(text.lines, range(page_lines.stop, len(text.lines)), page_lines)


def _add_line(text: DocumentText, words: Sequence[Word], named: Sequence[tuple[Field, Box] | None], kind: str) -> None:
    written, first = " ".join(word.text for word in words), len(text.tokens)
    starts = accumulate((len(word.text) + 1 for word in words), initial=0)
    found = [
        (start + match.start(), match, word, owner)
        for start, word, owner in zip(starts, words, named, strict=False)
        for match in _TOKEN.finditer(word.text)
    ]
    if not found:
        return
    edges = [0, *(edge for start, match, *_ in found for edge in (start, start + len(match[0]))), len(written)]
    between = [written[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for at, (start, match, word, owner) in enumerate(found):
        value_of = owner[0] if owner and owner[1].holds_centre(word.box) else None
        text.tokens.append(
            Token(
                text=match[0],
                plain="" if match[0] in MARKS else plain(match[0]),
                line=len(text.lines),
                start=start,
                box=_share_of(word, *match.span()),
                word=word,
                before=between[at],
                after=between[at + 1],
                field=value_of,
                in_label=bool(owner and not value_of),
            )
        )
    box = enclose(word.box for word in words)
    text.lines.append(TextLine(len(text.pages), written, box, range(first, len(text.tokens)), kind))


def _share_of(word: Word, start: int, end: int) -> Box:
    """The part of its box that some of a word's letters take up, with the signs at its ends."""
    x0, y0, x1, y1 = word.box
    step = word.box.width / len(word.text)
    left, right = plain(word.text[:start]), plain(word.text[end:])
    return Box(x0 + step * start if left else x0, y0, x0 + step * end if right else x1, y1)


def _link(lines: list[TextLine], linked: range, page_lines: range) -> None:
    """Give each of the `linked` lines its nearest neighbour among `page_lines` on each side."""
    x0, y0, x1, y1 = np.array([lines[at].box for at in page_lines]).T
    heights, centres, middles = y1 - y0, (x0 + x1) / 2, (y0 + y1) / 2

    def nearest(among: np.ndarray, distances: np.ndarray) -> int:
        return page_lines[int(np.where(among, distances, np.inf).argmin())] if among.any() else NONE

    for line in lines[linked.start : linked.stop]:
        box = line.box
        shared_height = np.minimum(y1, box.y1) - np.maximum(y0, box.y0)
        shared_width = np.minimum(x1, box.x1) - np.maximum(x0, box.x0)
        level = shared_height >= ROW_OVERLAP * np.minimum(heights, box.height)
        # Of the lines in the next row, the one that has most of its width in common with this is the nearest.
        apart = np.abs(middles - box.cy) - box.height / 2 * shared_width / max(box.width, 1e-3)
        line.left = nearest(level & (centres < box.cx), -shared_width)
        line.right = nearest(level & (centres > box.cx), -shared_width)
        line.above = nearest(~level & (shared_width > 0) & (middles < box.cy), apart)
        line.below = nearest(~level & (shared_width > 0) & (middles > box.cy), apart)


def _chains(lines: Sequence[TextLine], among: range, onward: str, back: str) -> Iterator[list[int]]:
    """Runs of lines in which each is the other's nearest neighbour."""
    following = {
        at: to for at in among if (to := getattr(lines[at], onward)) != NONE and getattr(lines[to], back) == at
    }
    followers = set(following.values())
    for first in (at for at in among if at not in followers):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        yield chain
