"""Charts and diagrams, whose bars and boxes look like redactions."""

import numpy as np

from unbinder.geometry import Box
from unbinder_training.redactions.artwork import somewhere
from unbinder_training.redactions.canvas import BLACK, LABELS, VALUES, WHITE, Canvas


def chart(c: Canvas, space: Box) -> float:
    box = somewhere(c, space, c.between(14, 40), c.between(7, 18)).padded(-c.size)
    colours, count = [c.colour(0, 215) for _ in range(c.pick((1, 1, 2, 3)))], c.count(3, 10)
    upright, thickness, dotted, edged = c.chance(0.6), c.between(0.45, 1), c.chance(0.2), c.chance(0.4)
    colours = [WHITE] if edged and c.chance(0.3) else colours
    if c.chance(0.4):
        c.outline(box, c.count(1, 2))
    for y in np.linspace(box.y0, box.y1, c.count(3, 6)) if upright else ():
        c.write(c.pick(VALUES[:3]), box.x0 - 1.5 * c.size, y - 0.5 * c.size, 0.8 * c.size)
        c.fill(Box(box.x0, y, box.x0 + box.width * c.pick((0.01, 0.01, 1)), y + 1), (120, 120, 120))
    c.path([(box.x0, box.y0), (box.x0, box.y1), (box.x1, box.y1)], c.count(1, 2))
    for index in range(count):
        start, end, value = (
            (index + 0.3) / (count + 0.5),
            (index + 0.3 + thickness) / (count + 0.5),
            c.between(0.1, 0.95),
        )
        x0, y0, x1, y1 = (start, 1 - value, end, 1) if upright else (0, start, value, end)
        bar = Box(x0 * box.width, y0 * box.height, x1 * box.width, y1 * box.height).shifted(box.x0, box.y0)
        c.shade(bar, colours[index % len(colours)], dotted and colours[0] != WHITE)
        if edged:
            c.outline(bar)
        if c.chance(0.8):
            c.write(c.pick(VALUES), *((bar.x0, box.y1 + 4) if upright else (bar.x1 + 6, bar.y0)), 0.75 * c.size)
    return box.y1 + c.size


def diagram(c: Canvas, space: Box) -> float:
    """Boxes joined by lines, or a line drawing."""
    area, line = somewhere(c, space, c.between(16, 45), c.between(6, 16)), c.count(1, 3)
    points = c.random.uniform(area[:2], area[2:], (c.count(3, 8), 2))
    c.path(
        np.column_stack([points[:, 0].repeat(2)[1:], points[:, 1].repeat(2)[:-1]]) if c.chance(0.6) else points, line
    )
    ground, labelled = c.pick((WHITE, WHITE, c.colour(120, 230))), c.chance(0.7)
    for x, y in points:
        box = Box(x, y, x, y).padded(c.between(2, 4.5) * c.size, c.between(0.7, 1.6) * c.size)
        if c.chance(0.25):
            c.disc(box, BLACK, line)
            continue
        c.fill(box, ground)
        c.outline(box, line)
        if labelled:
            c.write(c.pick(LABELS[:9]), box.x0 + 0.5 * c.size, y - 0.55 * c.size, 0.9 * c.size)
    return area.y1 + c.size


def bare_bars(c: Canvas, space: Box) -> float:
    """Level bars, which only their one axis tells from the lines of a withheld address."""
    thickness, count, colour = c.size * c.between(0.9, 2.4), c.count(3, 7), c.pick((BLACK, c.colour(0, 200)))
    x, pitch, line = space.x0 + c.between(0, 7) * c.size, thickness * c.between(1.25, 2), c.count(1, 3)
    named, numbered, overhang = c.chance(0.5), c.chance(0.4), c.between(0.3, 1.5) * c.size
    c.fill(Box(x - line, space.y0 - overhang, x, space.y0 + (count - 1) * pitch + thickness + overhang), BLACK)
    for y in space.y0 + pitch * np.arange(count):
        c.fill(bar := Box(x, y, x + c.between(0.1, 0.7) * space.width, y + thickness), colour)
        if named:
            c.write(name := c.pick(LABELS[:9]), x - c.width_of(name) - 0.5 * c.size, bar.cy - 0.6 * c.size)
        if numbered:
            c.write(c.pick(VALUES[:5]), bar.x1 + 0.4 * c.size, bar.cy - 0.6 * c.size)
    return space.y0 + count * pitch
