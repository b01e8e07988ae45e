"""What the code labels on a document's pages come to. These functions take values and touch no storage."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from unbinder.records.documents import PageId


@dataclass(frozen=True, slots=True)
class Vote:
    """One label, in the codebook's spelling."""

    page: PageId
    coder: str | None
    """None for the agreed answer."""
    codes: frozenset[str]
    considered: frozenset[str]
    """Its codes, and those that it says do not apply."""
    reaches: frozenset[PageId] = frozenset()
    """The other coded pages that were in its document when it was given."""


@dataclass(frozen=True, slots=True)
class Coding:
    """What people have said of one document."""

    docid: str
    codes: frozenset[str]
    disputed: frozenset[str]
    """Codes that only some coders gave. Until they are settled they count as neither given nor withheld."""
    unasked: frozenset[str]
    """Codes that nobody has looked for in the whole document, such as those added since it was coded."""
    readings: Sequence[Sequence[Vote]]
    """The coders' own votes, grouped by what they read. A merged document has a group for each part."""
    settled: frozenset[str] | None
    """The codes of the agreed answers; None if there is none."""

    @property
    def unknown(self) -> frozenset[str]:
        return self.disputed | self.unasked

    @property
    def by_coder(self) -> Mapping[str, frozenset[str]]:
        said: defaultdict[str, frozenset[str]] = defaultdict(frozenset)
        for vote in (vote for votes in self.readings for vote in votes):
            said[vote.coder or ""] |= vote.codes
        return dict(said)


def combine(docid: str, votes: Sequence[Vote], codebook: frozenset[str]) -> Coding:
    """What a document's votes come to.

    A document has the codes of all its parts. Only coders who read the same part can differ.
    """
    parts: defaultdict[PageId, list[Vote]] = defaultdict(list)
    for vote in votes:
        if not any(other.coder == vote.coder and vote.page in other.reaches for other in votes):
            parts[vote.page].append(vote)
    overruled = {page for vote in votes if vote.coder is None for page in vote.reaches}
    outcomes = [_outcome(own, codebook) for page, own in parts.items() if page not in overruled]
    codes, disputed, unasked = (_union(each) for each in zip(*outcomes, strict=True))
    if not any(page.docid == docid for page in parts):
        unasked = codebook
    readings = [[vote for vote in own if vote.coder is not None] for own in parts.values()]
    agreed = [vote.codes for own in parts.values() for vote in own if vote.coder is None]
    return Coding(
        docid, codes, disputed - codes, unasked - codes - disputed, readings, _union(agreed) if agreed else None
    )


def _outcome(votes: Sequence[Vote], codebook: frozenset[str]) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The codes that are given, disputed and unasked. A coder has no say on a code that they did not consider."""
    agreed = [vote for vote in votes if vote.coder is None]
    decided = _union(vote.considered for vote in agreed)
    yes = _union(vote.codes for vote in votes) - decided
    no = _union(vote.considered - vote.codes for vote in votes)
    given = _union(vote.codes for vote in agreed) | (yes - no)
    return given, yes & no, codebook - _union(vote.considered for vote in votes)


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets)
