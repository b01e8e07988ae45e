"""Repeated boxes that withhold nothing: numbered headings, shaded cells, a band of captions, a ledger's grid.

Each draws down from the top of its space, and returns where it ended.
"""

from itertools import pairwise

import numpy as np

from unbinder.geometry import Box
from unbinder_training.redactions.canvas import BLACK, LABELS, VALUES, WHITE, Canvas
from unbinder_training.redactions.text_blocks import column_edges, line_of_words

CODE_LIKE_VALUES = ("B2", "B6", "Exempt", "3")


def numbered_headings(c: Canvas, space: Box) -> float:
    """Draw a column of tiles with a number in each, and often a title beside it."""
    width, height = c.size * c.between(1.3, 3.2), c.size * c.between(1.2, 1.9)
    pitch, count = height + c.size * c.between(0.6, 5), c.count(2, 6)
    ground = c.pick((BLACK, c.colour(0, 90), c.colour(150, 220)))
    titled, indent = c.chance(0.6), c.pick((0.5, c.between(0.2, 0.5)))
    for index in range(count):
        tile = Box(0, 0, width, height).shifted(space.x0, space.y0 + index * pitch)
        c.fill(tile, ground)
        y = tile.cy - 0.6 * c.size
        c.write(
            str(index + 1), tile.x0 + indent * (width - 0.6 * c.size), y, colour=WHITE if min(ground) < 100 else BLACK
        )
        if titled:
            line_of_words(c, tile.x1 + 0.7 * c.size, y, tile.x1 + c.between(6, 22) * c.size, font=c.bold)
    return space.y0 + count * pitch


def shaded_cells(c: Canvas, space: Box) -> float:
    """Draw a table whose cells are all tinted, with paper between them and some left empty."""
    edges = column_edges(c, space.x0, space.x0 + space.width * c.between(0.5, 1), c.count(2, 5))
    height, gap, rows = c.size * c.between(1.5, 2.6), c.size * c.between(0.06, 0.28), c.count(2, 6)
    ground, size, filled_share = c.colour(140, 228), c.size * c.between(0.75, 1), c.between(0.4, 0.9)
    for row in range(rows):
        for x0, x1 in pairwise(edges):
            cell = Box(x0, space.y0 + row * height, x1, space.y0 + (row + 1) * height).padded(-gap)
            c.fill(cell, ground)
            text = c.pick(c.pick((LABELS, VALUES, CODE_LIKE_VALUES)) if row else LABELS)
            if c.chance(filled_share) and c.width_of(text, size) < cell.width - size:
                c.write(text, cell.x0 + 0.3 * size, cell.cy - 0.6 * size, size)
    return space.y0 + rows * height


def caption_band(c: Canvas, space: Box) -> float:
    """Draw the dark band at the head of an invoice's columns, with small light captions and figures under it."""
    band = space._replace(y1=space.y0 + c.size * c.between(0.9, 1.7))
    size, ruled = band.height * c.between(0.45, 0.7), c.chance(0.6)
    c.fill(band, c.colour(0, 50))
    for x0, x1 in pairwise(column_edges(c, space.x0, space.x1, c.count(2, 6))):
        if c.chance(0.85):
            c.write(
                c.pick(LABELS).upper(), x0 + c.between(0.05, 0.4) * (x1 - x0), band.cy - 0.6 * size, size, "", WHITE
            )
        if ruled:
            c.fill(band._replace(x0=x1 - 2, x1=x1), WHITE)
            c.fill(Box(x1 - 1, band.y1, x1, band.y1 + 4 * c.size), BLACK)
        c.write(c.pick(VALUES), x0 + c.size, band.y1 + 0.5 * c.size)
    return band.y1 + 4 * c.size


def ledger(c: Canvas, space: Box) -> float:
    """Draw ruled paper with open sides and columns of very different widths, on which little is written."""
    pitch, rows, colour = c.size * c.between(1.3, 3), c.count(4, 14), c.colour(0, 130)
    bottom = space.y0 + rows * pitch
    for y in np.linspace(space.y0, bottom, rows + 1):
        c.fill(space._replace(y0=y, y1=y + c.count(1, 2)), colour)
    x = space.x0 + c.between(0, 8) * c.size
    while x < space.x1:
        c.fill(Box(x, space.y0 - 0.5 * c.size, x + c.count(1, 2), bottom + c.between(0, 2) * c.size), colour)
        width = c.size * c.pick((c.between(1.2, 3), c.between(3, 20)))
        for row in range(c.pick((0, 0, c.count(1, rows)))):
            line_of_words(c, x + 0.4 * c.size, space.y0 + (row + 1) * pitch - 1.2 * c.size, min(space.x1, x + width))
        x += width
    return bottom + 2 * c.size
