"""The lines of one column, grown into paragraphs, titles and lists."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from unbinder.geometry import Box, enclose
from unbinder.layout.bands import Fragment, group_rows
from unbinder.layout.lines import BULLETS, PLAIN_BULLETS, join_lines, opens_item
from unbinder.layout.page_text import PageText
from unbinder.prose import PROSE_WORDS
from unbinder.records.layout import Line, Region, RegionKind
from unbinder.records.reading import REDACTED

# Distances are in font sizes.
SINGLE_PITCH = 1.7
NARROWEST_PITCH = 0.5
WIDEST_PITCH = 2.6
PITCH_TOLERANCE = 1 / 3
INDENT = 0.6
DEEPEST_INDENT = 6
ITEM_GAP = 2
SIZE_TOLERANCE = 1.2
TITLE_SIZE = 1.2
FULL_LINE = 0.9
"""Of the paragraph's width."""
# Counts.
TITLE_LINES = 3
TITLE_WORDS = 30
MAX_STRIPS = 500
MIN_TITLE_LETTERS = 3

SENTENCE_END = re.compile(r"[.!?:][\"'”’)\]\d,]*$")
SENTENCE_BREAK = re.compile(r"[a-z]{4}\. [A-Z]")
SECTION_NUMBER = re.compile(r"(\d{1,2}(\.\d{1,2})*\.?|[IVX]+\.) [A-Z]")


class _Place(NamedTuple):
    """What stands beside a line."""

    alone: bool
    in_row: bool
    """Other text, with no rule between."""
    keyed: bool
    """A word or two just before it, such as a date or a line number, which it must not be read apart from."""


class _Line(NamedTuple):
    line: Line
    box: Box
    """Mirrored on a right-to-left page, so that every line starts at `x0`."""
    baseline: float
    size: float
    estimated: bool
    """Whether the size comes from OCR."""
    bold: bool
    first_word: Box
    item: bool
    """Whether it opens with a bullet or a number."""
    place: _Place

    @property
    def long(self) -> bool:
        return len(self.line.words) >= PROSE_WORDS


Block = list[_Line]


def find_blocks(text: PageText, fragments: Sequence[Fragment]) -> list[Region]:
    """The text regions of one column, in reading order."""
    lines = _measured(text, join_lines(text, fragments))
    blocks = [paragraph for block in _grow(lines, text) for paragraph in _paragraphs(block)]
    place = {id(line): index for index, line in enumerate(lines)}
    blocks.sort(key=lambda block: place[id(block[0])])
    return [text_region(kind, [line.line for line in block]) for kind, block in _kinds(blocks, text.body_size)]


def _measured(text: PageText, lines: Sequence[Fragment]) -> list[_Line]:
    """The lines row by row, with what decides how they join."""
    measured = []
    step = -1 if text.right_to_left else 1
    for group in group_rows([line.box for line in lines], text.h):
        row = sorted((lines[index] for index in group), key=lambda line: line.box.x0)
        # A speck in the margin does not make a line part of a row.
        legible = [line for line in row if len(row) > 1 and any(map(str.isalnum, _letters(text, line)))]
        pairs = [
            pair[::step]
            for pair in pairwise(legible)
            if not text.vertical_rules.between(pair[0].box.x1, pair[1].box.x0, pair[0].box.cy)
        ]
        in_row = {line for pair in pairs for line in pair}
        keyed = {line for before, line in pairs if len(before.words) < PROSE_WORDS}
        for line in row[::step]:
            place = _Place(alone=len(legible) < 2, in_row=line in in_row, keyed=line in keyed)
            measured.append(_measure(text, line, place))
    return measured


def _letters(text: PageText, line: Fragment) -> str:
    return "".join([text.words[index].text for index in line.words])


def _measure(text: PageText, fragment: Fragment, place: _Place) -> _Line:
    line = text.line(text.in_reading_order(fragment.words))
    words = [text.words[index] for index in line.words]
    visible = [word for word in words if word.text != REDACTED]
    box = fragment.box
    return _Line(
        line=line,
        box=Box(-box.x1, box.y0, -box.x0, box.y1) if text.right_to_left else box,
        baseline=median([word.box.y1 for word in visible]) if visible else box.y1,
        size=(median([word.size for word in visible]) if visible else 0) or text.h,
        estimated=any(word.confidence < 1 for word in visible),
        bold=bool(visible) and all(word.bold for word in visible),
        first_word=words[0].box,
        item=opens_item([word.text for word in words[:2]]),
        place=place,
    )


def _grow(lines: Sequence[_Line], text: PageText) -> list[Block]:
    """Stacks of lines of one size, alignment and spacing."""
    pairs = [(upper, lower) for upper, lower in pairwise(lines) if upper.long and lower.long]
    pitches = [(lower.baseline - upper.baseline) / upper.size for upper, lower in pairs]
    pitches = [pitch for pitch in pitches if NARROWEST_PITCH < pitch < WIDEST_PITCH]
    # Double-spaced text has paragraphs too.
    first_pitch = median(pitches) + PITCH_TOLERANCE if len(pitches) > 2 else SINGLE_PITCH
    blocks: list[Block] = []
    # The last block seen in each strip of the column is the only one that a line there can continue.
    above: dict[int, int] = {}
    left = min((line.box.x0 for line in lines), default=0.0)
    strip = max(text.h, (max((line.box.x1 for line in lines), default=0.0) - left) / MAX_STRIPS)
    for line in lines:
        strips = range(int((line.box.x0 - left) / strip), int((line.box.x1 - left) / strip) + 1)
        near = [number for number in dict.fromkeys(map(above.get, strips)) if number is not None]
        number = max(near, key=lambda number: blocks[number][-1].baseline, default=None)
        if number is None or not _continues(blocks[number], line, first_pitch, text):
            number = len(blocks)
            blocks.append([])
        blocks[number].append(line)
        above.update(dict.fromkeys(strips, number))
    return blocks


def _continues(block: Block, line: _Line, first_pitch: float, text: PageText) -> bool:
    """Whether the line is the next of the block."""
    last = block[-1]
    above, below = last.box, line.box
    size = max(last.size, line.size)
    # A sentence that runs on outweighs a size or a baseline misjudged by OCR, and text that happens to stand beside it.
    unfinished = last.long and not line.place.keyed and not SENTENCE_END.search(last.line.text)
    justified = (
        len(block) > 1 and abs(above.x1 - block[-2].box.x1) < size / 2 and not (last.place.in_row or line.place.in_row)
    )
    runs_on = unfinished and (line.line.text[:1].islower() or (justified and last.bold == line.bold))
    if len(block) == 1:
        usual = first_pitch * size
    else:
        usual = (last.baseline - block[0].baseline) / (len(block) - 1) + PITCH_TOLERANCE * size
    spaced = line.baseline - last.baseline <= usual + runs_on * PITCH_TOLERANCE * size
    aligned = min(abs(above.x0 - below.x0), abs(above.x1 - below.x1), abs(above.cx - below.cx)) <= size
    indented = last.long and abs(above.x0 - below.x0) <= DEEPEST_INDENT * size
    return (
        spaced
        and above.x_overlap(below) > 0
        and (aligned or indented)
        and (runs_on or (_same_font(last, line) and not line.place.in_row))
        and not _ruled_off(last, line, text)
    )


def _same_font(a: _Line, b: _Line) -> bool:
    def near(x: float, y: float) -> bool:
        return max(x, y) <= SIZE_TOLERANCE * min(x, y)

    # OCR judges size by height, which depends on the letters; their width is a second opinion.
    as_wide = (a.estimated or b.estimated) and near(a.box.width / len(a.line.text), b.box.width / len(b.line.text))
    return a.bold == b.bold and (near(a.size, b.size) or (as_wide and max(a.size, b.size) < 2 * min(a.size, b.size)))


def _ruled_off(upper: _Line, lower: _Line, text: PageText) -> bool:
    """Whether a rule parts two lines. One that only underlines some of the words does not."""
    span = enclose((upper.line.box, lower.line.box)).padded(text.h / 2)
    return all(
        text.horizontal_rules.between(upper.box.cy, lower.box.cy, x) for x in (span.x0 + text.h, span.cx, span.x1)
    )


def _paragraphs(block: Block) -> list[Block]:
    """Cut a stack of lines where an indent, a short line or a list marker starts something new."""
    span = enclose(line.box for line in block)
    paragraphs = [[block[0]]]
    for place, (last, line) in enumerate(pairwise(block), 1):
        current, size = paragraphs[-1], line.size
        ended = bool(SENTENCE_END.search(last.line.text))
        room = span.x1 - last.box.x1 > line.first_word.width + size
        full = line.long and line.box.x1 >= span.x0 + FULL_LINE * span.width
        centred = abs(line.box.cx - last.box.cx) < size / 2 and abs(line.box.x0 - last.box.x0) > INDENT * size
        lower = line.line.text[:1].islower()
        if line.item:
            starts = ended or room or current[0].item
        elif current[0].item and len(current) == 1:
            starts = room and full and not lower
        elif line.box.x0 - last.box.x0 > INDENT * size:
            following = block[place + 1] if place + 1 < len(block) else None
            steps_back = following is None or line.box.x0 - following.box.x0 > INDENT * size
            starts = not lower and (ended or (full and not centred and (room or steps_back)))
        elif last.box.x0 - line.box.x0 > INDENT * size and len(current) > 1:
            starts = full and not lower and (room or ended) and not centred
        else:
            starts = room and full and not lower and len(line.line.words) > PROSE_WORDS + 1
        if starts:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _kinds(blocks: Sequence[Block], body_size: float) -> list[tuple[RegionKind, Block]]:
    """Each block's kind, with consecutive items joined into one list."""
    found: list[tuple[RegionKind, Block]] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        first = block[0]
        if _is_title(block, following, body_size):
            found.append(("title", block))
        elif found and found[-1][0] == "list" and _goes_on(found[-1][1], first):
            found[-1][1].extend(block)
        else:
            found.append(("list" if first.item else "text", list(block)))
    return [("text" if kind == "list" and not _is_list(block) else kind, block) for kind, block in found]


def _goes_on(items: Block, line: _Line) -> bool:
    """Whether the line opens the next item, or hangs under the last as a further paragraph does."""
    near = items[-1].baseline < line.baseline and line.box.y0 - items[-1].box.y1 <= ITEM_GAP * line.size
    indent = (line.box.x0 - items[0].box.x0) / line.size
    hangs = indent > INDENT / 2 and line.long and items[0].line.text[0] in BULLETS
    return near and abs(indent) <= DEEPEST_INDENT and (line.item or hangs)


def _is_list(block: Block) -> bool:
    """Whether the items make a list. One numbered paragraph is no list; one bullet is."""
    return sum(line.item for line in block) > 1 or block[0].line.text[0] in PLAIN_BULLETS


def _is_title(block: Block, following: Block | None, body_size: float) -> bool:
    words = " ".join(line.line.text for line in block)
    if (
        len(block) > TITLE_LINES
        or len(words.split()) > TITLE_WORDS
        or sum(map(str.isalpha, words)) < max(MIN_TITLE_LETTERS, len(words) / 2)
        or words[0] in BULLETS
        or REDACTED in words
        or (len(block) > 1 and SENTENCE_BREAK.search(words))
    ):
        return False
    if min(line.size for line in block) >= TITLE_SIZE * body_size and not words.endswith((".", ",")):
        return True
    if not block[0].place.alone or words.endswith((".", ",", ";")) or ": " in words or words[0].islower():
        return False
    if all(line.bold for line in block):
        return True
    # With no help from the font, a title is a short line that stands over a paragraph.
    if len(block) > 1 or words.endswith(":") or not following or len(following) == 1 or not following[0].long:
        return False
    if block[0].item and (following[0].item or not SECTION_NUMBER.match(words)):
        return False
    return words.isupper() or block[0].box.width < FULL_LINE * following[0].box.width


def text_region(kind: RegionKind, lines: Sequence[Line], box: Box | None = None) -> Region:
    """A region of these lines; by default, just large enough for them."""
    return Region(
        kind, box or enclose(line.box for line in lines), "\n".join(line.text for line in lines), tuple(lines)
    )
