"""Whether a box with no code in it is a redaction, judged by what surrounds it."""

from collections.abc import Sequence

from unbinder.geometry import Box, enclose
from unbinder.reading.redactions.outlines import Outline
from unbinder.reading.redactions.sheet import Sheet, crop

EDGE_SHARE = 0.012
MAX_LINE_IN_LETTERS = 4


def is_furniture(sheet: Sheet, box: Box) -> bool:
    """A scanner's border, a bullet or filled checkbox, a stripe, or a thick rule."""
    margin = EDGE_SHARE * max(sheet.box.width, sheet.box.height)
    at_edge = box.share_inside(sheet.box.padded(-margin)) < 1
    bullet = box.width < 2.2 * sheet.letter and box.width < 1.25 * box.height
    stripe = box.height > 2.5 * box.width
    rule = box.height < 1.3 * sheet.letter and box.width > 30 * box.height
    return at_edge or (bullet and not in_sentence(sheet, box)) or stripe or rule


def stands_out(sheet: Sheet, box: Box, tone: int, touching: Sequence[Box]) -> bool:
    """Whether the box lies on paper or light shading. A dark patch of a photograph does not."""
    around = enclose(touching).padded(0.3 * sheet.letter) if touching else box
    x0, y0, x1, y1 = around
    depth = max(2, 0.4 * sheet.letter)
    sides = [
        Box(x0, y0 - depth, x1, y0),
        Box(x0, y1, x1, y1 + depth),
        Box(x0 - depth, y0, x0, y1),
        Box(x1, y0, x1 + depth, y1),
    ]
    light = tone + 0.7 * (sheet.paper - tone)
    strips = [crop(sheet.tones, side) for side in sides]
    return sum(bool(strip.size and (strip > light).mean() > 0.4) for strip in strips) >= 2


def is_bar(sheet: Sheet, box: Box, others: Sequence[Box]) -> bool:
    """One of a chart's bars: equally thick, of differing lengths, standing on one base."""
    slack = 0.3 * sheet.letter
    columns = [b for b in others if abs(b.y1 - box.y1) <= slack and abs(b.width - box.width) <= slack]
    if len(columns) >= 2 and max(b.height for b in columns) - min(b.height for b in columns) > sheet.letter:
        return True
    rows = [b for b in others if abs(b.x0 - box.x0) <= slack and abs(b.height - box.height) <= slack]
    if len(rows) < 3 or max(b.width for b in rows) - min(b.width for b in rows) <= sheet.letter:
        return False
    # Stacked redactions have the same shape as horizontal bars, but no axis joins them.
    span = enclose(rows)
    gaps = span.height - sum(b.height for b in rows)
    axis = crop(sheet.ink, Box(span.x0 - 2, span.y0, span.x0 + 2, span.y1)).any(axis=1)
    return gaps > sheet.letter and bool(axis.mean() > 0.98)


def fills_cell(sheet: Sheet, box: Box) -> bool:
    """Whether rules run on from the box's top and bottom, as they do from a shaded cell of a table."""
    reach, slack = 1.5 * sheet.letter, max(2, 0.25 * sheet.letter)

    def ruled(x0: float, y: float) -> bool:
        strip = crop(sheet.ink, Box(x0, y - slack, x0 + reach, y + slack))
        return bool(strip.size and strip.all(axis=1).any() and strip.mean() < 0.7)

    return any(ruled(x, box.y0) and ruled(x, box.y1) for x in (box.x0 - reach - slack, box.x1 + slack))


def in_line(sheet: Sheet, box: Box) -> bool:
    """Whether the box is as high as a line of text and has words close beside it."""
    beside = sheet.letters_before(box, 2) or sheet.letters_after(box, 2)
    return bool(beside) and box.height <= MAX_LINE_IN_LETTERS * sheet.letter


def in_sentence(sheet: Sheet, box: Box) -> bool:
    return in_line(sheet, box) and bool(sheet.letters_before(box, 1.2) and sheet.letters_after(box, 1.2))


def lines_up(sheet: Sheet, box: Box, other: Box) -> bool:
    """Whether two boxes are cells of one row or one column."""
    slack = 0.3 * sheet.letter
    same_rows = abs(box.y0 - other.y0) <= slack and abs(box.y1 - other.y1) <= slack
    return same_rows or (abs(box.x0 - other.x0) <= slack and abs(box.x1 - other.x1) <= slack)


def interrupts_text(sheet: Sheet, outline: Outline) -> bool:
    """Whether words go on hard after an empty outline. A form's blank has its label before it, and room after."""
    box = outline.box
    return (
        box.height <= MAX_LINE_IN_LETTERS * sheet.letter
        and box.width >= 2.5 * box.height
        and sheet.letters_after(box, 0.6) > 0
        and sheet.letters_after(box, 5) >= 3
    )


def is_passage(sheet: Sheet, boxes: Sequence[Box]) -> bool:
    """Whether touching boxes are the ragged lines of one passage, with nothing else between or beside them."""
    whole = enclose(boxes)
    flush = all(box.x0 - whole.x0 <= sheet.letter for box in boxes)
    beside = sheet.letters_before(whole, 15) or sheet.letters_after(whole, 2)
    rest = [Box(box.x1 + 2, box.y0 + 2, whole.x1, box.y1 - 2) for box in boxes if box.x1 + 2 < whole.x1]
    return flush and not beside and all(sheet.inked(box) < 0.005 for box in rest)
