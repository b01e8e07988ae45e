"""Trying the user's patterns and the default ones on a table, to give each line its role."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from unbinder.config.layex import LayexSettings
from unbinder.layex.automaton import Automaton, compile_pattern
from unbinder.layex.matching import Capture, Matcher, Mismatch
from unbinder.layex.outline import NOTE_WORDS, outline_of
from unbinder.layex.syntax import parse_pattern
from unbinder.layex.tokens import TokenGrid, entity_names

ROLES = ("skipped", "preamble", "caption", "header", "subheader", "row", "subfooter", "footer")
SKIPPED, PREAMBLE, CAPTION, HEADER, SUBHEADER, ROW, SUBFOOTER, FOOTER = range(len(ROLES))
OFFSETS = (0, 1, 2)
"""How many lines a user's pattern may skip before it starts."""

DEFAULT_PATTERNS = {
    "grouped": "HEAD [(?<subheader>v$) DATA+ (?<subfooter>v$|/TOTAL/.*$)]+ FOOT",
    "sectioned": "HEAD [(?<subheader>v$) DATA+ (?<subfooter>/TOTAL/.*$)?]+ FOOT",
    "nested": "HEAD [(?<subheader>[v|/YEAR/|/DATE/]$)+ [DATA|(?<subfooter>/TOTAL/.*$)]+?]+ FOOT",
    "plain": "HEAD (?<row>.+$)+? (?<footer>/TOTAL/.*$)?",
}
LIST = "(?<header>S$) (?<row>S$)+"
KEY_VALUES = "(?<row>[(?<key>S)(?<value>.)s*]+$)+"


@dataclass(frozen=True, eq=False)
class Parse:
    """The roles that a matching pattern gave to a table's lines."""

    pattern: str
    """The name of a default pattern, or the text of the user's."""
    roles: np.ndarray
    """For each line, an index into ROLES."""
    by_default: bool
    captures: dict[int, list[Capture]] = field(default_factory=dict)
    """By line, in a key-value grid."""


@dataclass(frozen=True, slots=True)
class _Attempt:
    name: str
    automaton: Automaton
    start: int
    stop: int
    by_default: bool


def user_patterns(settings: LayexSettings) -> list[Automaton]:
    """The settings' patterns, compiled."""
    entities, strict = entity_names(settings.entities), settings.trailing == "strict"
    return [
        _compiled(each.pattern, entities, strict, None if each.roles is None else tuple(each.roles.items()))
        for each in settings.patterns
    ]


def parse_grid(grid: TokenGrid, settings: LayexSettings) -> Parse | Mismatch:
    """The first pattern that matches, or else where the longest partial match stopped."""
    longest = furthest = 0
    signatures = lru_cache(grid.signatures)
    for attempt in _attempts(grid, settings):
        distinct, lines = signatures(settings.merged == "repeat" and not attempt.by_default)
        matcher = Matcher(attempt.automaton, distinct)
        ends = matcher.match(lines[attempt.start : attempt.stop])
        if not isinstance(ends, Mismatch):
            return _parse(attempt, matcher, lines, ends)
        if ends.line > longest:
            longest, furthest = ends.line, attempt.start + ends.line
    return Mismatch(furthest)


@lru_cache(256)
def _compiled(
    pattern: str, entities: tuple[str, ...], strict: bool = False, roles: tuple[tuple[int, str], ...] | None = None
) -> Automaton:
    return compile_pattern(parse_pattern(pattern, entities, None if roles is None else dict(roles)), entities, strict)


def _attempts(grid: TokenGrid, settings: LayexSettings) -> Iterator[_Attempt]:
    # The user's get all their offsets first, because `plain` matches almost anything at offset 0.
    for offset in OFFSETS[: grid.height]:
        for each, automaton in zip(settings.patterns, user_patterns(settings), strict=True):
            yield _Attempt(each.pattern, automaton, offset, grid.height, by_default=False)
    if settings.default_patterns:
        for name, pattern, start, stop in _defaults(grid):
            yield _Attempt(name, _compiled(pattern, grid.entities), start, stop, by_default=True)


def _defaults(grid: TokenGrid) -> Iterator[tuple[str, str, int, int]]:
    """The default patterns that could suit the table, each with the lines that it is to match."""
    outline = outline_of(grid)
    stop = grid.height - outline.notes
    if grid.width == 1:
        if len(grid.line_texts(0)[0].split()) < NOTE_WORDS:
            yield "list", LIST, 0, stop
        return
    pairs = np.flatnonzero(grid.written.sum(axis=1) > 1)
    if len(pairs) and all(text.endswith(":") for text in grid.texts[grid.codes[pairs, 0]]):
        first = next(line for line in range(grid.height) if grid.line_texts(line)[0].endswith(":"))
        yield "key-value", KEY_VALUES, first, grid.height
    prefix = {0: "headless ", 1: ""}.get(outline.headers, "stacked ")
    head = "HEAD" if outline.headers == 1 else f"(?<header>.+$){{{outline.headers}}}"
    for name, pattern in DEFAULT_PATTERNS.items():
        yield prefix + name, pattern.replace("HEAD", head), outline.titles, stop
        if name == "grouped" and outline.notes:  # the first note may be what closes the last group
            yield prefix + name, pattern.replace("HEAD", head), outline.titles, stop + 1


def _parse(attempt: _Attempt, matcher: Matcher, lines: list[int], ends: list[int]) -> Parse:
    states = attempt.automaton.states
    role_of = np.array([ROLES.index(s.label) if s.label in ROLES else SKIPPED for s in states], np.uint8)
    roles = np.full(len(lines), FOOTER, np.uint8)
    roles[: attempt.start] = CAPTION if attempt.by_default else PREAMBLE
    roles[attempt.start : attempt.stop] = role_of[ends]
    captures = {}
    if attempt.automaton.captures:
        boundary, traced = attempt.automaton.start, lru_cache(1024)(matcher.captures)
        for line, end in enumerate(ends, attempt.start):
            if found := traced(boundary, lines[line], end):
                captures[line] = found
                roles[line] = roles[line] or ROW
            boundary = states[end].targets[0]
    return Parse(attempt.name, roles, attempt.by_default, captures)
