"""Charts and diagrams, whose bars and boxes look like redactions."""

from collections.abc import Sequence

import numpy as np

from unbinder.geometry import Box
from unbinder_training.redactions.artwork import somewhere
from unbinder_training.redactions.canvas import BLACK, LABELS, VALUES, WHITE, Canvas, Colour
from unbinder_training.redactions.text_blocks import line_of_words

GRADIENT_STEPS = 24


def chart(c: Canvas, space: Box) -> float:
    """Draw bars or a line on a plain or tinted ground, with any of a frame, gridlines, data labels and a legend."""
    frame = somewhere(c, space, c.between(16, 44), c.between(10, 24))
    vertical, has_legend = c.chance(0.55), c.chance(0.45)
    size = c.size * c.between(0.65, 1)
    label_width = 3.5 * size if vertical else c.between(0.15, 0.45) * frame.width
    plot = Box(frame.x0 + label_width, frame.y0 + size, frame.x1 - size, frame.y1 - (5.5 if has_legend else 2) * size)
    if c.chance(0.2):
        c.fill(frame, c.colour(205, 245))
    if c.chance(0.5):
        c.outline(frame, c.count(1, 2), c.colour(0, 170))
    _plot_area(c, plot, vertical, size)
    colours = [c.pick((c.colour(0, 110), c.colour(0, 215))) for _ in range(c.pick((1, 1, 2, 3)))]
    if vertical and c.chance(0.2):
        heights = c.random.uniform(plot.y0, plot.y1, c.count(4, 12))
        c.path(np.column_stack([np.linspace(plot.x0, plot.x1, len(heights)), heights]), c.count(2, 4), colours[0])
    else:
        _bars(c, plot, vertical, colours, size)
    if has_legend:
        _legend(c, Box(plot.x0, frame.y1 - 3.4 * size, plot.x1, frame.y1 - 0.4 * size), colours, size)
    return frame.y1


def _plot_area(c: Canvas, plot: Box, vertical: bool, size: float) -> None:
    """Draw the ground, the axes and the scale."""
    top = c.pick((WHITE, c.colour(150, 240)))
    bottom = c.pick((top, top, c.colour(200, 250)))
    for step, colour in enumerate(np.linspace(top, bottom, GRADIENT_STEPS).astype(int).tolist()):
        y = plot.y0 + step * plot.height / GRADIENT_STEPS
        c.fill(plot._replace(y0=y, y1=y + plot.height / GRADIENT_STEPS + 1), tuple(colour))
    line, gridded = c.pick((BLACK, c.colour(60, 210))), c.chance(0.6)
    for share in np.linspace(0, 1, c.count(3, 11)):
        x, y = plot.x0 + share * plot.width, plot.y0 + share * plot.height
        if gridded:
            c.fill(plot._replace(y0=y, y1=y + 1) if vertical else plot._replace(x0=x, x1=x + 1), line)
        left, top_edge = (plot.x0 - 1.6 * size, y - 0.6 * size) if vertical else (x - 0.4 * size, plot.y1 + 0.3 * size)
        c.write(c.pick(VALUES[:3]), left, top_edge, size)
    if c.chance(0.35):
        c.outline(plot, c.count(1, 2), line)
    c.path([(plot.x0, plot.y0), (plot.x0, plot.y1), (plot.x1, plot.y1)], c.count(1, 2), line)


def _bars(c: Canvas, plot: Box, vertical: bool, colours: Sequence[Colour], size: float) -> None:
    values = [c.between(0.06, 0.95) for _ in range(c.count(3, 11))]
    if c.chance(0.4):
        values = sorted((value**2 + 0.05 for value in values), reverse=True)
    thickness, dotted, edged = c.between(0.35, 1), c.chance(0.25), c.chance(0.4)
    colours = [WHITE] if edged and c.chance(0.2) else colours
    numbers = c.pick(("", "", "plain", "boxed"))
    for index, value in enumerate(values):
        start, end = ((index + 0.5 + side * thickness / 2) / len(values) for side in (-1, 1))
        x0, y0, x1, y1 = (start, 1 - value, end, 1) if vertical else (0, start, value, end)
        bar = Box(x0 * plot.width, y0 * plot.height, x1 * plot.width, y1 * plot.height).shifted(plot.x0, plot.y0)
        c.shade(bar, colours[index % len(colours)], dotted and colours[0] != WHITE)
        if edged:
            c.outline(bar)
        name = c.pick(VALUES[:3]) if vertical else " ".join(c.pick(LABELS[:9]) for _ in range(c.count(1, 2)))
        width = c.width_of(name, size)
        place = (bar.cx - width / 2, plot.y1 + 4) if vertical else (plot.x0 - width - size / 2, bar.cy - 0.6 * size)
        c.write(name, *place, size)
        if numbers:
            x, y = (bar.x0, bar.y0 + c.pick((-1.5, 1)) * size) if vertical else (bar.x1 + size / 2, bar.cy - 0.6 * size)
            number = c.pick(("27.5", "43.9%", "1,480", "12"))
            if numbers == "boxed":
                c.fill(box := Box(x, y, x + c.width_of(number, size), y + 1.2 * size).padded(0.2 * size), WHITE)
                c.outline(box)
            c.write(number, x, y, size)


def _legend(c: Canvas, box: Box, colours: Sequence[Colour], size: float) -> None:
    if c.chance(0.6):
        c.fill(box, WHITE)
        c.outline(box)
    width, height = size * c.pick((0.9, c.between(1, 4))), size * c.between(0.6, 1.2)
    for index, colour in enumerate(colours):
        x, y = box.x0 + size / 2 + index // 2 * box.width / 2, box.y0 + (0.2 + 1.4 * (index % 2)) * size
        c.fill(key := Box(x, y, x + width, y + height), colour)
        line_of_words(c, key.x1 + 0.6 * size, key.cy - 0.6 * size, key.x1 + c.between(5, 12) * size, size)


def diagram(c: Canvas, space: Box) -> float:
    """Draw boxes joined by lines, or a line drawing."""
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
    """Draw horizontal bars, which only their one axis tells from the lines of a withheld address."""
    thickness, count, colour = c.size * c.between(0.9, 2.4), c.count(3, 7), c.pick((BLACK, c.colour(0, 200)))
    x, pitch, line = space.x0 + c.between(0, 7) * c.size, thickness * c.between(1.25, 2), c.count(1, 3)
    named, numbered, overhang = c.chance(0.5), c.chance(0.4), c.between(0.3, 1.5) * c.size
    c.fill(Box(x - line, space.y0 - overhang, x, space.y0 + (count - 1) * pitch + thickness + overhang), BLACK)
    if c.chance(0.3):
        for tick in np.linspace(x, x + 0.7 * space.width, c.count(3, 7))[1:]:
            c.fill(Box(tick, space.y0 - overhang, tick + 1, space.y0 + count * pitch), (120, 120, 120))
            c.write(c.pick(VALUES[:3]), tick - 0.3 * c.size, space.y0 + count * pitch, 0.8 * c.size)
    for y in space.y0 + pitch * np.arange(count):
        c.fill(bar := Box(x, y, x + c.between(0.1, 0.7) * space.width, y + thickness), colour)
        if named:
            c.write(name := c.pick(LABELS[:9]), x - c.width_of(name) - 0.5 * c.size, bar.cy - 0.6 * c.size)
        if numbered:
            c.write(c.pick(VALUES[:5]), bar.x1 + 0.4 * c.size, bar.cy - 0.6 * c.size)
    return space.y0 + count * pitch + c.size
