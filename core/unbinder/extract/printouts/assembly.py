"""Putting lines together into blocks: wrapped text joins its value, and what is left may be a group's heading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from unbinder.extract.forms.phrases import Token
from unbinder.extract.printouts.blocks import Block, BlockValue
from unbinder.extract.printouts.headers import LARGER, ColumnHeader
from unbinder.extract.printouts.labels import VALUE_PHRASES, KeyValue
from unbinder.extract.printouts.lines import WIDTH, ReportLine, aligned, is_numeric, text_of
from unbinder.extract.printouts.repetition import MOSTLY, known_key
from unbinder.extract.printouts.roles import ClassifiedLine
from unbinder.geometry import Box, enclose
from unbinder.records.printouts import AFTER_LABEL, IN_COLUMN, IN_HEADING, IN_TOTAL, UNPLACED
from unbinder.records.reading import REDACTED
from unbinder.spelling import plain

# Distances are in font sizes.
WRAP_PITCH = 1.9
PARAGRAPH_PITCH = 3.0
BLANK_WIDTH = 12.0
TIGHTER = 0.88
HEADING_PHRASES = 6
HEADING_WORDS = 14
HEADING, OTHER_TEXT = "Heading", "Other text"


@dataclass(slots=True)
class SeenStyles:
    """What a report has been seen to do so far."""

    headings: list[ReportLine] = field(default_factory=list)
    """A line in each style of heading."""
    wrapping: set[tuple[ColumnHeader, int]] = field(default_factory=set)
    """The columns whose text wraps."""


class BlockAssembler:
    """Goes through a report's pages in order, since a value may wrap on to the next."""

    def __init__(self, titles: Collection[str], habits: SeenStyles) -> None:
        self.titles = titles
        """The keys of lines that title a section, and are the same in every record."""
        self.habits = habits
        self.last: Block | None = None

    def blocks(self, casts: Sequence[ClassifiedLine]) -> list[Block]:
        blocks: list[Block] = []
        loose: list[ClassifiedLine] = []
        for cast in casts:
            if known_key(cast.line, cast.line.key, self.titles) and cast.role in ("skipped", "pairs"):
                blocks += [*self._place(loose, None), Block("header", "", [cast.line], title=cast.line.text)]
                loose, self.last = [], None
            elif cast.role == "skipped":
                loose.append(cast)
            else:
                block = _block(cast)
                blocks += [*self._place(loose, block), block]
                page_head = cast.role == "header" and all(each.role == "header" for each in blocks)
                loose, self.last = [], self.last if page_head else block
        return blocks + self._place(loose, None)

    def _place(self, loose: Sequence[ClassifiedLine], following: Block | None) -> list[Block]:
        """The lines between two blocks go to the one above, to the one below, or make blocks of their own."""
        lead = _leading(loose, self.last, following) if following and following.role == "row" else 0
        made = []
        for cast in loose[: len(loose) - lead]:
            if self.last and _joins(self.last, cast, self.habits):
                continue
            if cast.header and _is_short_row(cast, self.last):
                cast.role = "row"
            self.last = _block(cast) if cast.role == "row" else self._heading(cast)
            made.append(self.last)
        if following and lead:
            _prepend(loose[-lead:], following)
        return made

    def _heading(self, cast: ClassifiedLine) -> Block:
        line, header = cast.line, cast.header
        if header and cast.cells and max(cast.cells) < header.grouping:
            return Block("row", header.band, [line], _cells(cast, header)[: header.grouping], header)
        if len(line.phrases) > HEADING_PHRASES or len(line.tokens) > HEADING_WORDS:
            return Block("skipped", "", [line], [other_text(line)])
        styles = self.habits.headings
        style = next((at for at, known in enumerate(styles) if _same_style(known, line)), len(styles))
        styles += [line] if style == len(styles) else []
        values = [
            BlockValue(HEADING, IN_HEADING, line.page, phrase.box, list(phrase.tokens)) for phrase in line.phrases
        ]
        return Block("subheader", f"{HEADING} {style}", [line], values)


def other_text(line: ReportLine) -> BlockValue:
    return BlockValue(OTHER_TEXT, UNPLACED, line.page, line.box, line.tokens)


def _same_style(a: ReportLine, b: ReportLine) -> bool:
    """OCR's sizes and weights are too rough to tell two levels of heading apart, and a redaction has neither."""
    typed = all(line.exact and line.text != REDACTED for line in (a, b))
    same_type = not typed or (a.bold == b.bold and max(a.size, b.size) < LARGER * min(a.size, b.size))
    first, other = a.phrases[0].box, b.phrases[0].box
    return same_type and min(abs(first.x0 - other.x0), abs(first.cx - other.cx)) < a.size


def _block(cast: ClassifiedLine) -> Block:
    line, header = cast.line, cast.header
    if cast.role == "footer":
        return Block("footer", "", [line])
    if not header:
        regular = all(len(pair.phrases) <= VALUE_PHRASES for pair in cast.pairs)
        return Block("pairs", plain(cast.pairs[0].name), [line], _labelled(line, cast.pairs), regular=regular)
    if cast.role == "header":
        return Block("header", header.band, [line], header=header)
    if cast.role == "subfooter":
        return Block("subfooter", "", [line], _totals(cast, header), header)
    stub = [BlockValue(p.name, AFTER_LABEL, line.page, line.box, list(p.phrases[0]), p.label) for p in cast.pairs]
    title = stub[0].name if stub else ""
    regular = header.fit(cast.phrases) >= MOSTLY
    return Block("row", header.band, [line], [*stub, *_cells(cast, header)], header, title, regular)


def _cells(cast: ClassifiedLine, header: ColumnHeader) -> list[BlockValue]:
    line = cast.line
    return [
        BlockValue(name, IN_COLUMN, line.page, room, list(cast.cells.get(at, ())), column=at)
        for at, column in enumerate(header.columns)
        for name, room in [(column.name or f"Column {at + 1}", line.box._replace(x0=column.box.x0, x1=column.box.x1))]
    ]


def _labelled(line: ReportLine, pairs: Sequence[KeyValue]) -> list[BlockValue]:
    values, stops = [], [*(pair.label[0].box.x0 for pair in pairs[1:]), WIDTH]
    for pair, stop in zip(pairs, stops, strict=True):
        label = enclose(token.box for token in pair.label)
        room = Box(label.x1, label.y0, max(label.x1, min(stop, label.x1 + BLANK_WIDTH * line.size)), label.y1)
        tokens = [token for phrase in pair.phrases for token in phrase]
        values.append(BlockValue(pair.name, AFTER_LABEL, line.page, room, tokens, pair.label))
    return values


def _totals(cast: ClassifiedLine, header: ColumnHeader) -> list[BlockValue]:
    """Each figure of the line, with the column that it stands in. A figure among words is a count."""
    line, values = cast.line, []
    words = [token for token in line.tokens if not is_numeric(token.text)]
    for at, tokens in cast.cells.items():
        runs = [list(run) for figured, run in groupby(tokens, key=lambda token: is_numeric(token.text)) if figured]
        for figures in runs[-1:]:
            box = enclose(token.box for token in figures)
            summed = at in header.figures and (figures == tokens or aligned(box, header.columns[at].box, 1))
            name = f"Total {header.columns[at].name}" if summed else text_of(words).rstrip(": ")
            values.append(BlockValue(name, IN_TOTAL, line.page, box, figures, words, at if summed else None))
    return values


def _leading(loose: Sequence[ClassifiedLine], last: Block | None, row: Block) -> int:
    """How many of the lines start the cells of the next row, as they do where cells are set at their foot or middle."""
    if not loose or not (header := row.header) or row.lines[0].pitch > WRAP_PITCH or row.lines[0].ruled:
        return 0
    lines = [*(cast.line for cast in loose), row.lines[0]]
    parting = [(line.ruled, line.pitch) for line in lines]
    at = max(range(len(lines)), key=parting.__getitem__)
    if parting[at][0] == parting[-1][0] and parting[-1][1] > TIGHTER * min(parting[at][1], header.pitch):
        # The lines are evenly spaced, so they go below only if the row above had room for more.
        at = 0 if last and _has_room(last, loose[0]) and not _has_room_before(loose[-1], row) else len(loose)
        at = len(loose) if loose[-1].cells.keys() == {0} else at
    for cast in loose[at:]:
        if cast.header is not header or header.stands_out(cast.line) or min(cast.cells) < header.grouping:
            return 0
    heading = not header.ruled and loose[-1].cells.keys() == {0} and _has_room_before(loose[-1], row)
    return 0 if heading else len(loose) - at


def _prepend(casts: Sequence[ClassifiedLine], row: Block) -> None:
    for value in (value for value in row.values if value.column is not None):
        value.tokens[:0] = [token for cast in casts for token in cast.cells.get(value.column or 0, ())]
    row.lines += (cast.line for cast in casts)


def _fits(line: Sequence[Token], word: Token, room: Box) -> bool:
    """Whether the word would have fitted at the end of the line."""
    return _last_line(line).width + word.box.width + word.size / 2 <= room.width


def _has_room(block: Block, cast: ClassifiedLine) -> bool:
    """Whether the block is a header, or a row whose cells could have held the start of the line."""
    cells = (value for value in block.values if value.column in cast.cells)
    return block.role in ("header", "row") and all(
        v.tokens and _fits(v.tokens, cast.cells[v.column or 0][0], v.room) for v in cells
    )


def _has_room_before(cast: ClassifiedLine, row: Block) -> bool:
    """Whether the line could have held the start of the row's cells."""
    cells = (value for value in row.values if value.column in cast.cells and value.tokens)
    return any(_fits(cast.cells[value.column or 0], value.tokens[0], value.room) for value in cells)


def _is_short_row(cast: ClassifiedLine, last: Block | None) -> bool:
    """A row with most of its cells blank, known by a figure where the row above has one too."""
    header = cast.header
    if not header or header.stands_out(cast.line) or len(cast.cells) < 2 or header.fit(cast.phrases) < 0.5:
        return False
    figures = {at for at in cast.cells.keys() & header.figures if is_numeric(text_of(cast.cells[at]))}
    above = {value.column for value in last.values if value.tokens} if last and last.header is header else figures
    return bool(figures & above)


def _joins(block: Block, cast: ClassifiedLine, habits: SeenStyles) -> bool:
    """Add the line to the block's values, if it carries them on."""
    turned = cast.line.page != block.lines[-1].page
    if block.role == "row" and block.header and block.header is cast.header:
        columns = {(block.header, at) for at in cast.cells}
        # Only habit tells the rest of a cell from a heading at the top of a page, or from one that is withheld.
        in_doubt = (turned or (cast.line.text == REDACTED and 0 in cast.cells)) and columns.isdisjoint(habits.wrapping)
        found = [] if in_doubt else _wrapped_cells(block, block.header, cast, turned)
        habits.wrapping |= columns if found else set()
    else:
        found = _wrapped_values(block, cast.line, turned) if block.role == "pairs" else []
    for value, tokens in found:
        (value.tokens if value.page == cast.line.page else value.carried).extend(tokens)
    block.lines += [cast.line] if found else []
    return bool(found)


def _wrapped_cells(
    row: Block, header: ColumnHeader, cast: ClassifiedLine, turned: bool
) -> list[tuple[BlockValue, list[Token]]]:
    line, cells = cast.line, {value.column: value for value in row.values}
    too_far = not turned and line.pitch > max(WRAP_PITCH, header.pitch / TIGHTER)
    if too_far or header.stands_out(line) or not cast.cells.keys() <= cells.keys() or _is_short_row(cast, row):
        return []
    first = min(cast.cells)
    if first < header.grouping and not cells[first].tokens:
        return []
    in_its_box = header.ruled and not line.ruled and not turned
    if first <= min(header.required) and not (in_its_box or _wraps(cells[first], cast.cells[first], line, header)):
        return []
    found = []
    for at, tokens in cast.cells.items():
        value = cells[at]
        if len(cast.cells) > 1 and value.tokens and not turned and not _flush(value.tokens, tokens, line.size):
            # A second field of the database, printed under the same name.
            value = BlockValue(value.name, IN_COLUMN, line.page, value.room, column=at)
            row.values.append(value)
        found.append((value, tokens))
    return found


def _last_line(tokens: Sequence[Token]) -> Box:
    start = max((at for at, (a, b) in enumerate(pairwise(tokens), 1) if b.box.x0 < a.box.x0), default=0)
    return enclose(token.box for token in tokens[start:])


def _flush(above: Sequence[Token], tokens: Sequence[Token], size: float) -> bool:
    upper, lower = _last_line(above), enclose(token.box for token in tokens)
    return aligned(upper, lower, size) or 0 < lower.x0 - upper.x0 < 2 * size


def _wraps(value: BlockValue, tokens: Sequence[Token], line: ReportLine, header: ColumnHeader) -> bool:
    """Text in the first column is a heading, unless it is set close or would not have fitted on the line above."""
    if not value.tokens:
        return line.pitch < 1
    if not _flush(value.tokens, tokens, line.size) or line.ruled:
        return False
    fits = enclose(token.box for token in tokens).x1 < value.room.x1 + line.size
    spaced = line.pitch > header.pitch / TIGHTER and line.page == value.page
    return (
        fits and not spaced and (not _fits(value.tokens, tokens[0], value.room) or line.pitch < TIGHTER * header.pitch)
    )


def _wrapped_values(block: Block, line: ReportLine, turned: bool) -> list[tuple[BlockValue, list[Token]]]:
    """Text goes on under its value. It goes back to the margin only if it started there, or filled its line."""
    found = []
    for phrase in line.phrases:
        before = [value for value in block.values if value.label[0].box.x0 - line.size < phrase.box.x0]
        found += [(before[-1], list(phrase.tokens))] if before else []
    if len(found) < len(line.phrases) or line.size > LARGER * block.lines[0].size:
        return []
    value = found[0][0]
    at_margin = line.box.x0 < value.label[-1].box.x1 - line.size
    under_label = not value.tokens or value.tokens[0].box.cy > value.label[0].box.y1
    runs_on = bool(value.tokens) and _last_line(value.tokens).width > WIDTH / 2
    reach = PARAGRAPH_PITCH if under_label and value.tokens and len(block.values) == 1 else WRAP_PITCH
    near = turned or line.pitch < reach
    return found if near and (not at_margin or runs_on or (under_label and len(block.values) == 1)) else []
