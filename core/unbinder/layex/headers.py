"""Naming columns from their header lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from unbinder.layex.dates import names_a_period
from unbinder.layex.tokens import TOTAL, TokenGrid


@dataclass(frozen=True, slots=True)
class HeaderCell:
    text: str
    token: int
    origin: int


@dataclass(frozen=True, slots=True)
class Heading:
    """What stands above a column, from the top, without repeats."""

    cells: tuple[HeaderCell, ...]

    @property
    def name(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def says_total(self) -> bool:
        return any(cell.token & TOTAL for cell in self.cells)

    @property
    def says_period(self) -> bool:
        return any(names_a_period(cell.text) for cell in self.cells)


def headings_of(header: TokenGrid) -> list[Heading]:
    """The heading of each column, from a grid of the header lines alone."""
    source = np.tile(np.arange(header.width), (header.height, 1))
    if not (header.from_left & (header.codes != 0)).any():
        # A CSV file has no merged cells: a name above several columns stands over the first, then blanks follow.
        for line in range(header.height - 1):
            for column in range(1, header.width):
                same_parent = line == 0 or source[line - 1, column] == source[line - 1, column - 1]
                named_below = header.codes[line + 1 :, column - 1 : column + 1].any(axis=0).all()
                if not header.codes[line, column] and same_parent and named_below:
                    source[line, column] = source[line, column - 1]
    headings = []
    for column in range(header.width):
        cells: dict[str, HeaderCell] = {}
        for place in enumerate(source[:, column].tolist()):
            text = " ".join(header.texts[header.codes[place]].split())
            if text.strip("-–—"):
                cells.setdefault(text, HeaderCell(text, int(header.tokens[place]), int(header.origins[place])))
        headings.append(Heading(tuple(cells.values())))
    return headings


def distinct_names(names: Iterable[str], reserved: Sequence[str] = ()) -> list[str]:
    """The names, with `_2`, `_3` and so on after those already taken in any letter case."""
    taken = {name.casefold(): 1 for name in reserved}
    distinct = []
    for name in names:
        candidate, key = name, name.casefold()
        while candidate.casefold() in taken:
            taken[key] += 1
            candidate = f"{name}_{taken[key]}"
        taken[candidate.casefold()] = 1
        distinct.append(candidate)
    return distinct
