"""Keeping people who work at once from being handed the same pages."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from unbinder.records.documents import PageId

HELD_SECONDS = 20 * 60


@dataclass(frozen=True, slots=True)
class Item:
    """One turn in a queue: a page, or a document."""

    first: PageId
    pages: Sequence[PageId]
    """Those that are still to be done."""


@dataclass(frozen=True, slots=True)
class _Claim:
    until: float
    batch: Sequence[Item]
    batch_before: Sequence[Item]
    """A browser asks for more before it has finished what it has."""


class Claims:
    """A claim only steers the queues. It stops nobody from labelling a page, so it need not outlive the server."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[tuple[str, str], _Claim] = {}

    def hand_out(
        self, work: str, who: str, had: Sequence[PageId], choose: Callable[[list[PageId]], Sequence[Item]]
    ) -> Sequence[Item]:
        """`choose` is given the pages to pass over: those this person has `had`, and those that others hold."""
        with self._lock:
            now = time.monotonic()
            self._held = {holder: claim for holder, claim in self._held.items() if claim.until > now}
            others = (claim for (kind, name), claim in self._held.items() if kind == work and name != who)
            items = (item for claim in others for item in (*claim.batch, *claim.batch_before))
            held = [page for item in items for page in (item.first, *item.pages)]
            batch = choose([*had, *held])
            # Whoever holds the last of a queue may have walked away, and must not keep a newcomer from finishing it.
            if held and not batch and not had:
                batch = choose([])
            if batch:
                last = self._held.get((work, who))
                self._held[work, who] = _Claim(now + HELD_SECONDS, batch, last.batch if last else ())
            return batch
