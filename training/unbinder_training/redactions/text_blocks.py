"""Prose, headers and forms. Each draws down from the top of its space, and returns where it ended.

`secrecy` is how readily it marks parts of itself to be withheld.
"""

from itertools import pairwise

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder_training.redactions.canvas import BLACK, LABELS, WORDS, Canvas, Colour


def line_of_words(
    c: Canvas, x: float, y: float, end: float, size: float = 0, font: str = "", colour: Colour = BLACK
) -> list[Box]:
    """Print as many words as fit before `end`, and return their boxes."""
    boxes: list[Box] = []
    space = (0.6 if (font or c.font) in ("cour", "cobo") else 0.28) * (size or c.size)
    while x + c.width_of(word := c.pick(WORDS), size, font) <= end:
        boxes.append(c.write(word, x, y, size, font, colour))
        x = boxes[-1].x1 + space
    return boxes


def _withhold_some(c: Canvas, words: list[Box], secrecy: float) -> None:
    at = c.count(0, max(0, len(words) - 1))
    while at < len(words) and c.chance(secrecy):
        end = at + c.pick((1, 1, 2, 2, 3, 4, 7))
        if (box := enclose(words[at:end])).width > 0.5 * c.size:
            c.to_withhold.append(box)
        at = end + c.count(0, 3)


def paragraph(c: Canvas, space: Box, secrecy: float) -> float:
    count, size = c.count(1, 7), c.size * c.pick((1, 1, 1, 1, 0.8, 0.55))
    leading = c.leading * size / c.size
    ends = [space.x1] * (count - 1) + [c.between(space.x0 + 4 * size, space.x1)]
    if c.chance(0.08):
        _highlight(c, Box(space.x0, space.y0, space.x1, space.y0 + 1.15 * size))
    lines = [line_of_words(c, space.x0, space.y0 + i * leading, end, size) for i, end in enumerate(ends)]
    lines = [line for line in lines if line]
    if lines and c.chance(0.12):
        link = enclose(c.pick(lines)[-3:])
        c.fill(link._replace(y0=link.y1 - 0.12 * size, y1=link.y1 - 0.12 * size + c.count(1, 2)), BLACK)
    if lines and c.chance(0.35 * secrecy):
        rows = [enclose(lines[0][c.pick((0, c.count(0, len(lines[0]) - 1))) :]), *map(enclose, lines[1:])]
        if c.chance(0.5):
            rows = [row.padded(0, (leading - size) / 2) if leading < 1.4 * size else row for row in rows]
        c.to_withhold += rows if c.chance(0.6) or len(rows) < 3 else [rows[0], enclose(rows[1:-1]), rows[-1]]
    else:
        for line in lines:
            _withhold_some(c, line, 0.45 * secrecy)
    return space.y0 + count * leading


def _highlight(c: Canvas, line: Box) -> None:
    x = c.between(line.x0, line.cx)
    c.shade(line._replace(x0=x, x1=x + c.between(3, 14) * c.size), c.colour(150, 225), dotted=c.chance(0.15))


def header(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw the lines of an email's header, or of a list of labelled values."""
    y, tab, font = space.y0, c.pick((0, 0, c.between(6.5, 12))) * c.size, c.pick((c.font, c.bold))
    for _ in range(c.count(2, 6)):
        label = c.write(c.pick(LABELS) + ":", space.x0, y, font=font)
        x = max(space.x0 + tab, label.x1 + 0.3 * c.size)
        words = line_of_words(c, x, y, min(space.x1, x + c.between(5, 26) * c.size))
        if words and c.chance(0.3 * secrecy):
            c.to_withhold.append(enclose(words))
        else:
            _withhold_some(c, words, 0.45 * secrecy)
        y += min(c.leading, 1.5 * c.size)
    return y


def recipients(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw a close-set list of names, most of them withheld, so that boxes touch on every side."""
    rows, leading = c.count(2, 9), min(c.leading, 1.3 * c.size)
    for row in range(rows):
        words, at, hidden = line_of_words(c, space.x0, space.y0 + row * leading, space.x1), 0, c.chance(0.6)
        while at < len(words):
            end = at + (c.pick((2, 3, 4, 6, 30)) if hidden else c.count(1, 3))
            if hidden and secrecy:
                c.to_withhold.append(enclose(words[at:end]).padded(0, (leading - c.size) / 3))
            at, hidden = end, not hidden
    return space.y0 + rows * leading


def address(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw short lines: an address, a greeting, or a signature and the name under it."""
    x, y = c.pick((space.x0, space.x0, c.between(space.x0, space.x1 - 9 * c.size))), space.y0
    size, whole = c.size * c.pick((1, 1, 0.75, 0.6)), c.chance(0.35 * secrecy + 0.1 * bool(secrecy))
    for _ in range(c.count(1, 5)):
        if not whole and c.chance(0.25):
            signed = Box(x, y, min(space.x1, x + c.between(5, 20) * size), y + c.between(2, 6) * size)
            if c.chance(0.9 * secrecy):
                c.to_withhold.append(signed.shifted(-c.between(0, 1.5) * size, -c.between(0, 0.4) * size))
            else:
                scribble(c, signed)
            y = signed.y1
        words = line_of_words(c, x, y, min(space.x1, x + c.between(4, 20) * size), size)
        if words and (whole or c.chance(0.5 * secrecy)):
            c.to_withhold.append(enclose(words[0 if whole else c.pick((0, 0, -1)) :]))
        y += c.leading * size / c.size
    return y


def scribble(c: Canvas, box: Box) -> None:
    t = np.linspace(0, 1, 160)
    x = t + 0.08 * np.sin(t * c.between(30, 70))
    y = 0.5 + 0.45 * np.sin(t * c.between(25, 70)) * np.cos(t * c.between(3, 14))
    c.path(np.column_stack([box.x0 + x * box.width, box.y0 + y * box.height]), c.count(1, 4))


def passage(c: Canvas, space: Box, secrecy: float) -> float:
    """Mark a long passage to be withheld whole, up to the rest of the page."""
    if not secrecy:
        return paragraph(c, space, 0)
    height = c.pick((c.between(2, 8) * c.size, c.between(2, 20) * c.size, space.height))
    box = space._replace(
        y1=min(space.y1, space.y0 + height), x1=space.x1 - c.pick((0, 0, c.between(0, 0.5))) * space.width
    )
    c.to_withhold.append(box.padded(c.between(0, 0.6) * c.size, 0))
    return box.y1


def column_edges(c: Canvas, start: float, end: float, parts: int) -> list[float]:
    """The edges of columns that share a width, evenly or not."""
    widths = np.array([c.between(1, c.pick((3, 3, 6))) for _ in range(parts)] if c.chance(0.7) else [1.0] * parts)
    return [start, *(start + (end - start) * widths.cumsum() / widths.sum())]


def form(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw labelled blanks: boxed, underlined or shaded, with the label before, above or inside."""
    y, height = space.y0, c.size * c.between(1.25, 2.4)
    place, look = c.pick(("before", "before", "above", "inside")), c.pick(("box", "box", "box", "line", "shade"))
    line, tint, filled = c.pick((1, 1, 2, 2, 3)), c.colour(205, 238), c.pick((0, 0.3, 0.6, 0.9))
    tab, gap, same = c.pick((0, 7, 7)) * c.size, c.pick((0, 0.3, 0.6, 1)) * c.size, c.chance(0.6)
    xs = column_edges(c, space.x0, space.x1 - c.pick((0, 0.4)) * space.width, c.count(1, 3))
    for _ in range(c.count(2, 7)):
        xs = xs if same else column_edges(c, space.x0, space.x1, c.count(1, 4))
        tall = height * c.pick((1,) * 9 + (c.between(2, 6),)) + c.size * (place == "inside")
        y += 1.2 * c.size * (place == "above")
        for x0, x1 in pairwise(xs):
            text, box = c.pick(LABELS) + c.pick((":", "")), Box(x0, y, x1 - gap, y + tall)
            if place == "before":
                box = box._replace(x0=max(c.write(text, x0, y + 0.1 * c.size).x1 + 0.5 * c.size, x0 + tab))
            if box.width > 2 * c.size:
                _blank(c, box, look, line, tint)
                if place != "before":
                    c.write(text, x0 + 3, y + (2 if place == "inside" else -1.1 * c.size), 0.8 * c.size)
                if c.chance(filled):
                    _answer(c, box._replace(y0=box.y0 + c.size * (place == "inside")), secrecy)
        y += tall + gap - line * (not gap)
    return y


def _blank(c: Canvas, box: Box, look: str, line: int, tint: Colour) -> None:
    if look == "shade":
        c.fill(box, tint)
    else:
        c.outline(box if look == "box" else box._replace(y0=box.y1 - line), line)
    if look == "box" and c.chance(0.08):
        for x in np.arange(box.x0, box.x1, c.size * c.between(1, 1.6)):
            c.fill(Box(x, box.y0, x + line, box.y1), BLACK)


def _answer(c: Canvas, box: Box, secrecy: float) -> None:
    if c.chance(0.15):
        scribble(c, box._replace(x1=box.x0 + box.width * c.between(0.3, 1)))
        return
    x, y = box.x0 + 0.4 * c.size, box.y0 + 0.12 * c.size
    words = line_of_words(c, x, y, min(box.x1, x + c.between(3, 14) * c.size))
    if words and c.chance(0.8 * secrecy):
        c.to_withhold.append(enclose(words))


def grid(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw bare cells: a rating scale with its captions, or a ledger."""
    width, height, rows = c.size * c.between(1.3, 8), c.size * c.between(1, 3), c.pick((1, 1, c.count(2, 9)))
    x0, line = space.x0 + c.between(0, 0.2) * space.width, c.pick((1, 1, 2))
    for x in np.arange(x0, space.x1 - width, width)[: c.count(3, 16)]:
        for row in range(rows):
            cell = Box(x, space.y0 + row * height, x + width + line, space.y0 + (row + 1) * height + line)
            c.outline(cell, line)
            if c.chance(0.12):
                scribble(c, cell.padded(0.2 * c.size))
        line_of_words(c, x, space.y0 + rows * height + 0.3 * c.size, x + width, 0.7 * c.size)
    return space.y0 + rows * height + 1.3 * c.size


def checkboxes(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw checkboxes, bullets or the keys of a legend, each with its words."""
    y, side = space.y0, c.size * c.between(0.5, 1.4)
    width, solid, after = side * c.pick((1, 1, 1, 1.3, 1.8)), c.pick((0, 0.2, 1)), c.chance(0.25)
    for _ in range(c.count(1, 4)):
        x = space.x0
        for _ in range(c.pick((1, 1, 3))):
            if after:
                x = c.write(c.pick(LABELS), x, y).x1 + 0.5 * c.size
            box = Box(x, y + 0.6 * c.size - side / 2, x + width, y + 0.6 * c.size + side / 2)
            c.fill(box, c.colour(0, c.pick((0, 200)))) if c.chance(solid) else c.outline(box, c.count(1, 2))
            x = box.x1 + c.between(0.4, 1) * c.size
            x = c.size + max([x, *(word.x1 for word in line_of_words(c, x, y, x + 9 * c.size * (not after)))])
        y += max(c.leading, 1.3 * side)
    return y
