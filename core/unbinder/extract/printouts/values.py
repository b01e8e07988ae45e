"""A block's values as they are stored: as fields with their states, and as the cells of tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from unbinder.config.fields import FieldSettings
from unbinder.extract.printouts.blocks import Block, BlockValue
from unbinder.extract.printouts.headers import ColumnHeader
from unbinder.extract.printouts.lines import ReportPage, text_of
from unbinder.extract.states import read_value, state_beside_ink
from unbinder.geometry import Box, enclose
from unbinder.records.fields import Field
from unbinder.records.layout import Cell, Table, ValueState
from unbinder.records.page_view import shown
from unbinder.records.reading import REDACTED

COVERED_SHARE = 0.4
"""How much of an empty value's room a redaction or unread ink must cover for it not to be blank."""


def field_of(value: BlockValue, name: str, page: ReportPage, settings: FieldSettings) -> Field:
    """The value as a field of this name, with its state."""
    text, state, confidence, box = _read(value, page, settings)
    words = tuple(dict.fromkeys(token.word for token in (*value.label, *value.tokens)))
    return Field(page.id, name, text, state, shown(page.reading.frame, box), value.source, confidence, words)


def _read(value: BlockValue, page: ReportPage, settings: FieldSettings) -> tuple[str, ValueState, float, Box]:
    """The value's text, state, confidence and box.

    The box is on the upright page. A value with no words is blank only if nothing else stands in its place.
    """
    tokens = [*value.tokens, *value.carried]
    text, state, confidence = read_value(tokens, settings)
    box = page.alignment.undo(enclose(token.box for token in value.tokens) if value.tokens else value.room)
    if value.tokens:
        boxes = [page.alignment.undo(token.box) for token in value.tokens] if page.reading.unread else []
        state = state_beside_ink(state, boxes, page.reading.unread)
    if tokens:
        return text and text_of(tokens), state, confidence, box
    if any(box.share_inside(redaction.box) > COVERED_SHARE for redaction in page.reading.redactions):
        return REDACTED, "redacted", confidence, box
    for checkbox in page.reading.checkboxes:
        if box.holds_centre(checkbox.box):
            return ("", "unreadable", 0.0, box) if checkbox.doubtful else (checkbox.state, "present", 1.0, box)
    inked = any(
        ink.share_inside(box) > COVERED_SHARE or box.share_inside(ink) > COVERED_SHARE for ink in page.reading.unread
    )
    return "", "unreadable" if inked else "blank", confidence, box


def tables_of(blocks: Sequence[Block], page: ReportPage, settings: FieldSettings) -> Iterator[Table]:
    """A table for each stretch of rows under one header."""
    under = [block for block in blocks if block.header]
    printed: dict[ColumnHeader, list[Block]] = {}
    for header, stretch in groupby(under, key=lambda block: block.header):
        for is_header, group in groupby(stretch, key=lambda block: block.role == "header"):
            if header and is_header:
                printed[header] = list(group)
            elif header:
                yield _table(header, printed.pop(header, []), list(group), page, settings)


def _table(
    header: ColumnHeader, names: Sequence[Block], rows: Sequence[Block], page: ReportPage, settings: FieldSettings
) -> Table:
    """The rows as a table, under the blocks that print the header's `names`.

    A header that is printed further up, or on an earlier page, is given again as a row with no height.
    """
    first = rows[0].lines[0].box
    top = enclose(block.lines[0].box for block in names) if names else first._replace(y1=first.y0)
    tokens = [token for block in names for token in block.lines[0].tokens]
    cells = []
    for at, column in enumerate(header.columns):
        box = top._replace(x0=column.box.x0, x1=column.box.x1)
        words = tuple(dict.fromkeys(token.word for token in tokens if box.x0 <= token.box.cx <= box.x1))
        cells.append(_cell(0, at, page.alignment.undo(box), words, column.name, "present" if column.name else "blank"))
    for row, values in enumerate(_grid_rows(rows), 1):
        row_box = next(iter(values.values())).room
        for at, column in enumerate(header.columns):
            if value := values.get(at):
                text, state, _, box = _read(value, page, settings)
                box = enclose((box, page.alignment.undo(value.room)))
                cells.append(_cell(row, at, box, tuple(dict.fromkeys(t.word for t in value.tokens)), text, state))
            else:
                box = page.alignment.undo(row_box._replace(x0=column.box.x0, x1=column.box.x1))
                cells.append(_cell(row, at, box, (), "", "blank"))
    return Table(enclose(cell.box for cell in cells), tuple(cells), ruled=False, headed=True)


def _cell(row: int, col: int, box: Box, words: tuple[int, ...], text: str, state: ValueState) -> Cell:
    return Cell(row, col, row_span=1, col_span=1, box=box, words=words, text=text, state=state)


def _grid_rows(blocks: Sequence[Block]) -> Iterator[dict[int, BlockValue]]:
    """A row's values by column. A second value in a column goes to a row of its own."""
    for _, group in groupby(blocks, key=lambda block: block.lines[0]):
        rows: list[dict[int, BlockValue]] = []
        for value in (value for block in group for value in block.values):
            if value.column is not None:
                if all(value.column in row for row in rows):
                    rows.append({})
                next(row for row in rows if value.column not in row)[value.column] = value
        yield from rows
