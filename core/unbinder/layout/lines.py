"""Words joined into fragments, and fragments into lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from unbinder.geometry import enclose
from unbinder.layout.bands import Fragment, group_rows, line_boxes
from unbinder.layout.page_text import PageText, line_of
from unbinder.layout.word_shapes import TELLING_LENGTH
from unbinder.prose import PROSE_WORDS
from unbinder.records.layout import Line
from unbinder.records.reading import REDACTED

# Distances are in text heights.
FRAGMENT_GAP = 0.8
"""Under one, because newspapers and gazettes set their gutters at exactly the font size."""
LINE_GAP = 1.5
MARKER_GAP = 4.0
SLIVER_HEIGHT = 0.3
STRETCHED_GAP = 1.5
"""In character widths: the widest space between two words that the source puts on one line."""
PUNCTUATION_HEIGHT = 0.6
SIDEWAYS_ASPECT = 1.5
NEXT_LINE_GAP = 1.5
DEEPEST_INDENT = 3
FILLED_SHARE, FILLED_SHARE_OF_SOURCE_LINE = 0.8, 0.5
"""Of a broken line's width. Less will do where the source has the pieces on one line."""
OPEN_RUNS = 3

PLAIN_BULLETS = "•◦▪▫■●○‣⁃►➢\uf0b7\uf0a7\uf0d8"
"""With the private codes that Word's symbol fonts give them."""
BULLETS = PLAIN_BULLETS + "∙·*»«¢°®©–—-"
"""Also those that are punctuation elsewhere, or what OCR makes of a bullet."""
MARKER = re.compile(rf"[{BULLETS}]|\(?(\d{{1,3}}|[a-zA-Z]|[ivx]{{2,4}})[.)]|\[\d{{1,3}}]")


def opens_item(words: Sequence[str]) -> bool:
    """Whether a line of these words starts an item of a list."""
    if len(words) < 2:
        return False
    if words[0] in ("e", "o"):
        # A round bullet, as OCR reads it.
        return words[1][:1].isupper()
    # A dash before a number is its sign.
    marked = MARKER.fullmatch(words[0]) and (words[0] not in "–—-" or not words[1][:1].isdigit())
    return bool(marked) or words[0].startswith(tuple(PLAIN_BULLETS))


def find_fragments(text: PageText, among: Iterable[int]) -> list[Fragment]:
    """Runs of words at ordinary spacing. Each word is compared with its neighbour, so a slanted line stays whole."""
    among, gap = list(among), FRAGMENT_GAP * text.h
    pieces = list(map(Fragment, line_boxes(text.words, among, text.h), zip(among)))
    return _chain(_with_faint_lines_whole(pieces, text), text, lambda left, right: gap)


def _with_faint_lines_whole(pieces: list[Fragment], text: PageText) -> list[Fragment]:
    """The pieces, with those of each faint line joined.

    OCR reads faint words whose boxes hold only a sliver of their ink. Only its line number says where they go.
    """
    words, least = text.words, SLIVER_HEIGHT * text.h
    low = [words[indexes[0]] for box, indexes in pieces if box.y1 - box.y0 < least]
    slivers = Counter(word.line for word in low if word.text.isalpha())
    faint: dict[int, list[Fragment]] = {line: [] for line, count in slivers.items() if line != -1 and count > 1}
    if not faint:
        return pieces
    others: list[Fragment] = []
    for piece in sorted(pieces, key=attrgetter("box")):
        faint.get(words[piece.words[0]].line, others).append(piece)
    return others + [_joined(line) for line in faint.values()]


def join_lines(text: PageText, fragments: Sequence[Fragment]) -> list[Fragment]:
    """The lines that the fragments of one column make. None crosses a rule."""
    words, h = text.words, text.h

    def widest_gap(left: Fragment, right: Fragment) -> float:
        last, first = words[left.words[-1]], words[right.words[0]]
        gap = LINE_GAP * max(h, min(last.size, first.size))
        if len(left.words) == 1 and MARKER.fullmatch(last.text) and any(map(str.isalpha, first.text)):
            gap = max(gap, MARKER_GAP * h)
        if last.line == first.line != -1 and not (last.redacted or first.redacted):
            gap = max(gap, STRETCHED_GAP * min(word.box.width / (len(word.text) or 1) for word in (last, first)))
            if min(len(left.words), len(right.words)) >= PROSE_WORDS and not last.text.endswith(":"):
                gap = max(gap, 2 * LINE_GAP * h)
        return gap

    return _with_holes_closed(_chain(fragments, text, widest_gap), text)


def _with_holes_closed(lines: list[Fragment], text: PageText) -> list[Fragment]:
    """The lines, with the holes closed that stretched spaces, or words that OCR missed, have left in a paragraph."""
    h = text.h
    groups = group_rows([line.box for line in lines], h)
    rows = [sorted((lines[index] for index in group), key=lambda line: line.box.x0) for group in groups]

    def in_paragraph(row: list[Fragment], near: list[list[Fragment]]) -> bool:
        box = enclose(line.box for line in row)
        unbroken = [other[0].box for other in near if len(other) == 1 and len(other[0].words) > PROSE_WORDS]
        unbroken = [line for line in unbroken if line.y_overlap(box) > -NEXT_LINE_GAP * h]
        unbroken = [line for line in unbroken if line.x0 < box.x0 + DEEPEST_INDENT * h and line.x1 > box.x1 - h]
        parted = any(text.words[line.words[-1]].text.endswith(":") for line in row[:-1])
        flush = len(unbroken) > 1 or any(abs(line.x0 - box.x0) < h and abs(line.x1 - box.x1) < h for line in unbroken)
        one_source_line = len({text.words[line.words[0]].line for line in row}) == 1
        filled = (
            sum(line.box.width for line in row)
            > (FILLED_SHARE_OF_SOURCE_LINE if one_source_line else FILLED_SHARE) * box.width
        )
        return flush and filled and not parted and not text.vertical_rules.between(box.x0, box.x1, box.cy)

    closed = []
    for place, row in enumerate(rows):
        broken = len(row) > 1 and in_paragraph(row, rows[max(0, place - 1) : place + 2])
        closed += [_joined(row)] if broken else row
    return closed


def read_across(text: PageText, among: Iterable[int]) -> list[Line]:
    """The lines of these words, row by row, with no search for columns."""
    lines = join_lines(text, find_fragments(text, among))
    rows = group_rows([line.box for line in lines], text.h)
    for row in rows:
        row.sort(key=lambda index: lines[index].box.x0, reverse=text.right_to_left)
    return [text.line(text.in_reading_order(lines[index].words)) for row in rows for index in row]


def wrapped_lines(text: PageText, in_order: Iterable[int]) -> list[Line]:
    """The lines of words whose order is already settled, as a cell's is."""
    lines: list[list[int]] = []
    last = None
    for index in in_order:
        box = text.words[index].box
        if not last or box.y0 > last.cy + text.h / 4 or box.x_overlap(last) < -2 * LINE_GAP * text.h:
            lines.append([])
        lines[-1].append(index)
        last = box
    return [line_of(text.words, line) for line in lines]


def find_sideways_lines(text: PageText, among: Iterable[int]) -> list[Line]:
    """Lines printed up or down the page, such as a stamp in the margin, in the source's word order."""
    words, by_line = text.words, defaultdict(list)
    for index in sorted(among):
        if (word := words[index]).line != -1 and word.text != REDACTED:
            by_line[word.line].append(index)

    def sideways(indexes: list[int]) -> bool:
        boxes = [words[index].box for index in indexes if len(words[index].text) >= TELLING_LENGTH]
        return bool(boxes) and all(box.height > SIDEWAYS_ASPECT * box.width for box in boxes)

    return [text.line(indexes) for indexes in by_line.values() if sideways(indexes)]


@dataclass(slots=True, eq=False)
class _Run:
    """Pieces joined so far, and the height of the last that shows where their line lies."""

    pieces: list[Fragment]
    right: float
    top: float
    bottom: float


def _chain(
    pieces: Iterable[Fragment], text: PageText, widest_gap: Callable[[Fragment, Fragment], float]
) -> list[Fragment]:
    """Sweep left to right, adding each piece to the run on its row that ends just before it."""
    h = text.h
    runs: list[_Run] = []
    open_runs: dict[int, list[_Run]] = defaultdict(list)
    for piece in sorted(pieces, key=attrgetter("box")):
        x0, y0, x1, y1 = piece.box
        centre = (y0 + y1) / 2
        row = int(centre // h)
        best, best_row, best_offset = None, row, h
        for near in (row - 1, row, row + 1):
            # A run that ended further back than the last few on its row is cut off by them.
            for run in open_runs[near][-OPEN_RUNS:]:
                top, bottom = run.top, run.bottom
                if (offset := abs((top + bottom) / 2 - centre)) >= best_offset:
                    continue
                shared = 2 * ((y1 if y1 < bottom else bottom) - (y0 if y0 > top else top))
                if (
                    (shared >= y1 - y0 or shared >= bottom - top)
                    and (run.right < x1 or run.right < x0 + h)
                    and x0 - run.right < widest_gap(run.pieces[-1], piece)
                    and not text.vertical_rules.between(run.right, x0, centre)
                ):
                    best, best_row, best_offset = run, near, offset
        if best is None:
            best = _Run([piece], right=x1, top=y0, bottom=y1)
            runs.append(best)
        else:
            open_runs[best_row].remove(best)
            best.pieces.append(piece)
            if x1 > best.right:
                best.right = x1
            # A comma or a quotation mark says little about where its line lies.
            if y1 - y0 >= PUNCTUATION_HEIGHT * h or y1 - y0 >= PUNCTUATION_HEIGHT * (best.bottom - best.top):
                best.top, best.bottom = y0, y1
        open_runs[int((best.top + best.bottom) / 2 // h)].append(best)
    return [_joined(run.pieces) for run in runs]


def _joined(pieces: list[Fragment]) -> Fragment:
    if len(pieces) == 1:
        return pieces[0]
    boxes, words = zip(*pieces, strict=True)
    return Fragment(enclose(boxes), tuple(chain.from_iterable(words)))
