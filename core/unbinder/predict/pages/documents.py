"""From verdicts on pages to documents."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from unbinder.records.documents import Document, PageId, PageVerdict


def gather_documents(pages: Sequence[PageId], verdicts: Sequence[PageVerdict]) -> list[Document]:
    """The documents that the verdicts make of the pages.

    A document's confidence is the chance that its type and both its ends are right, and that it is one document.
    """
    documents = []
    for docid, members in groupby(range(len(pages)), key=lambda at: verdicts[at].docid):
        if not docid:
            continue
        places = list(members)
        first, stop = places[0], places[-1] + 1
        its_verdicts = verdicts[first:stop]
        deciding = [verdict for verdict in its_verdicts if verdict.labelled] or its_verdicts
        kind = Counter(verdict.page_type for verdict in deciding).most_common(1)[0][0]
        confidence = min(verdict.confidence for verdict in deciding) * _extent_chance(verdicts, first, stop)
        front = has_front_page(its_verdicts[0])
        documents.append(Document(docid, kind, tuple(pages[first:stop]), confidence, has_front_page=front))
    return documents


def has_front_page(first: PageVerdict) -> bool:
    """Whether a document's first page is likelier its front page than a later one whose front is lost."""
    return first.start_confidence >= 0.5


def _extent_chance(verdicts: Sequence[PageVerdict], first: int, stop: int) -> float:
    """The chance that documents start at `first` and at `stop`, and nowhere between.

    An end is certain where no other document lies beyond it.
    """
    ends = [at for at in (first, stop) if 0 < at < len(verdicts) and verdicts[at - 1].docid and verdicts[at].docid]
    unbroken = math.prod(1 - verdict.start_confidence for verdict in verdicts[first + 1 : stop])
    return unbroken * math.prod(verdicts[at].start_confidence for at in ends)
