"""Parsing a pattern into a tree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn, get_args

from unbinder.config.layex import Role
from unbinder.errors import UnbinderError

MAX_STATES = 10_000
MAX_DEPTH = 100
NUMBERED_ROLES = {1: "caption", 2: "header", 4: "subheader", 5: "row", 6: "subfooter", 7: "footer"}
SHORTHANDS = {
    "HEAD": "(?<caption>S$)*(?<header>.+S.*$)",
    "DATA": "(?<row>[/^TOTAL/|v|s].*S.*$)",
    "FOOT": "(?<footer>v$|/TOTAL/.*$)?",
}
QUANTIFIER = re.compile(r"[?*+]|\{([0-9]{0,9})(,?)([0-9]{0,9})\}")
ENTITY = re.compile(r"/(\^?)(\w+)/")
GROUP_NAME = re.compile(r"\?<(\w+)>")


class PatternError(UnbinderError):
    """A fault in a pattern, shown with a caret under the character at `offset`."""

    def __init__(self, pattern: str, offset: int, cause: str) -> None:
        shown = re.sub(r"\s", " ", pattern)
        super().__init__(f"Bad pattern at character {offset + 1}: {cause}\n  {shown}\n  {' ' * offset}^")
        self.pattern, self.offset, self.cause = pattern, offset, cause

    def __reduce__(self) -> tuple[type, tuple[str, int, str]]:
        """So that it can be raised in a worker."""
        return PatternError, (self.pattern, self.offset, self.cause)


@dataclass(frozen=True, slots=True)
class CellTest:
    """Matches one cell."""

    letter: str
    """One of `sevSEV.`; `/` for an entity cell that carries the entity, `^` for one that lacks it."""
    entity: str = ""


@dataclass(frozen=True, slots=True)
class RowEnd:
    """Matches the end of a row."""


@dataclass(frozen=True, slots=True)
class Group:
    """Alternatives in order of preference, each a sequence."""

    branches: tuple[tuple["Node", ...], ...]
    role: str = ""


@dataclass(frozen=True, slots=True)
class Repeat:
    """Matches its body from `least` to `most` times, or without bound if that is None."""

    body: "Node"
    least: int
    most: int | None
    lazy: bool


Node = CellTest | RowEnd | Group | Repeat


def parse_pattern(pattern: str, entities: Sequence[str], roles: Mapping[int, str] | None = None) -> Group:
    """The pattern's tree. `roles` gives the roles of its parentheses by number. A fault raises `PatternError`."""
    parser = _Parser(pattern, entities, roles)
    if not parser.text:
        parser.fail(0, "the pattern is empty")
    tree = parser.group(role="", depth=0)
    if parser.at < len(parser.text):
        parser.fail(parser.at, f"{parser.text[parser.at]} closes nothing")
    if beyond := [number for number in roles or () if not 0 <= number < parser.parentheses]:
        parser.fail(parser.at, f"roles names group {beyond[0]}, but there are {parser.parentheses}, counted from 0")
    return tree


def matches_nothing(node: Node) -> bool:
    """Whether the node can match with no cell at all."""
    if isinstance(node, Group):
        return any(all(map(matches_nothing, branch)) for branch in node.branches)
    return isinstance(node, Repeat) and (node.least == 0 or matches_nothing(node.body))


class _Parser:
    """A recursive-descent parser, with a method for each part of the grammar."""

    def __init__(self, pattern: str, entities: Sequence[str], roles: Mapping[int, str] | None) -> None:
        self.pattern, self.entities = pattern, entities
        # Each character of the text to parse remembers its place in what the user typed.
        pieces = [
            (SHORTHANDS.get(found[0]) or "".join(found[0].split()), found.start())
            for found in re.finditer(r"/[\s^]*\w+\s*/|<\w+>|HEAD|DATA|FOOT|\S", pattern)
        ]
        self.text = "".join(piece for piece, _ in pieces)
        self.offsets = [start for piece, start in pieces for _ in piece] + [len(pattern.rstrip())]
        self.roles = roles if roles is not None else {} if "(?<" in self.text else NUMBERED_ROLES
        self.at = self.parentheses = self.states = 0

    def fail(self, at: int, cause: str) -> NoReturn:
        raise PatternError(self.pattern, self.offsets[at], cause)

    def take(self, character: str) -> bool:
        found = self.text.startswith(character, self.at)
        self.at += found
        return found

    def grow(self, at: int, states: int) -> None:
        """Count the states that the automaton will need, and refuse the pattern when they are too many."""
        self.states += states
        if self.states > MAX_STATES:
            self.fail(at, f"the pattern needs more than {MAX_STATES:,} states; use * or + for long repetitions")

    def group(self, role: str, depth: int) -> Group:
        branches: list[list[Node]] = [[]]
        while self.at < len(self.text) and self.text[self.at] not in ")]":
            if self.take("|"):
                branches.append([])
                self.grow(self.at - 1, 1)
            else:
                branches[-1].append(self.repetition(depth))
        return Group(tuple(map(tuple, branches)), role)

    def repetition(self, depth: int) -> Node:
        before = self.states
        body = self.atom(depth)
        at = self.at
        if not (found := QUANTIFIER.match(self.text, at)):
            return body
        self.at = found.end()
        least, most = self.bounds(found)
        if most is None and matches_nothing(body):
            self.fail(at, "this repeats without bound something that can match nothing")
        size = self.states - before
        copies, choices = (max(least, 1), 1) if most is None else (max(most, 1), most - least)
        self.grow(at, size * (copies - 1) + choices)
        return Repeat(body, least, most, lazy=self.take("?"))

    def bounds(self, found: re.Match[str]) -> tuple[int, int | None]:
        if found[1] is None:
            return int(found[0] == "+"), 1 if found[0] == "?" else None
        low, comma, high = found.groups()
        if not low and not high:
            self.fail(found.start(), "a count is written {n}, {n,}, {,m} or {n,m}")
        if not comma:
            return int(low + high), int(low + high)
        if high and int(low or 0) > int(high):
            self.fail(found.start(), f"at least {low} is more than at most {high}")
        return int(low or 0), int(high) if high else None

    def atom(self, depth: int) -> Node:
        at, character = self.at, self.text[self.at]
        self.grow(at, 1)
        self.at += 1
        if character in "([":
            return self.bracketed(at, depth + 1)
        if character == "$":
            return RowEnd()
        if character == "/":
            return self.entity(at)
        if QUANTIFIER.match(self.text, at):
            self.fail(at, "there is nothing here to repeat")
        if character == "{":
            self.fail(at, "a count is written {n}, {n,}, {,m} or {n,m}")
        if character not in "sevSEV.":
            self.fail(at, f"unknown symbol {character!r}; a cell is one of s e v S E V . or /NAME/")
        return CellTest(character)

    def entity(self, at: int) -> CellTest:
        if not (found := ENTITY.match(self.text, at)):
            self.fail(at, "an entity is written /NAME/ or /^NAME/")
        if found[2].upper() not in self.entities:
            self.fail(at, f"unknown entity {found[2]}; there are {', '.join(self.entities)}")
        self.at = found.end()
        return CellTest(found[1] or "/", found[2].upper())

    def bracketed(self, at: int, depth: int) -> Group:
        if depth > MAX_DEPTH:
            self.fail(at, f"brackets are nested more than {MAX_DEPTH} deep")
        closing = ")" if self.text[at] == "(" else "]"
        group = self.group(self.role() if closing == ")" else "", depth)
        if self.at == len(self.text):
            self.fail(at, f"{self.text[at]} is never closed")
        if not self.take(closing):
            self.fail(self.at, f"expected {closing}")
        return group

    def role(self) -> str:
        role = self.roles.get(self.parentheses, "")
        self.parentheses += 1
        if not self.text.startswith("?", self.at):
            return role
        if not (found := GROUP_NAME.match(self.text, self.at)):
            self.fail(self.at, "a role group is written (?<role>...)")
        if found[1].lower() not in get_args(Role):
            self.fail(self.at + 1, f"unknown role {found[1]}; there are {', '.join(get_args(Role))}")
        self.at = found.end()
        return role or found[1].lower()
