"""Putting people's word on which documents are copies in place of what was found."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from unbinder.records.documents import PageId


def corrected_groups(
    found: Iterable[Collection[PageId]], labelled: Mapping[PageId, PageId | None], place: Mapping[PageId, int]
) -> tuple[tuple[PageId, ...], ...]:
    """The groups of copies, each led by its first copy. Documents are first pages, and `place` gives their order.

    Each document of a `found` group is a copy of its earliest, unless `labelled` says that it is of another or of none.
    The copies of a document go where it goes.
    """
    copy_of: dict[PageId, PageId | None] = {}
    for group in found:
        earliest, *later = sorted(group, key=place.__getitem__)
        copy_of |= dict.fromkeys(later, earliest)
    copy_of |= {page: original for page, original in labelled.items() if not original or original in place}
    later_copies = defaultdict(list)
    for page in sorted(copy_of.keys() & place.keys(), key=place.__getitem__):
        if (first := _first_copy(page, copy_of, labelled, place)) != page:
            later_copies[first].append(page)
    return tuple((first, *later_copies[first]) for first in sorted(later_copies, key=place.__getitem__))


def _first_copy(
    page: PageId, copy_of: Mapping[PageId, PageId | None], labelled: Collection[PageId], place: Mapping[PageId, int]
) -> PageId:
    """The end of the chain of originals. In a ring, it is the earliest that no person has called a copy."""
    chain = {page: 0}
    while (original := copy_of.get(page)) and original not in chain:
        page = original
        chain[page] = len(chain)
    if not original:
        return page
    ring = list(chain)[chain[original] :]
    return min(ring, key=lambda each: (each in labelled, place[each]))
