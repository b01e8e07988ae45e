"""Keeping people who work at once from being handed the same pages."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from unbinder.records.documents import PageId
from unbinder_serving.api import QueueItem

BATCH = 6
"""How many items a browser is handed at once."""
HELD_SECONDS = 20 * 60


def unclaimed(items: Sequence[QueueItem], taken: Sequence[PageId]) -> list[QueueItem]:
    """The first batch of the items whose first pages are not taken."""
    gone = set(taken)
    return list(islice((item for item in items if item.first not in gone), BATCH))


@dataclass(frozen=True, slots=True)
class _Claim:
    until: float
    batch: Sequence[QueueItem]
    batch_before: Sequence[QueueItem]
    """A browser asks for more before it has finished what it has."""


class Claims:
    """Who holds which items. A claim only steers the queues and stops nobody, so it need not outlive the server."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[tuple[str, str], _Claim] = {}

    def hand_out(
        self, work: str, who: str, had: Sequence[PageId], choose: Callable[[list[PageId]], Sequence[QueueItem]]
    ) -> Sequence[QueueItem]:
        """Claim a batch. `choose` is given the pages to leave out: those this person has `had`, and others' claims."""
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
