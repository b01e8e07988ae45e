"""Tables, with values withheld cell by cell, record by record or a column at a time."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from unbinder.geometry import Box, enclose
from unbinder_training.redactions.canvas import BLACK, CHARACTERS, LABELS, VALUES, WHITE, Canvas, Colour
from unbinder_training.redactions.text_blocks import column_edges, line_of_words

Content = Literal["label", "words", "value", "character", "tick box"]
Cover = Literal["text", "row high", "equal widths", "first part", "cell", "column"]
"""What a redaction in a table covers."""

CONTENTS: tuple[Content, ...] = (*get_args(Content), "value", "value", "value", "character")
COVERS: tuple[Cover, ...] = (*get_args(Cover), "text", "row high", "equal widths", "equal widths", "column")


@dataclass(frozen=True, slots=True)
class Column:
    x0: float
    x1: float
    content: Content
    alignment: float
    """From 0, for the left, to 1."""
    cover_width: float
    """Of its redactions, where they are all as wide."""


class Table:
    def __init__(self, canvas: Canvas, space: Box) -> None:
        self.canvas = c = canvas
        self.padding = c.size * c.between(0.25, 0.8)
        width = space.width * c.pick((1, 1, c.between(0.5, 1)))
        edges = column_edges(c, space.x0, space.x0 + width, c.count(2, max(2, min(8, int(width / c.size / 5)))))
        self.columns = [self._column(x0, x1, first=x0 == space.x0) for x0, x1 in pairwise(edges)]
        pitch, rows = c.size * c.between(1.2, 2.6), c.pick((c.count(2, 6), c.count(2, 16)))
        heights = [pitch] * rows if c.chance(0.5) else [pitch * c.pick((1, 1, 1, 2)) for _ in range(rows)]
        self.row_edges: list[float] = np.cumsum([space.y0, *heights]).tolist()
        self.heading_ground = c.pick((WHITE, WHITE, c.colour(0, 90), c.colour(140, 230)))
        self.heading_font = c.pick((c.font, c.bold))
        self.shading = c.pick(("", "", "", "rows", "column", "cells"))
        self.shaded_column = c.pick(self.columns)
        self.tint = c.colour(170, 235)
        self.dotted = c.chance(0.2)
        self.cell_gap = c.pick((0, 0, 0, 2))
        self.ruling = c.pick(("all", "all", "all", "rows", ""))
        self.line = c.pick((1, 1, 2, 3))
        self.line_colour = c.pick((BLACK, c.colour(0, 140), c.colour(0, 210)))
        self.filled_share = c.pick((1, 1, 0.9, 0.7, 0.3, 0.05))
        self.cover = c.pick(COVERS)
        self.tick_side = c.size * c.between(0.45, 0.8)

    def draw(self, secrecy: float) -> None:
        c = self.canvas
        secret_columns = {c.pick(self.columns) for _ in range(c.pick((1, 1, 2, 4))) if c.chance(1.5 * secrecy)}
        secret_row_share = secrecy * c.pick((0, 0, 0.25))
        for row, (y0, y1) in enumerate(pairwise(self.row_edges)):
            secret_row = c.chance(secret_row_share)
            for column in self.columns:
                cell = Box(column.x0, y0, column.x1, y1)
                ground = self._draw_cell(cell, row, column)
                if row and self.cover == "column" and column in secret_columns:
                    self._write(cell, column, c.pick(VALUES), ground)
                elif row and (secret_row or column in secret_columns or c.chance(0.04 * secrecy)):
                    self._withhold(cell, column, ground)
                elif not row and c.chance(0.9):
                    self._write(cell, column, c.pick(LABELS), ground, self.heading_font)
                elif row and c.chance(0.9 if column is self.columns[0] else self.filled_share):
                    self._fill_in(cell, column, ground)
        for column in self.columns:
            if self.cover == "column" and column in secret_columns:
                body = Box(column.x0, self.row_edges[1], column.x1, self.row_edges[-1])
                c.to_withhold.append(body.padded(-0.8 * self.padding, -0.25 * c.size))

    def _column(self, x0: float, x1: float, first: bool) -> Column:
        c = self.canvas
        content: Content = c.pick(("label", "words")) if first else c.pick(CONTENTS)
        cover_width = c.size * (c.between(0.6, 1.2) if content == "character" else c.between(2, 11))
        return Column(x0, x1, content, 0 if first else c.pick((0, 0, 0.5, 1)), cover_width)

    def _draw_cell(self, cell: Box, row: int, column: Column) -> Colour:
        """Shade and rule the cell, and return its colour."""
        c = self.canvas
        shaded = {"rows": row % 2, "column": column is self.shaded_column, "cells": c.chance(0.25)}.get(self.shading)
        ground = self.heading_ground if not row else self.tint if shaded else WHITE
        if ground != WHITE:
            c.shade(cell.padded(-self.cell_gap), ground, self.dotted and min(ground) > 100)
        if self.ruling == "all":
            c.outline(cell._replace(x1=cell.x1 + self.line, y1=cell.y1 + self.line), self.line, self.line_colour)
        elif self.ruling == "rows":
            c.fill(cell._replace(y0=cell.y1 - self.line), self.line_colour)
        return ground

    def _fill_in(self, cell: Box, column: Column, ground: Colour) -> Box | None:
        """Print the column's kind of content, and return its box if it is text."""
        c = self.canvas
        if column.content == "tick box":
            x, y = self._left(cell, column, self.tick_side), cell.cy - self.tick_side / 2
            box = Box(x, y, x + self.tick_side, y + self.tick_side)
            c.fill(box, BLACK) if c.chance(0.5) else c.outline(box)
            return None
        if column.content == "words":
            x, size = cell.x0 + self.padding, self._text_size(cell)
            end = min(cell.x1 - self.padding, x + c.between(4, 14) * size)
            words = line_of_words(c, x, cell.cy - 0.58 * size, end, size)
            return enclose(words) if words else None
        texts = {"label": LABELS, "value": VALUES, "character": CHARACTERS}[column.content]
        return self._write(cell, column, c.pick(texts), ground)

    def _withhold(self, cell: Box, column: Column, ground: Colour) -> None:
        c = self.canvas
        size = self._text_size(cell)
        row_high = cell.padded(0, -max(0.1 * c.size, (cell.height - 1.4 * size) / 2))
        if self.cover == "equal widths":
            width = min(column.cover_width, cell.width - 2 * self.padding)
            x = self._left(cell, column, width)
            line_of_words(c, x, cell.cy - 0.58 * size, x + width, size)
            c.to_withhold.append(row_high._replace(x0=x, x1=x + width))
        elif self.cover == "first part" and cell.width > 6 * c.size:
            box = row_high._replace(x0=cell.x0 + self.padding, x1=cell.x0 + self.padding + 2.2 * c.size)
            c.write("1978", box.x1 + 0.2 * c.size, cell.cy - 0.58 * size, size)
            c.to_withhold.append(box)
        elif text := self._fill_in(cell, column, ground):
            longer = 0 if column.content == "character" else c.between(0, 2) * c.size
            text = text._replace(x1=min(cell.x1 - 0.25 * c.size, text.x1 + longer))
            covers = {"text": text, "cell": cell.padded(-0.25 * c.size)}
            c.to_withhold.append(covers.get(self.cover, row_high._replace(x0=text.x0, x1=text.x1)))

    def _write(self, cell: Box, column: Column, text: str, ground: Colour, font: str = "") -> Box | None:
        """Print the text if it fits in the cell."""
        c, size = self.canvas, self._text_size(cell)
        width = c.width_of(text, size, font)
        if width > cell.width - 2 * self.padding:
            return None
        colour = WHITE if min(ground) < 100 else BLACK
        return c.write(text, self._left(cell, column, width), cell.cy - 0.58 * size, size, font, colour)

    def _left(self, cell: Box, column: Column, width: float) -> float:
        return cell.x0 + self.padding + column.alignment * (cell.width - 2 * self.padding - width)

    def _text_size(self, cell: Box) -> float:
        return min(self.canvas.size, cell.height / 1.35)


def table(c: Canvas, space: Box, secrecy: float) -> float:
    """Draw a table down from the top of the space, and return where it ended."""
    drawn = Table(c, space)
    drawn.draw(secrecy)
    return drawn.row_edges[-1]
