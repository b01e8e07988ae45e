"""From matching pairs of documents to groups of copies."""

from collections.abc import Collection, Iterable, Mapping

from unbinder.records.documents import PageId
from unbinder.records.duplicates import Match

Links = Mapping[PageId, Collection[PageId]]


def group_copies(matches: Collection[Match]) -> list[set[PageId]]:
    """The groups of documents that the matches connect.

    A form whose answers are all withheld matches every filling of it. It is left out, or it would join them.
    """
    links = _links(matches)
    withholding = {page for match in matches for page in match.withholding}
    showing = _links(match for match in matches if not match.withholding)
    ambiguous = {page for page in withholding if _joins_strangers(page, links, {page, *showing.get(page, ())})}
    unambiguous = _links(match for match in matches if ambiguous.isdisjoint(match.withholding))
    groups, seen = [], set[PageId]()
    for page in unambiguous:
        if page not in seen:
            groups.append(_reached(page, unambiguous, ()))
            seen |= groups[-1]
    return groups


def _links(matches: Iterable[Match]) -> Links:
    links: dict[PageId, set[PageId]] = {}
    for match in matches:
        links.setdefault(match.one, set()).add(match.other)
        links.setdefault(match.other, set()).add(match.one)
    return links


def _joins_strangers(page: PageId, links: Links, alike: set[PageId]) -> bool:
    """Whether its partners are connected only through it, and through the copies that show just what it shows."""
    partners = set(links[page]) - alike
    return bool(partners) and not partners <= _reached(min(partners), links, alike)


def _reached(start: PageId, links: Links, avoiding: Collection[PageId]) -> set[PageId]:
    reached, waiting = {start}, [start]
    while waiting:
        fresh = [page for page in links[waiting.pop()] if page not in reached and page not in avoiding]
        reached.update(fresh)
        waiting += fresh
    return reached
