"""Typing pages and finding where documents start."""

from collections.abc import Mapping, Sequence

from unbinder.records.cues import PageCues
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict
from unbinder.records.labels import PageLabel

VERSION = 1


def split_pages(
    pages: Sequence[PageId], cues: Sequence[PageCues], labels: Mapping[PageId, PageLabel]
) -> list[PageVerdict]:
    verdicts: list[PageVerdict] = []
    for page, cue in zip(pages, cues, strict=True):
        label = labels.get(page, PageLabel(page, None, None))
        starts = not verdicts or (cue.number == 1 if label.starts_document is None else label.starts_document)
        docid = page.docid if starts else verdicts[-1].docid
        kind = label.page_type or UNKNOWN
        verdicts.append(PageVerdict(kind, label.page_type or "", 0, starts, float(starts), docid))
    return verdicts
