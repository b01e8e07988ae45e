"""Matching a whole grid in time linear in its cells.

Between rows the automaton stands at a boundary: its start, or the state after a row end. A row matters only through
its tokens, so what it does to a boundary is worked out once for each distinct row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from unbinder.layex.automaton import ACCEPT, Automaton

CACHE_ENTRIES = 1 << 16
# An entry of the state-set caches can hold every state, so large automata get fewer entries.
CACHED_STATES = 1 << 21

Boundaries = frozenset[int]


@dataclass(frozen=True, slots=True)
class Mismatch:
    """Where a pattern stopped matching."""

    line: int
    """The first line that no reading gets past. It equals the height if the pattern wanted more lines."""


@dataclass(frozen=True, slots=True)
class Capture:
    """The cells of a line that a `key` or `value` group took."""

    name: str
    cells: list[int]
    """Indexes into the line's tokens."""


class Matcher:
    """Matches an automaton with lines, each given as an index into the distinct `signatures` of tokens."""

    def __init__(self, automaton: Automaton, signatures: Sequence[Sequence[int]]) -> None:
        self.automaton, self.signatures = automaton, signatures
        bounded = lru_cache(min(CACHE_ENTRIES, CACHED_STATES // len(automaton.states)))
        self.waiting = bounded(self._waiting)
        self.advance = bounded(self._advance)
        self.row_ends = bounded(self._row_ends)
        self.choose = bounded(self._choose)
        self.forward = bounded(self._forward)
        self.backward = bounded(self._backward)
        # Equal sets of boundaries become one object, since each line holds on to its own.
        self.interned = bounded(lambda boundaries: boundaries)

    def match(self, lines: Sequence[int]) -> list[int] | Mismatch:
        """The row-end state that takes each line, given as its signature, in the preferred parse."""
        # Going forwards first finds where a failing match stops, and spares the rest all unreachable boundaries.
        reached = frozenset([self.automaton.start])
        sets = []
        for signature in lines:
            sets.append(reached)
            if not (reached := self.forward(reached, signature)):
                return Mismatch(len(sets) - 1)
        alive = frozenset(boundary for boundary in reached if ACCEPT in self.waiting((boundary,)))
        if not alive:
            return Mismatch(len(lines))
        for line in reversed(range(len(lines))):
            alive, sets[line] = self.backward(sets[line], lines[line], alive), alive
        boundary, ends = self.automaton.start, []
        for signature, following in zip(lines, sets, strict=True):
            end, boundary = self.choose(boundary, signature, following)
            ends.append(end)
        return ends

    def captures(self, boundary: int, signature: int, end: int) -> list[Capture]:
        """The keys and values on the preferred way from a boundary to a row end."""
        automaton = self.automaton
        steps = [list(automaton.settle([boundary]))]
        for token in self.signatures[signature]:
            moves = [(at, automaton.after(index, token)) for at, (index, _, _) in enumerate(steps[-1])]
            live = [(at, target) for at, target in moves if target is not None]
            settled = automaton.settle(target for _, target in live)
            steps.append([(index, live[source][0], opened) for index, source, opened in settled])
        at = next(source for index, source, _ in steps.pop() if index == end)
        path = []
        for step in reversed(steps):
            index, at, opened = step[at]
            path.append((automaton.states[index], opened))
        found: list[Capture] = []
        for cell, (state, opened) in enumerate(reversed(path)):
            if state.kind == "cell" and state.label:
                if opened or not found or found[-1].name != state.label:
                    found.append(Capture(state.label, []))
                found[-1].cells.append(cell)
        return found

    def _waiting(self, entries: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(index for index, _, _ in self.automaton.settle(entries))

    def _advance(self, threads: tuple[int, ...], token: int) -> tuple[int, ...]:
        targets = (self.automaton.after(index, token) for index in threads)
        return self.waiting(tuple(target for target in targets if target is not None))

    def _row_ends(self, boundaries: tuple[int, ...], signature: int) -> list[tuple[int, int]]:
        """Each (row end, next boundary) that the row can lead to, best first."""
        threads, advance, states = self.waiting(boundaries), self.advance, self.automaton.states
        for token in self.signatures[signature]:
            if not (threads := advance(threads, token)):
                break
        return [(index, states[index].targets[0]) for index in threads if states[index].kind == "end"]

    def _forward(self, reached: Boundaries, signature: int) -> Boundaries:
        """The boundaries that a row leads to from those reached before it."""
        return self.interned(frozenset(target for _, target in self.row_ends(tuple(reached), signature)))

    def _backward(self, reached: Boundaries, signature: int, following: Boundaries) -> Boundaries:
        """Those of the reached boundaries from which a row leads to one of the following."""

        def leads_on(boundary: int) -> bool:
            return any(target in following for _, target in self.row_ends((boundary,), signature))

        return self.interned(frozenset(filter(leads_on, reached)))

    def _choose(self, boundary: int, signature: int, following: Boundaries) -> tuple[int, int]:
        return next(pair for pair in self.row_ends((boundary,), signature) if pair[1] in following)
