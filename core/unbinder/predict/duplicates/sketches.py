"""Proposing pairs of documents to compare, from the rare phrases that they share."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from unbinder.records.cues import PageCues
from unbinder.records.duplicates import Sketch
from unbinder.records.reading import REDACTED

PHRASE_WORDS = 3
PHRASES_KEPT = 128
PAGES_SKETCHED = 4
MOST_HOLDERS = 12
"""A phrase in more documents than this is a form's printed wording, which says nothing of which filling it is."""
LEAST_SHARED = 2
LEAST_SHARE = 0.15
"""Of a document's rare phrases. Misreadings and redactions take the rest."""
PARTNERS = 4


def sketch(pages: Iterable[PageCues]) -> Sketch:
    """A sample of a document's phrases: those with the lowest hashes, so that two copies give the same ones."""
    hashes: set[int] = set()
    for page in pages:
        words = re.findall(r"\w+", page.text.replace(REDACTED, " ").casefold())
        phrases = zip(*(words[at:] for at in range(PHRASE_WORDS)), strict=False)
        hashes.update(zlib.crc32(" ".join(phrase).encode()) for phrase in phrases)
    # They are ranked by their low bytes, so that the high bytes still tell one document's from another's.
    return Sketch(np.array(sorted(hashes, key=lambda each: (each % 2**16, each))[:PHRASES_KEPT], "<u4").tobytes())


def likely_pairs(sketches: Sequence[bytes], new: Sequence[int]) -> set[tuple[int, int]]:
    """Pairs of indexes, the lower first, of which at least one is in `new`."""
    hashes = np.frombuffer(b"".join(sketches), "<u4")
    owners = np.repeat(np.arange(len(sketches), dtype=np.int32), [len(each) // 4 for each in sketches])
    # A table of the new hashes' first three bytes passes over most of a large collection without sorting it.
    wanted = np.zeros(2**24, np.bool_)
    wanted[np.frombuffer(b"".join(sketches[at] for at in new), "<u4") >> 8] = True
    places = np.flatnonzero(wanted[hashes >> 8])
    places = places[np.argsort(hashes[places], kind="stable")]
    hashes, owners = hashes[places], owners[places]
    return {(min(at, other), max(at, other)) for at in new for other in _partners(at, sketches, hashes, owners)}


def _partners(
    at: int, sketches: Sequence[bytes], hashes: NDArray[np.uint32], owners: NDArray[np.int32]
) -> Iterator[int]:
    """The documents that share most rare phrases with one. `hashes` are sorted, and `owners` says whose each is."""
    sketched = np.frombuffer(sketches[at], "<u4")
    starts = np.searchsorted(hashes, sketched)
    stops = np.searchsorted(hashes, sketched, "right")
    rare = stops - starts <= MOST_HOLDERS
    places = starts[rare, None] + np.arange(MOST_HOLDERS)
    holders = owners[places[places < stops[rare, None]]]
    others, shared = np.unique(holders[holders != at], return_counts=True)
    for rank in np.argsort(-shared, kind="stable")[:PARTNERS]:
        if shared[rank] >= max(LEAST_SHARED, LEAST_SHARE * rare.sum()):
            yield int(others[rank])
