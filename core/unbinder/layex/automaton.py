"""Compiling a pattern to a Thompson automaton whose branches keep their order of preference."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from unbinder.layex.syntax import CellTest, Group, Node, Repeat, RowEnd
from unbinder.layex.tokens import BLANK, TEXT, entity_bit

CAPTURES = ("key", "value")
ACCEPT = 0
"""The index of the state in which a match ends."""


@dataclass(frozen=True, slots=True)
class State:
    """One state of an automaton. A cell state tests a token by the `letter` and `entity` bit of its `CellTest`."""

    kind: Literal["accept", "cell", "end", "branch", "open"]
    targets: tuple[int, ...] = ()
    label: str = ""
    """The role that a row end gives its row, or the capture that a cell belongs to."""
    letter: str = ""
    entity: int = 0

    def admits(self, token: int) -> bool:
        if self.letter in "/^":
            return token > TEXT and bool(token & self.entity) == (self.letter == "/")
        actual = {BLANK: "s", TEXT: "v"}.get(token, "e")
        return self.letter == "." or (actual == self.letter.lower()) == self.letter.islower()


@dataclass(frozen=True, eq=False)
class Automaton:
    """A compiled pattern. States are known by their indexes."""

    states: Sequence[State]
    start: int
    strict: bool
    """Whether a row end refuses the blanks before it."""

    @property
    def captures(self) -> bool:
        return any(state.kind == "open" for state in self.states)

    def settle(self, entries: Iterable[int]) -> Iterator[tuple[int, int, bool]]:
        """The states that wait for input, best first: (state, index of its entry, whether a capture opened)."""
        seen = set()
        for source, entry in enumerate(entries):
            pending = [(entry, False)]
            while pending:
                index, opened = pending.pop()
                if index in seen:
                    continue
                seen.add(index)
                state = self.states[index]
                if state.kind in ("branch", "open"):
                    pending += [(target, opened or state.kind == "open") for target in reversed(state.targets)]
                else:
                    yield index, source, opened

    def after(self, index: int, token: int) -> int | None:
        """The state that a token leads to from the one at `index`, or None if that refuses it."""
        state = self.states[index]
        if state.kind == "cell":
            return state.targets[0] if state.admits(token) else None
        return index if state.kind == "end" and token == BLANK and not self.strict else None


def compile_pattern(tree: Group, entities: Sequence[str], strict: bool) -> Automaton:
    """The automaton of a parsed pattern. With `strict`, a row end refuses the blanks before it."""
    builder = _Builder(entities)
    return Automaton(builder.states, builder.build(tree, ACCEPT, "", ""), strict)


class _Builder:
    def __init__(self, entities: Sequence[str]) -> None:
        self.entities, self.states = entities, [State("accept")]

    def add(self, state: State) -> int:
        self.states.append(state)
        return len(self.states) - 1

    def build(self, node: Node, then: int, role: str, capture: str) -> int:
        """The state that starts the node, given the one that follows it."""
        if isinstance(node, CellTest):
            bit = entity_bit(self.entities, node.entity) if node.entity else 0
            return self.add(State("cell", (then,), capture, node.letter, bit))
        if isinstance(node, RowEnd):
            return self.add(State("end", (then,), role))
        if isinstance(node, Repeat):
            return self.repeat(node, then, role, capture)
        opens = node.role in CAPTURES
        role, capture = (role, node.role) if opens else (node.role or role, capture)
        starts = []
        for branch in node.branches:
            start = then
            for item in reversed(branch):
                start = self.build(item, start, role, capture)
            starts.append(start)
        return self.add(State("open" if opens else "branch", tuple(starts)))

    def repeat(self, node: Repeat, then: int, role: str, capture: str) -> int:
        """As `build`, with a copy of the body for each required repetition and a loop for unbounded ones."""

        def choice(again: int) -> State:
            return State("branch", (then, again) if node.lazy else (again, then))

        start, required = then, node.least
        if node.most is None:
            loop = self.add(State("branch"))
            body = self.build(node.body, loop, role, capture)
            self.states[loop] = choice(body)
            start, required = (body, required - 1) if required else (loop, 0)
        else:
            for _ in range(node.most - node.least):
                start = self.add(choice(self.build(node.body, start, role, capture)))
        for _ in range(required):
            start = self.build(node.body, start, role, capture)
        return start
