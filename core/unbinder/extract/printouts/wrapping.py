"""Which lines carry on the values of the block above them, and which start the cells of the row below."""

from collections.abc import Sequence
from itertools import pairwise

from unbinder.extract.forms.phrases import Token
from unbinder.extract.printouts.blocks import Block, BlockValue
from unbinder.extract.printouts.headers import HALF, LARGER, ColumnHeader
from unbinder.extract.printouts.lines import WIDTH, ReportLine, aligned, is_numeric, text_of
from unbinder.extract.printouts.roles import ClassifiedLine
from unbinder.geometry import Box, enclose
from unbinder.records.printouts import IN_COLUMN
from unbinder.records.reading import REDACTED

# Distances are in font sizes.
WRAP_PITCH = 1.9
"""The most between a value's line and the one that it wraps on to."""
PARAGRAPH_PITCH = 3.0
"""The same, for a new paragraph of a long value."""
HANGING_INDENT = 2.0
TIGHTER = 0.88
"""The ratio of pitches below which lines are set closer than rows are."""

WrappingColumns = set[tuple[ColumnHeader, int]]
"""The columns whose text has been seen to wrap."""


def leading_lines(loose: Sequence[ClassifiedLine], last: Block | None, row: Block) -> int:
    """How many of the lines start the cells of the next row, as they do where cells are set at their foot or middle."""
    if not loose or not (header := row.header) or row.lines[0].pitch > WRAP_PITCH or row.lines[0].ruled:
        return 0
    lines = [*(item.line for item in loose), row.lines[0]]
    parting = [(line.ruled, line.pitch) for line in lines]
    at = max(range(len(lines)), key=parting.__getitem__)
    if parting[at][0] == parting[-1][0] and parting[-1][1] > TIGHTER * min(parting[at][1], header.pitch):
        # The lines are evenly spaced, so they go below only if the row above had room for more.
        at = 0 if last and _has_room(last, loose[0]) and not _has_room_before(loose[-1], row) else len(loose)
        at = len(loose) if loose[-1].cells.keys() == {0} else at
    for item in loose[at:]:
        if item.header is not header or header.stands_out(item.line) or min(item.cells) < header.grouping:
            return 0
    heading = not header.ruled and loose[-1].cells.keys() == {0} and _has_room_before(loose[-1], row)
    return 0 if heading else len(loose) - at


def prepend_lines(items: Sequence[ClassifiedLine], row: Block) -> None:
    """Put the lines' cells before those of the row."""
    for value in (value for value in row.values if value.column is not None):
        value.tokens[:0] = [token for item in items for token in item.cells.get(value.column or 0, ())]
    row.lines += (item.line for item in items)


def _would_fit(line: Sequence[Token], word: Token, room: Box) -> bool:
    """Whether the word would have fitted at the end of the line."""
    return _last_line(line).width + word.box.width + word.size / 2 <= room.width


def _has_room(block: Block, item: ClassifiedLine) -> bool:
    """Whether the block is a header, or a row whose cells could have held the start of the line."""
    cells = (value for value in block.values if value.column in item.cells)
    return block.role in ("header", "row") and all(
        v.tokens and _would_fit(v.tokens, item.cells[v.column or 0][0], v.room) for v in cells
    )


def _has_room_before(item: ClassifiedLine, row: Block) -> bool:
    """Whether the line could have held the start of the row's cells."""
    cells = (value for value in row.values if value.column in item.cells and value.tokens)
    return any(_would_fit(item.cells[value.column or 0], value.tokens[0], value.room) for value in cells)


def is_short_row(item: ClassifiedLine, last: Block | None) -> bool:
    """Whether the line is a row with most of its cells blank, known by a number where the row above has one."""
    header = item.header
    if not header or header.stands_out(item.line) or len(item.cells) < 2 or header.fit(item.phrases) < HALF:
        return False
    numeric = {at for at in item.cells.keys() & header.numeric if is_numeric(text_of(item.cells[at]))}
    above = {value.column for value in last.values if value.tokens} if last and last.header is header else numeric
    return bool(numeric & above)


def join_line(block: Block, item: ClassifiedLine, wrapping: WrappingColumns) -> bool:
    """Add the line to the block's values if it carries them on, and say whether it did."""
    turned = item.line.page != block.lines[-1].page
    if block.role == "row" and block.header and block.header is item.header:
        columns = {(block.header, at) for at in item.cells}
        # Only earlier rows tell the rest of a cell from a heading at the top of a page, or from one that is withheld.
        in_doubt = (turned or (item.line.text == REDACTED and 0 in item.cells)) and columns.isdisjoint(wrapping)
        found = [] if in_doubt else _wrapped_cells(block, block.header, item, turned)
        if found:
            wrapping |= columns
    else:
        found = _wrapped_values(block, item.line, turned) if block.role == "pairs" else []
    for value, tokens in found:
        (value.tokens if value.page == item.line.page else value.carried).extend(tokens)
    if found:
        block.lines.append(item.line)
    return bool(found)


def _wrapped_cells(
    row: Block, header: ColumnHeader, item: ClassifiedLine, turned: bool
) -> list[tuple[BlockValue, list[Token]]]:
    """The row's values that the line carries on, each with its tokens. `turned` says that a page has begun."""
    line, cells = item.line, {value.column: value for value in row.values}
    too_far = not turned and line.pitch > max(WRAP_PITCH, header.pitch / TIGHTER)
    if too_far or header.stands_out(line) or not item.cells.keys() <= cells.keys() or is_short_row(item, row):
        return []
    first = min(item.cells)
    if first < header.grouping and not cells[first].tokens:
        return []
    in_its_box = header.ruled and not line.ruled and not turned
    if first <= min(header.required) and not (in_its_box or _wraps(cells[first], item.cells[first], line, header)):
        return []
    found = []
    for at, tokens in item.cells.items():
        value = cells[at]
        if len(item.cells) > 1 and value.tokens and not turned and not _is_flush(value.tokens, tokens, line.size):
            # A second field of the database, printed under the same name.
            value = BlockValue(value.name, IN_COLUMN, line.page, value.room, column=at)
            row.values.append(value)
        found.append((value, tokens))
    return found


def _last_line(tokens: Sequence[Token]) -> Box:
    start = max((at for at, (a, b) in enumerate(pairwise(tokens), 1) if b.box.x0 < a.box.x0), default=0)
    return enclose(token.box for token in tokens[start:])


def _is_flush(above: Sequence[Token], tokens: Sequence[Token], size: float) -> bool:
    upper, lower = _last_line(above), enclose(token.box for token in tokens)
    return aligned(upper, lower, size) or 0 < lower.x0 - upper.x0 < HANGING_INDENT * size


def _wraps(value: BlockValue, tokens: Sequence[Token], line: ReportLine, header: ColumnHeader) -> bool:
    """Whether text in the first column is the rest of its value, rather than a heading.

    It is if it is set close, or would not have fitted on the line above.
    """
    if not value.tokens:
        return line.pitch < 1
    if not _is_flush(value.tokens, tokens, line.size) or line.ruled:
        return False
    fits = enclose(token.box for token in tokens).x1 < value.room.x1 + line.size
    spaced = line.pitch > header.pitch / TIGHTER and line.page == value.page
    close = line.pitch < TIGHTER * header.pitch
    return fits and not spaced and (close or not _would_fit(value.tokens, tokens[0], value.room))


def _wrapped_values(block: Block, line: ReportLine, turned: bool) -> list[tuple[BlockValue, list[Token]]]:
    """The block's labelled values that the line carries on, each with its tokens.

    Text goes on under its value. It goes back to the margin only if it started there, or filled its line.
    """
    found = []
    for phrase in line.phrases:
        before = [value for value in block.values if value.label[0].box.x0 - line.size < phrase.box.x0]
        if before:
            found.append((before[-1], list(phrase.tokens)))
    if len(found) < len(line.phrases) or line.size > LARGER * block.lines[0].size:
        return []
    value = found[0][0]
    at_margin = line.box.x0 < value.label[-1].box.x1 - line.size
    under_label = not value.tokens or value.tokens[0].box.cy > value.label[0].box.y1
    runs_on = bool(value.tokens) and _last_line(value.tokens).width > WIDTH / 2
    reach = PARAGRAPH_PITCH if under_label and value.tokens and len(block.values) == 1 else WRAP_PITCH
    near = turned or line.pitch < reach
    return found if near and (not at_margin or runs_on or (under_label and len(block.values) == 1)) else []
