"""What looks like a redaction and is none: headings, rules, photographs, logos and a scanner's marks.

Each draws down from the top of its space, and returns where it ended.
"""

import cv2
import numpy as np

from unbinder.geometry import Box
from unbinder_training.redactions.canvas import BLACK, BOLD_FONTS, LABELS, VALUES, WHITE, WORDS, Canvas
from unbinder_training.redactions.text_blocks import line_of_words, scribble


def somewhere(c: Canvas, space: Box, width: float, height: float) -> Box:
    """A box of this size, in font sizes, at the top of the space."""
    width = min(width * c.size, space.width)
    x = c.pick((space.x0, c.between(space.x0, space.x1 - width)))
    return Box(x, space.y0, x + width, space.y0 + height * c.size)


def banner(c: Canvas, space: Box) -> float:
    """Draw a heading, a stamp or a button: a few words on a band or in a frame."""
    size, font = c.size * c.between(0.8, 1.8), c.pick((c.bold, c.font))
    text = c.pick(
        (c.pick(LABELS), c.pick(LABELS).upper(), c.pick(VALUES), "Part II", "PERSONS INVOLVED", "Summary of events")
    )
    snug = c.width_of(text, size, font) / c.size + c.between(0.4, 3)
    box = somewhere(c, space, c.pick((snug, snug, snug + c.between(0, 20), 99)), size / c.size * c.between(1.15, 2.2))
    ground = c.pick((c.colour(0, 40), c.colour(0, 110), c.colour(130, 232), WHITE, WHITE))
    c.shade(box, ground, min(ground) in range(120, 240) and c.chance(0.3))
    if ground == WHITE or c.chance(0.2):
        c.outline(box, c.pick((1, 1, 2, 3)))
    x = c.pick((box.x0 + 0.2 * size, box.cx - c.width_of(text, size, font) / 2))
    c.write(text, x, box.cy - 0.58 * size, size, font, WHITE if min(ground) < 115 else BLACK)
    if c.chance(0.3):
        line_of_words(c, box.x1 + c.size, box.cy - 0.6 * c.size, space.x1, font=c.bold)
    return box.y1


def panel(c: Canvas, space: Box) -> float:
    """Draw several lines on a ground or in a frame."""
    box = somewhere(c, space, c.pick((c.between(7, 30), 99)), c.between(2.6, 12))
    ground, size = (
        c.pick((c.colour(0, 20), c.colour(0, 90), c.colour(160, 235), WHITE, WHITE)),
        c.size * c.pick((c.between(0.7, 1.4), c.between(0.7, 3))),
    )
    c.shade(box, ground, min(ground) in range(120, 240) and c.chance(0.3))
    if ground == WHITE or c.chance(0.3):
        c.outline(box, c.pick((1, 1, 2, 3, 6)))
    size = min(size, box.height / 2.5)
    for y in np.arange(box.y0 + c.pick((0.2, 0.2, 1)) * size, box.y1 - 1.2 * size, 1.15 * size)[
        : c.pick((1, 2, 3, 20, 20))
    ]:
        line_of_words(c, box.x0 + 0.4 * size, y, box.x1, size, colour=WHITE if min(ground) < 115 else BLACK)
    return box.y1


def poster(c: Canvas, space: Box) -> float:
    """Draw large light lettering on a dark ground, which it cuts into bands and blocks."""
    size, font = c.size * c.between(1.5, 6), c.pick(BOLD_FONTS)
    box = somewhere(c, space, c.between(15, 60), size / c.size * c.between(1.5, 6))
    c.fill(box, c.colour(0, c.pick((0, 60))))
    for y in np.arange(box.y0 + c.between(0, 1) * size, box.y1 - size, c.between(0.85, 1.4) * size):
        x = box.x0 + c.between(0, 2) * size
        while x < box.x1 - 2 * size:
            x = c.write(c.pick(WORDS).upper(), x, y, size, font, WHITE).x1 + 0.3 * size
    if c.chance(0.4):
        y = c.between(box.y0, box.y1 - 2 * c.size)
        c.fill(Box(box.x0 + c.size, y, box.x1 - c.size, y + c.between(0.4, 1.3) * c.size), WHITE)
    return box.y1


def small_print(c: Canvas, space: Box) -> float:
    """Draw columns of type so small and close that it runs together."""
    size, width, lines = c.size * c.between(0.35, 0.6), c.size * c.between(5, 20), c.count(2, 8)
    for x in np.arange(space.x0, space.x1 - width / 2, 1.3 * width):
        for line in range(lines):
            line_of_words(c, x, space.y0 + 1.05 * line * size, x + width, size, c.pick((c.font, c.bold)))
    return space.y0 + 1.1 * lines * size


def headline(c: Canvas, space: Box) -> float:
    size, font = c.size * c.pick((c.between(1, 2), c.between(1, 2), c.between(2, 8))), c.pick(BOLD_FONTS)
    x, colour = c.between(space.x0, space.cx), c.pick((BLACK, BLACK, c.colour(0, 170)))
    for _ in range(c.count(1, 4)):
        text = c.pick((c.pick(WORDS), c.pick(LABELS), c.pick(LABELS).upper()))
        box = c.write(text, x, space.y0, size, font, colour)
        if c.chance(0.3):
            c.write(text, x + 0.06 * size, space.y0 + 0.04 * size, size, font, colour)
        if c.chance(0.15):
            c.fill(box._replace(y0=box.y1 - 0.18 * size, y1=box.y1 - 0.1 * size), colour)
        x = box.x1 + 0.3 * size
    return space.y0 + 1.2 * size


def rule(c: Canvas, space: Box) -> float:
    box = space._replace(y1=space.y0 + c.size * c.pick((0.08, 0.2, c.between(0.2, 0.8))))
    c.fill(box, c.pick((BLACK, c.colour(0, 200))))
    return box.y1


def photograph(c: Canvas, space: Box) -> float:
    box = somewhere(c, space, c.between(4, 40), c.between(4, 24))
    shape = (int(box.width / 2) + 2, int(box.height / 2) + 2)
    octaves = (cv2.resize(c.random.normal(size=(n, n)) / n ** c.between(0.3, 1), shape) for n in (3, 7, 18, 60))
    field = sum(octaves, np.zeros(shape[::-1]))
    tones = (field / field.std() * c.between(25, 160) + c.between(-40, 170)).clip(0, 255).astype(np.uint8)
    for _ in range(c.count(0, 5)):
        corners = c.random.uniform(0, shape, (c.count(3, 5), 2)).astype(np.int32)
        if c.chance(0.5):
            cv2.rectangle(tones, corners[0].tolist(), corners[1].tolist(), c.count(0, 255), -1)
        else:
            cv2.fillPoly(tones, [corners], c.count(0, 255))
    if c.chance(0.5):
        grain = c.random.normal(0, c.pick((1, 25, 70)), tones.shape)
        tones = np.where(tones + grain > 128, 255, 0).astype(np.uint8)
    c.paste(box, tones)
    if c.chance(0.3):
        size = c.size * c.between(1, 3)
        line_of_words(c, box.x0 + size, c.between(box.y0, box.y1 - size), box.x1, size, c.bold, WHITE)
    return box.y1


def logo(c: Canvas, space: Box) -> float:
    """Draw an emblem or a row of icons, cut out of solid colour."""
    height = c.pick((c.between(1, 2), c.between(2, 7)))
    box = somewhere(c, space, height * c.pick((1, 1, 0.5, c.between(1, 3))), height)
    for _ in range(c.pick((1, 1, 2, 5))):
        colour = c.pick((BLACK, c.colour(0, 170)))
        c.pick((c.fill, c.fill, c.disc))(box, colour)
        inner = box.padded(-0.18 * box.width, -0.18 * box.height)
        if c.chance(0.25):
            c.fill(box.padded(-c.count(1, 4)), WHITE)
            c.outline(inner.padded(-0.1 * inner.height), c.count(1, 3))
            c.write("x", box.cx - 0.25 * c.size, box.cy - 0.65 * c.size)
        elif c.chance(0.3):
            c.write(c.pick("fMWinRP&@"), inner.x0, inner.y0, min(inner.height, inner.width), c.bold, WHITE)
        else:
            for _ in range(c.count(1, 4)):
                points = c.random.uniform(inner[:2], inner[2:], (c.count(4, 9), 2))
                c.polygon(points, WHITE) if c.chance(0.5) else c.path(points, c.count(2, 4), WHITE)
        box = box.shifted(box.width + 0.4 * c.size, 0)
    if c.chance(0.6):
        line_of_words(c, box.x0, box.cy - c.size, min(space.x1, box.x0 + 14 * c.size), 1.5 * c.size, c.bold)
    return box.y1


def page_tab(c: Canvas, space: Box) -> float:
    """Draw a page number in the corner of a tile, beside a running title."""
    box = somewhere(c, space, c.between(2, 3.5), c.between(1.8, 3.5))
    size, number = c.size * c.between(0.9, 1.6), c.pick(("7", "12", "38"))
    c.fill(box, c.colour(0, 130))
    x = c.pick((box.x0 + 1, box.x1 - c.width_of(number, size, c.bold) - 1))
    c.write(number, x, box.y1 - 1.05 * size, size, c.bold, WHITE)
    x = c.pick((box.x1 + 0.3 * c.size, box.x0 - 9 * c.size))
    for y in np.arange(box.y0, box.y1 - 0.5 * c.size, 0.8 * c.size):
        line_of_words(c, x, y, x + 8.7 * c.size, 0.7 * c.size)
    return box.y1


def handwriting(c: Canvas, space: Box) -> float:
    height, lines = c.between(1, 2.2) * c.size, c.count(1, 6)
    for y in space.y0 + height * np.arange(lines):
        x = space.x0
        while x < space.x1 - 6 * c.size:
            scribble(c, word := Box(x, y, x + c.between(3, 9) * c.size, y + height * c.between(0.6, 1.2)))
            x = word.x1 + c.size
    return space.y0 + lines * height


def stamp(c: Canvas, space: Box) -> float:
    """Draw a small form, stamped at a slant."""
    box, rows, slope = somewhere(c, space, c.between(8, 18), 1.4), c.count(2, 6), c.between(-0.15, 0.15)
    for row in range(rows):
        y, rise, middle = box.y0 + row * box.height, slope * box.width, 0.4
        corners = [(box.x0, y), (box.x1, y + rise), (box.x1, y + rise + box.height), (box.x0, y + box.height)]
        c.path(corners, 2, closed=True)
        c.path([(box.x0 + middle * box.width, y + middle * rise + dy) for dy in (0, box.height)], 2)
        c.write(c.pick(LABELS), box.x0 + 4, y + 0.2 * rise + 4, 0.8 * c.size)
    return box.y0 + (rows + 1) * box.height


def ornament(c: Canvas, space: Box) -> float:
    """Draw the stripes of a letterhead, a barcode, handwriting or a smudge."""
    kind, box = c.count(0, 4), somewhere(c, space, c.between(4, 14), c.between(1.5, 4))
    if kind == 0:
        stripe = Box(0, 0, c.between(0.5, 1.6) * c.size, c.between(2, 6) * c.size).shifted(
            c.between(0, space.x0), box.y0
        )
        for index in range(c.count(1, 4)):
            c.fill(stripe.shifted(0, index * stripe.height), c.pick((BLACK, c.colour(0, 200), c.colour(0, 200))))
    elif kind == 1:
        stripe, colour = (
            box._replace(x1=box.x0 + 4 * c.size, y1=box.y0 + c.between(0.3, 0.7) * c.size),
            c.colour(0, 200),
        )
        for index in range(3):
            c.fill(stripe.shifted(0, index * stripe.height * 2.6), colour)
    elif kind == 2:
        rows, columns = c.pick(((1, int(box.width / 3)), (int(box.height / 5), int(box.width / 5))))
        c.paste(box, (c.random.integers(0, 2, (rows, columns), np.uint8) * 255).repeat(4, 0).repeat(4, 1))
    elif kind == 3:
        scribble(c, box)
    else:
        c.polygon(c.random.uniform(box[:2], box[2:], (c.count(4, 12), 2)), c.colour(0, 120))
    return box.y1


def _open_lid(c: Canvas) -> None:
    """Draw the black that surrounds a small original, with a numbered sticker on it."""
    page = c.box
    dark = c.pick((page._replace(y0=c.between(0.3, 0.9) * page.y1), page._replace(x0=c.between(0.6, 0.95) * page.x1)))
    c.fill(dark, c.colour(0, 30))
    c.printed = [each for each in c.printed if not dark.holds_centre(each.box)]
    c.to_withhold = [box for box in c.to_withhold if not box.shared_area(dark)]
    x, y = c.between(dark.x0, dark.x1), c.between(dark.y0, dark.y1)
    c.fill(Box(x, y, x + c.between(5, 10) * c.size, y + c.between(1.5, 3) * c.size), WHITE)
    c.write(c.pick(VALUES), x + c.size, y + 0.2 * c.size)


def scanner_marks(c: Canvas) -> None:
    """Draw dark borders, dirt, punch holes and a frame around the page."""
    page, depth = c.box, c.between(0.5, 5) * c.size
    start, end = sorted(c.pick(((0, 1), (c.between(0, 1), c.between(0, 1)))))
    gap, colour = c.pick((0, 0, c.between(0, 1.2) * c.size)), c.colour(0, 40)
    borders = (
        Box(start * page.x1, gap, end * page.x1, gap + depth),
        Box(start * page.x1, page.y1 - depth - gap, end * page.x1, page.y1 - gap),
        Box(gap, start * page.y1, gap + depth / 2, end * page.y1),
        Box(page.x1 - depth / 2 - gap, start * page.y1, page.x1 - gap, end * page.y1),
    )
    for border in borders:
        if c.chance(0.3):
            c.shade(border, colour, c.chance(0.2))
            c.grain(border.padded(c.between(0, 2) * c.size), c.pick((0, c.between(0.1, 0.7))))
    if c.chance(0.15):
        _open_lid(c)
    for _ in range(c.pick((0, 1, 3))):
        x, y = c.between(0, page.x1), c.between(0, page.y1)
        c.grain(Box(x, y, x, y).padded(c.between(2, 25) * c.size, c.between(1, 15) * c.size), c.between(0.02, 0.5))
    if c.chance(0.35):
        x, radius = c.between(1.5, 3) * c.size, c.between(0.6, 1.1) * c.size
        for y in np.array((0.15, 0.5, 0.85)) * page.y1:
            c.disc(Box(x, y, x, y).padded(radius), BLACK)
    if c.chance(0.2):
        c.outline(page.padded(-c.between(0.5, 3) * c.size), c.count(1, 4))
