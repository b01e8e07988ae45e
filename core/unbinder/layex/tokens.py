"""Classifying cells. A token is a set of bits: one for any text, and one for each entity that the text matches."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count

import numpy as np

from unbinder.layex.dates import DATE_SHAPE, FIRST_YEAR, LAST_YEAR, YEAR_SHAPE
from unbinder.layex.numbers import COMMA, NUMBER_SHAPE, POINT, amount
from unbinder.layex.wording import TOTAL_SHAPE
from unbinder.spreadsheets.grid import Grid
from unbinder.user_regex import UserRegex

BUILT_IN = ("NUMBER", "DATE", "TOTAL", "YEAR")
"""The entities that every table has, in the order of their bits."""
BLANK, TEXT, NUMBER, DATE, TOTAL, YEAR = 0, 1, 2, 4, 8, 16
COVERED = NUMBER  # no cell is a number without being text, so this token is free to mean "part of the cell before"


@dataclass(frozen=True, eq=False)
class TokenGrid(Grid):
    """A grid whose distinct values have been classified."""

    entities: tuple[str, ...]
    value_tokens: np.ndarray
    amounts: np.ndarray
    """By decimal mark and value: the number that it is, or NaN."""

    @cached_property
    def tokens(self) -> np.ndarray:
        return self.value_tokens[self.codes]

    def signatures(self, repeat_merged: bool) -> tuple[list[Sequence[int]], list[int]]:
        """The distinct lines of tokens, and which of them each line is."""
        tokens = self.tokens if repeat_merged else np.where(self.from_left, COVERED, self.tokens)
        tokens = np.ascontiguousarray(tokens)
        index: defaultdict[bytes, int] = defaultdict(count().__next__)
        lines = list(map(index.__getitem__, tokens.view(f"V{tokens.itemsize * self.width}").ravel().tolist()))
        distinct = np.frombuffer(b"".join(index), tokens.dtype).reshape(-1, self.width)
        pack = bytes if tokens.itemsize == 1 else tuple
        return [pack(line[line != COVERED].tolist()) for line in distinct], lines


def entity_names(user_entities: Mapping[str, str]) -> tuple[str, ...]:
    """The built-in entities and then the user's, in the order of their bits."""
    return tuple(dict.fromkeys([*BUILT_IN, *user_entities]))


def entity_bit(entities: Sequence[str], name: str) -> int:
    """The bit that a token has if its text matches the named entity."""
    return 2 << entities.index(name)


def tokenise(grid: Grid, user_entities: Mapping[str, str]) -> TokenGrid:
    """The grid with the token and the amounts of each of its distinct values."""
    entities = entity_names(user_entities)
    tokens = np.full(len(grid.texts), TEXT, np.min_scalar_type(2 ** (len(entities) + 1) - 1))

    def matching(fits: Callable[[str], object], among: np.ndarray) -> np.ndarray:
        return among[np.fromiter(map(bool, map(fits, grid.texts[among])), bool, len(among))]

    written = np.flatnonzero(np.isnan(grid.typed))
    amounts = np.stack([grid.typed, grid.typed])
    shaped = matching(NUMBER_SHAPE.fullmatch, written)
    for decimal in (POINT, COMMA):
        amounts[decimal, shaped] = [amount(text, decimal) for text in grid.texts[shaped]]
    tokens[np.isfinite(amounts).any(axis=0)] |= NUMBER
    in_range = np.flatnonzero((amounts[POINT] >= FIRST_YEAR) & (amounts[POINT] <= LAST_YEAR))
    tokens[matching(re.compile(YEAR_SHAPE).fullmatch, in_range)] |= YEAR
    words = written[tokens[written] == TEXT]
    tokens[matching(DATE_SHAPE.fullmatch, words)] |= DATE
    tokens[matching(TOTAL_SHAPE.fullmatch, words[["total" in text.lower() for text in grid.texts[words]]])] |= TOTAL
    for name, expression in user_entities.items():
        fits = UserRegex(expression, by_line=False).is_all_of
        tokens[matching(fits, np.arange(len(tokens)))] |= entity_bit(entities, name)
    tokens[0] = BLANK
    inherited = {field.name: getattr(grid, field.name) for field in fields(Grid)}
    return TokenGrid(**inherited, entities=entities, value_tokens=tokens, amounts=amounts)


def token_text(token: int, entities: Sequence[str]) -> str:
    """A token as a pattern would spell it."""
    if token <= TEXT:
        return "v" if token else "s"
    return "/" + "+".join(name for name in entities if token & entity_bit(entities, name)) + "/"
