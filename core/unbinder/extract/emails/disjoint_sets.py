"""Joining things into groups, two at a time."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class DisjointSets(Generic[T]):
    """Groups that grow by being joined. Anything not yet joined is a group by itself."""

    def __init__(self) -> None:
        self._parents: dict[T, T] = {}

    def leader(self, member: T) -> T:
        """The member that stands for this one's group."""
        leader = member
        while leader in self._parents:
            leader = self._parents[leader]
        while member != leader:
            self._parents[member], member = leader, self._parents[member]
        return leader

    def join(self, members: Iterable[T]) -> None:
        """Make one group of the members' groups, under the first member's leader."""
        leaders = list(dict.fromkeys(map(self.leader, members)))
        self._parents.update((other, leaders[0]) for other in leaders[1:])
