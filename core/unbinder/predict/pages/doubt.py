"""Leaving a document's type `unknown` where the model should not be believed."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from unbinder.predict.pages.documents import has_front_page
from unbinder.predict.pages.model import ModelInfo
from unbinder.records.cues import PageCues
from unbinder.records.documents import UNKNOWN, PageId, PageVerdict


def with_doubts(
    pages: Sequence[PageId],
    verdicts: Sequence[PageVerdict],
    typed: Container[PageId],
    cues_at: Callable[[PageId], PageCues],
    info: ModelInfo,
) -> Iterator[PageVerdict]:
    """The verdicts, with `unknown` as the type of each doubtful document. `nearest_type` stays.

    A document that holds one of the `typed` pages has its type from a person or a rule, and is never doubted.
    """
    for _, members in groupby(zip(pages, verdicts, strict=True), key=lambda member: member[1].docid):
        ids, document = zip(*members, strict=True)
        if any(page in typed for page in ids):
            yield from document
        elif _is_another_form(document[0], cues_at(ids[0]), info):
            yield from (replace(each, page_type=UNKNOWN, confidence=0.0) for each in document)
        elif max(each.confidence for each in document) < info.least_confidence:
            yield from (replace(each, page_type=UNKNOWN) for each in document)
        else:
            yield from document


def _is_another_form(verdict: PageVerdict, front: PageCues, info: ModelInfo) -> bool:
    form = info.forms.get(verdict.page_type)
    return bool(form and front.readable and has_front_page(verdict) and form.is_relative(front))
