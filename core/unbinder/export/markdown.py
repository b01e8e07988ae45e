"""A page as Markdown, in reading order. Nothing that the page says becomes markup."""

import re
from collections.abc import Iterable

import numpy as np

from unbinder.layout.lines import BULLETS, PLAIN_BULLETS, opens_item
from unbinder.layout.tables.wording import is_period, is_value
from unbinder.records.documents import ParsedPage
from unbinder.records.layout import ASIDES, Region, Table
from unbinder.records.reading import REDACTED, Reading

INLINE_MARKUP = re.compile(r"[\\`*_\[\]|~$#]")
BLOCK_MARKUP = re.compile(r"^([+=:-])|^(\d+)([.)])(?=\s|$)")
LINK_TARGET = re.compile(rf"(?<={re.escape(REDACTED)})[(:]")
BULLET = re.compile(f"^([{PLAIN_BULLETS}]|[{BULLETS}] )")
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
TICKS = {"checked": "☒", "unchecked": "☐", "unreadable": "⍰"}
FIGURES = ("chart", "photo", "drawing")


def page_markdown(page: ParsedPage) -> str:
    words = _words_with_checkboxes(page.reading)
    blocks: list[str] = []
    previous = None
    for region in page.layout.regions:
        if not (region.lines or region.kind in FIGURES) or region.kind == "line_numbers":
            continue
        if previous and _same_row(previous, region):
            blocks[-1] += " " + _region(region, words)
        else:
            blocks.append(_region(region, words))
        previous = region
    return "\n\n".join(blocks)


def _words_with_checkboxes(reading: Reading) -> list[str]:
    """Each word's text, with every checkbox written beside the word nearest to it, on the side where it stands."""
    words = [word.text for word in reading.words]
    boxes = np.array([word.box for word in reading.words])
    for checkbox in reading.checkboxes if words else ():
        box = checkbox.box
        across = np.maximum(np.maximum(boxes[:, 0] - box.x1, box.x0 - boxes[:, 2]), 0)
        off_line = (boxes[:, 1] > box.y1) | (boxes[:, 3] < box.y0)
        down = np.abs((boxes[:, 1] + boxes[:, 3]) / 2 - box.cy)
        nearest = int(np.lexsort((across + down, off_line))[0])
        pieces = (TICKS[checkbox.state], words[nearest])
        words[nearest] = " ".join(pieces if box.cx < reading.words[nearest].box.cx else reversed(pieces))
    return words


def _same_row(left: Region, right: Region) -> bool:
    """Whether two regions stand side by side, as a form's label and its value do."""
    plain = left.kind == right.kind == "text" and len(left.lines) == 1
    return plain and left.box.y0 < right.lines[0].box.cy < left.box.y1


def _region(region: Region, words: list[str]) -> str:
    if region.table:
        return _table(region.table, words)
    lines = [" ".join(words[index] for index in line.words) for line in region.lines]
    if region.kind == "title":
        return f"## {_inline(' '.join(lines))}"
    if region.kind == "list":
        return _list(lines)
    if region.kind == "struck":
        return f"~~{_inline(' '.join(lines))}~~"
    paragraph = list(map(_line, lines))
    named = region.kind in (*FIGURES, *ASIDES)
    return "\n".join([f"*[{region.kind.replace('_', ' ')}]*", *paragraph] if named else paragraph)


def _list(lines: Iterable[str]) -> str:
    """A list as bullets. Numbers stay as text: Markdown would renumber them, and items are cited by number."""
    written: list[str] = []
    for line in lines:
        if opens_item(line.split()) or not written:
            written.append(f"- {_line(BULLET.sub('', line))}")
        else:
            written.append(f"  {_line(line)}")
    return "\n".join(written)


def _table(table: Table, words: list[str]) -> str:
    """A pipe table. A spanning cell's text stands in its first position."""
    width = max(cell.col + cell.col_span for cell in table.cells)
    rows = [[""] * width for _ in range(max(cell.row + cell.row_span for cell in table.cells))]
    for cell in table.cells:
        text = _inline(" ".join(words[index] for index in cell.words))
        rows[cell.row][cell.col] = cell.with_unread_marked(text)
    if any(cell.row == 0 and is_value(cell.text) and not is_period(cell.text) for cell in table.cells):
        # Markdown takes the first row for a header, but this is data, as on the second page of a long table.
        rows.insert(0, [""] * width)
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _line(text: str) -> str:
    return BLOCK_MARKUP.sub(r"\2\\\1\3", _inline(text))


def _inline(text: str) -> str:
    pieces = " ".join(text.split()).split(REDACTED)
    escaped = REDACTED.join(INLINE_MARKUP.sub(r"\\\g<0>", piece).translate(ENTITIES) for piece in pieces)
    return LINK_TARGET.sub(r"\\\g<0>", escaped)
