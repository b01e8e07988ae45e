"""From verdicts on pages to documents."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from unbinder.records.documents import Document, PageId, PageVerdict


def gather_documents(pages: Sequence[PageId], verdicts: Sequence[PageVerdict]) -> list[Document]:
    documents = []
    for docid, members in groupby(zip(pages, verdicts, strict=True), key=lambda member: member[1].docid):
        if not docid:
            continue
        ids, own = zip(*members, strict=True)
        deciding = [verdict for verdict in own if verdict.labelled] or own
        kind = Counter(verdict.page_type for verdict in deciding).most_common(1)[0][0]
        confidence = min(verdict.confidence for verdict in deciding)
        documents.append(Document(docid, kind, ids, confidence, has_front_page=own[0].start_confidence >= 0.5))
    return documents
