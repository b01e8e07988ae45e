"""Putting lines together into blocks: wrapped text joins its value, and what is left may be a group's heading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from unbinder.extract.printouts.blocks import Block, BlockValue
from unbinder.extract.printouts.headers import LARGER, ColumnHeader
from unbinder.extract.printouts.labels import VALUE_PHRASES, KeyValue
from unbinder.extract.printouts.lines import WIDTH, ReportLine, aligned, is_numeric, text_of
from unbinder.extract.printouts.repetition import MOSTLY, known_key
from unbinder.extract.printouts.roles import ClassifiedLine
from unbinder.extract.printouts.wrapping import WrappingColumns, is_short_row, join_line, leading_lines, prepend_lines
from unbinder.geometry import Box, enclose
from unbinder.records.printouts import AFTER_LABEL, IN_COLUMN, IN_HEADING, IN_TOTAL, UNPLACED
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

BLANK_WIDTH = 12.0
"""In font sizes: the room given to a blank value."""
HEADING_PHRASES, HEADING_WORDS = 6, 14
"""A line with more phrases or words than these is no heading."""
HEADING, OTHER_TEXT = "Heading", "Other text"


@dataclass(slots=True)
class SeenStyles:
    """What a report has been seen to do so far."""

    headings: list[ReportLine] = field(default_factory=list)
    """A line in each style of heading."""
    wrapping: WrappingColumns = field(default_factory=set)


class BlockAssembler:
    """Makes blocks of a report's lines. It is given the pages in order, since a value may wrap on to the next."""

    def __init__(self, titles: Collection[str], seen: SeenStyles) -> None:
        self.titles = titles
        """The keys of lines that title a section, and are the same in every record."""
        self.seen = seen
        self.last: Block | None = None

    def blocks(self, items: Sequence[ClassifiedLine]) -> list[Block]:
        """The blocks that one page's lines make."""
        blocks: list[Block] = []
        loose: list[ClassifiedLine] = []
        for item in items:
            if known_key(item.line, item.line.key, self.titles) and item.role in ("skipped", "pairs"):
                blocks += [*self._place(loose, None), Block("header", "", [item.line], title=item.line.text)]
                loose, self.last = [], None
            elif item.role == "skipped":
                loose.append(item)
            else:
                block = _block_of(item)
                blocks += [*self._place(loose, block), block]
                page_head = item.role == "header" and all(each.role == "header" for each in blocks)
                loose, self.last = [], self.last if page_head else block
        return blocks + self._place(loose, None)

    def _place(self, loose: Sequence[ClassifiedLine], following: Block | None) -> list[Block]:
        """Give the lines between two blocks to the one above or the one below, and make blocks of the rest."""
        lead = leading_lines(loose, self.last, following) if following and following.role == "row" else 0
        made = []
        for item in loose[: len(loose) - lead]:
            if self.last and join_line(self.last, item, self.seen.wrapping):
                continue
            if item.header and is_short_row(item, self.last):
                item.role = "row"
            self.last = _block_of(item) if item.role == "row" else self._heading(item)
            made.append(self.last)
        if following and lead:
            prepend_lines(loose[-lead:], following)
        return made

    def _heading(self, item: ClassifiedLine) -> Block:
        """The block of a line that joins no other: a group's heading, or else stray text."""
        line, header = item.line, item.header
        if header and item.cells and max(item.cells) < header.grouping:
            return Block("row", header.band, [line], _cells(item, header)[: header.grouping], header)
        if len(line.phrases) > HEADING_PHRASES or len(line.tokens) > HEADING_WORDS:
            return Block("skipped", "", [line], [other_text(line)])
        styles = self.seen.headings
        style = next((at for at, known in enumerate(styles) if _same_style(known, line)), len(styles))
        if style == len(styles):
            styles.append(line)
        values = [
            BlockValue(HEADING, IN_HEADING, line.page, phrase.box, list(phrase.tokens)) for phrase in line.phrases
        ]
        return Block("subheader", f"{HEADING} {style}", [line], values)


def other_text(line: ReportLine) -> BlockValue:
    """The line as a value that fits no column and follows no label."""
    return BlockValue(OTHER_TEXT, UNPLACED, line.page, line.box, line.tokens)


def _same_style(a: ReportLine, b: ReportLine) -> bool:
    """Whether two lines are headings of one level.

    OCR's sizes and weights are too rough to tell two levels of heading apart, and a redaction has neither.
    """
    typed = all(line.exact and line.text != REDACTED for line in (a, b))
    same_type = not typed or (a.bold == b.bold and max(a.size, b.size) < LARGER * min(a.size, b.size))
    first, other = a.phrases[0].box, b.phrases[0].box
    return same_type and min(abs(first.x0 - other.x0), abs(first.cx - other.cx)) < a.size


def _block_of(item: ClassifiedLine) -> Block:
    line, header = item.line, item.header
    if item.role == "footer":
        return Block("footer", "", [line])
    if not header:
        regular = all(len(pair.phrases) <= VALUE_PHRASES for pair in item.pairs)
        return Block("pairs", plain(item.pairs[0].name), [line], _labelled(line, item.pairs), regular=regular)
    if item.role == "header":
        return Block("header", header.band, [line], header=header)
    if item.role == "subfooter":
        return Block("subfooter", "", [line], _totals(item, header), header)
    stub = [BlockValue(p.name, AFTER_LABEL, line.page, line.box, list(p.phrases[0]), p.label) for p in item.pairs]
    title = stub[0].name if stub else ""
    regular = header.fit(item.phrases) >= MOSTLY
    return Block("row", header.band, [line], [*stub, *_cells(item, header)], header, title, regular)


def _cells(item: ClassifiedLine, header: ColumnHeader) -> list[BlockValue]:
    """A value for each of the header's columns, blank ones included."""
    line, values = item.line, []
    for at, column in enumerate(header.columns):
        room = Box(column.box.x0, line.box.y0, column.box.x1, line.box.y1)
        tokens = list(item.cells.get(at, ()))
        values.append(BlockValue(column.name or f"Column {at + 1}", IN_COLUMN, line.page, room, tokens, column=at))
    return values


def _labelled(line: ReportLine, pairs: Sequence[KeyValue]) -> list[BlockValue]:
    values = []
    stops = [*(pair.label[0].box.x0 for pair in pairs[1:]), WIDTH]
    for pair, stop in zip(pairs, stops, strict=True):
        label = enclose(token.box for token in pair.label)
        room = Box(label.x1, label.y0, max(label.x1, min(stop, label.x1 + BLANK_WIDTH * line.size)), label.y1)
        tokens = [token for phrase in pair.phrases for token in phrase]
        values.append(BlockValue(pair.name, AFTER_LABEL, line.page, room, tokens, pair.label))
    return values


def _totals(item: ClassifiedLine, header: ColumnHeader) -> list[BlockValue]:
    """The last number in each of the line's cells: the total of its column, or a count if it stands among words."""
    line, values = item.line, []
    words = [token for token in line.tokens if not is_numeric(token.text)]
    for at, tokens in item.cells.items():
        runs = [list(run) for numeric, run in groupby(tokens, key=lambda token: is_numeric(token.text)) if numeric]
        if not runs:
            continue
        number = runs[-1]
        box = enclose(token.box for token in number)
        summed = at in header.numeric and (number == tokens or aligned(box, header.columns[at].box, 1))
        name = f"Total {header.columns[at].name}" if summed else text_of(words).rstrip(": ")
        values.append(BlockValue(name, IN_TOTAL, line.page, box, number, label=words, column=at if summed else None))
    return values
